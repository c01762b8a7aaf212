import numpy as np
import pytest
from marks import with_parallel_files

from alfven import checkpoint
from alfven.checkpoint import Block
from alfven.errors import InputError
from alfven.output import batches

# Rank 0 holds nothing, and the others unequal numbers of chunks, split along the fastest axis.
SAVE_ON_THREE_LOAD_ON_TWO = """
import sys
import numpy as np
from mpi4py import MPI
from alfven import checkpoint
from alfven.output import batches

batches.CHUNK_BYTES = 1 << 16
world = MPI.COMM_WORLD
whole = np.arange(7 * 60 * 90).reshape(7, 60, 90) * (1 + 2j)
first, last = [0, 0, 20, 90][world.rank : world.rank + 2]
block = checkpoint.Block(whole[..., first:last], (0, 0, first), whole.shape)
arrays = {"f": block, "x": np.ones(3)}
checkpoint.save("saved", 4, arrays, format=sys.argv[1], aggregators=int(sys.argv[2]) or None)
group = world.Split(world.rank // 2)
with checkpoint.load("saved", comm=group) as stored:
    part = stored.read("f", (group.rank, 0, 0), (5, 60, 90))
    assert np.array_equal(part, whole[group.rank :][:5])
    assert list(stored.read("x")) == [1, 1, 1]
"""

PEAK_MEMORY = """
import sys
import numpy as np
from alfven import checkpoint
from alfven.parallel.launcher import world
from alfven.parallel.machine import peak_memory

comm = world()
checkpoint.save("saved", 0, {"f": np.ones(1)}, format=sys.argv[1])
own = np.ones((4000, 3000)).T
before = peak_memory()
block = checkpoint.Block(own, (3000 * comm.rank, 0), (6000, 4000))
checkpoint.save("saved", 1, {"f": block}, format=sys.argv[1])
growth = max(comm.allgather(peak_memory() - before))
if comm.rank == 0:
    print(growth)
"""

ONE_BYTE_SHORT = """
import resource, sys
from pathlib import Path
import numpy as np
from alfven import checkpoint
from alfven.parallel.launcher import world

comm = world()
arrays = {"f": checkpoint.Block(np.ones(3000), (3000 * comm.rank,), (3000 * comm.size,))}
checkpoint.save("saved", 1, arrays, format=sys.argv[1])
size = max(path.stat().st_size for path in Path("saved").rglob("*") if path.is_file())
resource.setrlimit(resource.RLIMIT_FSIZE, (size - 1, size - 1))
checkpoint.save("saved", 2, arrays, format=sys.argv[1])
"""


@pytest.mark.parametrize("kind", ["hdf5", "adios2"])
def test_arrays_of_any_type_and_memory_order_come_back(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(batches, "CHUNK_BYTES", 64)
    values = np.arange(60).reshape(3, 4, 5).T
    kinds = ("int32", "int64", "uint8", "float32", "float64", "complex64", "complex128")
    arrays = {name: values.astype(name) for name in kinds} | {"empty": np.ones((0, 3))}
    arrays["no_counts"] = np.ones(0, np.int64)
    checkpoint.save(tmp_path, 7, arrays, {"dt": np.float32(0.5)}, time=1.5, format=kind)
    with checkpoint.load(tmp_path) as stored:
        assert (stored.step, stored.time, stored.attributes) == (7, 1.5, {"dt": 0.5})
        for name, array in arrays.items():
            np.testing.assert_array_equal(stored.read(name), array, strict=True)
        assert stored.read("int32", (4, 3, 2), (1, 1, 1)) == 59
        with pytest.raises(InputError, match="lies outside"):
            stored.read("int32", (4, 3, 2), (2, 1, 1))


@pytest.mark.parametrize(
    ("kind", "aggregators"),
    [
        ("hdf5", 0),
        ("adios2", 1),
        with_parallel_files("hdf5", 0),
        with_parallel_files("adios2", 1),
        with_parallel_files("adios2", 3),
    ],
)
def test_what_three_ranks_save_two_can_load(python, tmp_path, kind, aggregators):
    ended = python("-c", SAVE_ON_THREE_LOAD_ON_TWO, kind, aggregators, ranks=3)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert len(list(tmp_path.glob("saved/*/*.bp/data.*"))) == aggregators


@pytest.mark.parametrize("kind", ["hdf5", "adios2", *map(with_parallel_files, ["hdf5", "adios2"])])
def test_saving_makes_no_copy_of_the_array(python, kind):
    assert int(python("-c", PEAK_MEMORY, kind, ranks=2).stdout) < 50e6  # a rank holds 96 MB


@pytest.mark.parametrize("kind", ["hdf5", "adios2", *map(with_parallel_files, ["hdf5", "adios2"])])
def test_a_write_that_fails_at_its_last_byte_does_not_count(python, tmp_path, kind):
    ended = python("-c", ONE_BYTE_SHORT, kind, ranks=2, timeout=60)
    assert ended.stderr.count("cannot be written: File too large") == 1
    assert checkpoint.steps(tmp_path / "saved") == [1]


def test_a_damaged_step_is_passed_over_and_may_be_saved_again(tmp_path):
    for step in (1, 2, 3):
        checkpoint.save(tmp_path, step, {"a": np.full(4, step)})
    assert checkpoint.steps(tmp_path) == [2, 3]
    with pytest.raises(InputError, match="already holds step 3"):
        checkpoint.save(tmp_path, 3, {"a": np.zeros(4)})
    (tmp_path / "step_000000003" / "state_3.h5").write_bytes(b"")
    with pytest.warns(UserWarning, match="step_000000003"), checkpoint.load(tmp_path) as stored:
        assert list(stored.read("a")) == [2] * 4
    checkpoint.save(tmp_path, 3, {"a": np.full(4, 3)})
    with checkpoint.load(tmp_path) as stored:
        assert stored.step == 3


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"a": Block(np.ones(3), (0,), (4,))}, "cover it exactly once"),
        ({"a": Block(np.ones(3), (2,), (4,))}, "lies outside"),
        ({"a/b": np.ones(3)}, "letters, digits"),
        ({"a": np.array(["text"])}, "array of numbers"),
    ],
)
def test_bad_arrays_leave_no_checkpoint(tmp_path, arrays, message):
    with pytest.raises(InputError, match=message):
        checkpoint.save(tmp_path, 0, arrays)
    with pytest.raises(InputError, match="no whole checkpoint"):
        checkpoint.load(tmp_path)
