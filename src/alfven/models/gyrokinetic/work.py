"""The operations and bytes of a step, counted from cpp/models/gyrokinetic/."""

import math
from collections.abc import Mapping, Sequence

from alfven.models.cost import Work
from alfven.models.gyrokinetic.case import GyrokineticCase
from alfven.models.gyrokinetic.grids import Grids
from alfven.models.gyrokinetic.layout import COMPLEX, STAGES, busiest_share, planes_in_a_group
from alfven.models.gyrokinetic.tube import mu_ghosts

EFFICIENCY = {"linear_terms": 0.45, "bracket": 0.5, "fields": 0.1}
ROW_COST = 1.5
"""Finding a row's factors takes as long as so many vectors of it."""


def _linear_operations(case: GyrokineticCase) -> int:
    """For one complex value and stage."""
    collides = any(species.collision_frequency for species in case.species)
    terms = {
        "fields": 10 + 8 * (case.plasma.beta > 0) * (1 + collides / 2) + 4 * collides,
        "z": 50 if case.numerics.z_scheme == "upwind" else 25,
        "v": 20 + 14 * collides,
        "mu": 14 * collides + 22 * (case.grid.perpendicular == "speed"),
        "sum of these": 6 + 2 * case.nonlinear,
        "filter": 18 * case.numerics.z_filter,
        "update and moments": 19 + 4 * (case.plasma.beta > 0),
    }
    return round(sum(terms.values()))


def _bracket_operations(grids: Grids, ky: int, x_share: float) -> tuple[float, float]:
    """For one line of v, and for one of the potentials, on this rank's ky and share of x."""
    x, y, nkx = grids.x_points, grids.y_points, len(grids.kx)
    along_x, along_y = (5 * n * math.log2(n) for n in (x, y))
    to_x = ky * (2 * along_x + 10 * nkx)
    product = y * (7 if grids.case.plasma.beta else 3) + 2 * len(grids.ky)
    back = ky * (along_x + 2 * nkx)
    return to_x + x_share * x * (1.5 * along_y + product) + back, to_x + x_share * x * along_y


def work(
    grids: Grids, layout: Mapping[str, int], lanes: int, substeps: Sequence[int]
) -> dict[str, Work]:
    case, share = grids.case, busiest_share(grids, layout)
    planes, nv = share.species.count * share.z.count * share.mu.count, share.v.count
    rows = planes * len(grids.kx) * (share.ky.count if case.nonlinear else _most(substeps, layout))
    values, packs = STAGES * rows * nv, math.ceil(nv / lanes)
    filled = nv / (packs * lanes)

    # A stage reads h and writes the next. Three of the four read the register, and three write it.
    passes = 3.5 + 2 * case.numerics.z_filter - case.nonlinear
    tables = STAGES * rows * (8 + 2 * COMPLEX)  # J0, and the row's moments
    stencil = 1 + 0.3 * bool(mu_ghosts(case))
    phases = {
        "linear_terms": Work(
            values * _linear_operations(case),
            values * COMPLEX * passes + tables,
            EFFICIENCY["linear_terms"] * filled * packs / (packs + ROW_COST * stencil),
        ),
        "fields": Work(STAGES * rows * 4, STAGES * rows * 2 * COMPLEX, EFFICIENCY["fields"]),
    }
    if most := planes_in_a_group(case, lanes):
        x_share = math.ceil(grids.x_points / 2 / layout["xy"]) / (grids.x_points / 2)
        line, potentials = _bracket_operations(grids, share.ky.count, x_share)
        fields, groups = 1 + (case.plasma.beta > 0), math.ceil(share.mu.count / most)
        operations = nv * line + fields * potentials
        with_empty_lanes = lanes * (packs * line + groups / share.mu.count * potentials)
        phases["bracket"] = Work(
            STAGES * planes * operations,
            values * COMPLEX,
            EFFICIENCY["bracket"] * operations / with_empty_lanes,
        )
    return phases


def _most(substeps: Sequence[int], layout: Mapping[str, int]) -> int:
    """Steps of the ky on the rank that takes most."""
    count, parts = len(substeps), layout["xy"]
    return max(sum(substeps[count * i // parts : count * (i + 1) // parts]) for i in range(parts))
