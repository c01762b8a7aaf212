"""The grid that a nonlinear run takes if it gives no `grid.nkx`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from alfven.models.gyrokinetic.keys.plasma import Species

if TYPE_CHECKING:
    from alfven.models.gyrokinetic.keys.case import GyrokineticCase

MODES_BELOW_PEAK = 4
KY_REACH, KX_REACH, KX_OVER_KY = 3.75, 7.5, 1.4
"""The least largest ky and kx, over the ky of the peak; and the kx over the largest ky."""
BEYOND_DRIVE = 1.5
"""The largest ky over the last that is driven, as far as `Y_POINTS` allows."""
X_POINTS, Y_POINTS = (48, 64, 72, 96, 120, 144, 192, 240, 288, 384, 576, 768), (48, 60, 72)
"""Lengths of the real-space grid that transform fast."""
VELOCITIES = {"grid.nv": 32, "grid.nmu": 9, "grid.v_max": 4.0}
"""They fill their vectors, since the plane u = 0 is not advanced."""
ROUND_SURFACES = ("s-alpha", "s-alpha-shift", "circular", "miller", "slab")
START, START_IN_SHEAR = 6.0, 60.0
"""`initial.factor` times the ky of the peak. The first gives a tenth of the saturated amplitude.
Under flow shear, turbulence that would last may not grow from that."""


class Peak(NamedTuple):
    """Of gamma / ky in the linear spectrum."""

    ky: float
    speed: float
    """gamma / ky there, or 0 if nothing grows."""
    last_ky: float
    """The end of the driven range."""
    rival_ky: float = 0.0
    """Where the electron scales have a higher peak, or 0."""


def chooses_grid(case: GyrokineticCase) -> bool:
    return case.nonlinear and "nkx" not in case.grid.model_fields_set


def _fitting(lengths: tuple[int, ...], least_modes: float, spare: int = 0) -> int:
    """The most modes above zero that the shortest sufficient length holds without aliasing."""
    modes = [(length - 1 - spare) // 3 for length in lengths]
    return next((count for count in modes if count >= least_modes - 1e-6), modes[-1])


def _is_round(case: GyrokineticCase) -> bool:
    geometry = case.geometry
    if shape := geometry.miller:
        return abs(shape.elongation - 1) < 0.1 and abs(shape.triangularity) < 0.1
    return geometry.kind in ROUND_SURFACES


def grid_keys(case: GyrokineticCase, peak: Peak) -> Iterator[tuple[str, float | str]]:
    """They go with those that the case gives."""
    grid, given = case.grid, case.grid.model_fields_set
    ky_min = grid.ky_min if "ky_min" in given else float(f"{peak.ky / MODES_BELOW_PEAK:.2g}")
    reach = max(KY_REACH * peak.ky, BEYOND_DRIVE * peak.last_ky)
    lengths = Y_POINTS if "ky_min" not in given else (*Y_POINTS, *X_POINTS[3:])
    most = (Y_POINTS[-1] - 1) // 3 * peak.ky / MODES_BELOW_PEAK
    nky = grid.nky if "nky" in given else _fitting(lengths, 0.97 * min(reach, most) / ky_min)
    yield "grid.ky_min", ky_min
    yield "grid.nky", nky

    spacing = ky_min  # on a periodic tube, and in the square box of a stellarator
    if case.twist and not case.in_stellarator:
        square = math.tau * abs(case.shear_along_x())
        twist = abs(grid.twist) if "twist" in given else max(round(square), 1)
        spacing *= square / twist
        yield "grid.twist", int(math.copysign(twist, case.geometry.shear))
    kx = max(KX_REACH * peak.ky, KX_OVER_KY * nky * ky_min)
    yield "grid.nkx", 2 * _fitting(X_POINTS, kx / spacing, bool(case.plasma.shearing_rate)) + 1

    if case.geometry.kind != "helical":
        yield "grid.nz", (16 if _is_round(case) else 24) * (grid.turns or 1)
    yield from VELOCITIES.items()
    usual = Species.model_fields["amplitude"].default
    if "shape" not in case.initial.model_fields_set and all(
        s.amplitude == usual for s in case.species
    ):
        # A current of that size would make the field lines stochastic, and may start a runaway.
        yield "initial.shape", "density"
        start = START_IN_SHEAR if case.plasma.shearing_rate else START
        yield "initial.factor", float(f"{start / peak.ky:.2g}")


def remarks(peak: Peak) -> Iterator[str]:
    if not peak.speed:
        yield (
            "no mode grows in a rough search without collisions and flows, so the grid is the "
            "usual one for this scale. Check the linear spectrum"
        )
    if peak.rival_ky:
        yield (
            f"electron-scale modes near ky = {peak.rival_ky:.2g} have a larger gamma / ky than "
            "those in this box, and may add to the electrons' heat flux"
        )
