"""The time step, from the largest frequencies that the terms state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.collision_rates import collision_rates
from alfven.models.gyrokinetic.setup.grids import Grids, Tubes
from alfven.models.gyrokinetic.setup.tube import Share, Tube
from alfven.parallel.grid import Extent

OSCILLATION_BOUND = 2.83
"""Runge-Kutta is unstable once a frequency times the step exceeds this."""
MOST_COLLISION_TIMES = 1e5
"""The most that a step may be, times the fastest collision rate. The series then has 700 terms."""
MOST_KX_CELLS = 0.25
"""The most kx cells that flow shear moves a mode in a step, at a Courant number of 1."""
MOST_SUBSTEPS = 8
"""Of the linear terms, in one step of the bracket. More would save little."""
MOST_LAGGING_STEPS, MOST_LAGGING_COLLISIONS = 8, 0.01
"""Weak collisions may be put off for so many steps, and for this share of a collision time."""


@dataclass(frozen=True)
class Limits:
    """The limits on the time step of one ky."""

    step: float
    """What the adaptive step may be, as far as the linear terms go."""
    safe: float
    """Any step up to this is stable."""
    unstable: float
    """A step longer than this cannot work."""
    cause: str
    of_bracket: float
    """What a step may be if the linear terms divide it into several."""


def _split_terms(grids: Grids, ky: float) -> Iterator[tuple[str, float]]:
    """The terms that are split from Runge-Kutta, each with the inverse of its longest step."""
    case = grids.case
    for species, rates in zip(case.species, collision_rates(grids), strict=False):
        rate = rates.largest(grids.most_k_perp_squared(ky)) / MOST_COLLISION_TIMES
        if ky == 0 and case.adiabatic == "electrons":  # <phi> lags while collisions act
            rate = max(rate, rates.mean / case.collisions_in_a_step)
        yield f"{species.name} collisions", rate
    yield "flow shear", abs(case.plasma.shearing_rate) * ky / grids.kx_min / MOST_KX_CELLS


def limits(grids: Grids, rows: Extent | None = None) -> list[Limits]:
    """The limits of each ky, or of those in `rows`."""
    from alfven.native import core  # Figures are drawn without it.

    whole, time, found = Share.whole(grids), grids.case.time, []
    own_steps = grids.case.takes_own_steps
    tube = Tube(grids, replace(whole, ky=rows or whole.ky))
    for ky, limit in zip(tube.ky_values, core.gyrokinetic.step_limits(tube.setup()), strict=True):
        step = min(time.courant * (limit.safe if own_steps else limit.step), limit.safe)
        longest = time.max_step or np.inf
        owner = f"{tube.species[limit.species].name} " if limit.species >= 0 else ""
        fastest = limit.frequency, owner + limit.term
        for name, rate in _split_terms(grids, float(ky)):
            longest = min(longest, min(time.courant, 1) / rate) if rate else longest
            fastest = max(fastest, (rate * OSCILLATION_BOUND / 2, name))
        splits = own_steps and grids.case.adiabatic is None
        of_bracket = min(MOST_SUBSTEPS * step, time.courant * limit.of_ions) if splits else step
        found.append(
            Limits(
                step=float(min(step, longest)),
                safe=limit.safe,
                unstable=OSCILLATION_BOUND / fastest[0],
                cause=fastest[1],
                of_bracket=float(min(max(of_bracket, step), longest)),
            )
        )
    return found


def limits_of_row(grids: Grids, row: int) -> Limits:
    return limits(grids, Extent(len(grids.ky), row, 1))[0]


@dataclass(frozen=True)
class Stepping:
    step: float
    """The run's step; its largest, if the nonlinear term may shorten it."""
    substeps: list[int]
    """Those into which each ky divides the step; in a nonlinear run, for the linear terms."""
    tightest: Limits
    collision_interval: float = 0.0
    """The time for which the collisions of a nonlinear run may be put off."""

    def collisions(self, case: GyrokineticCase) -> float:
        """How often they act in a step, on average."""
        return case.collisions_in_a_step / max(int(self.collision_interval / self.step), 1)


def _of_turbulence(grids: Grids, by_ky: Sequence[Limits], tightest: Limits) -> Stepping:
    substep = min(limit.step for limit in by_ky)
    substeps = int(min(limit.of_bracket for limit in by_ky) / substep + 1e-9)
    step, interval = substeps * substep, 0.0
    if grids.case.coulomb and grids.case.takes_own_steps:
        rate = max(rates.mean for rates in collision_rates(grids))
        interval = min(MOST_LAGGING_STEPS * step, MOST_LAGGING_COLLISIONS / rate if rate else 0)
    return Stepping(step, [substeps] * len(by_ky), tightest, interval * grids.case.time.courant)


def stepping(grids: Grids, tubes: Sequence[Grids] = ()) -> Stepping:
    """The time step of a run. `tubes` has the grids of each ky, if their lengths differ."""
    if grids.angles.any():
        tubes = tubes or Tubes(grids).of_rows()
    by_ky = [limits_of_row(tube, row) for row, tube in enumerate(tubes)] or limits(grids)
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
        return _of_turbulence(grids, by_ky, tightest)

    # The common step that wastes least when each ky rounds its number of substeps up.
    candidates = np.unique(np.outer(np.quantile(steps, np.linspace(0, 1, 33)), [1, 2, 3]))
    candidates = candidates[candidates <= (grids.case.time.max_step or np.inf)]
    counts = np.ceil(candidates[:, None] / steps - 1e-9)
    best = int(np.argmin(np.round(counts.sum(axis=1) / candidates * candidates[0], 6)))
    return Stepping(float(candidates[best]), counts[best].astype(int).tolist(), tightest)
