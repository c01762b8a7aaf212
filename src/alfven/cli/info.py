import os

from alfven.cli.options import Ranks, Threads
from alfven.parallel import machine
from alfven.parallel.launcher import become_ranks, world


def info(ranks: Ranks = None, threads: Threads = None) -> None:
    """Show the build, its libraries, and the cores of each thread."""
    become_ranks(ranks)
    comm = world()

    import openpmd_api as pmd

    from alfven.driver.provenance import provenance
    from alfven.driver.screen import Screen
    from alfven.models.registry import MODULES
    from alfven.native import core, optional_libraries
    from alfven.output.files import format_bytes
    from alfven.output.writer import PARALLEL, SUFFIXES
    from alfven.parallel.threads import start_threads

    count, warnings = start_threads(comm, threads)
    cores = " ".join(map(str, core.thread_cores()))
    places = comm.allgather(f"{os.uname().nodename}, threads on cores {cores}")
    formats = ", ".join(name for name in SUFFIXES if pmd.variants[name])
    absent = "no. See docs/cluster.md"
    facts = {
        **{key.replace("_", " "): value for key, value in provenance().items()},
        "memory": format_bytes(machine.memory_limit()),
        "models": ", ".join(MODULES),
        "openpmd-api": f"{pmd.__version__} ({formats})",
        "parallel files": "yes" if PARALLEL else "no: rank 0 writes. See docs/cluster.md",
        **{name: "yes" if has else absent for name, has in optional_libraries().items()},
        "ranks": comm.size,
        "threads": count,
        **{f"rank {rank}": place for rank, place in enumerate(places)},
    }
    screen = Screen(visible=comm.rank == 0)
    for label, fact in facts.items():
        screen.say(f"{label:15} {fact}")
    for warning in warnings:
        screen.warn(warning)
