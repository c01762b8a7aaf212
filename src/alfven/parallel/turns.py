"""Python threads take turns at what only one may use at a time."""

import os
import threading


class Turn:
    """A lock that its holder may enter again, and that a forked child finds free."""

    def __init__(self) -> None:
        self._renew()
        os.register_at_fork(after_in_child=self._renew)

    def _renew(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()


RUNNING = Turn()
"""For a whole run, scan or plot: threads cannot share a communicator, or matplotlib."""

OPENPMD = Turn()
"""For each call of openpmd-api, whose HDF5 is not built for threads."""
