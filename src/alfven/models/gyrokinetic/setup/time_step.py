"""The largest frequencies of the linear terms, and the time step that follows from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import Species
from alfven.models.gyrokinetic.setup import streaming
from alfven.models.gyrokinetic.setup.coulomb import collision_rates
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.responses import (
    adiabatic_response,
    gamma_0,
    inverse,
    larmor_radius,
    polarisation,
)

FIRST_DIFFERENCE = 1.372
"""The largest eigenvalue of the fourth-order first difference on a unit grid."""
SECOND_DIFFERENCE = 16 / 3
UPWIND_DIFFERENCE = 1.635
"""The eigenvalue of a centred difference that would allow the same step."""
OSCILLATION_BOUND = 2.83
"""Runge-Kutta is unstable once a frequency times the step exceeds this."""
SAFE_BOUND = 2.6
"""It is stable up to this for any mixture of oscillation and damping."""

MOST_COLLISION_TIMES = 1e5
"""Of the fastest rate of coulomb.py in a step, whose series then has some 700 terms."""
MOST_KX_CELLS = 0.25
"""That flow shear moves a mode in a step, at a Courant number of 1."""

ALFVEN_WAVE = "the shear Alfven wave"


@dataclass(frozen=True)
class Term:
    name: str
    rate: Floats
    """The largest, over z."""
    step_times_rate: float
    """At a Courant number of 1."""


@dataclass(frozen=True)
class Limits:
    """Of one ky."""

    step: float
    """What the adaptive step may be, as far as the linear terms go."""
    safe: float
    """Any step up to this is stable."""
    unstable: float
    """A step longer than this cannot work."""
    cause: str


def _terms(grids: Grids, species: Species, ky: float, wave_speed: Floats) -> list[Term]:
    case, line, v_max = grids.case, grids.line, grids.case.grid.v_max
    u_max, kx_max = grids.du * (case.grid.nmu - 1), grids.kx_reach(ky)
    upwind = case.z_scheme == "upwind"

    mu_b = np.array([0 * u_max, u_max**2 / 2])
    drift = kx_max * abs(line.drift_x) * (v_max**2 + mu_b)
    drift += ky * abs(v_max**2 * line.curvature_y + mu_b * line.drift_y)
    k_parallel = (UPWIND_DIFFERENCE if upwind else FIRST_DIFFERENCE) / (line.b * line.jacobian)
    k_parallel *= (0.8 if case.numerics.z_filter else 1) / grids.dz
    bounce = species.thermal_speed * abs(line.db_dz) / (line.b**2 * line.jacobian)
    gyro_diffusion = grids.most_k_perp_squared(ky) * larmor_radius(species, line.b) ** 2
    diffusion = SECOND_DIFFERENCE * (grids.dv**-2 + 2 * grids.du**-2)
    diffusion += gyro_diffusion * case.collisions.finite_larmor_radius
    diffusion *= case.lenard_bernstein
    du_speed = bounce * v_max * u_max / 2 * (case.grid.perpendicular == "speed")
    damping = 16 * streaming.damping_rate(case, grids.most_k_perp_squared(ky))
    name, cell = species.name, FIRST_DIFFERENCE
    mirror = cell * bounce * mu_b[1] / grids.dv
    if case.z_scheme == "conservative":
        damping *= streaming.damping_profile(line) * streaming.largest_fourth_difference(u_max) / 16
        mirror = abs(grids.mirror_force).max(axis=1) * streaming.largest_slope(grids.v)
        mirror *= species.thermal_speed / (line.b * line.jacobian)

    return [
        Term(f"{name} streaming", k_parallel * species.thermal_speed * v_max, cell),
        Term(ALFVEN_WAVE, k_parallel * wave_speed, 2.0),
        Term(f"{name} drift", drift.max(axis=0) * species.temperature / abs(species.charge), np.pi),
        Term(f"{name} mirror force", mirror, cell),
        Term(f"{name} motion in u", cell * du_speed / grids.du, cell),
        Term(f"{name} collisions", species.collision_frequency * diffusion, SAFE_BOUND),
        Term("numerics.z_diffusion", damping, SAFE_BOUND),
    ]


def _least_k_perp_squared(grids: Grids, ky: float) -> Floats:
    line = grids.line
    nearest = -line.gxy / line.gxx * ky
    if not grids.case.plasma.shearing_rate:
        nearest = np.rint(nearest / grids.kx_min) * grids.kx_min
    kx = np.clip(nearest, -grids.kx_reach(ky), grids.kx_reach(ky)) if ky else grids.kx_min
    return np.asarray(line.gxx * kx**2 + 2 * line.gxy * kx * ky + line.gyy * ky**2)


def _leak_rate(grids: Grids, ky: float) -> Floats:
    """Collisions act on the potential's part of g too. At small k_perp the few particles that their
    differences lose make a large potential, and so a rate far above the collision frequency."""
    case = grids.case
    charge = sum(
        s.collision_frequency * s.density * s.charge**2 / s.temperature for s in case.species
    )
    if not (case.lenard_bernstein and case.collisions.finite_larmor_radius):
        return np.zeros_like(grids.z)
    permittivity = polarisation(case, _least_k_perp_squared(grids, ky), grids.line.b)
    return np.asarray(
        charge * abs(grids.collision_leak) * inverse(permittivity + adiabatic_response(case))
    )


def _outflow_rate(grids: Grids, ky: float) -> Floats:
    """At which the conservative scheme absorbs at the ends, with the potential's response."""
    case, line, rate = grids.case, grids.line, np.zeros_like(grids.z)
    if case.z_scheme == "conservative" and ky and grids.twist:
        speed = max(s.thermal_speed for s in case.species) * (case.grid.v_max / 2 + 1)
        rate[[0, -1]] = speed / (line.b * line.jacobian * grids.dz)[[0, -1]]
    return rate


def _wave_speed(grids: Grids, ky: float) -> Floats:
    """Of the shear Alfven wave. At beta = 0 and small k_perp it outruns the fastest electrons."""
    case, line, k2 = grids.case, grids.line, _least_k_perp_squared(grids, ky)
    skin = sum(s.density * s.charge**2 / s.mass * gamma_0(s, k2, line.b) for s in case.species)
    permittivity = polarisation(case, k2, line.b) + adiabatic_response(case)
    # The potential at a point drives the current at its neighbours, where k_perp may be larger.
    screened = skin / (1 + case.plasma.beta * skin / k2)
    cold = (np.roll(screened, 1) + np.roll(screened, -1)) / 2 * inverse(permittivity)
    if case.z_scheme == "conservative":
        # At the scale of the grid its slope of phi varies with mu, and A screens only the mean.
        steps = np.maximum(*(abs(np.roll(line.b, side) - line.b) for side in (-1, 1))) / line.b
        cold += skin * inverse(permittivity) * steps**2 * bool(case.plasma.beta)
    return np.asarray(np.sqrt(cold + 3 * max(s.thermal_speed for s in case.species) ** 2))


def _split_terms(grids: Grids, ky: float) -> Iterator[tuple[str, float]]:
    """Those taken apart from Runge-Kutta, each with the inverse of its longest step."""
    case = grids.case
    for species, rates in zip(case.species, collision_rates(grids), strict=False):
        rate = rates.largest(grids.most_k_perp_squared(ky)) / MOST_COLLISION_TIMES
        if ky == 0 and case.adiabatic == "electrons":  # <phi> lags while collisions act
            rate = max(rate, rates.mean / case.collisions_in_a_step)
        yield f"{species.name} collisions", rate
    yield "flow shear", abs(case.plasma.shearing_rate) * ky / grids.kx_min / MOST_KX_CELLS


def limits(grids: Grids, ky: float) -> Limits:
    time, wave_speed = grids.case.time, _wave_speed(grids, ky)
    losses = _leak_rate(grids, ky) + _outflow_rate(grids, ky)
    step, safe, fastest, cause = time.max_step or np.inf, np.inf, 0.0, ""
    for species in grids.case.species:
        terms = _terms(grids, species, ky, wave_speed)
        along, wave, *others = (term.rate for term in terms)
        safe = min(safe, SAFE_BOUND / (np.maximum(along, wave) + sum(others) + losses).max())
        for term in terms:
            if rate := float(term.rate.max()):
                step = min(step, time.courant * term.step_times_rate / rate)
                # A wave packet spans several points, and not all have the smallest k_perp.
                certain = rate * (0.8 if term.name == ALFVEN_WAVE else 1)
                fastest, cause = max((fastest, cause), (certain, term.name))
    for name, rate in _split_terms(grids, ky):
        step = min(step, min(time.courant, 1) / rate) if rate else step
        fastest, cause = max((fastest, cause), (rate * OSCILLATION_BOUND / 2, name))
    return Limits(float(min(step, safe)), float(safe), OSCILLATION_BOUND / fastest, cause)


@dataclass(frozen=True)
class Stepping:
    step: float
    """Of the run; the largest, if the nonlinear term may shorten it."""
    substeps: list[int]
    """That each ky of a linear run divides it into."""
    tightest: Limits


def stepping(grids: Grids, tubes: Sequence[Grids] = ()) -> Stepping:
    """`tubes` has the grids of each ky, if their lengths differ."""
    by_ky = [limits(tubes[row] if tubes else grids, float(ky)) for row, ky in enumerate(grids.ky)]
    tightest = min(by_ky, key=lambda limit: limit.unstable)
    steps, whole = np.array([limit.step for limit in by_ky]), [1] * len(by_ky)
    if fixed := grids.case.time.step:
        if fixed > tightest.unstable:
            raise InputError(
                f"{fixed:g} is unstable: {tightest.cause} allows at most {tightest.unstable:.3g}. "
                f"Use {steps.min():.2g}, or leave the key out for an adaptive step",
                "time.step",
            )
        return Stepping(fixed, whole, tightest)
    if grids.case.nonlinear:
        return Stepping(float(steps.min()), whole, tightest)

    # The common step that wastes least when each ky rounds its number of substeps up.
    candidates = np.unique(np.outer(np.quantile(steps, np.linspace(0, 1, 33)), [1, 2, 3]))
    candidates = candidates[candidates <= (grids.case.time.max_step or np.inf)]
    counts = np.ceil(candidates[:, None] / steps - 1e-9)
    best = int(np.argmin(np.round(counts.sum(axis=1) / candidates * candidates[0], 6)))
    return Stepping(float(candidates[best]), counts[best].astype(int).tolist(), tightest)
