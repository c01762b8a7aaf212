"""Which solver a linear case gets, and which of its grid's keys the eigenvalue solver must keep."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.grid import Numerics

if TYPE_CHECKING:
    from alfven.models.gyrokinetic.keys.case import GyrokineticCase

VELOCITY_KEYS = ("nv", "nmu")
MOST_COUPLED_VELOCITIES = 1200
"""Of all species and one sign of v. Beyond it a dense block costs more than time stepping."""


def physics_in_time(case: GyrokineticCase) -> Iterator[str]:
    """The keys of what has no eigenvalue, or none that the solver can find."""
    if case.plasma.shearing_rate:
        yield "plasma.shearing_rate"
    if case.zonal_test:
        yield "initial.shape"
    if not case.collisions.finite_larmor_radius:
        yield "collisions.finite_larmor_radius"


def asks_for_steps(case: GyrokineticCase) -> bool:
    """Whether the case sets what only time stepping has, or a grid that only it can afford."""
    grid = case.grid
    scheme, default = (one.model_dump(exclude={"precision"}) for one in (case.numerics, Numerics()))
    own_scheme = scheme != default or grid.perpendicular != "mu"
    own_steps = case.time.step or not case.linear.stop_early
    velocities = len(case.species) * grid.nmu * grid.nv // 2
    has_velocities = not grid.model_fields_set.isdisjoint(VELOCITY_KEYS)
    too_fine = has_velocities and case.couples_orbits and velocities > MOST_COUPLED_VELOCITIES
    return bool(own_scheme or own_steps or too_fine)


def fixed_grid_keys(case: GyrokineticCase) -> list[str]:
    """A periodic tube's `turns` are part of its physics."""
    grid = case.grid
    given = {
        "turns": grid.turns and case.twist,
        "nz": grid.nz and "grid.nz" not in case.derived,
        **{key: key in grid.model_fields_set for key in VELOCITY_KEYS},
    }
    return [f"grid.{key}" for key in given if given[key]]


def refuse_an_unfit_solver(case: GyrokineticCase) -> None:
    if case.nonlinear:
        return
    if case.linear.solver == "eigenvalue" and (key := next(physics_in_time(case), None)):
        raise InputError(
            f"cannot go with {key}, which needs time stepping. Leave it out", "linear.solver"
        )
    if case.linear.modes > 1 and not case.finds_eigenvalues:
        key = next(physics_in_time(case), None)
        cure = f"Leave out one of it and {key}" if key else 'Set linear.solver = "eigenvalue"'
        raise InputError(f"time stepping finds only the fastest mode. {cure}", "linear.modes")
