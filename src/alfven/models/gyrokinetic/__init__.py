"""Delta-f flux-tube gyrokinetics. docs/gyrokinetic.md has the equations and units."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.case.migrations import stored_values
from alfven.case.overrides import flattened
from alfven.models.gyrokinetic.deck import read_deck
from alfven.models.gyrokinetic.keys.case import GyrokineticCase, Stage
from alfven.models.gyrokinetic.keys.own_grid import Peak
from alfven.models.protocol import Model, Simulation, deferred

if TYPE_CHECKING:
    from mpi4py import MPI


class ResolvedGyrokineticCase(GyrokineticCase):
    """The keys, with those that an equilibrium file and the profiles determine."""

    def stages_from_files(self) -> Iterable[Stage]:
        from alfven.models.gyrokinetic.setup.from_file import stages

        return stages(self)

    def shear_along_x(self) -> float:
        from alfven.models.gyrokinetic.setup.geometry.equilibria import shear_along_x

        return shear_along_x(self)

    def linear_peak(self) -> Peak:
        from alfven.models.gyrokinetic.modes.survey import linear_peak

        return linear_peak(self)


def _fixed_keys(case: GyrokineticCase) -> dict[str, Any]:
    """The keys that a restart may not change, since results come from the whole history."""
    physics = {"mode", "grid", "geometry", "plasma", "collisions", "numerics", "initial", "species"}
    tables = case.model_dump(include=physics)
    del tables["numerics"]["precision"]
    if case.finds_eigenvalues:
        own = {"solver": "eigenvalue", "modes": case.linear.modes, "tolerance": case.tolerance}
        tables["linear"] = own
    source = flattened(case.model_dump(include={"profiles"}))  # first, as the species follow it
    return source | {"species": [species.name for species in case.species]} | flattened(tables)


def _earlier_defaults(case: GyrokineticCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    changed = [
        "grid.turns",
        "grid.twist",
        "collisions.operator",
        "numerics.z_scheme",
        "numerics.z_boundary",
    ]
    values = stored_values(stored, changed)
    if case.nonlinear:
        values["time.end"] = 100.0
    else:
        values["linear.solver"] = "time-stepping"
    if case.geometry.kind == "file":
        values["geometry.pressure_gradient"] = case.plasma.beta * case.species_gradient
    return values | {"geometry.grad_b_drift": "true", "plasma.b_parallel": False}


def _start(case: GyrokineticCase, comm: MPI.Intracomm) -> Simulation:
    if case.finds_eigenvalues:
        from alfven.models.gyrokinetic.simulation.eigenvalues import EigenvalueRun

        return EigenvalueRun(case, comm)
    from alfven.models.gyrokinetic.simulation.linear import LinearRun
    from alfven.models.gyrokinetic.simulation.turbulence import Turbulence

    return Turbulence(case, comm) if case.nonlinear else LinearRun(case, comm)


MODEL = Model(
    name="gyrokinetic",
    schema=ResolvedGyrokineticCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    estimate=deferred(f"{__name__}.cost.estimate", "estimate"),
    start=_start,
    analyse=deferred(f"{__name__}.results.analysis", "analyse"),
    figures=deferred(f"{__name__}.results.plots", "figures"),
    read_deck=read_deck,
    earlier_defaults=_earlier_defaults,
    enlarged=lambda case, factor: {"grid.nmu": case.grid.nmu * factor},
    timing_case=("cyclone-turbulence", {"grid.nkx": 41, "grid.nky": 15, "grid.nv": 32}),
    headline=dict.fromkeys(("growth_rate", "frequency"), "ky radius ballooning_angle mode_number")
    | {"heat_flux": "species", "momentum_flux": "species", "residual": None},
)
