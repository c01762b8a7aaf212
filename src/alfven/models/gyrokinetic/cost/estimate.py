"""What a case will cost, found without allocating it."""

import math

from alfven.models.cost import Estimate, Resources
from alfven.models.gyrokinetic.checks import surface_of, warnings
from alfven.models.gyrokinetic.cost.messages import StepMessages
from alfven.models.gyrokinetic.cost.work import work
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.decomposition import choose_layout, load
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.parameters import (
    refuse_charged_gradients,
)
from alfven.models.gyrokinetic.setup.time_step import stepping


def estimate(case: GyrokineticCase, resources: Resources) -> Estimate:
    refuse_charged_gradients(case)
    grids, (ranks, threads, lanes) = Grids(case), resources
    steps = stepping(grids)
    layout = choose_layout(grids, ranks, lanes)
    busiest = load(grids, layout, lanes)

    step = f"{steps.step:.3g}"
    if case.time.step is None and case.nonlinear:
        step += " or less, as the turbulence requires"
    elif max(steps.substeps) > 1:
        step += f", which each ky divides into up to {max(steps.substeps)} of its own"
    facts = {
        "grid": " x ".join(f"{count} {axis}" for axis, count in grids.shape.items()),
        "ky rho": f"{grids.ky[0]:g} to {grids.ky[-1]:g}",
        "kx rho": f"up to {grids.kx[-1]:.3g}",
        "box": f"{grids.box[0]:.4g} x {grids.box[1]:.4g} rho",
        "turns": f"{grids.turns}" + ", and more until each mode fits" * case.lengthens,
        "adiabatic": case.adiabatic or "no species",
        "step": step,
        "step limit": f"{steps.tightest.unstable:.3g}, from {steps.tightest.cause}",
    }
    if surface := surface_of(case):
        facts["convention"] = surface.equilibrium.convention
        facts["dx/dr"] = f"{surface.psi_n_slope / surface.psi_n_by_x:.5g}"
    facts |= {key: f"{value:.5g}" for key, value in case.derived.items()}
    return Estimate(
        unit="point",
        units=math.prod(grids.shape.values()),
        memory_bytes=ranks * (busiest.memory_bytes + threads * busiest.scratch_bytes),
        steps=math.ceil(case.time.end / steps.step - 1e-6),
        layout=layout,
        work=lambda _: work(grids, layout, lanes, steps),
        messages=lambda _: StepMessages(grids, layout, lanes, steps.substeps),
        facts=facts,
        warnings=list(warnings(grids)),
    )
