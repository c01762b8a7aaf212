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
    """What gives the stored h and fields their meaning. Gradients and collisions may change."""
    keys: dict[str, Any] = {"mode": case.mode, "initial.shape": case.initial.shape}
    for table in ("grid", "geometry", "plasma"):
        keys |= {
            f"{table}.{key}": value for key, value in getattr(case, table).model_dump().items()
        }
    keys["species"] = [species.name for species in case.species]
    for index, species in enumerate(case.species):
        for key in ("charge", "mass", "density", "temperature"):
            keys[f"species[{index}].{key}"] = getattr(species, key)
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
