"""What the results of any kind of run get: the plasma's parameters, and further units."""

from dataclasses import replace

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results.conventions import in_other_conventions
from alfven.models.gyrokinetic.setup.parameters import parameters
from alfven.models.protocol import Results


def with_other_units(case: GyrokineticCase, results: Results) -> Results:
    results = in_other_conventions(case, replace(results, inputs=parameters(case)))
    if not case.has_profiles:
        return results
    from alfven.models.gyrokinetic.results.units import with_physical_units

    return with_physical_units(case, results)
