import h5py
import numpy as np
import plasma_dataset as plasma
import pytest
from marks import with_parallel_files
from numpy.testing import assert_allclose, assert_array_equal
from openpmd_validator.check_h5 import check_file
from openpmd_viewer import OpenPMDTimeSeries
from plasma_dataset import CELLS, DT, MESHES, METRES, RECORDS, SECONDS, dataset, field, record

import alfven
from alfven.errors import InputError
from alfven.output.arrays import Array, Constant, Dataset
from alfven.output.snapshots import snapshot_files, write_snapshot
from alfven.output.stored import Stored
from alfven.output.writer import Format
from alfven.parallel.launcher import world

pytestmark = pytest.mark.usefixtures("no_figures")

READERS = [("hdf5", "h5py"), ("hdf5", "openpmd-api"), ("adios2", "openpmd-api")]


@pytest.fixture
def run_of(toy, run_example):  # noqa: ARG001
    """A run whose snapshots are the datasets given, at steps 0, 10, 20 and so on."""

    def make(*datasets, kind="hdf5"):
        directory = run_example("waves", {"last_step": 0}).directory
        (directory / "data" / "snapshot_0.h5").unlink()
        for index, content in enumerate(datasets):
            write_snapshot(directory / "data", 10 * index, index, content, Format(kind), world())
        return alfven.open(directory)

    return make


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_any_mix_of_meshes_and_particles_passes_the_validator(run_of, dtype):
    parts = ({}, {"meshes": {}}, {"counts": {}}, {"meshes": {}, "counts": {}})
    run = run_of(*(dataset(CELLS, dtype, **part) for part in parts), dataset((5,), dtype))
    files = snapshot_files(run.directory / "data").values()
    assert [check_file(str(path))[0] for path in files] == [0] * 5


def test_units_staggering_and_weights_are_as_the_standard_defines_them(run_of):
    with h5py.File(run_of(dataset((4, 6))).directory / "data" / "snapshot_0.h5") as file:
        step = file["data/0"]
        assert (step.attrs["dt"], step.attrs["timeUnitSI"]) == (DT, SECONDS)
        for name in ("E/x", "B/z"):
            mesh = step[f"meshes/{name}"].parent.attrs
            assert list(step[f"meshes/{name}"].attrs["position"]) == [MESHES[name]] * 2
            assert list(mesh["gridGlobalOffset"]) == [plasma.CORNER] * 2
            assert list(mesh["unitDimension"]) == [1, 1, -3, -1, 0, 0, 0]
            assert (mesh["timeOffset"], mesh["gridUnitSI"]) == (-DT, METRES)
        ion = {name: dict(group.attrs) for name, group in step["particles/ion"].items()}
    assert {name: (a["macroWeighted"], a["weightingPower"]) for name, a in ion.items()} == {
        **dict.fromkeys(("position", "positionOffset", "id"), (0, 0)),
        **dict.fromkeys(("momentum", "charge", "mass"), (0, 1)),
        "weighting": (1, 1),
    }
    assert (ion["position"]["timeOffset"], ion["momentum"]["timeOffset"]) == (DT / 2, 0)


@pytest.mark.parametrize(("kind", "backend"), READERS)
@pytest.mark.parametrize("cells", [(5,), (4, 6), (1, 4, 6), CELLS])
def test_openpmd_viewer_finds_the_fields_in_si_and_in_their_places(run_of, kind, backend, cells):
    run = run_of(dataset(cells, np.float32), dataset(cells, np.float32, counts={}), kind=kind)
    series = OpenPMDTimeSeries(str(run.directory / "data"), backend=backend)
    assert list(series.t) == [0, SECONDS]
    assert series.fields_metadata["ion_pressure"]["avail_components"] == ["xy"]
    for name in ("E/x", "E/y", "B/z", "rho"):  # get_field knows no components but x, y and z
        values, about = series.get_field(*name.split("/"), iteration=10)
        due = plasma.FIELD_UNIT.si * field(name, cells)
        padding = [(0, int(name == "B/z"))] * len(cells)  # to the shape of the nodes
        assert_array_equal(values, np.pad(due, padding, "edge"))
        for axis, count, size in zip("xyz", cells[::-1], due.shape[::-1], strict=False):
            assert_allclose(
                getattr(about, axis)[:size], METRES * plasma.places(count, MESHES[name])
            )


@pytest.mark.parametrize(("kind", "backend"), READERS)
def test_openpmd_viewer_finds_particles_that_only_some_snapshots_hold(run_of, kind, backend, capfd):
    some = (dataset(CELLS, counts=counts) for counts in (plasma.COUNTS, {}, plasma.COUNTS, {}))
    folder = run_of(*some, kind=kind).directory / "data"
    series = OpenPMDTimeSeries(str(folder), check_all_files=False, backend=backend)
    for species, count in plasma.COUNTS.items():
        x, uz, w, ids = series.get_particle(["x", "uz", "w", "id"], species, iteration=20)
        assert_allclose(x, METRES * record("position/x", count))
        assert_allclose(uz, record("momentum/z", count) / plasma.MASS)
        assert_array_equal(w, record("weighting", count))
        assert_array_equal(ids, record("id", count))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", ["hdf5", "adios2"])
def test_nodes_and_centres_keep_their_own_coordinates(run_of, kind):
    fields = run_of(dataset((4, 6), np.float32), kind=kind).snapshot()
    assert set(fields) == {"E_x", "E_y", "B_z", "ion_pressure_xy", "rho"}
    assert (fields["E_x"].dims, fields["B_z"].dims) == (("y", "x"), ("y_centre", "x_centre"))
    assert_array_equal(fields["x"], plasma.places(6, 0))
    assert_array_equal(fields["x_centre"], plasma.places(6, 0.5))
    assert_array_equal(fields["B_z"], field("B/z", (4, 6)).astype(np.float32), strict=True)
    assert fields["E_y"].attrs == {"description": "The E/y", "unit_si": 3, "time_offset": -DT}


def test_a_snapshot_reads_only_the_fields_that_are_named(run_of):
    run = run_of(dataset(CELLS), dataset(CELLS, meshes={}))
    assert list(run.snapshot(0, names=["E", "B_z", "E/x"])) == ["E_x", "E_y", "B_z"]
    assert list(run.snapshot(0, "rho")) == ["rho"]
    assert not run.snapshot()
    with pytest.raises(InputError, match='Did you mean "ion_pressure"'):
        run.snapshot(0, ["ion_presure"])


@pytest.mark.parametrize("kind", ["hdf5", "adios2"])
def test_particles_come_from_the_last_snapshot_that_has_them(run_of, kind):
    run = run_of(dataset(CELLS), dataset(CELLS), dataset(CELLS, counts={}), kind=kind)
    assert run.particle_steps == [0, 10]
    for species, count in plasma.COUNTS.items():
        found = run.particles(species)
        about = {"species": species, "step": 10, "time": 1, "charge": -2, "mass": plasma.MASS}
        assert (found.attrs, len(found)) == (about, len(RECORDS))
        for label, name in zip(("x", "momentum_z", "weighting", "id"), RECORDS, strict=True):
            assert_array_equal(found[label], record(name, count), strict=True)


def test_particles_that_are_not_there_get_a_cure(run_of):
    run = run_of(dataset(CELLS), dataset(CELLS, counts={}))
    with pytest.raises(InputError, match='Did you mean "ion"'):
        run.particles("ions")
    for step in (7, 10):
        with pytest.raises(InputError, match=f"at step {step}. The nearest that has is 0"):
            run.particles("ion", step)
    with pytest.raises(InputError, match="holds no particles"):
        run_of(dataset(CELLS, counts={})).particles("ion")


@pytest.mark.parametrize(
    ("lengths", "constant", "message"),
    [((3, 4), "ion", "its species has 3 particles"), ((3, 3), "dust", "a species that has arrays")],
)
def test_a_species_has_one_length(run_of, lengths, constant, message):
    arrays = [Array(f"particles/ion/position/{'xy'[i]}", {"n": n}) for i, n in enumerate(lengths)]
    with pytest.raises(InputError, match=message):
        run_of(Dataset(arrays, [], constants=[Constant(f"particles/{constant}/mass", 1.0)]))


@pytest.mark.parametrize("kind", ["hdf5", "adios2", *map(with_parallel_files, ["hdf5", "adios2"])])
def test_three_ranks_write_rows_in_turn(python, tmp_path, kind):
    ended = python(plasma.__file__, "data", kind, ranks=3, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, "")
    full, _, empty = snapshot_files(tmp_path / "data").values()
    with Stored(full) as stored:
        for name in MESHES:
            assert_array_equal(stored.read(name), field(name, CELLS))
        for species, count in plasma.COUNTS.items():
            for name in RECORDS:
                assert_array_equal(stored.read(f"particles/{species}/{name}"), record(name, count))
        assert list(stored.read("particles/ion/mass", (48,))) == [plasma.MASS] * 2
    with Stored(empty) as stored:
        assert (stored.step, stored.shapes) == (2, {})
