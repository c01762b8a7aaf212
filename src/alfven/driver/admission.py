"""Whether a run may write in a directory. Each refusal comes before anything is touched."""

import os
from collections.abc import Mapping
from pathlib import Path

from alfven.case.inputs import files_read
from alfven.case.schema import Case
from alfven.driver import changes
from alfven.errors import InputError
from alfven.models.registry import find_model
from alfven.output.checkpoints import checkpoint_folders
from alfven.output.record import Record, is_among, is_an_input, not_a_runs
from alfven.output.snapshots import snapshot_files


def refuse_a_second_run(record: Record) -> None:
    if record.holds_run:
        raise InputError(
            "already holds a run. Continue it with --restart, replace it with --force, "
            "or choose another directory with -o",
            file=str(record.directory.path),
        )


def refuse_unless_empty(folder: Path, lacks: str) -> None:
    """Refuse `--restart` in a folder that is not empty and `lacks` what it would continue from."""
    hidden = {path for path in folder.glob(".*") if path.is_file()}  # such as .DS_Store
    others = sorted(set(folder.iterdir()) - hidden)
    if found := [path for path in others if not path.is_dir() or any(path.iterdir())]:
        raise InputError(
            f"has no {lacks} to continue from, and is not empty ({found[0].name}). "
            "Leave out --restart, or choose an empty directory with -o",
            file=str(folder),
        )


def refuse_to_start_afresh(record: Record, case: Case, digests: Mapping[str, str]) -> None:
    """With no checkpoint, `--restart` may replace only an attempt at the same case that died."""
    if not record.holds_run:
        return refuse_unless_empty(record.directory.path, "checkpoint")
    changed = changes.changed_keys(record, case, digests)
    if not changes.ends_sooner(changed, case):
        changed = changes.apart_from(changed, "last_step", case.end_key)
    changed = changes.apart_from(changed, *changes.WITHOUT_EFFECT)
    if record.summary.get("status") not in ("running", "failed") or record.start.had_checkpoint:
        problem = "holds a run that has no checkpoint to continue from"
    elif changed:
        key = "model" if "model" in changed else next(iter(changed))
        differs = changes.described({key: changed[key]})
        problem = f"holds a run that has no checkpoint, and this case changes {differs}"
    else:
        return None
    cure = "Replace it with --force, or choose another directory with -o"
    raise InputError(f"{problem}. {cure}", file=str(record.directory.path))


def refuse_to_overwrite(record: Record, case: Case) -> None:
    """Refuse if the run would write where a user's file is, or one that it reads."""
    files = record.directory
    wanted = [*files.own_files, *snapshot_files(files.data).values()]
    wanted += [files.geqdsk] * find_model(case.model).writes_geqdsk
    wanted += [folder for folder in (files.data, files.checkpoints) if not folder.is_dir()]
    checkpoints = list(checkpoint_folders(files.checkpoints).values())
    inputs = files_read(case)
    for path in filter(os.path.lexists, [*wanted, *checkpoints]):
        if not (path in record or (path in checkpoints and record.holds_run)):
            raise not_a_runs(path)
        if path != files.case and is_among(path, inputs):
            raise is_an_input(path)
