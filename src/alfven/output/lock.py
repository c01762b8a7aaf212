"""The lock that keeps a second run out of a directory.

It is on a regular file, because NFS and Lustre keep a lock on a directory to one node.
"""

import errno
import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from alfven.errors import InputError

LOCK = ".alfven-lock"

_PATIENCE = 1.0
"""Seconds to wait for the lock, since the ranks of a killed job take a moment to die."""


@contextmanager
def locked(folder: Path) -> Iterator[bool]:
    """Make and lock a folder. Yields False on a file system that has no locks.

    After bad input, the file and the empty folders that were made for this are removed again.
    """
    file = folder / LOCK
    try:
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        is_new = not file.exists()
        descriptor, held = _acquire(file)
    except OSError as error:
        problem = f"cannot be a run directory: {error.strerror}. Choose another with -o"
        raise InputError(problem, file=str(folder)) from None
    try:
        yield held
    except BaseException:
        if is_new:
            with suppress(OSError):
                file.unlink()
        raise
    finally:
        os.close(descriptor)
        with suppress(OSError):
            for path in made:
                path.rmdir()


def _acquire(file: Path) -> tuple[int, bool]:
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline:
        file.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed the file between the opening and the locking.
            if os.path.samestat(os.fstat(descriptor), file.stat()):
                return descriptor, True
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES, errno.ENOENT, errno.ESTALE):
                return descriptor, False
        os.close(descriptor)
        time.sleep(0.05)
    problem = "is in use by another run. Wait for it, or choose another directory with -o"
    raise InputError(problem, file=str(file.parent))
