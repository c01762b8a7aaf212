"""How near the content has come to the wall of the velocity box, and what to do about it."""

import math
from typing import NamedTuple

import numpy as np

from alfven.models.hybrid_vlasov.keys.population import BLOCK
from alfven.models.hybrid_vlasov.setup.sampling import Cells
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain
from alfven.parallel.subdomain import AXES


class Approach(NamedTuple):
    free_blocks: int
    """The blocks between the content and the wall."""
    cell: int
    axis: int
    side: int


def nearest_approach(subdomain: Subdomain, index: int) -> Approach | None:
    """A population's nearest approach to the wall, in any plasma cell. Collective."""
    blocks, numbers = subdomain.case.populations[index].velocity.blocks, subdomain.numbers
    low, high = np.split(subdomain.solver.content_table(index), 2, axis=1)
    cells = np.flatnonzero((high > low).all(axis=1) & subdomain.geometry.plasma[numbers])
    free, own = np.stack([low, blocks - high], axis=-1)[cells], None
    if len(cells):
        cell, axis, side = map(int, np.unravel_index(np.argmin(free), free.shape))
        own = Approach(int(free.min()), int(numbers[cells[cell]]), axis, side)
    return min(filter(None, subdomain.comm.allgather(own)), default=None)


def first_thrown_out(subdomain: Subdomain, index: int) -> int | None:
    """A cell where the last acceleration carried content through the wall. Collective."""
    own = subdomain.numbers[subdomain.solver.cell_table(index)[:, 3] > 0][:1].tolist()
    return min((cell for cells in subdomain.comm.allgather(own) for cell in cells), default=None)


def locate(subdomain: Subdomain, cell: int) -> str:
    place = subdomain.geometry.places(np.array([cell]))
    position = ", ".join(f"{x:.4g}" for x in Cells(subdomain.case, place).positions()[0])
    return f"cell {tuple(place[0].tolist())} at ({position}) m"


def describe(subdomain: Subdomain, index: int, approach: Approach) -> str:
    population, (free, cell, axis, side) = subdomain.case.populations[index], approach
    grid = population.velocity
    # Room for the halo and the margin, and a tenth more for what is still to come.
    more = grid.wall_margin + population.sparse.halo + math.ceil(grid.blocks[axis] / 10) - free
    wider = list(grid.ranges[axis])
    wider[side] += (2 * side - 1) * more * BLOCK * grid.spacing[axis]
    return (
        f"{population.name} has come within {free} blocks of the {('low', 'high')[side]} "
        f"v{AXES[axis]} wall of its velocity box, in {locate(subdomain, cell)}. "
        f"It needs at least populations[{index}].velocity.v{AXES[axis]} = "
        f"[{wider[0]:.6g}, {wider[1]:.6g}], with {grid.blocks[axis] + more} blocks along that axis"
    )
