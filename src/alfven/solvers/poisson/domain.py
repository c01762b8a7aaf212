"""The grid, and what each of its nodes is: an unknown, fixed, or inside the hole."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from xxhash import xxh3_64

from alfven.array_types import Flags, Floats, Indices
from alfven.errors import InputError
from alfven.solvers.poisson import inputs
from alfven.solvers.poisson.regions import floating_cell

WALL = "wall"
SIDES: dict[str, Any] = {
    "left": np.s_[:, 0],
    "right": np.s_[:, -1],
    "bottom": np.s_[0],
    "top": np.s_[-1],
}
MOST_NODES = 2**32


class Element(NamedTuple):
    """A cell's stiffness: two corners couple by its coefficient times one of the first three."""

    along_x: float
    along_y: float
    diagonal: float
    area: float


def element_of(stencil: str, dx: float, dy: float) -> Element:
    x, y = dy / dx, dx / dy
    if inputs.choice(stencil, ("fem", "fdm"), "stencil") == "fdm":
        return Element(x / 2, y / 2, 0.0, dx * dy)
    return Element(x / 3 - y / 6, y / 3 - x / 6, (x + y) / 6, dx * dy)


class Domain:
    """The grid's nodes. `fixed` are the Dirichlet nodes, and `holders` their places in `names`."""

    def __init__(
        self,
        cells: Any,
        spacing: Any,
        stencil: str,
        hole: ArrayLike | None,
        conductors: Mapping[str, ArrayLike],
        wall: Collection[str],
    ) -> None:
        nx, ny = (inputs.count(n, "cells") for n in inputs.pair(cells, "cells"))
        dx, dy = (inputs.positive(h, "spacing") for h in inputs.pair(spacing, "spacing"))
        self.cells, self.nodes = (ny, nx), (ny + 1, nx + 1)
        if (ny + 1) * (nx + 1) > MOST_NODES or max(nx, ny) > 2**30:
            raise InputError("the limit is 2^32 nodes, and 2^30 cells along a side", "cells")
        self.aspect = dx / dy
        if not 1e-6 <= self.aspect <= 1e6:
            raise InputError("the sides of a cell may differ by a factor of 1e6 at most", "spacing")
        self.element = element_of(stencil, dx, dy)
        self.hole = (
            np.zeros(self.cells, bool)
            if hole is None
            else inputs.mask(hole, self.cells, "hole", "cells")
        )
        filled = np.zeros((ny + 2, nx + 2), bool)
        np.logical_not(self.hole, out=filled[1:-1, 1:-1])
        beside = filled[:-1] | filled[1:]
        self.unknown: Flags = beside[:, :-1] | beside[:, 1:]
        self.names, self.fixed, self.holders = self._fixed_nodes(conductors, wall)
        self.unknown.flat[self.fixed] = False
        self.unknowns = int(np.count_nonzero(self.unknown))
        if not self.unknowns:
            raise InputError("there are no unknowns: every node is fixed or inside the hole")
        if cell := floating_cell(filled[1:-1], *np.divmod(self.fixed, nx + 1)):
            raise InputError(
                f"the problem is singular: the region round cell {list(cell)} touches no wall or "
                "conductor. Add it to the hole, or fix the potential of one of its nodes"
            )

    def _fixed_nodes(
        self, conductors: Mapping[str, ArrayLike], wall: Collection[str]
    ) -> tuple[list[str], Indices, Indices]:
        if not isinstance(conductors, Mapping):
            raise InputError('must map names to masks, as in {"probe": mask}', "conductors")
        if not isinstance(wall, Collection):
            raise InputError('must list sides, as in ("left", "top"), or () for none', WALL)
        taken = np.zeros(self.nodes, bool)
        groups = []
        for name, given in conductors.items():
            key = f"conductors[{name!r}]"
            if not isinstance(name, str) or name == WALL:
                raise InputError(f'a name must be a string other than "{WALL}"', key)
            groups.append(np.flatnonzero(inputs.mask(given, self.nodes, key, "nodes")))
            if not groups[-1].size:
                raise InputError("holds no node. Is it thinner than a cell?", key)
            if taken.flat[groups[-1]].any():
                raise InputError("shares nodes with another conductor", key)
            taken.flat[groups[-1]] = True
        rim = np.zeros(self.nodes, bool)
        for side in [wall] if isinstance(wall, str) else wall:
            edge = SIDES[inputs.choice(side, SIDES, WALL)]
            rim[edge] = self.unknown[edge] & ~taken[edge]
        groups.append(np.flatnonzero(rim))
        holders = np.repeat(np.arange(len(groups)), [group.size for group in groups])
        return [*conductors, WALL], np.concatenate(groups), holders

    def potentials(self, given: Mapping[str, float]) -> Floats:
        """The fixed potentials, in the order of `names`. Only the wall has a default, zero."""
        if not isinstance(given, Mapping):
            raise InputError('must map names to numbers, as in {"probe": 1.0}', "potentials")
        for name in given:
            inputs.choice(name, self.names, "potentials")
        values = {WALL: 0.0, **given}
        if missing := [name for name in self.names if name not in values]:
            raise InputError(f"give one for {', '.join(missing)}", "potentials")
        return np.array([inputs.finite(values[n], f"potentials[{n!r}]") for n in self.names])

    def present(self) -> Flags:
        """The nodes that have a potential."""
        flags = self.unknown.copy()
        flags.flat[self.fixed] = True
        return flags

    def digest(self) -> int:
        """A digest that is the same on two ranks only if their domains are."""
        state = xxh3_64(repr((self.cells, self.element, self.names)).encode())
        for array in (self.hole, self.fixed, self.holders):
            state.update(array.data)
        return state.intdigest()
