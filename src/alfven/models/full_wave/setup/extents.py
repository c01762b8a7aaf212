"""The global boxes of the arrays that do not cover the whole mesh."""

import numpy as np

from alfven.array_types import Indices
from alfven.models.full_wave.setup.mesh import Mesh
from alfven.models.full_wave.setup.subdomain import Box


def enclosing(mesh: Mesh, ends: list[Indices]) -> Box:
    """The box of a current with these `bounds`. It has the point before, whose E the first node
    moves, and is whole along periodic axes."""
    if not ends:
        return [range(0)] * 3
    firsts, lasts = np.min(ends, axis=(0, 2)).tolist(), np.max(ends, axis=(0, 2)).tolist()
    return [
        range(axis.points) if axis.periodic else range(max(first - 1, 0), last + 1)
        for axis, first, last in zip(mesh.axes, firsts, lasts, strict=True)
    ]


def mapped(mesh: Mesh) -> Box:
    """The user's box, and the points next to it that the flux through its faces needs."""
    return [range(max(a.first - 1, 0), min(a.box.stop + 1, a.points)) for a in mesh.axes]


def pml_faces(mesh: Mesh) -> list[tuple[int, int]]:
    return [(a, side) for a in range(3) for side in (0, 1) if mesh.axes[a].layers[side]]


def layer(mesh: Mesh, axis: int, side: int) -> Box:
    box, cells = [range(one.points) for one in mesh.axes], mesh.axes[axis].layers[side]
    box[axis] = box[axis][-cells - 1 : -1] if side else box[axis][:cells]
    return box
