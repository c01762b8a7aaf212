"""Times a 1 GB checkpoint of the gyrokinetic model beside a plain synced write of as many bytes.

python benchmarks/checkpoint.py [--folder DIR] [--format adios2]
mpiexec -n 2 python benchmarks/checkpoint.py
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import alfven
from alfven.models.registry import find_model
from alfven.output.arrays import CHUNK_BYTES
from alfven.output.checkpoints import Checkpoints
from alfven.output.files import remove
from alfven.output.writer import SUFFIXES, Format
from alfven.parallel.collective import on_root
from alfven.parallel.launcher import world
from alfven.parallel.machine import peak_memory
from alfven.parallel.threads import start_threads

GRID = {"grid.nkx": 85, "grid.nky": 31, "grid.nz": 32, "grid.nv": 48, "grid.nmu": 16}


def plain_write(path: Path, size: int) -> None:
    block = memoryview(np.random.default_rng(0).bytes(CHUNK_BYTES))
    with path.open("wb") as file:
        file.writelines(block[: size - start] for start in range(0, size, CHUNK_BYTES))
        file.flush()
        os.fsync(file.fileno())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--folder", default=".", help="on the file system to measure")
    parser.add_argument("--format", default="hdf5", choices=list(SUFFIXES))
    parser.add_argument("--repeats", default=9, type=int)
    options = parser.parse_args()

    comm = world()
    start_threads(comm, None)
    case = alfven.load("cyclone-turbulence", GRID)
    simulation = find_model(case.model).start(case, comm)
    folder = Path(on_root(comm, lambda: tempfile.mkdtemp(dir=options.folder)))
    saved, plain = folder / "checkpoints", folder / "plain"
    store = Checkpoints(saved, comm, Format(options.format))

    def seconds(work: Callable[[], None], path: Path) -> float:
        """Each write starts on a disk that is at rest, with its earlier result gone."""
        on_root(comm, partial(remove, path))
        on_root(comm, os.sync)
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def save() -> None:
        store.save(simulation.step, simulation.time, simulation.state(), {})

    try:
        before = peak_memory()
        seconds(save, saved)
        extra = max(comm.allgather(peak_memory() - before))
        size = sum(path.stat().st_size for path in saved.rglob("*") if path.is_file())
        write = partial(on_root, comm, partial(plain_write, plain, size))
        pairs = [(seconds(save, saved), seconds(write, plain)) for _ in range(options.repeats)]
    finally:
        if comm.rank == 0:
            remove(folder)
    if comm.rank == 0:
        print(f"{size / 1e9:.2f} GB as {options.format}; ranks: {comm.size}")
        for ours, theirs in pairs:
            print(f"checkpoint {ours:.2f} s, plain write {theirs:.2f} s")
        for name, pick in (("fastest", np.min), ("median", np.median)):
            ours, theirs = pick(pairs, axis=0)
            print(f"ratio of the {name} times: {ours / theirs:.2f}")
        print(f"peak memory of a rank grew by at most {extra / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
