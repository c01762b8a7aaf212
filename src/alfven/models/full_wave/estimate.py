"""What a case will cost, found without allocating it."""

import math

from alfven.models.full_wave.case import WaveCase
from alfven.models.full_wave.layout import Part, choose_layout
from alfven.models.full_wave.pattern import Pattern
from alfven.models.full_wave.plan import Plan
from alfven.models.full_wave.survey import Survey
from alfven.models.protocol import Estimate, Message
from alfven.native import core

# For one array of doubles and one step, on one core with vectors of eight; see docs/performance.md.
VALUE_SECONDS = {1: 0.2e-9, 2: 0.3e-9, 3: 0.75e-9}
ARRAYS = {"O": (3, 1, 2), "X": (3, 2, 3), "both": (6, 3, 5)}
"""Of the fields, of a current and of its medium."""
WORKING_BYTES = 16 << 20


def estimate(case: WaveCase, ranks: int) -> Estimate:
    if case.is_measurement:
        return Estimate("cell", 0, 0, 0, 0.0, {})
    plan = Plan(case)
    mesh, survey, layout = plan.mesh, Survey(plan), choose_layout(plan, ranks)
    for key, aperture in case.apertures.items():
        Pattern(plan, key, aperture, receives=True).check()
    plan.fluctuations()  # which refuses what it cannot make
    part = Part(plan, layout, [count // 2 for count in layout.values()])
    fields, current, medium = ARRAYS[case.waves]
    size = 4 if case.numerics.precision == "single" else 8
    pml = sum(sum(axis.layers) / axis.points for axis in mesh.axes) * 2 * fields / 3
    evolving = fields + pml + current * sum(survey.shares.values())
    arrays = evolving + medium * sum(survey.shares.values())
    stored = math.prod(map(len, part.cells)) + 24 * len(part.cells[1]) * len(part.cells[2])
    boxed = math.prod(axis.inner for axis in mesh.axes) / mesh.cells
    per_cell = size * arrays + 8 * fields * len(plan.maps) * boxed + 32 * (plan.rounds > 1)
    signals = 100 * plan.samples * len(case.apertures) * (1 + 2 * (mesh.dimensions > 1))
    if case.source.kind == "pulse":  # its table, of a few complex terms for each half step
        signals += round(2 * plan.waveform.ends / plan.dt) * 200 * mesh.dimensions
    echoes = 40 * plan.members * len(case.apertures) * len(plan.frequencies)
    owned = math.prod(map(len, part.owned))
    messages = [
        Message(
            f"halo, {name}, once in {part.depth} steps",
            2,
            round(8 * evolving * (part.depth + 1) * owned / len(own)),
        )
        for name, own in zip(layout, part.owned, strict=False)
        if layout[name] > 1
    ]
    used, lanes = mesh.axes[: mesh.dimensions], core.build_info()["vector_width"]
    facts = {
        "grid": " x ".join(str(axis.cells) for axis in used) + " cells, with the absorbers",
        "cell": " x ".join(f"{1e3 * axis.spacing:.4g}" for axis in used) + " mm",
        "cells per wavelength": f"{survey.cells_per_wavelength:.3g}; the phase of an echo errs by "
        f"about {survey.phase_error:.2g} rad",
        "step": f"{mesh.dt:.4g} s, {survey.stability:.0%} of the stability limit",
        "waves": {"both": "all components"}.get(case.waves, f"{case.waves}-mode alone"),
        "signal": f"{case.source.kind}, for {1e9 * plan.member_time:.4g} ns"
        + f", in each of {plan.members} realisations" * (plan.members > 1),
    }
    seconds = VALUE_SECONDS[mesh.dimensions] * arrays * size / 8 * (8 / lanes) ** 0.4
    return Estimate(
        unit="cell",
        units=mesh.cells * plan.groups,
        memory_bytes=round(ranks * (stored * per_cell + signals + echoes + WORKING_BYTES)),
        steps=plan.steps,
        core_seconds_per_step=mesh.cells * plan.groups * seconds,
        layout=layout,
        messages=messages,
        facts=facts,
        warnings=list(dict.fromkeys(survey.warnings())),
    )
