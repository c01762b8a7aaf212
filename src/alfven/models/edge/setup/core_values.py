"""The densities and temperatures that profiles give on the innermost surface, or 0 without one."""

from alfven.case.as_written import is_as_written
from alfven.case.unit_slip import HOTTEST_TOKAMAK, THINNEST_IMPURITY, THINNEST_TOKAMAK, unit_slip
from alfven.errors import InputError
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.keys.quantities import DENSITY_RANGE, TEMPERATURE_RANGE

COLDEST_CORE = 10.0
"""The lowest plausible core temperature, in eV. No pedestal has so many keV."""


def core_density(case: EdgeCase, index: int) -> float:
    species, key = case.species[index], f"species[{index}].core_density"
    if species.core_density is None or case.single_null is None:
        return 0.0
    from alfven.models.edge.setup.geometry import equilibrium_of
    from alfven.tokamak import RadialProfile

    equilibrium = equilibrium_of(case.single_null)
    profile = RadialProfile(species.core_density, equilibrium, key, case.constants)
    value = float(profile(case.single_null.core))
    least = THINNEST_TOKAMAK if species.nuclear_charge == 1 else THINNEST_IMPURITY
    if 0 < value < least and not profile.states_unit:
        why = "on the core boundary, which no tokamak has"
        raise unit_slip(key, value, "m^-3", why, "1e19 m^-3", "cm^-3", may_be_true=True)
    return _within(key, value, DENSITY_RANGE, "m^-3")


def core_temperature(case: EdgeCase, name: str) -> float:
    given, key = getattr(case.core, name), f"core.{name}"
    if given is None or case.single_null is None:
        return 0.0
    from alfven.models.edge.setup.geometry import equilibrium_of
    from alfven.tokamak import RadialProfile

    profile = RadialProfile(given, equilibrium_of(case.single_null), key, case.constants)
    value = float(profile(case.single_null.core))
    if 0 < value < COLDEST_CORE and not profile.states_unit:
        raise unit_slip(
            key, value, "eV", "on the core boundary, which no tokamak has", "keV", may_be_true=True
        )
    if (peak := profile.peak(case.single_null.core)) > HOTTEST_TOKAMAK and not is_as_written():
        raise unit_slip(key, peak, "eV", "at its peak, as if it were scaled once too often", "K")
    return _within(key, value, TEMPERATURE_RANGE, "eV")


def _within(key: str, value: float, limits: tuple[float, float], unit: str) -> float:
    if not limits[0] <= value <= limits[1]:
        problem = f"is {value:.3g} {unit} on the core boundary"
        raise InputError(f"{problem}, and must be from {limits[0]:g} to {limits[1]:g} {unit}", key)
    return value
