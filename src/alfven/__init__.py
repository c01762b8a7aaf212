"""Plasma simulation: `alfven.run(alfven.load("cyclone-itg")).results`."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Notes the cores that this process may use, before the OpenMP runtime can narrow them.
import alfven.parallel.machine  # noqa: F401
from alfven.errors import AlfvenError, InputError, RunError

if TYPE_CHECKING:
    from alfven import bench as bench
    from alfven import checkpoint as checkpoint
    from alfven import scan as scan
    from alfven import solvers as solvers
    from alfven.driver.launch import run
    from alfven.driver.load import load
    from alfven.driver.modes import find_modes
    from alfven.driver.report import plot
    from alfven.output.run import Run
    from alfven.output.run import open_run as open  # noqa: A004

    __version__: str

__all__ = [
    "AlfvenError",
    "InputError",
    "Run",
    "RunError",
    "find_modes",
    "load",
    "open",
    "plot",
    "run",
]

# Imported on first use, so that the command line starts at once and before MPI does.
_HOMES = {
    "load": ("driver.load", "load"),
    "run": ("driver.launch", "run"),
    "find_modes": ("driver.modes", "find_modes"),
    "plot": ("driver.report", "plot"),
    "open": ("output.run", "open_run"),
    "Run": ("output.run", "Run"),
}


@cache
def _version() -> Any:
    return import_module("importlib.metadata").version("alfven")


def _on_first_use(name: str) -> Any:
    if name in _HOMES:
        module, attribute = _HOMES[name]
        return getattr(import_module(f"alfven.{module}"), attribute)
    if name in ("bench", "checkpoint", "scan", "solvers"):
        return import_module(f"alfven.{name}")
    if name == "__version__":
        return _version()
    raise AttributeError(f"module 'alfven' has no attribute '{name}'")


if not TYPE_CHECKING:  # A type checker would otherwise accept any name.
    __getattr__ = _on_first_use


def __dir__() -> list[str]:
    return [*__all__, "bench", "checkpoint", "scan", "solvers"]
