"""Warnings about settings that may spoil a result."""

from collections.abc import Iterator
from itertools import combinations
from math import isclose

import numpy as np

from alfven.models.gyrokinetic.keys.case import SHEAR_PERIODS, GyrokineticCase
from alfven.models.gyrokinetic.setup.collisions import given_logarithms, lighter_first
from alfven.models.gyrokinetic.setup.geometry.file_surface import FileSurface, file_surface
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.geometry.stellarator_tube import points_in_a_turn
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.parameters import (
    contradicted_pressure,
    contradicted_stellarator,
)

TRUSTED_SURFACES = 16
COARSE_TAIL = 7.0
"""The largest harmless fall of the Maxwellian's logarithm from one velocity to the next."""
STEEP_DENSITY = 2.0
"""Likewise of a density, from one point of the field line to the next."""


def surface_of(case: GyrokineticCase) -> FileSurface | None:
    given = case.geometry
    return (
        file_surface(given.file, given.cocos, given.psi_n) if given.file and given.psi_n else None
    )


def warnings(grids: Grids) -> Iterator[str]:
    case, grid = grids.case, grids.case.grid
    yield from case.remarks
    in_time = not case.finds_eigenvalues
    if (
        in_time
        and grid.perpendicular == "speed"
        and case.plasma.beta > 0
        and case.adiabatic is None
    ):
        yield (
            'grid.perpendicular = "speed" can grow a spurious mode with kinetic electrons at '
            'finite beta. Compare with "mu"'
        )
    if grid.twist * grids.twist < 0 and grid.nkx > 1 and not case.in_stellarator:
        yield (
            f"grid.twist = {grid.twist} has not the sign of the shear, which would connect the "
            f"tube's ends the wrong way. Using {grids.twist}"
        )
    if case.plasma.shearing_rate and not (case.nonlinear or case.zonal_test):
        yield from _flow_shear_warnings(grids)
    yield from _collision_warnings(grids)
    if in_time:
        yield from _rotation_warnings(grids)
    if surface := surface_of(case):
        yield from (f"{case.geometry.file}: {text}" for text in surface.equilibrium.warnings)
        yield from contradicted_pressure(case, surface)
    if case.geometry.kind == "slab":
        return
    if case.in_stellarator:
        yield from _stellarator_warnings(grids)
    elif grids.twist == 0 and abs(case.geometry.shear) >= 1e-10 and not case.zonal_test:
        yield "grid.twist = 0 makes the tube periodic, which suits only a shear near zero"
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


def _flow_shear_warnings(grids: Grids) -> Iterator[str]:
    case, grid = grids.case, grids.case.grid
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


def _stellarator_warnings(grids: Grids) -> Iterator[str]:
    file, stellarator = grids.case.geometry.file, Stellarator(grids.case.geometry)
    if not stellarator.wout.converged:
        yield f"{file}: VMEC says that this equilibrium has not converged"
    yield from contradicted_stellarator(grids.case)
    if (surfaces := stellarator.wout.surfaces) < TRUSTED_SURFACES:
        yield f"{file}: {surfaces} surfaces are too few for the drifts. Raise VMEC's ns"
    if grids.nz < (wanted := points_in_a_turn(stellarator)) * grids.turns / 2:
        yield f"grid.nz is too small for the ripple of this field, which needs {wanted} in a turn"
    if not grids.twist and not np.isclose(grids.line.gxy[0], 0, atol=1e-6):
        yield "grid.twist = 0 makes the tube periodic, but its ends have a local shear"


def _rotation_warnings(grids: Grids) -> Iterator[str]:
    steps = abs(np.diff(np.log(grids.density_factors))).max(axis=1)
    if steps.max() > STEEP_DENSITY:
        yield (
            f"the rotation gathers {grids.case.species[steps.argmax()].name} on so few points that "
            f"its density changes by exp({steps.max():.2g}) from one to the next. Raise grid.nz"
        )


def _collision_warnings(grids: Grids) -> Iterator[str]:
    case, grid = grids.case, grids.case.grid
    if not case.coulomb:
        return
    ions = [s for s in case.species if s.charge > 0 and s.density > 0]
    unlike = any(s.scattering is not None for s in ions)
    if case.collisions.operator == "conserving" and len(ions) > 1 and not unlike:
        yield (
            "different kinds of ion do not collide with each other. They do with "
            'collisions.operator = "sugama"'
        )
    for a, b in combinations(case.species, 2) if case.collisions.operator == "sugama" else ():
        if len(given := given_logarithms(a, b)) > 1 and not isclose(*given, rel_tol=0.05):
            yield (
                f"the scattering of {a.name} and {b.name} on each other would not conserve "
                f"momentum. That of {lighter_first(a, b)[0].name} sets both"
            )
    tail = max(grids.dv * grid.v_max, grids.du.max() ** 2 * (grid.nmu - 1))
    if tail > COARSE_TAIL and not case.finds_eigenvalues:
        yield (
            "the velocity grid is so coarse at its edge that collisions are slow to compute, and "
            "may shorten the step. Raise grid.nmu and grid.nv, or lower grid.v_max"
        )
