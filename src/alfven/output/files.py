"""Writing files so that a crash leaves the old one or the new one, never a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alfven.errors import RunError

PARTIAL = ".partial"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Add the file's name to an error from the system, since a failed `write` does not give it."""
    try:
        yield
    except OSError as error:
        raise RunError(cannot_write(path, error.strerror or str(error))) from error


def cannot_write(path: Path, cause: str) -> str:
    return (
        f"{path}: cannot be written: {cause}. Check free space and quotas; "
        "--restart then continues from the last checkpoint"
    )


def partial_of(path: Path) -> Path:
    """The temporary name under which a file is written."""
    return path.with_name(f".{path.name}{PARTIAL}")


def write_atomically(path: Path, content: str | bytes) -> None:
    partial = partial_of(path)
    with writing(path):
        try:
            partial.write_bytes(
                content.encode(errors="replace") if isinstance(content, str) else content
            )
            publish(partial, path)
        finally:
            partial.unlink(missing_ok=True)


def publish(partial: Path, path: Path) -> None:
    """Sync a finished file or folder, and give it its name."""
    for part in (*partial.rglob("*"), partial):
        sync(part)
    partial.replace(path)
    sync(path.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def make_room(folder: Path, size: int) -> None:
    """Make the folder, and refuse a write that cannot fit before it starts."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        free = shutil.disk_usage(folder).free
    if free < size:
        cause = f"it needs {format_bytes(size)} and {format_bytes(free)} are free"
        raise RunError(cannot_write(folder, cause))


def format_bytes(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"
