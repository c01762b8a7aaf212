"""A folder of checkpoints. Whenever a run is killed, the newest one that counts is whole."""

from __future__ import annotations

import os
import re
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xxhash

from alfven.errors import InputError
from alfven.output import pieces
from alfven.output.arrays import Dataset
from alfven.output.files import PARTIAL, remove, sync, write_atomically, writing
from alfven.output.manifest import MANIFEST, Manifest, read_manifest
from alfven.output.pieces import Piece
from alfven.output.stored import Stored
from alfven.output.writer import PARALLEL, Format, write
from alfven.parallel.collective import node_of, on_each, on_root

if TYPE_CHECKING:
    from mpi4py import MPI

KEPT = 2
HISTORY = "history.csv"
"""A checkpoint's copy of its run's history."""

_OWN_FILES = re.compile(rf"\.?(state_\d+\.(h5|bp)|{MANIFEST}|{HISTORY})({PARTIAL})?")


def checkpoint_folders(folder: Path) -> dict[int, Path]:
    """The checkpoints' folders, newest first, whole or not. One of a user's files is none."""
    found = {}
    for path in folder.glob("step_*"):
        with suppress(OSError):  # it is a file, or its run has just removed it
            names = [part.name for part in path.iterdir()]
            is_ours = not names or any(map(_OWN_FILES.fullmatch, names))
            if is_ours and (match := re.fullmatch(r"step_(\d{9}|[1-9]\d{9,})", path.name)):
                found[int(match[1])] = path
    return dict(sorted(found.items(), reverse=True))


def discard(checkpoint: Path) -> None:
    """Remove a checkpoint, its manifest first, so that a half-removed one does not count."""
    remove(checkpoint / MANIFEST)
    for path in list(checkpoint.glob("*")):
        if _OWN_FILES.fullmatch(path.name):
            remove(path)
    with suppress(OSError):  # it holds a file of the user's
        checkpoint.rmdir()


@dataclass(frozen=True)
class Search:
    """The newest whole checkpoint, and what is wrong with each newer one."""

    manifest: Manifest | None
    faults: list[str]
    damaged: bool
    """Whether a checkpoint that had been committed is among the faulty ones."""


class Checkpoints:
    """All methods are collective."""

    def __init__(
        self, folder: Path, comm: MPI.Intracomm, form: Format, staging: Path | None = None
    ) -> None:
        self._folder, self._comm = folder, comm
        self._format = replace(form, node_local=staging is not None)
        # Runs may share a staging folder; a restart finds what its killed run left there.
        own = f"alfven-{xxhash.xxh3_64_hexdigest(os.fsencode(folder.resolve()))}"
        self._stage = staging / own if staging else None
        self._on_its_way: tuple[Manifest, Future[list[Piece]]] | None = None
        self._history = b""
        self.any_saved = False
        """Whether a checkpoint that was saved through this object has been committed."""

    def check_staging(self) -> None:
        """Refuse, before the run starts, a staging folder that would fail it later."""
        if (stage := self._stage) is None:
            return

        def attempt(place: Path) -> None:
            try:
                place.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                problem = f"cannot write to {stage.parent}: {error.strerror}"
                raise InputError(problem, "checkpoint.staging") from None

        self._clear_stage()
        on_each(self._comm, lambda: attempt(stage))
        on_root(self._comm, lambda: attempt(stage / "shared"))
        shared = all(on_each(self._comm, (stage / "shared").exists))
        self._clear_stage()
        if PARALLEL and self._format.name == "hdf5" and not shared:
            raise InputError(
                'an HDF5 file needs a folder that all nodes see. Set checkpoint.format = "adios2"',
                "checkpoint.staging",
            )

    def save(
        self, step: int, time: float, state: Dataset, run: dict[str, Any], history: bytes = b""
    ) -> None:
        """Write a checkpoint. With staging, only the local copy; `collect` then finishes it."""
        self.collect(wait=True)
        self._history = history
        target = self._place(step)
        source = self._stage / target.name if self._stage else target
        on_root(self._comm, lambda: discard(target))
        file = write(source / "state", step, time, state, self._format, self._comm)
        manifest = Manifest(step, file.name, run, [])
        mine = pieces.share_out(source, self._comm)
        if self._stage:
            pool = ThreadPoolExecutor(1)
            copies = pool.submit(lambda: [pieces.copy(source, target, piece) for piece in mine])
            pool.shutdown(wait=False)
            self._on_its_way = manifest, copies
        else:
            self._commit(
                manifest, on_each(self._comm, lambda: [pieces.seal(target, p) for p in mine])
            )

    def collect(self, wait: bool) -> None:
        """Commit a staged checkpoint, if all of it has been copied."""
        if self._on_its_way is None:
            return
        manifest, copies = self._on_its_way
        if wait or not self._comm.allreduce(not copies.done()):
            self._on_its_way = None
            try:
                self._commit(manifest, on_each(self._comm, copies.result))
            finally:
                self._clear_stage()

    def newest(self) -> Search:
        faults: list[str] = []
        damaged = False
        for folder in on_root(self._comm, lambda: checkpoint_folders(self._folder)).values():
            if not on_root(self._comm, (folder / MANIFEST).exists):
                faults.append(f"{folder} is half-written")
                continue
            manifest, fault = self._examine(folder)
            if not fault:
                return Search(manifest, faults, damaged)
            faults.append(f"{folder} is damaged: {fault}")
            damaged = True
        return Search(None, faults, damaged)

    def open(self, manifest: Manifest) -> Stored:
        return Stored(self._place(manifest.step) / manifest.file)

    def history_of(self, manifest: Manifest) -> Path:
        return self._place(manifest.step) / HISTORY

    def discard_after(self, step: int) -> None:
        def work() -> None:
            for later, folder in checkpoint_folders(self._folder).items():
                if later > step:
                    discard(folder)

        on_root(self._comm, work)

    def _place(self, step: int) -> Path:
        return self._folder / f"step_{step:09d}"

    def _commit(self, manifest: Manifest, by_rank: list[list[Piece]]) -> None:
        def work() -> None:
            target = self._place(manifest.step)
            if self._history:
                write_atomically(target / HISTORY, self._history)
            with writing(target):
                for folder in (target / manifest.file, target, self._folder, self._folder.parent):
                    sync(folder)
            replace(manifest, pieces=sorted(p for some in by_rank for p in some)).write(target)
            folders = list(checkpoint_folders(self._folder).values())
            kept = [folder for folder in folders if (folder / MANIFEST).exists()][:KEPT]
            for folder in folders:
                if folder not in kept:
                    discard(folder)

        on_root(self._comm, work)
        self.any_saved = True

    def _examine(self, folder: Path) -> tuple[Manifest | None, str]:
        manifest = on_root(self._comm, lambda: read_manifest(folder))
        if manifest is None or folder != self._place(manifest.step):
            return None, f"{MANIFEST} does not match its checksum or its folder"

        def first_fault() -> str:
            for piece in manifest.pieces[self._comm.rank :: self._comm.size]:
                if not (folder / piece.file).is_file():
                    return f"{piece.file} is missing"
                if pieces.checksum(folder, piece) != piece.checksum:
                    return f"{piece.file} does not match its checksum"
            return ""

        return manifest, max(on_each(self._comm, first_fault))

    def _clear_stage(self) -> None:
        with node_of(self._comm) as node:
            if self._stage and node.rank == 0:
                # Several nodes may be clearing one shared folder.
                shutil.rmtree(self._stage, ignore_errors=True)
        self._comm.Barrier()
