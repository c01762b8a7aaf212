"""ParaView and yt show what `alfven.open` reads. Each is skipped where it is not installed."""

import json
import shutil
import subprocess
from pathlib import Path
from xml.etree.ElementTree import fromstring

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

import alfven
from alfven.models.registry import MODULES

pytestmark = pytest.mark.usefixtures("no_figures")

CASES = Path(__file__).with_name("cases")
PARTICLES = {
    "pic": {"output.particle_steps": 3, "species[0].name": "hot_electron"},
    "hybrid-vlasov": {"output.distribution_stride": 2},
}
WALLS = {"grid.nx": 12, "grid.nz": 3, "grid.lz": 0.7, "boundaries.x.fields": "open"}
RUNS = [*((model, {}) for model in MODULES), ("pic", WALLS), ("pic", {"grid.ny": 1})]
SPECIES = {"pic": ["hot_electron", "ion"], "hybrid-vlasov": ["proton"]}


@pytest.fixture(params=RUNS, ids=lambda run: f"{run[0]}-{len(run[1])}")
def run(request, run_example):
    model, changes = request.param
    return run_example(CASES / f"{model}.toml", PARTICLES.get(model, {}) | changes)


def real_fields(run):
    fields = run.fields.items()
    return {k: v for k, v in fields if v.dtype.kind != "c" and "corner" not in v.dims and v.size}


def test_staggered_meshes_share_their_shape_spacing_and_offset_to_the_bit(run_example):
    run = run_example(CASES / "pic.toml", WALLS | {"last_step": 0})
    with h5py.File(run.directory / "data/snapshot_0.h5") as file:
        e, b = (file[f"data/0/meshes/{name}"] for name in "EB")
        assert e["x"].shape == b["x"].shape == (3, 8, 13)
        for name in ("gridSpacing", "gridGlobalOffset"):
            assert list(e.attrs[name]) == list(b.attrs[name])
        assert_allclose(b["z"], 0.05)
    assert run.fields["B_z"].shape == (3, 8, 12)
    assert (run.directory / "data/snapshots.pmd").read_text() == "snapshot_%T.h5\n"


@pytest.mark.parametrize("model", MODULES)
def test_paraviews_files_point_to_every_real_field_of_a_stored_run(model):
    from alfven.output.xdmf import xdmf_files

    run = alfven.open(Path(__file__).with_name("stored") / "1" / model)
    file = run.directory / "data" / f"snapshot_{run.snapshot_steps[-1]}.h5"
    items = [
        item.text
        for content in xdmf_files([file], "..").values()
        for item in fromstring(content).iterfind(".//*[@Format='HDF']")
    ]
    with h5py.File(file) as stored:
        assert all(item.partition(":")[2] in stored for item in items)
    assert {x.partition("meshes/")[2].replace("/", "_") for x in items} >= set(real_fields(run))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pvpython"), reason="ParaView is not installed")
def test_paraview_shows_each_value_at_its_place(run):
    script = Path(__file__).parents[1] / "support" / "read_in_paraview.py"
    files = sorted(run.directory.glob("paraview/*"))
    done = subprocess.run(["pvpython", script, *files], capture_output=True, text=True, check=True)
    assert not done.stderr
    shown = dict(zip((file.stem for file in files), json.loads(done.stdout), strict=True))
    for name, field in real_fields(run).items():
        if "column" in field.dims:
            seen = shown["column-row"]
            values = [v for k, v in seen["arrays"].items() if name in (k, k.rpartition("_")[0])]
            corners = np.stack([run.fields[f"corner_{axis}"].values for axis in "xy"], -1)
            around = np.reshape(seen["points"], (-1, 3))[seen["cells"]][..., :2]
            assert_allclose(around, corners.reshape(4, -1, 2)[[0, 1, 3, 2]].swapaxes(0, 1), 1e-6)
        else:
            seen = shown["-".join(reversed(field.dims))]
            values = seen["arrays"][name]
            places = np.meshgrid(*(field[axis] for axis in field.dims), indexing="ij")[::-1]
            if "node" in field.dims:
                places = [run.fields["node_r"].values, run.fields["node_z"].values]
            for found, due in zip(np.transpose(seen["points"]), places, strict=False):
                assert_allclose(found, due.ravel(), 1e-6)
        assert_allclose(np.ravel(values), field.values.ravel(), 1e-6, err_msg=name)
    for species in SPECIES.get(run.summary["model"], ()):
        seen = shown[f"particles_{species}"]
        found = seen["arrays"] | dict(zip("xyz", np.transpose(seen["points"]), strict=True))
        for name, values in run.particles(species).items():
            assert_allclose(found[name], values, 1e-6, err_msg=name)


@pytest.mark.slow
def test_yt_shows_each_value_at_its_place(run):
    yt = pytest.importorskip("yt")
    file = run.directory / "data" / f"snapshot_{run.snapshot_steps[-1]}.h5"
    for name, field in real_fields(run).items():
        if "column" in field.dims:
            label, field = (f"{name}_0", field[0]) if field.ndim == 3 else (name, field)  # noqa: PLW2901
            dataset = yt.load(file)
            found = dataset.all_data()["connect1", label].in_mks()
            assert_allclose(found.d.ravel(), field.values.ravel() * field.unit_si, err_msg=name)
            continue
        dataset = yt.load(file, mesh=name)
        (grid,) = dataset.index.grids
        values = grid["stream", name].d.T.reshape(field.shape)
        assert_allclose(values, field.astype(float) * field.unit_si, 1e-12, err_msg=name)
        for axis, shown in zip(field.dims[::-1], dataset.coordinates.axis_order, strict=False):
            assert_allclose(np.unique(grid["index", shown].d), field[axis], 1e-9, 1e-12)
    for species in SPECIES.get(run.summary["model"], ()):
        dataset = yt.load(file)
        region, particles = dataset.all_data(), run.particles(species)
        for name, values in particles.items():
            found = region[species, f"particle_{'position_' * (name in 'xyz')}{name}"].in_mks()
            due = values.astype(float) * values.unit_si
            assert_allclose(np.sort(found.d), np.sort(due), 1e-12, err_msg=name)


@pytest.mark.slow
@pytest.mark.parametrize("more", [{}, WALLS, {"output.format": "adios2"}])
def test_yt_has_staggered_fields_together_on_the_models_cells(run_example, more):
    yt = pytest.importorskip("yt")
    fields = {"fields": {"bz": "0.05 + 0.01 * x", "ey": "cos(2 * pi * x / lx)"}, "last_step": 0}
    run = run_example(CASES / "pic.toml", fields | more)
    dataset = yt.load(next(run.directory.glob("data/snapshot_*")))
    region, dx = dataset.all_data(), 2.7 / more.get("grid.nx", 9)
    x, wave = region["index", "x"].d, 2 * np.pi / 2.7
    assert_allclose(dataset.domain_right_edge.d[:2], [2.7, 2.0])
    assert_allclose(region["stream", "B_z"].to("T").d / run.fields["B_z"].unit_si, 0.05 + 0.01 * x)
    electric = region["stream", "E_y"].to("V/m").d / run.fields["E_y"].unit_si
    assert_allclose(electric, np.cos(wave * x) * np.cos(wave * dx / 2), atol=1e-12)
    yt.SlicePlot(dataset, "z", ("stream", "B_z")).frb["stream", "B_z"]
