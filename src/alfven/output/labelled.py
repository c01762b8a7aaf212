"""A snapshot's fields and particles with the names of their axes, in the file's own units."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from alfven.errors import InputError, suggestion
from alfven.output.plain import Plain, Variable
from alfven.output.records import CONSTANT, PARTICLES
from alfven.output.stored import Stored

if TYPE_CHECKING:
    import xarray as xr


def labelled_fields(stored: Stored, names: str | Iterable[str] | None = None) -> xr.Dataset:
    """A snapshot's fields: all, or the named records (`E`) or components (`E_x`, `E/x`)."""
    import xarray as xr

    variables = {}
    for name in _chosen(stored, names):
        mesh, component = stored.records[name]
        dimensions = dict(zip(mesh.axis_labels, stored.dimensions(name), strict=True))
        variables[name.replace("/", "_")] = xr.DataArray(
            stored.read(name),
            dims=list(dimensions.values()),
            coords={dimensions[axis]: line for axis, line in stored.coordinates(name).items()},
            attrs=_about(mesh, component),
        )
    return xr.Dataset(variables, attrs=_attributes(stored))


def plain_fields(stored: Stored, names: str | Iterable[str] | None = None) -> Plain:
    """As `labelled_fields`, in NumPy arrays."""
    variables: dict[str, Variable] = {}
    coordinates: dict[str, Variable] = {}
    for name in _chosen(stored, names):
        axes, lines = tuple(stored.dimensions(name)), stored.coordinates(name)
        variables[name.replace("/", "_")] = axes, stored.read(name)
        for label, axis in zip(stored.records[name][0].axis_labels, axes, strict=True):
            if label in lines:
                coordinates[axis] = (axis,), lines[label]
    return Plain(variables, coordinates, _attributes(stored))


def _attributes(stored: Stored) -> dict[str, Any]:
    return {**stored.attributes, "step": stored.step, "time": stored.time}


def labelled_particles(stored: Stored, species: str) -> xr.Dataset:
    """A species' particles. Records that are equal for all particles become attributes."""
    import xarray as xr

    prefix = f"{PARTICLES}{species}/"
    variables, attributes = {}, {"species": species, "step": stored.step, "time": stored.time}
    for name, (record, component) in stored.records.items():
        if not name.startswith(prefix) or name.startswith(f"{prefix}positionOffset"):
            continue
        label = name.removeprefix(prefix).removeprefix("position/").replace("/", "_")
        if component.contains_attribute(CONSTANT):
            attributes[label] = component.get_attribute(CONSTANT)
        else:
            variables[label] = ("particle", stored.read(name), _about(record, component))
    return xr.Dataset(variables, attrs=attributes)


def _chosen(stored: Stored, names: str | Iterable[str] | None) -> list[str]:
    meshes = [name for name in stored.shapes if not name.startswith(PARTICLES)]
    if names is None:
        return meshes
    meanings: dict[str, list[str]] = {}
    for mesh in meshes:
        for alias in dict.fromkeys((mesh.partition("/")[0], mesh.replace("/", "_"))):
            meanings.setdefault(alias, []).append(mesh)
    chosen = []
    for name in [names] if isinstance(names, str) else names:
        if (alias := name.replace("/", "_")) not in meanings:
            cure = suggestion(alias, meanings) if meanings else "The snapshot holds none"
            raise InputError(f"no such field. {cure}", name, str(stored.path))
        chosen += meanings[alias]
    return list(dict.fromkeys(chosen))


def _about(record: Any, component: Any) -> dict[str, Any]:
    about = {"unit_si": component.unit_SI, "time_offset": record.get_attribute("timeOffset")}
    if component.contains_attribute("comment"):
        about["description"] = component.comment
    return about
