"""The grid that a nonlinear run takes unless it gives both `grid.nkx` and `grid.nky`."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from alfven.models.gyrokinetic.keys.case import GyrokineticCase

MODES_BELOW_PEAK = 4
KY_REACH, KX_REACH, KX_OVER_KY = 3.75, 7.5, 1.4
"""The least largest ky and kx, over the ky of the peak; and the kx over the largest ky."""
BEYOND_DRIVE = 1.5
"""The largest ky over the last that is driven, as far as `Y_POINTS` allows."""
POINTS = (24, 36, 48, 64, 72, 96, 120, 144, 192, 240, 288, 384, 576, 768)
"""Lengths of the real-space grid that transform fast."""
Y_POINTS = (48, 60, 72)
"""Those along y, unless the case sets the box."""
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
    usual_ky: float
    """Where most plasmas have it, for this Larmor radius."""
    rival_ky: float = 0.0
    """Where the electron scales have a higher peak, or 0."""


def chooses_grid(case: GyrokineticCase) -> bool:
    grid = case.grid
    of_linear_runs = grid.ky or grid.ballooning_angle
    return case.nonlinear and not (of_linear_runs or {"nkx", "nky"} <= grid.model_fields_set)


def _fitting(lengths: tuple[int, ...], least_modes: float, spare: int = 0) -> int:
    """The most modes above zero that the shortest sufficient length holds without aliasing."""
    modes = [(length - 1 - spare) // 3 for length in lengths]
    return next((count for count in modes if count >= least_modes - 1e-6), modes[-1])


def _is_round(case: GyrokineticCase) -> bool:
    geometry = case.geometry
    if shape := geometry.miller:
        return abs(shape.elongation - 1) < 0.1 and abs(shape.triangularity) < 0.1
    return geometry.kind in ROUND_SURFACES


def _ky_grid(case: GyrokineticCase, peak: Peak) -> tuple[float, int]:
    """`ky_min` and `nky`. A peak at long waves widens the box, but does not coarsen the grid."""
    grid, given = case.grid, case.grid.model_fields_set
    most_modes = (Y_POINTS[-1] - 1) // 3
    least = KY_REACH * max(peak.ky, peak.usual_ky)
    reach = max(least, min(BEYOND_DRIVE * peak.last_ky, most_modes * peak.ky / MODES_BELOW_PEAK))
    if "ky_min" in given:
        return grid.ky_min, grid.nky if "nky" in given else _fitting(
            POINTS, 0.97 * reach / grid.ky_min
        )
    covering = min(least / (grid.nky if "nky" in given else most_modes), peak.ky)
    ky_min = float(f"{max(peak.ky / MODES_BELOW_PEAK, covering):.2g}")
    return ky_min, grid.nky if "nky" in given else _fitting(Y_POINTS, 0.97 * reach / ky_min)


def grid_keys(
    case: GyrokineticCase, peak: Peak, own_species: int
) -> Iterator[tuple[str, float | str]]:
    """They go with those that the case gives. It names its first `own_species` itself."""
    grid, given = case.grid, case.grid.model_fields_set
    ky_min, nky = _ky_grid(case, peak)
    yield "grid.ky_min", ky_min
    yield "grid.nky", nky

    spacing = ky_min  # on a periodic tube, and in the square box of a stellarator
    if case.twist and not case.in_stellarator:
        square = math.tau * abs(case.shear_along_x())
        # The tube is periodic if the peak's mode moves by under half of that spacing in a turn.
        twist = max(round(square), int(square * MODES_BELOW_PEAK >= 0.5))
        twist = abs(grid.twist) if "twist" in given else twist
        spacing *= square / twist if twist else 1
        yield "grid.twist", int(math.copysign(twist, case.geometry.shear))
    kx = max(KX_REACH * max(peak.ky, peak.usual_ky), KX_OVER_KY * nky * ky_min)
    yield "grid.nkx", 2 * _fitting(POINTS, kx / spacing, bool(case.plasma.shearing_rate)) + 1

    if case.geometry.kind != "helical":
        yield "grid.nz", (16 if _is_round(case) else 24) * (grid.turns or 1)
    yield from VELOCITIES.items()
    has_amplitude = any("amplitude" in one.model_fields_set for one in case.species)
    if "shape" not in case.initial.model_fields_set and not has_amplitude:
        # A current of that size would make the field lines stochastic, and may start a runaway.
        yield "initial.shape", "density"
        start = START_IN_SHEAR if case.plasma.shearing_rate else START
        yield "initial.factor", float(f"{start / peak.ky:.2g}")
        for i in range(own_species):  # so that a case that is loaded again has not set them
            yield f"species[{i}].amplitude", case.species[i].amplitude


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
