"""What openPMD's meshes and particle records share: their place in a file, units, attributes."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import openpmd_api as pmd

from alfven.output.arrays import Array, Unit

ATTRIBUTES = "alfvenAttributes"
CONSTANT = "alfvenConstant"
"""A constant's value again: openPMD stores an empty array and an empty constant alike, as 0."""
PARTICLES = "particles/"
_PER_ATTRIBUTE = 4096
"""HDF5 holds at most 64 kB in an attribute, so longer values take several."""


def locate(iteration: Any, name: str) -> tuple[Any, Any]:
    """The record and the component that an array's name stands for. A scalar is both."""
    records = iteration.meshes
    if name.startswith(PARTICLES):
        _, species, name = name.split("/", 2)
        records = iteration.particles[species]
    record, _, component = name.partition("/")
    return records[record], records[record][component or pmd.Record_Component.SCALAR]


def component_names(records: Any, prefix: str = "") -> list[str]:
    """The names that `locate` takes, for the meshes or for one species."""
    return [
        f"{prefix}{name}{part}"
        for name, record in records.items()
        for part in ([""] if record.scalar else [f"/{component}" for component in record])
    ]


def describe(record: Any, unit: Unit, time_offset: float) -> None:
    powers = {getattr(pmd.Unit_Dimension, base): power for base, power in unit.dimension.items()}
    record.unit_dimension = powers
    record.set_attribute("timeOffset", float(time_offset))


def allocate(component: Any, array: Array, tile: Sequence[int] | None = None) -> None:
    """Declare a component's dataset. `tile` is the shape of HDF5's chunks, if it is to have any."""
    component.unit_SI = array.unit.si
    if array.description:
        component.comment = array.description
    options = json.dumps({"hdf5": {"dataset": {"chunks": tile or "none"}}})
    component.reset_dataset(pmd.Dataset(np.dtype(array.dtype), list(array.shape), options))


def set_long_attribute(owner: Any, name: str, value: str | list[float]) -> None:
    for piece, start in enumerate(range(0, len(value), _PER_ATTRIBUTE)):
        owner.set_attribute(f"{name}_{piece}", value[start : start + _PER_ATTRIBUTE])


def long_attribute(owner: Any, name: str) -> list[Any]:
    """The pieces of an attribute that was split for its length, in order; none if it is absent."""
    pieces: list[Any] = []
    while owner.contains_attribute(key := f"{name}_{len(pieces)}"):
        pieces.append(owner.get_attribute(key))
    return pieces
