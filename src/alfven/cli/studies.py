"""What `bench` and `plan` do before and after their work."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from alfven.errors import InputError
from alfven.parallel.launcher import launched_size

if TYPE_CHECKING:
    from alfven.bench.study import Study


def begin(name: str, output: Path | None, case: str | None = None, *more: str) -> Path:
    """The folder for the results. A bad one is refused now, and not after minutes of measuring.

    `name` is the study's, and `more` are its files beside the JSON and the figure.
    """
    from alfven.bench.study import refuse_others_files

    if launched_size() > 1:
        raise InputError("this command starts the ranks that it needs. Run it without a launcher")
    folder = output or Path("runs", "bench", Path(case or "").stem)
    if not next(path for path in (folder, *folder.parents) if path.exists()).is_dir():
        raise InputError("cannot be a folder. Choose another with -o", file=str(folder))
    refuse_others_files(folder, name, more)
    return folder


def present(study: Study, folder: Path) -> None:
    study.show()
    print("Wrote " + ", ".join(map(str, study.save(folder))))
