"""A dataset such as a particle-in-cell model writes, with values that a test can work out.

As a script, on any number of ranks: plasma_dataset.py FOLDER FORMAT writes steps 0, 1 and 2.
"""

import sys
from pathlib import Path

import numpy as np

from alfven.output import batches
from alfven.output.arrays import Array, Chunk, Constant, Dataset, Unit
from alfven.output.snapshots import write_snapshot
from alfven.output.writer import Format
from alfven.parallel.launcher import world

METRES, SECONDS, DT, SPACING, CORNER = 0.25, 1e-3, 0.1, 0.5, -1.0
MASS, KILOGRAMS, SPEED_OF_LIGHT = 4.0, 1e-27, 299792458.0
MESHES = {"E/x": 0.0, "E/y": 0.0, "B/z": 0.5, "ion_pressure/xy": 0.0, "rho": 0.0}
FIELD_UNIT = Unit(3.0, {"M": 1, "L": 1, "T": -3, "I": -1})
COUNTS = {"ion": 50, "dust": 0}
RECORDS = {
    "position/x": Unit(METRES, {"L": 1}),
    "momentum/z": Unit(KILOGRAMS * SPEED_OF_LIGHT, {"M": 1, "L": 1, "T": -1}),
    "weighting": Unit(),
    "id": Unit(),
}


def places(cells, position):
    """Nodes include both faces."""
    return CORNER + SPACING * (np.arange(cells + (position == 0)) + position)


def field(name, cells):
    shape = [len(places(n, MESHES[name])) for n in cells]
    return 1000.0 * list(MESHES).index(name) + np.arange(np.prod(shape)).reshape(shape)


def record(name, count):
    if name == "id":
        return np.arange(count, dtype=np.uint64) + np.uint64(2**63)
    return list(RECORDS).index(name) + np.arange(count) / 64


def dataset(cells, dtype=np.float64, meshes=MESHES, counts=COUNTS):
    arrays, constants, values = [], [], {}
    for name, position in meshes.items():
        axes = zip("zyx"[-len(cells) :], (places(n, position) for n in cells), strict=True)
        arrays.append(Array(name, dict(axes), dtype, f"The {name}", FIELD_UNIT, -DT, position))
        values[name] = field(name, cells)
    for species, count in counts.items():
        for kind, unit in RECORDS.items():
            name, stored = f"particles/{species}/{kind}", np.uint64 if kind == "id" else dtype
            offset = DT / 2 if kind == "position/x" else 0.0
            arrays.append(Array(name, {"particle": np.int64(count)}, stored, "", unit, offset))
            values[name] = record(kind, count)
        constants.append(Constant(f"particles/{species}/mass", MASS, Unit(KILOGRAMS, {"M": 1})))
        constants.append(Constant(f"particles/{species}/charge", -2.0))
    return Dataset(arrays, _rows(values), {}, constants, DT, SECONDS, METRES)


def _rows(values):
    """Ranks take turns at three short rows each. With more than two ranks, rank 0 has none."""
    comm = world()
    writers = range(comm.size > 2, comm.size)
    for name, whole in values.items():
        starts = range(0, whole.shape[-1], 4)
        rows = [(*row, start) for row in np.ndindex(whole.shape[:-1]) for start in starts]
        for index, (*row, start) in enumerate(rows):
            if writers[index // 3 % len(writers)] == comm.rank:
                block = whole[*row, start : start + 4].reshape([1] * len(row) + [-1])
                yield Chunk(name, (*row, start), block)


CELLS = (3, 4, 6)

if __name__ == "__main__":
    batches.CHUNK_BYTES = 1 << 13
    steps = [dataset(CELLS), dataset(CELLS, counts={}), dataset(CELLS, meshes={}, counts={})]
    for step, content in enumerate(steps):
        write_snapshot(Path(sys.argv[1]), step, step * DT, content, Format(sys.argv[2]), world())
