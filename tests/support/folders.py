"""Whether a command has left a folder as it was."""

from contextlib import contextmanager

import pytest

from alfven.errors import InputError


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def put(path, text="mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@contextmanager
def refused_untouched(folder, message):
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        yield
    assert contents(folder) == before
