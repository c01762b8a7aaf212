"""What a case will cost, and what may go wrong with it, found without allocating it."""

import math
from collections.abc import Iterator

import numpy as np

from alfven.models.cost import Estimate, Resources
from alfven.models.gyrokinetic.cost.messages import StepMessages
from alfven.models.gyrokinetic.cost.work import work
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.decomposition import choose_layout, load
from alfven.models.gyrokinetic.setup.geometry.file_surface import FileSurface, file_surface
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.parameters import (
    contradicted_pressure,
    refuse_charged_gradients,
)
from alfven.models.gyrokinetic.setup.time_step import stepping

SHEAR_PERIODS = 7
COARSE_TAIL = 7.0
"""Of the Maxwellian's logarithm, from one velocity to the next."""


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
    if surface := _file_surface(case):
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
        warnings=list(_warnings(grids)),
    )


def _file_surface(case: GyrokineticCase) -> FileSurface | None:
    given = case.geometry
    return (
        file_surface(given.file, given.cocos, given.psi_n) if given.file and given.psi_n else None
    )


def _warnings(grids: Grids) -> Iterator[str]:
    case, grid = grids.case, grids.case.grid
    if grid.perpendicular == "speed" and case.plasma.beta > 0 and case.adiabatic is None:
        yield (
            'grid.perpendicular = "speed" can grow a spurious mode with kinetic electrons at '
            'finite beta. Compare with "mu"'
        )
    if grid.twist * grids.twist < 0 and grid.nkx > 1:
        yield (
            f"grid.twist = {grid.twist} has not the sign of the shear, which would connect the "
            f"tube's ends the wrong way. Using {grids.twist}"
        )
    if case.plasma.shearing_rate and not (case.nonlinear or case.zonal_test):
        shifts = abs(grids.kx_shifts)
        if len(lost := grids.ky[(shifts == 0) | (shifts > grid.nkx // 2)]):
            yield (
                f"flow shear takes the mode off the kx grid from ky = {lost[0]:g} up, so it has "
                "no growth rate. That needs magnetic shear, and a field line of several tubes: "
                "grid.nkx above 2 twist x turns x nky"
            )
        elif case.time.end < (least := SHEAR_PERIODS * grids.shear_period):
            yield (
                f"with flow shear a growth rate takes about {SHEAR_PERIODS} periods of "
                f"{grids.shear_period:.3g} to converge. Raise time.end to {least:.3g}"
            )
    yield from _collision_warnings(grids)
    if surface := _file_surface(case):
        yield from (f"{case.geometry.file}: {text}" for text in surface.equilibrium.warnings)
        yield from contradicted_pressure(case, surface)
    if case.geometry.kind == "slab":
        return
    if grids.twist == 0 and abs(case.geometry.shear) >= 1e-10 and not case.zonal_test:
        yield "grid.twist = 0 makes the tube periodic, which suits only zero shear"
    if grid.twist and not grids.twist and not (case.nonlinear or case.zonal_test):
        yield (
            "without magnetic shear the tube closes on itself, as on a rational surface, so the "
            "mode depends on grid.twist_phase and grid.turns. A small shear gives an open line"
        )
    fastest = max(species.thermal_speed for species in case.species)
    recurrence = 2 * np.pi * case.geometry.q / (grids.dv * fastest)
    if case.zonal_test and case.time.end > recurrence:
        yield (
            f"the velocity grid brings the initial state back at t = {recurrence:.3g}, before the "
            "end. Raise grid.nv or shorten the run"
        )


def _collision_warnings(grids: Grids) -> Iterator[str]:
    case, grid = grids.case, grids.case.grid
    if not case.coulomb:
        return
    ions = [s for s in case.species if s.charge > 0 and s.density > 0]
    unlike = any(s.scattering is not None for s in ions) or case.collisions.operator == "lorentz"
    if len(ions) > 1 and not unlike:
        yield (
            "different kinds of ion do not collide with each other. A species' scattering adds "
            "that, without conserving momentum; or set it to {} to do without"
        )
    if max(grids.dv * grid.v_max, grids.du.max() ** 2 * (grid.nmu - 1)) > COARSE_TAIL:
        yield (
            "the velocity grid is so coarse at its edge that collisions are slow to compute, and "
            "may shorten the step. Raise grid.nmu and grid.nv, or lower grid.v_max"
        )
