"""The messages of a step, as cpp/models/drift_kinetic/ sends them."""

import math
from collections.abc import Iterator

import numpy as np

from alfven.models.drift_kinetic.setup.mesh import Mesh
from alfven.parallel.messages import Messages, RankGrid

GHOST_ROWS = 2
"""Of the unsplit scheme's spline, while no foot is a whole cell of v from its node."""


def messages(mesh: Mesh, ranks: int, lanes: int) -> Iterator[Messages]:
    grid = RankGrid({"v": ranks})

    def line(points: int) -> int:
        return 8 * lanes * math.ceil(points / lanes)

    plane = line(mesh.nr) * mesh.ntheta
    yield grid.reduction("density sum", ["v"], 2, plane * mesh.nz)
    if mesh.case.numerics.scheme == "split":
        yield from _transposes(mesh, grid, plane + line(mesh.nr) + 64)  # with its padding
    else:
        yield from _splines(mesh, grid, 8 * lanes, math.ceil((mesh.nr + 2) / lanes))


def _transposes(mesh: Mesh, grid: RankGrid, plane: int) -> Iterator[Messages]:
    rows, columns = grid.counts("v", mesh.nv), grid.counts("v", mesh.nz)
    for step in range(1, len(grid.ranks)):
        peer = grid.neighbours({"v": step})
        for number, size in ((columns[peer], rows), (columns, rows[peer])):
            lent = Messages.of("transpose", grid.ranks, peer, number, size * plane)
            yield lent.during("acceleration", "drift")


def _splines(mesh: Mesh, grid: RankGrid, vector_bytes: int, line: int) -> Iterator[Messages]:
    """Planes and volumes are padded to an odd count of vectors."""
    vectors = line * (mesh.ntheta + 3) | 1
    plane, volume = vector_bytes * vectors, vector_bytes * (vectors * (mesh.nz + 3) | 1)
    planes, first, end = mesh.nz + 3, grid.firsts("v", mesh.nv), grid.firsts("v", mesh.nv, 1)
    yield grid.reduction("reduction", ["v"], 2, 8)
    for step in filter(None, range(-GHOST_ROWS, GHOST_ROWS + 1)):
        peer, exists = grid.neighbours({"v": step}), grid.has("v", step)
        if abs(step) == 1:
            solve = Messages.of("spline solve", grid.ranks, peer, planes * exists, plane)
            yield solve.during("splines")
        rows = np.minimum(end, end[peer] + GHOST_ROWS) - np.maximum(first, first[peer] - GHOST_ROWS)
        yield Messages.of("halo", grid.ranks, peer, exists & (rows > 0), rows * volume)
