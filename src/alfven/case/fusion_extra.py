"""pyrokinetics, which reads other gyrokinetic codes' decks and the files of transport codes."""

import warnings
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from alfven.errors import InputError


def pyrokinetics(what: str, key: str | None = None) -> Any:
    """The package, to read `what`, as in "a deck of GS2". Importing it takes seconds."""
    if find_spec("pyrokinetics") is None:
        cure = 'In the folder of alfven\'s source, run: pip install ".[fusion]"'
        raise InputError(f"is {what}, which needs the extra fusion. {cure}", key)
    with warnings.catch_warnings(action="ignore"):
        return import_module("pyrokinetics")
