import numpy as np
import pytest
from pytest import approx
from wave_cases import busy, known, uniform_across, wavenumber

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_snapshots_are_valid_and_open_in_the_viewer_in_si_units(wave, dimensions):
    from openpmd_validator.check_h5 import check_file
    from openpmd_viewer import OpenPMDTimeSeries

    case = {"antenna.frequencies": [40e9], "grid.cells_per_wavelength": 40}
    run = wave(case | uniform_across(dimensions) | {"checkpoint.at_end": True})
    assert [check_file(str(path))[0] for path in run.directory.rglob("*.h5")] == [0] * 3

    series = OpenPMDTimeSeries(str(run.directory / "data"))
    last = series.iterations[-1]
    assert series.t[-1] == approx(run.summary["time"], abs=0)
    (real, nodes), (imag, _) = (
        series.get_field(f"E_{part}_0", "z", iteration=last) for part in ("real", "imag")
    )
    magnetic, halves = series.get_field("H", "y", iteration=last)
    assert halves.x - nodes.x == approx(nodes.dx / 2)
    amplitude = np.sqrt(2 * 376.73 / 4e-4 ** (dimensions - 1))
    row, ahead = (0,) * (dimensions - 1), nodes.x > 0.0055
    due = amplitude * np.exp(1j * wavenumber(40e9) * (nodes.x - 0.005)) * (nodes.x > 0.005)
    assert (real + 1j * imag)[row][ahead] == approx(due[ahead], rel=0.07)
    assert abs(magnetic).max() == approx(amplitude / 376.73, rel=0.01)


@pytest.mark.parametrize("steps", [0, 1, 5])
@pytest.mark.parametrize("frequencies", [[56e9], [50e9, 56e9]], ids=["continuous", "pulse"])
def test_the_first_steps_give_a_run_without_results_to_trust(wave, steps, frequencies):
    run = wave(busy(2) | {"antenna.frequencies": frequencies}, steps=steps)
    assert run.summary["steps"] == steps
    assert any("no echo yet" in one or "provisional" in one for one in run.summary["warnings"])


@pytest.mark.slow
@pytest.mark.parametrize("steps", [0, 5, 600])
def test_a_checked_case_runs_and_is_drawn_unfinished(cli, tmp_path, steps):
    checked = cli("check", known("beam"), "--set=grid.cells_per_wavelength=16")
    assert "cells per wavelength" in checked.stderr
    (tmp_path / "checked.toml").write_text(checked.stdout)
    for command in (("run", "checked.toml", "-o", "part", "--steps", steps), ("plot", "part")):
        done = cli(*command)
        assert done.returncode == 0, done.stderr
        assert "could not be drawn" not in done.stdout + done.stderr
