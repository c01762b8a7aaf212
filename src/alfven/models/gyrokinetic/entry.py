"""The model's entry in the registry. Each part is imported only when a command needs it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.models.gyrokinetic.case import GyrokineticCase
from alfven.models.gyrokinetic.deck import read_deck
from alfven.models.protocol import Estimate, Model, Plot, Results, Simulation

if TYPE_CHECKING:
    import xarray as xr
    from mpi4py import MPI

    from alfven.output.run import Run


def _fixed_keys(case: GyrokineticCase) -> dict[str, Any]:
    """All of the physics: results come from the whole history, which must be of one plasma."""
    keys: dict[str, Any] = {"mode": case.mode, "species": [s.name for s in case.species]}
    names = ("grid", "geometry", "plasma", "collisions", "numerics", "initial")
    tables = {name: getattr(case, name) for name in names}
    tables |= {f"species[{index}]": species for index, species in enumerate(case.species)}
    for name, table in tables.items():
        keys |= {f"{name}.{key}": value for key, value in table.model_dump().items()}
    return keys


def _estimate(case: GyrokineticCase, ranks: int) -> Estimate:
    from alfven.models.gyrokinetic.estimate import estimate

    return estimate(case, ranks)


def _start(case: GyrokineticCase, comm: MPI.Intracomm) -> Simulation:
    from alfven.models.gyrokinetic.linear import LinearRun
    from alfven.models.gyrokinetic.turbulence import Turbulence

    return Turbulence(case, comm) if case.nonlinear else LinearRun(case, comm)


def _analyse(case: GyrokineticCase, history: xr.Dataset) -> Results:
    from alfven.models.gyrokinetic.analysis import analyse

    return analyse(case, history)


def _figures(case: GyrokineticCase, run: Run) -> Iterator[Plot]:
    from alfven.models.gyrokinetic.plots import figures

    return figures(case, run)


MODEL = Model(
    name="gyrokinetic",
    schema=GyrokineticCase,
    folder=Path(__file__).parent,
    fixed_keys=_fixed_keys,
    estimate=_estimate,
    start=_start,
    analyse=_analyse,
    figures=_figures,
    read_deck=read_deck,
)
