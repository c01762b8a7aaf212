"""What a case will cost, found without allocating it. The blocks are those of the start."""

import math
from functools import partial

from alfven.errors import InputError
from alfven.models.cost import Estimate, Resources
from alfven.models.hybrid_vlasov.checks.initial_state import Survey
from alfven.models.hybrid_vlasov.cost.messages import StepMessages
from alfven.models.hybrid_vlasov.cost.work import work
from alfven.models.hybrid_vlasov.keys.case import ENDLESS, VlasovCase
from alfven.native import core

BYTES_PER_BLOCK, BYTES_PER_CELL, BYTES_PER_CELL_ON_EACH_RANK = 365, 2500, 40
CHECKPOINT_BYTES = 14e6
SWEPT_SHARE = 0.7
"""Of the stored blocks. The rest are of the halo, and too faint to be worth a sweep."""


def _step(case: VlasovCase, survey: Survey) -> tuple[float, str]:
    """The first step, and what limits it."""
    time, numerics = case.time, case.numerics
    if time.step is not None:
        if numerics.translate and (cells := survey.content_crossing * time.step) > 1:
            problem = f"lets the fastest ions cross {cells:.3g} cells, and the limit is 1"
            cure = f"Make it less than {1 / survey.crossing:.3g}, or let the step adapt"
            raise InputError(f"{problem}. {cure}", "time.step")
        return time.step, "fixed"
    ions, fields = sum(time.courant) / 2, sum(time.field_courant) / 2
    turn = math.radians(time.rotation) * time.acceleration_subcycles
    rates = {
        "time.max_step": 1 / (time.max_step or ENDLESS),
        "the fastest ions": numerics.translate * survey.crossing / ions,
        "the gyration": numerics.accelerate * survey.gyration / turn / ions,
        "the field's waves": numerics.advance_fields
        * survey.field_waves
        / time.field_subcycles
        / fields,
    }
    cause = max(rates, key=lambda name: rates[name])
    if rates[cause] <= 1 / ENDLESS:
        return case.end_time, "as nothing limits it; give time.step or time.max_step"
    return 1 / rates[cause], f"limited by {cause}"


def estimate(case: VlasovCase, resources: Resources) -> Estimate:
    grid, survey, ranks = case.grid, Survey(case), resources.ranks
    if case.parallel.ranks or case.parallel.torus:
        key = "parallel.ranks" if case.parallel.ranks else "parallel.torus"
        raise InputError("has no meaning here: cells are dealt to any number of ranks", key)
    if case.parallel.partitioner != "curve" and not core.has_zoltan():
        problem = "needs Zoltan, which this installation lacks"
        cure = 'Use "curve", or the cluster environment of docs/cluster.md'
        raise InputError(f"{problem}. {cure}", "parallel.partitioner")
    step, cause = _step(case, survey)
    dimensions, cells, per_cell = len(grid.resolved), math.prod(grid.cells), sum(survey.blocks)
    blocks = survey.stored_cells * per_cell
    own = survey.plasma_cells / ranks
    border = min(6 * own ** (1 - 1 / max(dimensions, 1)), survey.plasma_cells - own)
    leveque = case.numerics.scheme == "leveque"
    memory = BYTES_PER_BLOCK * (
        blocks * (1 + leveque) + ranks * per_cell * (border + 4 * resources.threads)
    )
    memory += min(memory / 2, ranks * CHECKPOINT_BYTES)
    memory += cells * (BYTES_PER_CELL + ranks * BYTES_PER_CELL_ON_EACH_RANK)

    angle = math.radians(case.time.rotation)
    if leveque:  # the edge of the blocks may move by less than a cell
        angle = min(angle, 0.8 / (2.5 * max(*survey.blocks, 1) ** (1 / 3)))
    turns = max(math.ceil(survey.typical_gyration * step / angle), 1)
    subcycles = math.ceil(survey.field_waves * step / (sum(case.time.field_courant) / 2) - 1e-9)
    counts = {
        "field subcycles": max(subcycles, 1) * case.numerics.advance_fields,
        "shears": 3 * SWEPT_SHARE * (turns + leveque) * case.numerics.accelerate,
    }
    facts = {
        "grid": " x ".join(map(str, grid.cells))
        + f" cells, {survey.plasma_cells:,} of them plasma",
        "step": f"{step:.3g} s, {cause}",
        "step limit": f"{1 / survey.crossing:.3g} s, from the fastest ions"
        if survey.crossing
        else "none",
        "gyration": f"up to {math.degrees(survey.gyration * step):.3g} degrees in a step",
    }
    if grid.resolved and 0 < survey.ion_length < math.inf:
        facts["cell"] = (
            " x ".join(f"{grid.spacing[a] / survey.ion_length:.3g}" for a in grid.resolved) + " d_i"
        )
    for population, count, threshold in zip(
        case.populations, survey.blocks, survey.thresholds, strict=True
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
        work=partial(work, case, ranks),
        messages=partial(StepMessages, case, ranks, survey),
        counts=counts,
        facts=facts,
        warnings=list(dict.fromkeys(survey.warnings)),
    )
