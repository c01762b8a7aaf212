"""Starting ranks, and knowing that one has been started. Importing this does not start MPI."""

from __future__ import annotations

import os
import resource
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from alfven.errors import InputError
from alfven.parallel.machine import CORES

if TYPE_CHECKING:
    from mpi4py import MPI

_OWN_LAUNCH = "ALFVEN_RANKS"
_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", _OWN_LAUNCH, "SLURM_STEP_NUM_TASKS")
_RANKS = ("PMI_RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "SLURM_PROCID")
_UCX_ALONE = {"UCX_MEM_EVENTS": "no", "UCX_TLS": "self"}
_FROM_MPIEXEC = ("MPI_LOCALNRANKS", "OMPI_COMM_WORLD_SIZE", _OWN_LAUNCH)


def _first_number(names: tuple[str, ...], default: int) -> int:
    values = (os.environ.get(name, "") for name in names)
    return next((int(value) for value in values if value.isdecimal()), default)


def _in_slurm_shell() -> bool:
    """Whether this was started from a shell like that of `srun -n 2 --pty bash`.

    It then inherits the variables of Slurm's first task, but no other task runs the same command.
    """
    return os.environ.get("SLURM_PROCID") == "0" and _below_a_lone_slurm_task()


def _below_a_lone_slurm_task() -> bool:
    environment, task = os.environ, os.environ.get("SLURM_TASK_PID", "")
    if task == str(os.getpid()) or any(name in environment for name in _FROM_MPIEXEC):
        return False
    if not any(name in environment for name in ("PMI_RANK", "PMI_SIZE", "PMIX_RANK")):
        return True  # nothing offers a way to other ranks
    # An srun typed in such a shell passes the port on, but gives its tasks no terminal.
    reads = Path(f"/proc/{task}/fd/0")
    on_terminal = not reads.exists() or reads.resolve().parent == Path("/dev/pts")
    return "SLURM_PTY_PORT" in environment and on_terminal


def launched_size() -> int:
    """How many processes a launcher started along with this one, itself included."""
    return 1 if _in_slurm_shell() else _first_number(_SIZES, 1)


def launched_rank() -> int:
    return _first_number(_RANKS, 0) if launched_size() > 1 else 0


def mpiexec() -> str:
    """The launcher of the linked MPI: beside Python for the wheel and conda, else the site's."""
    found = shutil.which("mpiexec", path=Path(sys.executable).parent) or shutil.which("mpiexec")
    if found is None:
        raise InputError("found no mpiexec. Load your MPI's module, or use srun", "--ranks")
    return found


def lone_environment() -> dict[str, str]:
    """This one, for a new process that is no rank of the present job."""
    prefixes = ("PMI_", "PMIX_", "OMPI_COMM_WORLD_", "OMPI_MCA_ess", "OMPI_MCA_orte", "MPI_LOCAL")
    return {k: v for k, v in os.environ.items() if not (k.startswith(prefixes) or k in _SIZES)}


def launch_command(ranks: int, arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    """The command and the environment that run Python with these arguments on `ranks` ranks."""
    environment = lone_environment() | {_OWN_LAUNCH: str(ranks)}
    if _in_slurm_shell():  # MPICH would ask srun for the cores that the shell already holds
        environment.setdefault("HYDRA_RMK", "user")
        environment.setdefault("HYDRA_LAUNCHER", "fork")
    # Open MPI would bind each rank to one core, and refuse more ranks than cores.
    environment.setdefault("OMPI_MCA_hwloc_base_binding_policy", "none")
    environment.setdefault("OMPI_MCA_rmaps_base_oversubscribe", "1")
    environment.setdefault("PRTE_MCA_hwloc_default_binding_policy", "none")
    environment.setdefault("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
    return [mpiexec(), "-n", str(ranks), sys.executable, *arguments], environment


def become_ranks(ranks: int | None) -> None:
    """Replace this process by mpiexec running the same command, unless that has been done.

    With no process in between, signals and the exit status pass through exactly once.
    """
    if ranks is None or ranks == launched_size():
        return
    if launched_size() > 1:
        problem = f"is {ranks}, but the launcher started {launched_size()}. Leave it out"
        raise InputError(problem, "--ranks")
    command, environment = launch_command(ranks, sys.orig_argv[1:])
    os.execve(command[0], command, environment)


@contextmanager
def without_network_if_alone() -> Iterator[None]:
    """Spare MPICH 60 ms of preparing for other ranks, in a process that will never meet any.

    The settings are taken back, so that no child inherits them.
    """
    alone = launched_size() == 1 and lone_environment() == dict(os.environ)
    names = _UCX_ALONE.keys() - os.environ.keys()
    if not (alone and _beside_python("mpiexec.hydra")):
        names.clear()
    os.environ.update({name: _UCX_ALONE[name] for name in names})
    try:
        yield
    finally:
        for name in names:
            del os.environ[name]


def world() -> MPI.Intracomm:
    """Start MPI and the C++ core, and give all the ranks of this job."""
    if "mpi4py.MPI" not in sys.modules:
        if _in_slurm_shell():  # MPI would wait for the other tasks
            for name in os.environ.keys() - lone_environment().keys():
                del os.environ[name]
        if "OMPI_COMM_WORLD_SIZE" in os.environ and _beside_python("mpiexec.hydra"):
            raise _foreign_launcher()
        if _first_number(("MPI_LOCALNRANKS",), 1) > len(CORES):
            os.environ.setdefault("MPIR_CVAR_ENABLE_HEAVY_YIELD", "1")
        if resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY:
            os.environ.setdefault("UCX_TLS", "^posix")  # whose shared memory counts as files
    import alfven.native  # noqa: F401, I001 (first: it checks the CPU)
    from mpi4py import MPI

    if MPI.COMM_WORLD.size == 1 and launched_size() > 1:
        if launched_rank() == 1 and _below_a_lone_slurm_task():
            print(_foreign_launcher(), file=sys.stderr)  # the first task takes itself to be alone
        raise _foreign_launcher()
    return MPI.COMM_WORLD


def _beside_python(program: str) -> bool:
    return Path(sys.executable).with_name(program).exists()


def _foreign_launcher() -> InputError:
    return InputError(
        "the launcher belongs to another MPI than alfven's. Use --ranks N or "
        f"{mpiexec()}, or build alfven with ALFVEN_MPI=system"
    )
