"""What a case will cost, found without allocating it."""

import math
from collections.abc import Iterator, Mapping

from alfven.models.cost import Estimate, Resources
from alfven.models.gyrokinetic.checks import surface_of, warnings
from alfven.models.gyrokinetic.cost.modes import estimate_modes, estimate_radii
from alfven.models.gyrokinetic.cost.transfer import transfer_bytes
from alfven.models.gyrokinetic.cost.work import work
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.open_end import usual_end
from alfven.models.gyrokinetic.setup.decomposition import (
    STAGES,
    choose_layout,
    load,
    planes_in_a_group,
)
from alfven.models.gyrokinetic.setup.geometry.axis_units import rescaling
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.parameters import (
    refuse_charged_gradients,
)
from alfven.models.gyrokinetic.setup.time_step import Stepping, stepping
from alfven.models.gyrokinetic.setup.tube import (
    keeping_permittivity,
    mu_ghosts,
    skips_axis,
    z_ghosts,
)
from alfven.native import core
from alfven.parallel.messages import Messages, forecast


def estimate(case: GyrokineticCase, resources: Resources) -> Estimate:
    if case.radii:
        return estimate_radii(case, case.radii, estimate, resources)
    refuse_charged_gradients(case)
    grids, (ranks, threads, lanes) = Grids(case), resources
    if case.finds_eigenvalues:
        return estimate_modes(grids, resources, _of_the_plasma(case))
    steps = stepping(grids)
    layout = choose_layout(grids, ranks, lanes)
    busiest = load(grids, layout, lanes)

    step = f"{steps.step:.3g}"
    if case.time.step is None and case.nonlinear:
        step += " or less, as the turbulence requires"
        if steps.substeps[0] > 1:
            step += f"; the linear terms divide it into up to {steps.substeps[0]}"
    elif max(steps.substeps) > 1:
        step += f", which each ky divides into up to {max(steps.substeps)} of its own"
    facts = {
        "grid": " x ".join(f"{count} {axis}" for axis, count in grids.shape.items()),
        "ky rho": f"{grids.ky[0]:g} to {grids.ky[-1]:g}",
        "kx rho": f"up to {grids.kx[-1]:.3g}",
        "box": f"{grids.box[0]:.4g} x {grids.box[1]:.4g} rho",
        "turns": f"{grids.length / math.tau:.4g}"
        + ", and more until each mode fits" * case.lengthens,
        "step": step,
        "step limit": f"{steps.tightest.unstable:.3g}, from {steps.tightest.cause}",
    }
    end = case.time.end
    if case.nonlinear:
        facts["precision"] = "single" if case.single_precision else "double"
    if tolerance := case.time.tolerance:
        end = usual_end(case, tolerance)
        facts["end"] = (
            f"once the fluxes are known to {100 * tolerance:g}%: perhaps at t = {end:.3g}, and at "
            f"most at {case.time.end:g}"
        )
    return Estimate(
        unit="point",
        units=math.prod(grids.shape.values()),
        memory_bytes=ranks * (busiest.memory_bytes + threads * busiest.scratch_bytes)
        + transfer_bytes(grids, layout),
        steps=math.ceil(end / steps.step - 1e-6),
        layout=layout,
        work=lambda _: work(grids, layout, lanes, steps),
        messages=lambda _: _messages(grids, layout, lanes, steps),
        facts=facts | _of_the_plasma(case),
        warnings=list(warnings(grids)),
    )


def _of_the_plasma(case: GyrokineticCase) -> dict[str, str]:
    facts: dict[str, str] = {"adiabatic": case.adiabatic or "no species"}
    if surface := surface_of(case):
        facts["convention"] = surface.equilibrium.convention
        stretch = rescaling(case.geometry).x * surface.psi_n_slope / surface.psi_n_by_x
        facts["dx/dr"] = f"{stretch:.5g}"
    if case.in_stellarator:
        stellarator = Stellarator(case.geometry)
        facts["R"], facts["B0"] = (
            f"{stellarator.wout.major_radius:.5g} m",
            f"{stellarator.field:.5g} T",
        )
        facts["R/a"] = f"{stellarator.wout.major_radius / stellarator.wout.minor_radius:.5g}"
    return facts | {k: v if isinstance(v, str) else f"{v:.5g}" for k, v in case.derived.items()}


def _messages(
    grids: Grids, layout: Mapping[str, int], lanes: int, steps: Stepping
) -> Iterator[Messages]:
    case, sheared = grids.case, bool(grids.case.plasma.shearing_rate)
    step = core.gyrokinetic.step_pattern(
        axes=list(layout.items()),
        shape=grids.shape,
        z_ghosts=z_ghosts(case),
        mu_ghosts=mu_ghosts(case),
        x_points=grids.x_points,
        largest_group=planes_in_a_group(case, lanes) or grids.shape["mu"],
        width=lanes,
        single_precision=case.single_precision,
        skips_axis=skips_axis(case),
        nonlinear=case.nonlinear,
        compressible=case.compressible,
        collides=case.coulomb,
        substeps=list(steps.substeps),
        twists=grids.kx_shifts.clip(-case.grid.nkx, case.grid.nkx).tolist(),
    )
    sweeps = steps.substeps[0] if case.nonlinear else 1
    solves = STAGES * (sweeps + (sweeps > 1)) + steps.collisions(case) + sheared
    halos = STAGES * sweeps * (1 + case.numerics.z_filter)
    repeats = {
        **dict.fromkeys(("z halo", "mu halo", "v halo"), halos),
        **dict.fromkeys(("field halo", "field sum"), solves),
        "zonal sum": solves * (case.adiabatic == "electrons" and grids.ky[0] == 0),
        "transpose": STAGES,
        "collision transpose": steps.collisions(case),
        "screening": sheared,
        "charge sum": sweeps * bool(keeping_permittivity(case)),
    }
    return forecast(step, repeats)
