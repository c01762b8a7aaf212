"""The compiled core, loaded safely. Importing this module starts MPI."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

from alfven.errors import AlfvenError

__all__ = ["InstallError", "core", "optional_libraries"]


class InstallError(AlfvenError, ImportError):
    """This installation cannot run here."""


def _check_cpu() -> None:
    if missing := import_module("alfven._build").missing_instruction_sets():
        raise InstallError(
            f"alfven was built for a CPU with {', '.join(missing)}, which this one lacks. "
            "Install it again on this machine, or build for the oldest CPU that will run it, "
            "such as with ALFVEN_ARCH=x86-64-v3"
        )


def _start_mpi() -> None:
    from mpi4py import MPI

    if MPI.Query_thread() < MPI.THREAD_FUNNELED:
        raise InstallError(
            "MPI was started without support for threads. Use an MPI that has it, and do not "
            'set the thread level of mpi4py below "funneled"'
        )


def _load_core() -> ModuleType:
    # GNU OpenMP spins for milliseconds at a barrier. If anything else wants the cores, each barrier
    # then costs a whole time slice, and a small run takes a hundred times as long.
    chosen = {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if not chosen:
        os.environ["GOMP_SPINCOUNT"] = "2000"
    try:
        return import_module("alfven._core")
    finally:
        if not chosen:
            del os.environ["GOMP_SPINCOUNT"]


def optional_libraries() -> dict[str, bool]:
    """Whether this install has each."""
    return {
        "zoltan": core.has_zoltan(),
        "petsc": find_spec("petsc4py") is not None,
        "mumps": "dmumps" in core.factorisers(),
        "scalapack": "scalapack" in core.factorisers(),
    }


_check_cpu()
_start_mpi()
if TYPE_CHECKING:
    from alfven import _core as core
else:
    core = _load_core()
# A forked child has none of the OpenMP threads, and would wait for them for ever.
os.register_at_fork(before=core.release_threads)
