"""Reads a file once for as long as it stays the same, since a case asks for it many times."""

import os
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from alfven.errors import InputError

T = TypeVar("T")


def read_cached(read: Callable[..., T], path: str | os.PathLike[str], *options: Hashable) -> T:
    """`read(path, *options)`. Raises `InputError`, which names the file."""
    file = Path(path).absolute()
    try:
        status = file.stat()
        if not file.is_file():
            raise InputError("is not a file")
        return cast(T, _read(read, file, (status.st_mtime_ns, status.st_size), options))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", file=os.fspath(path)) from None
    except InputError as error:
        raise InputError(error.problem, error.key, os.fspath(path)) from None


@lru_cache(maxsize=8)
def _read(read: Callable[..., Any], file: Path, _version: object, options: tuple[Any, ...]) -> Any:
    return read(file, *options)
