"""How a dataset's particles are described as openPMD species."""

from typing import Any

import numpy as np

from alfven.errors import InputError
from alfven.output.arrays import Array, Constant, Dataset
from alfven.output.records import CONSTANT, PARTICLES, allocate, describe, locate

_ADDITIVE = ("weighting", "momentum", "charge", "mass")
"""Records that scale with the weighting. All but the first are stored for one real particle."""


def particle_counts(dataset: Dataset) -> dict[str, int]:
    """The number of particles of each species, whose records must be 1-D and of one length."""
    counts: dict[str, int] = {}
    for array in dataset.arrays:
        if array.name.startswith(PARTICLES):
            count = counts.setdefault(_species(array.name), array.shape[0])
            if array.shape != (count,):
                problem = f"has the shape {array.shape}, but its species has {count} particles"
                raise InputError(problem, array.name)
    for constant in dataset.constants:
        if not constant.name.startswith(PARTICLES) or _species(constant.name) not in counts:
            raise InputError("a constant must belong to a species that has arrays", constant.name)
    return counts


def declare_particles(iteration: Any, dataset: Dataset, counts: dict[str, int]) -> None:
    def declare_constant(constant: Constant, time_offset: float) -> None:
        count = counts[_species(constant.name)]
        array = Array(
            constant.name, {"particle": count}, np.float64, "", constant.unit, time_offset
        )
        component = _declare(iteration, array)
        component.make_constant(np.float64(constant.value))
        component.set_attribute(CONSTANT, float(constant.value))

    for array in dataset.arrays:
        if array.name.startswith(PARTICLES):
            _declare(iteration, array)
            _, species, record, *component = array.name.split("/")
            if record == "position":
                name = "/".join([PARTICLES + species, "positionOffset", *component])
                declare_constant(Constant(name, 0.0, array.unit), array.time_offset)
    for constant in dataset.constants:
        declare_constant(constant, 0.0)


def _species(name: str) -> str:
    return name.split("/")[1]


def _declare(iteration: Any, array: Array) -> Any:
    record, component = locate(iteration, array.name)
    kind = array.name.split("/")[2]
    describe(record, array.unit, array.time_offset)
    record.set_attribute("macroWeighted", np.uint32(kind == "weighting"))
    record.set_attribute("weightingPower", float(kind in _ADDITIVE))
    allocate(component, array)
    return component
