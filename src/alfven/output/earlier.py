"""earlier/1, earlier/2, ...: what a restart or a new measurement would otherwise replace."""

import itertools
import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from alfven.output.directory import Directory
from alfven.output.files import partial_of, publish, remove, writing
from alfven.output.record import Record
from alfven.output.snapshots import snapshot_files


def next_folder(around: Path) -> Path:
    folders = (Directory(around).earlier / str(number) for number in itertools.count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


def move_aside(paths: Iterable[Path], around: Path) -> Path:
    """Move those of the paths that exist to a new folder, and return it."""
    folder = next_folder(around)
    for path in filter(os.path.lexists, paths):
        target = folder / path.relative_to(around)
        with writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(path, target)
    return folder


def keep_copy(path: Path, around: Path) -> str:
    """Copy a file that may be the user's work, off the record. Returns what to tell them."""
    target = next_folder(around) / path.name
    with writing(target):
        _copy(path, target)
    return f"{path} is not known to be as alfven wrote it, and is kept as {target}"


def keep_result(record: Record, case: str) -> Path:
    """Copy a run, with its last snapshot and no checkpoint, to a run directory within it."""
    files = record.directory
    kept = Directory(next_folder(files.path))
    last = list(snapshot_files(files.data).values())[-1:]
    wanted = {files.summary, files.history, files.report, files.geqdsk, *last}
    record.write(kept.case, case)
    for path in record.files():
        if path in wanted or path.parent == files.plots:
            target = kept.path / path.relative_to(files.path)
            record.claim(target)
            with writing(target):
                _copy(path, target)
    record.claim(kept.record)
    Record(kept).note(replace(record.start, case=case))
    return kept.path


def _copy(path: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_of(target)
    try:
        if path.is_dir():
            shutil.copytree(path, partial)
        else:
            shutil.copyfile(path, partial)
        publish(partial, target)
    finally:
        remove(partial)
