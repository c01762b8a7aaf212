import threading

import numpy as np
import pytest
from marks import with_parallel_files

from alfven import checkpoint
from alfven.errors import RunError
from alfven.output import pieces
from alfven.output.arrays import Array, Chunk, Dataset
from alfven.output.checkpoints import Checkpoints
from alfven.output.writer import Format
from alfven.parallel.launcher import world

STATE = Dataset([Array("a", {"x": 900})], [Chunk("a", (0,), np.arange(900.0))])

# Each rank acts as a node, with a staging folder that the other does not see.
ON_TWO_NODES = """
import sys
from pathlib import Path
import numpy as np
from alfven.output.arrays import Array, Chunk, Dataset
from alfven.output.checkpoints import Checkpoints
from alfven.output.writer import Format
from alfven.parallel.launcher import world

comm = world()
store = Checkpoints(Path("slow"), comm, Format(sys.argv[1]), Path(f"node{comm.rank}"))
store.check_staging()
chunks = [Chunk("a", (3 * comm.rank,), np.arange(3.0) + 3 * comm.rank)]
store.save(1, 0.0, Dataset([Array("a", {"x": 6})], chunks), {})
store.collect(wait=True)
"""


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 4000)
    return Checkpoints(tmp_path / "slow", world(), Format(), staging=tmp_path / "fast")


def test_a_staged_checkpoint_counts_only_once_it_has_arrived(store, tmp_path, monkeypatch):
    gate, copy = threading.Event(), pieces.copy
    monkeypatch.setattr(pieces, "copy", lambda *job: gate.wait(60) and copy(*job))
    store.save(5, 0.0, STATE, {})
    store.collect(wait=False)
    assert checkpoint.steps(tmp_path / "slow") == []
    gate.set()
    store.collect(wait=True)
    with checkpoint.load(tmp_path / "slow") as stored:
        np.testing.assert_array_equal(stored.read("a"), np.arange(900.0))
    assert not list((tmp_path / "fast").iterdir())


def test_a_copy_that_fails_leaves_the_earlier_checkpoints(store, tmp_path, monkeypatch):
    for step in (1, 2):
        store.save(step, 0.0, STATE, {})
    store.collect(wait=True)

    def fail(_path):
        raise OSError(122, "Disk quota exceeded")

    monkeypatch.setattr(pieces, "sync", fail)
    store.save(3, 0.0, STATE, {})
    with pytest.raises(RunError, match=r"state_3\.h5: cannot be written: Disk quota exceeded"):
        store.collect(wait=True)
    assert checkpoint.steps(tmp_path / "slow") == [1, 2]


@pytest.mark.parametrize("kind", ["adios2", with_parallel_files("adios2")])
def test_staging_may_be_local_to_each_node(python, tmp_path, kind):
    ended = python("-c", ON_TWO_NODES, kind, ranks=2, env={"MPIR_CVAR_NUM_CLIQUES": "2"})
    assert (ended.returncode, ended.stderr) == (0, "")
    with checkpoint.load(tmp_path / "slow") as stored:
        assert list(stored.read("a")) == list(range(6))
    assert not list(tmp_path.glob("node*/*"))


@pytest.mark.parametrize("kind", [with_parallel_files("hdf5")])
def test_one_parallel_file_cannot_be_staged_on_several_nodes(python, kind):
    ended = python("-c", ON_TWO_NODES, kind, ranks=2, env={"MPIR_CVAR_NUM_CLIQUES": "2"})
    assert "needs a folder that all nodes see" in ended.stderr
