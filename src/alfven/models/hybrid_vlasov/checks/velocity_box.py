"""How near the content has come to the wall of the velocity box, and what to do about it."""

import math
from typing import NamedTuple

import numpy as np

from alfven.models.hybrid_vlasov.keys.population import BLOCK
from alfven.models.hybrid_vlasov.setup.sampling import Cells
from alfven.models.hybrid_vlasov.setup.subdomain import Piece
from alfven.parallel.subdomain import AXES


class Approach(NamedTuple):
    free_blocks: int
    """Between the content and the wall."""
    cell: int
    axis: int
    side: int


def nearest_approach(piece: Piece, index: int) -> Approach | None:
    """Of a population, in any plasma cell. Collective."""
    blocks, numbers = piece.case.populations[index].velocity.blocks, piece.numbers
    low, high = np.split(piece.solver.content_table(index), 2, axis=1)
    cells = np.flatnonzero((high > low).all(axis=1) & piece.geometry.plasma[numbers])
    free, own = np.stack([low, blocks - high], axis=-1)[cells], None
    if len(cells):
        cell, axis, side = map(int, np.unravel_index(np.argmin(free), free.shape))
        own = Approach(int(free.min()), int(numbers[cells[cell]]), axis, side)
    return min(filter(None, piece.comm.allgather(own)), default=None)


def first_thrown_out(piece: Piece, index: int) -> int | None:
    """A cell where the last acceleration carried content through the wall. Collective."""
    own = piece.numbers[piece.solver.cell_table(index)[:, 3] > 0][:1].tolist()
    return min((cell for cells in piece.comm.allgather(own) for cell in cells), default=None)


def locate(piece: Piece, cell: int) -> str:
    place = piece.geometry.places(np.array([cell]))
    position = ", ".join(f"{x:.4g}" for x in Cells(piece.case, place).positions()[0])
    return f"cell {tuple(place[0].tolist())} at ({position}) m"


def describe(piece: Piece, index: int, approach: Approach) -> str:
    population, (free, cell, axis, side) = piece.case.populations[index], approach
    grid = population.velocity
    # Room for the halo and the margin, and a tenth more for what is still to come.
    more = grid.wall_margin + population.sparse.halo + math.ceil(grid.blocks[axis] / 10) - free
    wider = list(grid.ranges[axis])
    wider[side] += (2 * side - 1) * more * BLOCK * grid.spacing[axis]
    return (
        f"{population.name} has come within {free} blocks of the {('low', 'high')[side]} "
        f"v{AXES[axis]} wall of its velocity box, in {locate(piece, cell)}. "
        f"It needs at least populations[{index}].velocity.v{AXES[axis]} = "
        f"[{wider[0]:.6g}, {wider[1]:.6g}], with {grid.blocks[axis] + more} blocks along that axis"
    )
