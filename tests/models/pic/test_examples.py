"""The examples, and the figures of any run."""

import shutil

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.driver.cost import estimate
from alfven.models.pic import MODEL
from alfven.models.pic.results.plots import phase_space, view
from alfven.models.pic.results.plots.field_lines import flux_function

ALWAYS = {"energies", "energy_balance"}
MAPS = {"field_lines", "fields", "densities"}
FIGURES = {
    "gem-reconnection": {"reconnected_flux", *MAPS},
    "double-harris": {"reconnected_flux", *MAPS},
    "two-stream": {"mode", "phase_space", "profiles"},
    "weibel": {"mode", "profiles"},
    "landau-damping": {"mode", "profiles"},
}
NAMES = sorted(path.stem for path in (MODEL.folder / "examples").glob("*.toml"))
BOX = MODEL.folder / "verification" / "cold_oscillation.toml"
NO_FIGURES = "alfven.models.pic.results.plots.figures", lambda _case, _run: iter(())
LINE = {"grid.ny": 1, "grid.nz": 1}


def drawn(run):
    assert [warning for warning in run.warnings if "could not be drawn" in warning] == []
    return {path.stem for path in (run.directory / "plots").iterdir()} - ALWAYS


@pytest.fixture
def start(run_example, monkeypatch):
    """The case and the run of the first state of a small box, with no figures drawn yet."""

    def run(overrides):
        case = alfven.load(BOX, overrides)
        with monkeypatch.context() as patch:
            patch.setattr(*NO_FIGURES)
            return case, run_example(case, steps=0)

    return run


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n == "double-harris")) for n in NAMES]
)
def test_every_example_passes_its_check_and_has_its_figures_from_the_start(run_example, name):
    case = alfven.load(name, {"checkpoint.at_end": False})
    assert list(estimate(case, 1).warnings) == []
    assert drawn(run_example(case, steps=0)) == FIGURES[name]


@pytest.mark.parametrize(("name", "sheets"), [("gem-reconnection", 1), ("double-harris", 2)])
def test_the_sheets_balance_the_pressure_and_carry_the_current_of_the_field(
    run_example, monkeypatch, name, sheets
):
    monkeypatch.setattr(*NO_FIGURES)
    overrides = {"constants.psi0": 0.0, "grid.nx": 2, "grid.ny": 256 * sheets, "time.end": 0.0}
    overrides |= {f"species[{index}].loading": "quiet" for index in range(4)}
    overrides |= {f"species[{index}].particles_per_cell": [1, 728] for index in range(4)}
    fields = run_example(name, overrides | {"output.fields": ["B", "J", "pressure"]}).fields
    across = fields.mean(["x", "x_centre"])
    bx, inside = across["B_x"].values, slice(1, across.sizes["y_centre"])
    pressure = sum(across[key].values[inside] for key in across if key.endswith("pressure_yy"))
    total = pressure + (bx[1:] ** 2 + bx[:-1] ** 2) / 4
    assert total == approx(1.2 * 0.1**2 / 2, rel=0.03)
    assert across["J_z"].values[inside] == approx(-np.diff(bx) / 0.05, abs=0.01)


@pytest.mark.slow
def test_both_harris_sheets_reconnect_at_the_rate_of_the_gem_challenge(run_example):
    result = run_example("double-harris")
    assert result["initial_flux"] == approx([0.2, 0.2], rel=0.02)
    assert result["peak_reconnection_rate"] == approx([0.24, 0.24], rel=0.3)


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"output.fields": []}, set()),
        ({"output.fields": ["J", "rho"], "grid.ny": 1}, {"field_lines", "densities"}),
        ({"output.fields": ["current"], "grid.nx": 1, "grid.nz": 3}, {"field_lines"}),
        ({"species": [], "boundaries.z.fields": "conducting"}, {"field_lines", "fields"}),
        ({"species": [], "fields": {}, "grid.nx": 1, **LINE}, {"profiles"}),
        (
            {"output.fields": [], "output.particle_steps": 1, **LINE, "grid.nx": 1, "grid.nz": 4},
            {"phase_space"},
        ),
    ],
)
def test_figures_show_whatever_was_written(run_example, overrides, expected):
    assert drawn(run_example(BOX, overrides, steps=2)) == expected


def test_a_run_without_snapshots_has_its_histories(start):
    case, run = start({"output.fields": []})
    shutil.rmtree(run.directory / "data")
    assert {plot.name for plot in MODEL.figures(case, alfven.open(run.directory))} == ALWAYS


def test_a_large_mesh_is_sampled_on_its_middle_plane(start, monkeypatch):
    monkeypatch.setattr("alfven.numerics.box.MOST_POINTS", 4)
    overrides = {"grid.nx": 7, "grid.ny": 10, "fields.bz": "x + 10*y + 100*z", "species": []}
    overrides |= {"fields.allow_divergence": True}
    plane = view.View(*start(overrides))
    with plane.open(0) as stored:
        (x, y), values = plane.cut(stored, "B/z")
    assert values.shape == (4, 4)
    assert values == approx(x + 10 * y[:, None] + 100 * 1.25)


@pytest.mark.parametrize(
    ("flat", "field"), [("nz", {"by": "x"}), ("ny", {"bx": "z"}), ("nx", {"bz": "y"})]
)
def test_the_current_has_the_sign_of_the_curl_in_every_plane(start, flat, field):
    plots = MODEL.figures(*start({f"grid.{flat}": 1, "fields": field, "species": []}))
    (image,) = next(plots).figure.axes[0].images
    assert np.asarray(image.get_array()) == approx(1)


def test_field_lines_are_the_contours_of_the_potential():
    places = np.linspace(0, 3, 90), np.linspace(0, 2, 50)
    x, y = np.meshgrid(*places)
    potential = y**2 + np.cos(x) * np.sin(y)
    bx, by = 2 * y + np.cos(x) * np.cos(y), np.sin(x) * np.sin(y)
    found = flux_function(view.Cut(places, bx), view.Cut(places, by))
    assert found.values == approx(potential - potential.mean(), abs=1e-3)


def test_phase_space_holds_every_batch_of_particles_at_its_velocity(start, monkeypatch):
    monkeypatch.setattr(phase_space, "PARTICLES_AT_ONCE", 5)
    case, run = start({**LINE, "output.particle_steps": 1, "output.fields": []})
    with view.View(case, run).open(0) as stored:
        f = phase_space.distribution(stored, case.species[:1], 0, [(0, 2), (0.009, 0.011)])
    assert np.count_nonzero(f) == 4 * 8
    assert f.sum() == approx(float(run.particles("electrons")["weighting"].sum()))
