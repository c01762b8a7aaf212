"""Full-wave FDTD in a magnetised plasma: reflectometry and electron-cyclotron beams."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.case.migrations import linear_tables, stored_values
from alfven.case.overrides import flattened
from alfven.models.full_wave.keys.case import CHOSEN, WaveCase
from alfven.models.protocol import Model, Simulation, deferred

FREE = {"model", "title", "last_step", "inversion", "output", "checkpoint", "parallel"}


class ResolvedWaveCase(WaveCase):
    """The keys, with the end time that follows from the mesh and the echoes."""

    @property
    def end_time(self) -> float:
        plan = deferred(f"{__name__}.setup.problem", "Plan")
        return 1.0 if self.is_measurement else float(plan(self).end_time)


def _fixed_keys(case: WaveCase) -> dict[str, Any]:
    tables = case.model_dump(exclude=FREE)
    del tables["time"]["end"], tables["numerics"]["depth"], tables["numerics"]["tile"]
    return flattened(tables) | {"parallel.ranks.members": case.parallel.ranks.get("members", 1)}


def _earlier_defaults(case: WaveCase, stored: Mapping[str, Any]) -> dict[str, Any]:
    cut = {"equilibrium.last_psi_n": 1.0} if case.equilibrium else {}
    cells = stored_values(stored, CHOSEN)
    return linear_tables(case, stored) | cut | cells | {"numerics.cell_average": False}


def _start(case: WaveCase, comm: Any) -> Simulation:
    module, name = (
        ("reflectometry.recovery", "Measurement")
        if case.is_measurement
        else ("simulation", "Simulation")
    )
    simulation: Simulation = deferred(f"{__name__}.{module}", name)(case, comm)
    return simulation


def _enlarged(case: WaveCase, factor: int) -> dict[str, Any]:
    """A larger case by finer cells, since a larger box would need another plasma."""
    grid, finer = case.grid, factor ** (1 / case.dimensions)
    if grid.cells:
        return {"grid.cells": [round(count * finer) for count in grid.cells]}
    return {"grid.cells_per_wavelength": grid.cells_per_wavelength * finer}


MODEL = Model(
    name="full-wave",
    schema=ResolvedWaveCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    earlier_defaults=_earlier_defaults,
    estimate=deferred(f"{__name__}.cost.estimate", "estimate"),
    start=_start,
    analyse=deferred(f"{__name__}.results.analysis", "analyse"),
    figures=deferred(f"{__name__}.results.plots", "figures"),
    enlarged=_enlarged,
    timing_case=("horn-sweep", {"grid.cells_per_wavelength": 40.0}),
    headline={"group_delay": "frequency", "reflection": "frequency", "power_absorbed": None},
)
