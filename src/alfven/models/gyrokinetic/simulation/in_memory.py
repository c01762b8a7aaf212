"""Linear modes without a run directory, for a program that asks for many."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from threading import Event
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from alfven.array_types import Complexes, Floats
from alfven.errors import InputError, suggestion
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.solver import physics_in_time
from alfven.models.gyrokinetic.modes.rows import labelled, pool_of, rows_of, workers
from alfven.models.gyrokinetic.results.modes import mode_results


class Eigenfunction(NamedTuple):
    """The fields along the line, over the peak of phi."""

    z: Floats
    phi: Complexes
    apar: Complexes
    bpar: Complexes


@dataclass(frozen=True)
class Modes:
    results: dict[str, Any]
    """As those of a run, with NaN for a missing value."""
    eigenfunctions: list[Eigenfunction | None]
    """In the same order. A stable ky has none."""
    warnings: list[str]

    def __getitem__(self, key: str) -> Any:
        if key not in self.results:
            raise KeyError(f'no result is called "{key}". {suggestion(key, self.results)}')
        return self.results[key]


def refuse_time_stepping(case: GyrokineticCase) -> None:
    if not case.finds_eigenvalues:
        key = "mode" if case.nonlinear else next(physics_in_time(case), "linear.solver")
        cure = 'Set it to "eigenvalue"' if key == "linear.solver" else "Use alfven.run"
        raise InputError(f"makes this case take time steps, so it has no eigenvalues. {cure}", key)


_libraries = cache(ThreadpoolController)


def modes_of(case: GyrokineticCase, threads: int, warnings: list[str]) -> Modes:
    rows, dropped = rows_of(case), Event()
    with _libraries().limit(limits=1, user_api="blas"), pool_of(workers(threads)) as pool:
        try:
            solved = list(pool.map(lambda row: row.solve(dropped), rows))
        finally:  # so that Ctrl-C need not wait for a mode
            dropped.set()
    results = mode_results(case, [labels | own for labels, own in labelled(rows, solved)])
    eigenfunctions = [
        Eigenfunction(mode.shape.z, *mode.shape.fields) if mode.numbers["kind"] else None
        for modes in solved
        for mode in modes
    ]
    return Modes(results.values, eigenfunctions, [*warnings, *results.warnings])
