"""The history or a snapshot as NumPy arrays, for code that should not wait for xarray's import."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from alfven.array_types import Flags, Indices

Variable = tuple[tuple[str, ...], NDArray[Any]]
"""The names of an array's axes, and its values."""


@dataclass(frozen=True, eq=False)
class Plain(Mapping[str, NDArray[Any]]):
    """Arrays by name. As in xarray, coordinates can be looked up too, but are not iterated over."""

    variables: Mapping[str, Variable]
    coordinates: Mapping[str, Variable] = field(default_factory=dict)
    attrs: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> NDArray[Any]:
        return (self.variables if name in self.variables else self.coordinates)[name][1]

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    def axes(self, name: str) -> tuple[str, ...]:
        """The names of a variable's axes, in order."""
        return self.variables[name][0]

    @property
    def sizes(self) -> dict[str, int]:
        """The length of each axis."""
        return {
            axis: size
            for axes, values in (*self.variables.values(), *self.coordinates.values())
            for axis, size in zip(axes, values.shape, strict=True)
        }

    def isel(self, **indices: int | slice | Flags | Indices) -> Plain:
        """A part, such as `isel(time=-1)`. An axis that is given an integer goes away."""

        def part(variable: Variable) -> Variable:
            axes, values = variable
            for axis in filter(axes.__contains__, indices):
                place = axes.index(axis)
                values = values[(*[slice(None)] * place, indices[axis], ...)]
                if values.ndim < len(axes):
                    axes = axes[:place] + axes[place + 1 :]
            return axes, values

        if unknown := indices.keys() - self.sizes.keys():
            raise KeyError(f"no axis is called {min(unknown)}")
        return replace(
            self,
            variables={name: part(one) for name, one in self.variables.items()},
            coordinates={name: part(one) for name, one in self.coordinates.items()},
        )
