"""The standard screw pinch, with some tables changed and without a run directory."""

from typing import Any

import numpy as np

from alfven.models.drift_kinetic import ResolvedDriftKineticCase
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.simulation import ScrewPinch
from alfven.parallel.threads import start_threads


def standard(**tables: Any) -> DriftKineticCase:
    return ResolvedDriftKineticCase.model_validate({"model": "drift-kinetic", **tables})


def start(comm: Any, threads: int | None, **tables: Any) -> ScrewPinch:
    start_threads(comm, threads)
    return ScrewPinch(standard(**tables), comm)


def largest(pinch: ScrewPinch, values: Any) -> float:
    """The largest modulus over all ranks."""
    return float(np.max(pinch.comm.allgather(abs(values).max())))
