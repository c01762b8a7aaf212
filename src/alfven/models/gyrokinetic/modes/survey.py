"""Rough growth rates over a ladder of ky, from which a nonlinear run takes its box."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.grid import Grid
from alfven.models.gyrokinetic.keys.own_grid import Peak
from alfven.models.gyrokinetic.keys.plasma import Species
from alfven.models.gyrokinetic.modes.line import Lines
from alfven.models.gyrokinetic.modes.search import Search
from alfven.models.gyrokinetic.setup.responses import larmor_radius

LADDER = np.array([0.08, 0.12, 0.16, 0.2, 0.25, 0.32, 0.4, 0.5, 0.7, 1.0, 1.4, 2.0])
"""ky times the Larmor radius."""
ELECTRON_LADDER = LADDER[1:9:2]
USUAL_PEAK = 0.2
SLIGHT = 0.02
"""gamma / ky below this, in v0 rho / R, counts as stable."""
DRIVEN = 0.3
"""The driven range ends where gamma / ky has fallen to this share of its peak."""

_peaks: dict[str, Peak] = {}


def _at_rest(case: GyrokineticCase) -> GyrokineticCase:
    """The linear case without collisions and flows, which would make the search ten times dearer
    and hardly move its peak."""
    alone = {"collision_frequency": 0.0, "scattering": None}
    still = {"shearing_rate": 0.0, "rotation_frequency": None, "rotation_gradient": None}
    return case.model_copy(
        update={
            "mode": "linear",
            "grid": Grid(twist=case.grid.twist),
            "species": [one.model_copy(update=alone) for one in case.species],
            "plasma": case.plasma.model_copy(update=still),
        }
    )


def _speed(lines: Lines, ky: float) -> float:
    """gamma / ky of the fastest mode on the coarsest grid of the eigenvalue solver."""
    search = Search(lines, ky)
    if not (search.drive and search.fits(search.first)):
        return 0.0
    guesses = search.guesses(search.first, SLIGHT * ky, for_electrons=False)
    return guesses[0].root.omega.imag / ky if guesses else 0.0


def _peak_of(lines: Lines, species: Species, ladder: Sequence[float]) -> Peak:
    """Turbulence gathers about the first peak of gamma / ky, the speed of the flows that end the
    growth. The search goes up in ky until it is well past that."""
    rho = float(larmor_radius(species, np.ones(())))
    peak, has_passed = Peak(USUAL_PEAK / rho, 0.0, 0.0, USUAL_PEAK / rho), False
    for ky in np.divide(ladder, rho).tolist():
        speed = _speed(lines, ky)
        # Long waves are slow, so their rates are rough, and a dip among them says little.
        is_telling = ky > peak.usual_ky
        if speed < DRIVEN * peak.speed:
            if is_telling:
                break
        # Beyond a dip lies another branch, which counts as the peak only if it is much faster.
        elif speed > max(SLIGHT, peak.speed * (2 if has_passed else 1)):
            peak, has_passed = peak._replace(ky=ky, speed=speed, last_ky=ky), False
        elif peak.speed:
            peak, has_passed = peak._replace(last_ky=ky), is_telling
    return peak


def _survey(case: GyrokineticCase) -> Peak:
    lines = Lines(case, 0.0)
    main = _peak_of(lines, case.main_species, LADDER.tolist())
    if case.adiabatic:
        return main
    lightest = max((one for one in case.species if one.density), key=lambda s: s.thermal_speed)
    small = _peak_of(lines, lightest, ELECTRON_LADDER.tolist())
    if small.speed and not main.speed:
        return small
    return main._replace(rival_ky=small.ky if small.speed > main.speed else 0.0)


def linear_peak(case: GyrokineticCase) -> Peak:
    """A case may be loaded several times in a run, so the answer is kept."""
    linear = _at_rest(case)
    key = repr((linear.geometry, linear.species, linear.plasma, linear.twist))
    if key not in _peaks:
        with threadpool_limits(1, "blas"):
            _peaks[key] = _survey(linear)
    return _peaks[key]
