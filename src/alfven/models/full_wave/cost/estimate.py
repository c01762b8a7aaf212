"""What a case will cost, found without allocating it."""

from functools import partial

from alfven.models.cost import Estimate, Resources
from alfven.models.full_wave.antenna.aperture_field import Pattern
from alfven.models.full_wave.checks.limits import Checks
from alfven.models.full_wave.cost.patches import Patches
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import choose_layout

WORKING_BYTES = 36e6
"""The most memory for the blocks that Python works on."""


def estimate(case: WaveCase, resources: Resources) -> Estimate:
    if case.is_measurement:
        return Estimate("cell", 0, 0, 0, {})
    plan, ranks = Plan(case), resources.ranks
    mesh, checks, layout = plan.mesh, Checks(plan), choose_layout(plan, ranks)
    for key, aperture in case.apertures.items():
        Pattern(plan, key, aperture, receives=True).check()
    plan.fluctuations()  # which refuses what it cannot make
    patches = Patches(plan, layout, checks)
    calm = 32 * mesh.cells * plan.groups / ranks * (plan.rounds > 1)  # the plasma between rounds
    signals = 100 * plan.samples * len(case.apertures) * (1 + 2 * (mesh.dimensions > 1))
    if case.source.kind == "pulse":  # its table, of a few complex terms for each half step
        signals += round(2 * plan.waveform.ends / plan.dt) * 200 * mesh.dimensions
    working = min(WORKING_BYTES, 200 * mesh.cells)
    echoes = 40 * plan.members * len(case.apertures) * len(plan.frequencies)
    used = mesh.axes[: mesh.dimensions]
    facts = {
        "grid": " x ".join(str(axis.cells) for axis in used) + " cells, with the absorbers",
        "cell": " x ".join(f"{1e3 * axis.spacing:.4g}" for axis in used) + " mm",
        "cells per wavelength": f"{checks.cells_per_wavelength:.3g}; the phase of an echo errs by "
        f"about {checks.phase_error:.2g} rad",
        "step": f"{mesh.dt:.4g} s, {checks.stability:.0%} of the stability limit",
        "waves": {"both": "all components"}.get(case.waves, f"{case.waves}-mode alone"),
        "signal": f"{case.source.kind}, for {1e9 * plan.member_time:.4g} ns"
        + f", in each of {plan.members} realisations" * (plan.members > 1),
    }
    return Estimate(
        unit="cell",
        units=mesh.cells * plan.groups,
        memory_bytes=round(ranks * (patches.memory_bytes + calm + signals + echoes + working)),
        steps=plan.steps,
        layout=layout,
        work=partial(patches.work, resources.lanes),
        messages=patches.messages,
        counts={"passes": 1 / patches.depth},
        facts=facts,
        warnings=list(dict.fromkeys(checks.warnings())),
    )
