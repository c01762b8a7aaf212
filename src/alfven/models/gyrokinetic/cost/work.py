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
    advanced_mu,
    busiest_share,
    in_a_vector,
    planes_in_a_group,
)
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.time_step import Stepping
from alfven.models.gyrokinetic.setup.tube import Share, Tube
from alfven.native import core

EFFICIENCY = {"linear_terms": 0.59, "bracket": 0.63, "fields": 0.02, "collisions": 0.5}
UPDATE_AND_MOMENTS = 21
"""Operations of Runge-Kutta and the moments for one complex value, as the mean over the stages."""
ROW_COST, SPAN_COST = 0.5, 4.0
"""The time for a row's sums, and for the factors of a vector of rows, in units of the time to
advance one vector of a row."""
SHEAR_COST = 60
"""Operations for the J0 of a row."""
CACHED_PLANE, SPILL_COST = 250e3, 0.27
"""The bytes of a plane that a core's cache holds, and the cost of each doubling, up to three."""
TRANSPOSED_COST, SWAPPED_COST = 2.5, 1.35
"""The factors on the bracket's time where ranks split ky."""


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
        time = stepping.step / (1 if case.nonlinear else substeps) / stepping.collisions(case)
        rates = [species.largest(k_perp_squared) for species in collision_rates(grids)]
        terms.append(sum(1.8 + 2.7 * math.sqrt(rate * time) for rate in rates if rate) / len(rates))
    mean = statistics.fmean(terms, stepping.substeps[: len(terms)])
    return 30 + 60 * partners + 40 * max(partners - 1, 0) + mean * (195 + 24 * partners)


def work(
    grids: Grids, layout: Mapping[str, int], lanes: int, stepping: Stepping
) -> dict[str, Work]:
    substeps = stepping.substeps
    case, share = grids.case, busiest_share(grids, layout)
    nkx, nv, mu = len(grids.kx), share.v.count, advanced_mu(case, share)
    planes = share.species.count * share.z.count * mu
    rows = planes * nkx * (share.ky.count if case.nonlinear else _most(substeps, layout))
    width = in_a_vector(case, lanes)
    packs, value = math.ceil(nv / width), COMPLEX * lanes / width
    filled = nv / (packs * width)
    # An operation on floats counts as half of one on doubles, as the peak is twice as high.
    values = STAGES * rows * nv * lanes / width
    sweeps = substeps[0] if case.nonlinear else 1
    splits = sweeps > 1

    # A stage reads h and writes the next. Three of the four read the register, and three write it.
    # A bracket that goes with the linear terms waits for them in the place of the next h.
    passes = 3.5 + 2 * case.numerics.z_filter + (case.nonlinear and not splits)
    tables = STAGES * rows * (8 + 2 * value)  # J0, and the row's moments
    plane = nkx * (share.ky.count if case.nonlinear else 1) * packs * lanes * COMPLEX
    spills = 1 + SPILL_COST * min(math.log2(max(plane / CACHED_PLANE, 1)), 3)
    linear_cost = bracket_cost = spills
    groups = math.ceil(mu / (planes_in_a_group(case, lanes) or mu))
    moved = 0.0
    if case.nonlinear and layout["xy"] > 1:
        every_group = share.species.count * share.z.count * groups
        swaps = core.gyrokinetic.swaps_planes(every_group, layout["xy"])
        linear_cost = spills if swaps else 1
        bracket_cost = spills * SWAPPED_COST if swaps else TRANSPOSED_COST
        moved = 4 if swaps else 6 * grids.x_points / nkx
    in_use = packs / (packs + ROW_COST + SPAN_COST * math.ceil(nkx / width) / nkx)
    solves = STAGES * (sweeps + splits)
    phases = {
        "linear_terms": Work(
            sweeps * values * _stage_operations(grids),
            sweeps * (values * COMPLEX * passes + tables),
            EFFICIENCY["linear_terms"] * filled * in_use / linear_cost,
            footprint=None if case.nonlinear else 3 * planes * plane,  # of one ky
        ),
        "fields": Work(solves * rows * 4, solves * rows * 2 * value, EFFICIENCY["fields"]),
    }
    if case.plasma.shearing_rate:  # J0 anew, and one more pass over h
        traffic = rows * (2 * solves + nv) * value
        phases["fields"] = Work(rows * (4 * solves + SHEAR_COST), traffic, EFFICIENCY["fields"])
    if case.coulomb:
        collided = stepping.collisions(case) * rows * nv * share.mu.count / mu
        phases["collisions"] = Work(
            collided * _collision_operations(grids, stepping),
            collided * COMPLEX * 3,
            EFFICIENCY["collisions"] * nv / (math.ceil(nv / lanes) * lanes),
            footprint=phases["linear_terms"].footprint,
        )
    if case.nonlinear:
        x_share = math.ceil(grids.x_points / 2 / layout["xy"]) / (grids.x_points / 2)
        line, potentials = _bracket_operations(grids, share.ky.count, x_share)
        operations = nv * line + (1 + (case.plasma.beta > 0)) * potentials
        with_empty_lanes = width * (packs * line + groups / mu * potentials)
        phases["bracket"] = Work(
            STAGES * planes * operations * lanes / width + splits * values * UPDATE_AND_MOMENTS,
            values * COMPLEX * (2 + moved + 1.5 * splits),
            EFFICIENCY["bracket"] * operations / with_empty_lanes / bracket_cost,
        )
    return phases


def _most(substeps: Sequence[int], layout: Mapping[str, int]) -> int:
    """The substeps of all ky on the busiest rank."""
    count, parts = len(substeps), layout["xy"]
    return max(sum(substeps[count * i // parts : count * (i + 1) // parts]) for i in range(parts))
