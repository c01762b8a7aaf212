"""The operations and bytes of a step, counted from cpp/models/pic/."""

import math

import numpy as np

from alfven.models.cost import Counts, Work
from alfven.models.pic.checks import Checks
from alfven.models.pic.keys.case import PicCase

EFFICIENCY = {
    "deposit": 0.5,
    "field_solve": 0.16,
    "field_update": 0.06,
    "push": 0.33,
    "migration": 0.0014,
}
LEAVER_COST = 5.0
"""The time to move a particle to another cell, in units of the time to advance one."""
TILE_PARTICLES, FEWEST_TILES = 16384, 48
"""The sizes of tiles, as in step/particles.cpp. Only the particles that leave one migrate."""
ROTATION = 27
"""The operations that turn a vector about B."""


def particle_bytes(case: PicCase) -> int:
    return 8 * (case.grid.dimensions + 4 + case.ids)


def moment_components(case: PicCase) -> int:
    return 9 * (1 << case.grid.dimensions) + 3 + len(case.species)


def smoothing_passes(case: PicCase) -> float:
    """The passes of the filter in the mean step."""
    return case.smoothing.passes / case.smoothing.every


def work(
    case: PicCase, checks: Checks, box: list[int], lanes: int, counts: Counts
) -> dict[str, Work]:
    """The work of each phase, on a box of so many cells."""
    d, cells, species = case.grid.dimensions, math.prod(box), len(case.species)
    corners, near = 1 << d, int(3**d)
    particles = counts["units"] * cells / math.prod(case.grid.cells) if species else 0
    filled = particles / (particles + cells * species * lanes / 2) if particles else 1
    in_rows = box[0] / (box[0] + lanes)

    interpolation, sums = 6 * (corners - 1), 9 * near + 3 * corners
    deposit = interpolation + ROTATION + 35 + 4 * d + near + 2 * sums + 3 * corners
    nudge = (3 * near + 4 * d) * (case.gauss.strength > 0)
    push = 2 * interpolation + ROTATION + 16 + 4 * d + nudge
    leavers = sum(
        count * min(sum(map(sum, flux)), 1)
        for count, flux in zip(checks.per_cell, checks.fluxes, strict=True)
    ) / (sum(checks.per_cell) or 1)
    tile = min(TILE_PARTICLES / max([1, *checks.per_cell]), cells / FEWEST_TILES, 1024)
    movers = particles * min(
        sum(map(np.sum, checks.fluxes)) / max(species, 1) / max(tile, 1) ** (1 / d), 1
    )
    curl = 3 * (corners + d)
    return {
        "deposit": Work(
            particles * deposit + cells * sums * lanes,
            particles * particle_bytes(case) + cells * 8 * (3 + 3 * moment_components(case)),
            EFFICIENCY["deposit"] * filled,
        ),
        "field_solve": _solve(case, checks.sweeps, cells, in_rows, counts),
        "field_update": Work(
            cells * (30 + curl + 3 * corners + species * (2 * corners + 2)),
            cells * 8 * (46 + 4 * species),
            EFFICIENCY["field_update"] * in_rows,
        ),
        "push": Work(
            particles * push,
            particles * (2 * particle_bytes(case) - 8) + cells * 8 * (6 + species),
            EFFICIENCY["push"] * filled / (1 + LEAVER_COST * leavers),
        ),
        "migration": Work(2 * movers, 3 * movers * particle_bytes(case), EFFICIENCY["migration"]),
    }


def _solve(case: PicCase, sweeps: int, nodes: int, in_rows: float, counts: Counts) -> Work:
    d, passes = case.grid.dimensions, 2 * smoothing_passes(case)
    curls, iterations = 6 * ((1 << d) + d), counts["iterations"]
    products = iterations + counts["cycles"] + 1
    basis = iterations * (iterations / max(counts["cycles"], 1) + 3) / 2  # vectors that are read
    operations = 18 * 3**d + curls + 27 + passes * 6 * (3**d - 1) + 15 + sweeps * (curls + 30)
    values = 9 * (1 << d) + 30 + 6 * passes + 15 + 30 * sweeps
    return Work(
        nodes * (products * operations + 12 * basis),
        nodes * 8 * (products * values + 6 * basis),
        EFFICIENCY["field_solve"] * in_rows,
        footprint=nodes * 8 * (9 * (1 << d) + 33 + 6 * basis / max(iterations, 1)),
    )
