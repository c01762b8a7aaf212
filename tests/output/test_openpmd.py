import shutil
from types import SimpleNamespace

import h5py
import numpy as np
import pytest

from alfven.errors import InputError, RunError
from alfven.output.arrays import Array, Chunk, Dataset
from alfven.output.labelled import labelled_fields
from alfven.output.stored import Stored
from alfven.output.writer import Format, write
from alfven.parallel.launcher import world

pytestmark = pytest.mark.usefixtures("toy")


def test_snapshots_and_checkpoints_pass_the_validator(run_example):
    from openpmd_validator.check_h5 import check_file

    files = list(run_example("waves").directory.rglob("*.h5"))
    assert [check_file(str(path))[0] for path in files] == [0] * 4


@pytest.mark.parametrize("backend", ["h5py", "openpmd-api"])
def test_a_real_field_opens_in_openpmd_viewer(run_example, backend):
    from openpmd_viewer import OpenPMDTimeSeries

    run = run_example("waves")
    series = OpenPMDTimeSeries(str(run.directory / "data"), backend=backend)
    field, about = series.get_field("real", iteration=100)
    assert series.t == pytest.approx([0, 0.5, 1])
    np.testing.assert_array_equal(field, run.fields["real"])
    np.testing.assert_array_equal(about.x, run.fields["x"])


@pytest.mark.parametrize("kind", ["hdf5", "adios2"])
def test_long_uneven_and_single_point_axes_read_back_exactly(tmp_path, kind):
    axes = {"z": np.arange(12289.0) ** 1.5, "ky": np.array([0.3]), "n": 2}
    values = np.arange(2 * 12289.0).reshape(12289, 1, 2)
    attributes = {"seed": 2**63 + 1, "long": [0.1] * 20000}
    dataset = Dataset([Array("a", axes)], [Chunk("a", (0, 0, 0), values)], attributes)
    with Stored(write(tmp_path / "s", 3, 0.25, dataset, Format(kind), world())) as stored:
        assert (stored.step, stored.time, stored.attributes) == (3, 0.25, attributes)
        read = labelled_fields(stored)["a"]
    for found, given in ((read, values), (read["z"], axes["z"]), (read["ky"], axes["ky"])):
        np.testing.assert_array_equal(found, given)


@pytest.mark.parametrize(("split", "tile"), [(2, (6, 200, 13)), (0, None)])
def test_only_a_split_along_a_fast_axis_is_stored_in_tiles(tmp_path, split, tile):
    values = np.arange(6 * 200 * 25.0).reshape(6, 200, 25)
    low, high = np.array_split(values, 2, axis=split)
    offset = tuple(low.shape[axis] * (axis == split) for axis in range(3))
    chunks = [Chunk("a", (0, 0, 0), low), Chunk("a", offset, high)]
    dataset = Dataset([Array("a", dict(zip("zyx", values.shape, strict=True)))], chunks)
    with h5py.File(write(tmp_path / "s", 0, 0.0, dataset, Format(), world())) as file:
        assert file["data/0/meshes/a"].chunks == tile
        np.testing.assert_array_equal(file["data/0/meshes/a"], values)


def test_a_full_disk_is_noticed_before_the_write(run_example, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(RunError, match=r"needs 1\.92 kB and 100 B are free"):
        run_example("waves")


def test_a_snapshot_that_is_not_there_gets_the_nearest(run_example):
    with pytest.raises(InputError, match="The nearest is 50"):
        run_example("waves").snapshot(49)
