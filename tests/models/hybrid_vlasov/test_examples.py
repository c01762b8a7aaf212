"""The examples, and the figures of any run."""

import numpy as np
import pytest
from pytest import approx
from vlasov_cases import OPEN, PLASMA, SHAPES

import alfven
from alfven.driver.cost import estimate
from alfven.models.hybrid_vlasov import MODEL
from alfven.models.hybrid_vlasov.results.dispersion import uniform_plasma
from alfven.models.hybrid_vlasov.results.measurements import wavenumber
from alfven.models.hybrid_vlasov.results.plots import velocity_space, view, waves
from alfven.output.stored import Stored

pytestmark = pytest.mark.usefixtures("no_figures")

ALWAYS = {"energies", "energy_ledger", "mass_budget"}
MAGNETOSPHERE = {"density", "maps", "distributions", "boundaries"}
FIGURES = {
    "magnetosphere": MAGNETOSPHERE,
    "magnetosphere-3d": MAGNETOSPHERE,
    "perpendicular-shock": {"profiles", "phase_space", "distributions"},
    "ion-beam": {"mode", "profiles", "distributions"},
    "proton-cyclotron": {"mode", "profiles", "distributions"},
    "wave-dispersion": {"profiles"},
}


@pytest.fixture
def short(run_example):
    def run(source, overrides=None, steps=0):
        case = alfven.load(source, {"checkpoint.at_end": False, **(overrides or {})})
        return case, run_example(case, steps=steps, threads=1)

    return run


def names(case, run):
    return {plot.name for plot in MODEL.figures(case, run)} - ALWAYS


@pytest.mark.parametrize("name", sorted(p.stem for p in (MODEL.folder / "examples").glob("*.toml")))
def test_every_example_passes_its_check_and_has_its_figures(short, name):
    case, run = short(name)
    assert list(estimate(case, 1).warnings) == []
    assert names(case, run) == FIGURES[name]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"grid.nx": 1, "grid.ny": 1}, {"profiles", "distributions"}),
        (SHAPES["z"], {"profiles", "phase_space", "distributions"}),
        (
            OPEN | {"populations[1].peaks": [], "fields": {}, "background": {}},
            {"density", "maps", "distributions"},
        ),
    ],
)
def test_figures_suit_any_grid(short, overrides, expected):
    assert names(*short(PLASMA, overrides | {"output.distribution_stride": 1})) == expected


def test_the_dispersion_diagram_has_theory_where_that_applies(short):
    overrides = {"grid.nx": 8, "diagnostics.spectrum.modes": 2, "output.history_interval": 0.25}
    for across, curves in ((0.0, 2), (5e-9, 0)):
        case, run = short("wave-dispersion", overrides | {"background.by": across}, steps=8)
        assert len(next(MODEL.figures(case, run)).figure.axes[0].lines) == curves


def test_a_large_mesh_is_sampled_on_its_middle_plane(short, monkeypatch):
    monkeypatch.setattr("alfven.numerics.box.MOST_POINTS", 4)
    field = {"fields": {}, "background": {"bx": "1e-15 * (x + 2*y + 3*z)"}}
    plane = view.View(*short(PLASMA, SHAPES["xyz"] | field))
    with Stored(plane.files[0]) as stored:
        (x, z), values = plane.cut(stored, "B/x", [0, 2])
    assert values.shape == (3, 4)
    assert values * 1e12 == approx(x + 2 * 837.5 + 3 * z[:, None])


def test_each_projection_of_f_holds_the_density(short, monkeypatch):
    monkeypatch.setattr(velocity_space, "VALUES_AT_ONCE", 1000)
    case, run = short(PLASMA, {"grid.nx": 2, "grid.ny": 1, "output.distribution_stride": 1})
    helium = case.populations[1]
    with Stored(view.View(case, run).files[0]) as stored:
        sums = velocity_space.projections(stored, helium, np.array([6.75e5, 2.25e5, 1.2e6]))
    density = float(run.fields["helium_density"][0])
    assert [part.sum() * 5e4**2 for part in sums] == approx([density] * 3, rel=1e-4)


@pytest.mark.slow
def test_the_noise_peaks_on_the_branches_of_linear_theory(short):
    case, run = short("wave-dispersion", steps=None)
    plasma, (omega, power) = uniform_plasma(case, 0), waves.power(run.history)
    for number in (-4, -3, -2, 2, 3, 4):
        k = number * wavenumber(case, case.diagnostics.spectrum) * plasma.inertial_length
        peaks = [omega[np.argmax(power[:, 10 + number] * (s * omega > 0))] for s in (1, -1)]
        assert np.divide(peaks, plasma.gyrofrequency) == approx(plasma.branches(k).real, abs=0.03)


@pytest.mark.slow
def test_the_three_dimensional_magnetopause_is_within_a_cell_of_pressure_balance(short):
    _, run = short("magnetosphere-3d", steps=None)
    assert run["magnetopause_x"] == approx(5e6, abs=1e6)
    assert run["bow_shock_x"] > run["magnetopause_x"]
    assert run["div_b"] < 1e-12
    assert run["mass_unexplained"][0] < 1e-6
