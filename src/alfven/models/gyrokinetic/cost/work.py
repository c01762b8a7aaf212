"""The operations and bytes of a step, counted from cpp/models/gyrokinetic/."""

import math
import statistics
from collections.abc import Mapping, Sequence

from alfven.models.cost import Work
from alfven.models.gyrokinetic.setup.collision_rates import collision_rates
from alfven.models.gyrokinetic.setup.collisions import scatterers
from alfven.models.gyrokinetic.setup.decomposition import (
    COMPLEX,
    STAGES,
    busiest_share,
    planes_in_a_group,
)
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.time_step import Stepping
from alfven.models.gyrokinetic.setup.tube import Share, Tube
from alfven.native import core

EFFICIENCY = {"linear_terms": 0.59, "bracket": 0.63, "fields": 0.02, "collisions": 0.5}
UPDATE_AND_MOMENTS = 21
"""Operations of Runge-Kutta and the moments for one complex value, as the mean over the stages."""
ROW_COST = 4.5
"""The time to find a row's factors, in units of the time to advance one of its vectors."""
SHEAR_COST = 60
"""Operations for the J0 of a row."""
CACHED_PLANE, SPILL_COST = 250e3, 0.27
"""The bytes of a plane that a core's cache holds, and the cost of each doubling, up to three."""
TRANSPOSED_COST = {"linear_terms": 1.3, "bracket": 2.5}
"""The factors on the time where ranks split ky, and the work goes row by row through buffers."""


def _stage_operations(grids: Grids) -> float:
    """Operations for one complex value and stage: the linear terms, and the update."""
    case = grids.case
    terms = core.gyrokinetic.linear_operations(Tube(grids, Share.whole(grids)).setup())
    return terms + UPDATE_AND_MOMENTS + 2 * case.nonlinear + 18 * case.numerics.z_filter


def _bracket_operations(grids: Grids, ky: int, x_share: float) -> tuple[float, float]:
    """Operations for one velocity and for one potential, on this rank's ky and share of x."""
    x, y, nkx = grids.x_points, grids.y_points, len(grids.kx)
    along_x, along_y = (5 * n * math.log2(n) for n in (x, y))
    to_x = ky * (2 * along_x + 10 * nkx)
    product = y * (7 if grids.case.plasma.beta else 3) + 2 * len(grids.ky)
    back = ky * (along_x + 2 * nkx)
    return to_x + x_share * x * (1.5 * along_y + product) + back, to_x + x_share * x * along_y


def _collision_operations(grids: Grids, stepping: Stepping) -> float:
    """Operations for one complex value and application, as the mean over species and ky."""
    case = grids.case
    # The species with which each exchanges momentum and energy, itself included.
    partners = statistics.fmean(
        sum(one.partner is not None for one in scatterers(case, s)) for s in case.species
    )
    rows = grids.ky[-1:] if grids.case.nonlinear else grids.ky
    terms = []
    for ky, substeps in zip(rows, stepping.substeps, strict=False):
        k_perp_squared = grids.most_k_perp_squared(ky)
        time = stepping.step / substeps / grids.case.collisions_in_a_step
        rates = [species.largest(k_perp_squared) for species in collision_rates(grids)]
        terms.append(sum(1.8 + 2.7 * math.sqrt(rate * time) for rate in rates if rate) / len(rates))
    mean = statistics.fmean(terms, stepping.substeps[: len(terms)])
    return 30 + 60 * partners + 40 * max(partners - 1, 0) + mean * (195 + 24 * partners)


def work(
    grids: Grids, layout: Mapping[str, int], lanes: int, stepping: Stepping
) -> dict[str, Work]:
    substeps = stepping.substeps
    case, share = grids.case, busiest_share(grids, layout)
    planes, nv = share.species.count * share.z.count * share.mu.count, share.v.count
    rows = planes * len(grids.kx) * (share.ky.count if case.nonlinear else _most(substeps, layout))
    values, packs = STAGES * rows * nv, math.ceil(nv / lanes)
    filled = nv / (packs * lanes)

    # A stage reads h and writes the next. Three of the four read the register, and three write it.
    passes = 3.5 + 2 * case.numerics.z_filter - case.nonlinear
    tables = STAGES * rows * (8 + 2 * COMPLEX)  # J0, and the row's moments
    plane = len(grids.kx) * (share.ky.count if case.nonlinear else 1) * packs * lanes * COMPLEX
    spills = 1 + SPILL_COST * min(math.log2(max(plane / CACHED_PLANE, 1)), 3)
    transposed = case.nonlinear and layout["xy"] > 1
    cost = TRANSPOSED_COST if transposed else dict.fromkeys(TRANSPOSED_COST, spills)
    phases = {
        "linear_terms": Work(
            values * _stage_operations(grids),
            values * COMPLEX * passes + tables,
            EFFICIENCY["linear_terms"] * filled * packs / (packs + ROW_COST) / cost["linear_terms"],
            footprint=None if case.nonlinear else 3 * planes * plane,  # of one ky
        ),
        "fields": Work(STAGES * rows * 4, STAGES * rows * 2 * COMPLEX, EFFICIENCY["fields"]),
    }
    if case.plasma.shearing_rate:  # J0 anew, and one more pass over h
        traffic = rows * (2 * STAGES + nv) * COMPLEX
        phases["fields"] = Work(rows * (4 * STAGES + SHEAR_COST), traffic, EFFICIENCY["fields"])
    if case.coulomb:
        phases["collisions"] = Work(
            case.collisions_in_a_step * rows * nv * _collision_operations(grids, stepping),
            case.collisions_in_a_step * rows * nv * COMPLEX * 3,
            EFFICIENCY["collisions"] * filled,
            footprint=phases["linear_terms"].footprint,
        )
    if most := planes_in_a_group(case, lanes):
        x_share = math.ceil(grids.x_points / 2 / layout["xy"]) / (grids.x_points / 2)
        line, potentials = _bracket_operations(grids, share.ky.count, x_share)
        fields, groups = 1 + (case.plasma.beta > 0), math.ceil(share.mu.count / most)
        operations = nv * line + fields * potentials
        with_empty_lanes = lanes * (packs * line + groups / share.mu.count * potentials)
        phases["bracket"] = Work(
            STAGES * planes * operations,
            values * COMPLEX * (1 + transposed * 6 * grids.x_points / len(grids.kx)),
            EFFICIENCY["bracket"] * operations / with_empty_lanes / cost["bracket"],
        )
    return phases


def _most(substeps: Sequence[int], layout: Mapping[str, int]) -> int:
    """The substeps of all ky on the busiest rank."""
    count, parts = len(substeps), layout["xy"]
    return max(sum(substeps[count * i // parts : count * (i + 1) // parts]) for i in range(parts))
