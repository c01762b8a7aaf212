"""What a case will cost, found without allocating it. The blocks are those of the start."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from alfven.errors import InputError
from alfven.models.cost import Counts, Estimate, Resources
from alfven.models.hybrid_vlasov.checks.initial_state import Checks
from alfven.models.hybrid_vlasov.checks.time_step import first_step
from alfven.models.hybrid_vlasov.cost.work import work
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.setup import partition
from alfven.models.hybrid_vlasov.setup.field_mesh import field_cuts
from alfven.models.hybrid_vlasov.setup.geometry import Geometry
from alfven.models.hybrid_vlasov.setup.parameters import has_boundaries
from alfven.native import core
from alfven.parallel.messages import Messages, forecast

BYTES_PER_BLOCK, BYTES_PER_CELL, BYTES_PER_CELL_ON_EACH_RANK = 365, 2500, 40
CHECKPOINT_BYTES = 14e6
SWEPT_SHARE = 0.7
"""The share of the stored blocks that are swept. The rest are halo, and too faint."""


def estimate(case: VlasovCase, resources: Resources) -> Estimate:
    grid, checks, ranks = case.grid, Checks(case), resources.ranks
    if case.parallel.ranks or case.parallel.torus:
        key = "parallel.ranks" if case.parallel.ranks else "parallel.torus"
        raise InputError("has no meaning here: cells are dealt to any number of ranks", key)
    if case.parallel.partitioner != "curve" and not core.has_zoltan():
        problem = "needs Zoltan, which this installation lacks"
        cure = 'Use "curve", or the cluster environment of docs/cluster.md'
        raise InputError(f"{problem}. {cure}", "parallel.partitioner")
    step, cause = first_step(case, checks)
    dimensions, cells, per_cell = len(grid.resolved), math.prod(grid.cells), sum(checks.blocks)
    blocks = checks.stored_cells * per_cell
    own = checks.plasma_cells / ranks
    border = min(6 * own ** (1 - 1 / max(dimensions, 1)), checks.plasma_cells - own)
    leveque = case.numerics.scheme == "leveque"
    memory = BYTES_PER_BLOCK * (
        blocks * (1 + leveque) + ranks * per_cell * (border + 4 * resources.threads)
    )
    memory += min(memory / 2, ranks * CHECKPOINT_BYTES)
    memory += cells * (BYTES_PER_CELL + ranks * BYTES_PER_CELL_ON_EACH_RANK)

    angle = math.radians(case.time.rotation)
    if leveque:  # the edge of the blocks may move by less than a cell
        angle = min(angle, 0.8 / (2.5 * max(*checks.blocks, 1) ** (1 / 3)))
    turns = max(math.ceil(checks.typical_gyration * step / angle), 1)
    subcycles = math.ceil(checks.field_waves * step / (sum(case.time.field_courant) / 2) - 1e-9)
    counts = {
        "field subcycles": max(subcycles, 1) * case.numerics.advance_fields,
        "shears": 3 * SWEPT_SHARE * (turns + leveque) * case.numerics.accelerate,
    }
    facts = {
        "grid": " x ".join(map(str, grid.cells))
        + f" cells, {checks.plasma_cells:,} of them plasma",
        "step": f"{step:.3g} s, {cause}",
        "step limit": f"{1 / checks.crossing:.3g} s, from the fastest ions"
        if checks.crossing
        else "none",
        "gyration": f"up to {math.degrees(checks.gyration * step):.3g} degrees in a step",
    }
    if grid.resolved and 0 < checks.ion_length < math.inf:
        facts["cell"] = (
            " x ".join(f"{grid.spacing[a] / checks.ion_length:.3g}" for a in grid.resolved) + " d_i"
        )
    for population, count, threshold in zip(
        case.populations, checks.blocks, checks.thresholds, strict=True
    ):
        widths = " x ".join(f"{dv / 1e3:.4g}" for dv in population.velocity.spacing)
        facts[f"{population.name} grid"] = (
            f"cells of {widths} km/s; about {count:.0f} blocks at first, above f = {threshold:g}"
        )
    return Estimate(
        unit="value",
        units=round(64 * blocks),
        memory_bytes=round(memory),
        steps=math.ceil(case.end_time / step - 1e-6),
        layout={"cells": ranks},
        work=partial(work, case, ranks, core.hybrid_vlasov.field_operations(checks.setup)),
        messages=partial(_messages, case, ranks, checks),
        counts=counts,
        facts=facts,
        warnings=list(dict.fromkeys(checks.warnings)),
    )


def _owners(geometry: Geometry, ranks: int, blocks: float) -> partition.Owners:
    """As the first balancing would leave them, if every cell had so many blocks."""
    case, curve = geometry.case, partition.Curve(geometry, ranks)
    even, numbers = curve.even(), curve.numbers
    if not case.parallel.balance_steps:
        return even
    stored = np.full(len(numbers), round(blocks))
    swept = 3 * stored * geometry.plasma[numbers] * case.numerics.accelerate
    weights = partition.work(geometry, numbers, stored, swept)
    better = curve.along(weights)
    before, after = (np.bincount(owners[numbers], weights).max() for owners in (even, better))
    return better if before > (1 + case.parallel.balance_tolerance) * after else even


def _messages(case: VlasovCase, ranks: int, checks: Checks, counts: Counts) -> Iterator[Messages]:
    """If all cells hold as many blocks."""
    geometry, loads = Geometry(case), []
    scale = counts["units"] / max(64 * checks.stored_cells * sum(checks.blocks), 1)
    blocks = [scale * count for count in checks.blocks]
    for population, count in zip(case.populations, blocks, strict=True):
        # The content has a word for each row along vx of a ball of blocks, without its halo.
        radius = max((count / 4.19) ** (1 / 3) - 1.3 * population.sparse.halo, 0.5)
        mixes = population.body.fluffiness > 0
        loads.append(core.hybrid_vlasov.Load(count, math.pi * radius**2, mixes))
    step = core.hybrid_vlasov.step_pattern(
        cells=case.grid.cells,
        kinds=geometry.kinds,
        stand_ins=geometry.stand_ins,
        owners=_owners(geometry, ranks, sum(blocks)),
        ranks=ranks,
        cuts=field_cuts(case, ranks),
        translate=case.numerics.translate,
        leveque=case.numerics.scheme == "leveque",
        loads=loads,
    )
    subcycles, fills = counts["field subcycles"], 1 + has_boundaries(case)
    repeats = {"moment halo": fills, "field halo": 2 * subcycles * (1 + fills) + 1}
    return forecast(step, repeats | {"subcycle limit": subcycles})
