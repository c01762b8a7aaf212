"""Runs known cases, each distinct one once."""

from __future__ import annotations

import json
import shutil
import tempfile
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from alfven.driver.launch import run
from alfven.driver.load import load
from alfven.errors import InputError, RunError, WriteError
from alfven.output.directory import Directory
from alfven.output.record import Record
from alfven.output.run import Run
from alfven.parallel.collective import on_root
from alfven.parallel.launcher import world
from alfven.verify.compare import Outcome, Row, compare
from alfven.verify.expected import KnownCase, folder_of, package_of, select

if TYPE_CHECKING:
    from mpi4py import MPI


class Verifier:
    """Runs the cases, and keeps them under `output` if it is given, as several nodes need.

    Earlier runs there are replaced only with `force`.
    """

    def __init__(
        self,
        output: Path | None = None,
        threads: int | None = None,
        comm: MPI.Intracomm | None = None,
        inputs: Path | None = None,
        force: bool = False,
    ) -> None:
        self._output, self._threads, self._inputs = output, threads, inputs
        self._comm = world() if comm is None else comm
        self._force = force
        self._runs: dict[str, Outcome] = {}

    def check(self, model: str, case: KnownCase) -> list[Row]:
        key = json.dumps(
            [model, case.file, case.problem, case.input, case.overrides], sort_keys=True
        )
        if key not in self._runs:
            act = self._call if case.problem else self._run
            self._runs[key] = case.lacks(self._inputs) or act(model, case)
        return list(compare(case, self._runs[key]))

    def _call(self, owner: str, known: KnownCase) -> Outcome:
        module, _, name = str(known.problem).rpartition(".")
        function = getattr(import_module(f"{package_of(owner)}.verification.{module}"), name)
        arguments = known.set | {"comm": self._comm, "threads": self._threads}
        if known.input and self._inputs:
            arguments["path"] = self._inputs / known.input
        try:
            return dict(function(**arguments))
        except RunError as error:
            return str(error)

    def _run(self, model: str, known: KnownCase) -> Run | str:
        """The run, or the message of its failure."""
        path = folder_of(model) / str(known.file)
        overrides = {"checkpoint.at_end": False, **known.overrides}
        if known.input_key and self._inputs:
            overrides[known.input_key] = str((self._inputs / str(known.input)).absolute())
        case = load(path, overrides)
        root = self._output or Path(on_root(self._comm, tempfile.mkdtemp))
        folder = root / model / known.name
        if not self._force and on_root(self._comm, lambda: Record(Directory(folder)).holds_run):
            problem = "already holds a run. Replace it with --force, or choose another directory"
            raise InputError(f"{problem} with -o", file=str(folder))
        try:
            result = run(
                case,
                folder,
                threads=self._threads,
                force=self._force,
                quiet=True,
                comm=self._comm,
            )
        except WriteError:
            raise
        except RunError as error:
            return str(error)
        finally:
            if self._output is None and self._comm.rank == 0:
                shutil.rmtree(root)
        if result.status == "stopped":
            raise RunError(f"interrupted during {known.name}")
        return result


def verify_case(
    model: str, name: str, output: Path | None = None, force: bool = False
) -> list[Row]:
    """Run one case of a model's expected.toml, and return a row for each expected value."""
    verifier = Verifier(output, force=force)
    chosen, _ = select(model, names=[name])
    return [row for _, case in chosen for row in verifier.check(model, case)]
