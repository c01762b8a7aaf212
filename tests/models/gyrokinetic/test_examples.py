import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.driver.cost import estimate
from alfven.models.gyrokinetic import MODEL

NAMES = sorted(path.stem for path in (MODEL.folder / "examples").glob("*.toml"))
LINEAR_FIGURES = {"spectrum", "eigenfunctions"}
FIGURES = {
    "cyclone-itg": LINEAR_FIGURES,
    "kinetic-ballooning": LINEAR_FIGURES | {"flux_ratios"},
    "zonal-flow": {"zonal_flow"},
    "cyclone-turbulence": {
        "heat_flux",
        "potential",
        "flux_spectrum",
        "spectrum",
        "entropy_balance",
    },
}


@pytest.mark.parametrize("name", NAMES)
def test_every_example_passes_its_check_without_a_warning(load, name):
    assert estimate(load(name), 1).warnings == []


@pytest.mark.parametrize("steps", [0, 1])
@pytest.mark.parametrize("name", FIGURES)
def test_even_the_shortest_run_has_its_figures(run_example, name, steps):
    result = run_example(name, steps=steps)
    figures = {"spectrum"} if "eigenfunctions" in FIGURES[name] and not steps else FIGURES[name]
    assert {path.stem for path in (result.directory / "plots").iterdir()} == figures


@pytest.mark.parametrize("steps", [0, 3])
def test_time_stepping_shows_how_it_converges(run_example, steps):
    result = run_example("kinetic-ballooning", {"linear.solver": "time-stepping"}, steps=steps)
    figures = {path.stem for path in (result.directory / "plots").iterdir()}
    assert figures == {"spectrum", "eigenfunctions", "convergence"}


def test_a_run_with_several_snapshots_shows_their_sequence(run_example):
    small = {"grid.nkx": 5, "grid.nky": 2, "output": {"snapshot_steps": 1}}
    result = run_example("multiscale-reduced", small | {"plasma.shearing_rate": 0.2}, steps=4)
    assert (result.directory / "plots" / "sequence.png").exists()


def test_the_potential_passes_the_validator_and_opens_in_the_viewer(run_example):
    from openpmd_validator.check_h5 import check_file
    from openpmd_viewer import OpenPMDTimeSeries

    result = run_example("cyclone-turbulence", steps=2)
    for path in (result.directory / "data").glob("*.h5"):
        errors, _warnings = check_file(str(path), verbose=False, force_extension_pic=False)
        assert errors == 0
    phi, info = OpenPMDTimeSeries(str(result.directory / "data")).get_field("phi", iteration=2)
    np.testing.assert_array_equal(phi, result.fields["phi"])
    np.testing.assert_allclose(info.x, result.fields["x"], atol=1e-9)


@pytest.mark.slow
def test_the_cyclone_spectrum_agrees_with_gkv_and_gx(run_example):
    """The growth rates are GKV's, whose s-alpha is ours. GX has B = 1 / (1 + epsilon cos z)."""
    result = run_example("cyclone-itg")
    assert result["growth_rate"][3:8:2] == approx([0.20316, 0.25208, 0.21471], rel=0.05)
    assert result["frequency"][1:8:2] == approx([-0.2228, -0.494, -0.7833, -1.0415], rel=0.05)


@pytest.mark.slow
def test_the_two_peaks_are_those_of_the_papers_figure_9(run_example):
    result = run_example("itg-etg-spectrum")
    ky, growth, frequency = (np.array(result[key]) for key in ("ky", "growth_rate", "frequency"))
    ion_peak, electron_peak = np.argmax(growth * (frequency < 0)), np.argmax(growth)
    assert ky[ion_peak] == approx(0.3, abs=0.11)
    assert ky[electron_peak] == 12
    assert frequency[electron_peak] > 0


@pytest.mark.slow
def test_cyclone_turbulence_saturates_near_the_flux_of_dimits_et_al(run_example):
    result = run_example("cyclone-turbulence")
    assert result["saturated"]
    assert result["heat_flux"][0] == approx(31.5, rel=0.25)
    assert 0 < result["heat_flux_error"][0] < 0.15 * result["heat_flux"][0]


def test_a_single_sample_of_the_heat_flux_claims_no_error_bar(run_example):
    case = alfven.load("cyclone-turbulence", {"grid.nkx": 5, "grid.nky": 2, "grid.twist": 1})
    run = run_example(case, steps=1)
    plots = MODEL.figures(case, run)
    (axes,) = next(plot for plot in plots if plot.name == "heat_flux").figure.axes
    assert (run["heat_flux_error"], axes.get_legend_handles_labels()[1]) == ([None], ["ion"])
