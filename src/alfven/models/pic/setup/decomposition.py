"""How many ranks go along each axis."""

import math
from collections.abc import Mapping

from alfven.models.pic.keys.case import PicCase
from alfven.parallel.grid import possible_layouts
from alfven.parallel.subdomain import AXES

SHORT_ROW_COST = 1.5
"""A cut across x also shortens the vector loops, and scatters the ghosts in memory."""


def box_of(case: PicCase, layout: Mapping[str, int]) -> list[int]:
    """The largest rank's cells along each axis, before any balancing."""
    return [math.ceil(n / layout[axis]) for axis, n in zip(AXES, case.grid.cells, strict=True)]


def face_cells(case: PicCase, layout: Mapping[str, int]) -> dict[str, int]:
    """The cells on one face of that box, for each axis that is split."""
    box = box_of(case, layout)
    return {
        axis: math.prod(box) // n for axis, n in zip(AXES, box, strict=True) if layout[axis] > 1
    }


def choose_layout(case: PicCase, ranks: int) -> dict[str, int]:
    def cost(layout: dict[str, int]) -> float:
        faces = face_cells(case, layout)
        surface = sum(
            cells * (SHORT_ROW_COST if axis == "x" else 1) for axis, cells in faces.items()
        )
        return math.prod(box_of(case, layout)) + 2 * surface

    most = dict(zip(AXES, case.grid.cells, strict=True))
    return min(possible_layouts(ranks, most, case.parallel.ranks), key=cost)
