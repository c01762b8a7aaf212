"""Threads for SciPy's factorisations, which release the GIL."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from alfven.native import core


class Workers:
    """Item i always goes to the same thread."""

    def __init__(self) -> None:
        self._threads = [ThreadPoolExecutor(1) for _ in range(core.max_threads())]

    def each(self, task: Callable[[Any], object], items: Sequence[Any]) -> None:
        def share(first: int) -> None:
            for item in items[first :: len(self._threads)]:
                task(item)

        for done in [thread.submit(share, i) for i, thread in enumerate(self._threads)]:
            done.result()

    @contextmanager
    def holding(self, make: Callable[[int], Any], keys: Sequence[int]) -> Iterator[dict[int, Any]]:
        """SciPy leaks a factorisation unless the thread that made it lets go of it."""
        made: dict[int, Any] = {}
        try:
            self.each(lambda key: made.update({key: make(key)}), keys)
            yield made
        finally:
            self.each(lambda key: made.pop(key, None), keys)
