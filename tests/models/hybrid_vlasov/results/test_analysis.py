"""The measurements, the fits and the warnings."""

import numpy as np
import pytest
from pytest import approx
from vlasov_cases import OPEN, PLASMA

import alfven
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.results.analysis import analyse
from alfven.numerics.exponentials import fit_exponentials
from alfven.output.history import as_plain

EVERYTHING = {
    "mode": {"number": -1},
    "spectrum": {"field": "density", "axis": "y", "modes": 1},
    "probes": [[0.7e6, 0.0, 0.0], [2.7e6, 1.45e6, 2.4e6]],
    "region": {"x": [1e6, 2e6]},
    "densest": True,
    "subsolar": {"magnetopause_field": 4e-9, "shock_density": 1e6},
}
TIME = np.linspace(0, 30, 61)


def test_a_fit_separates_a_growing_wave_from_a_damped_one_on_uneven_times():
    time, omega = 5 + TIME + 0.1 * np.sin(7 * TIME), np.array([0.3 + 0.08j, -0.7 - 0.02j])
    fit = fit_exponentials(time, np.exp(-1j * np.outer(time - 5, omega)) @ [1e-12, 3e-12j], 2)
    assert fit.omega == approx(omega)
    assert fit.amplitude * 1e12 == approx([1, 3j])


def test_the_measurements_find_what_the_formulas_put_there(after):
    k = "2*pi * (y + 1e5) / ly"
    row = after(
        {
            "fields": {"bz": f"2e-9 * cos({k})", "bx": f"-2e-9 * sin({k})"},
            "populations[0].peaks[0].density": "1e6 + x / 3 + y / 5",
            "populations[0].rescale_density": True,
            "populations[0].sparse.threshold": 1e-17,
            "populations[0].velocity.wall_margin": 0,
            "numerics.accelerate": False,
            "diagnostics": EVERYTHING | {"mode": {"axis": "y", "number": -1}},
        }
    ).scalars()
    mode = complex(row["mode_real"], row["mode_imag"])
    assert mode / 2e-9 == approx(np.exp(-2j * np.pi * 1e5 / 2.45e6))
    assert row["probe_density_0[probe=0]"] == approx(1e6 + 7.5e5 / 3 - 1.25e5 / 5, rel=1e-4)
    assert row["region_density_0"] == approx(1e6 + 1.5e6 / 3 + 2.25e5 / 5, rel=1e-4)
    assert (row["densest_x_0"], row["densest_y_0"]) == approx((2.55e6, 1.275e6))


def test_the_subsolar_boundaries_are_interpolated_between_cells(after):
    overrides = {
        "fields": {"bz": "1e-9 - 1e-15 * x"},
        "populations[0].peaks[0].density": "1.4e6 - x / 4 + y / 5",
        "populations[1].peaks": [],
        "diagnostics.subsolar": EVERYTHING["subsolar"],
    }
    row = after(overrides).scalars()
    assert (row["magnetopause_x"], row["bow_shock_x"]) == approx((1e6, 1.6e6), rel=2e-3)


@pytest.mark.usefixtures("no_figures")
def test_the_measurements_are_the_same_on_ranks_with_and_without_fields(run_example, python):
    overrides = OPEN | {"grid.nx": 17, "diagnostics": EVERYTHING, "checkpoint.at_end": False}
    alone = run_example(PLASMA, overrides, steps=1)
    script = (
        "import alfven, alfven.driver.job as job; job.draw = lambda *_: []; "
        f"alfven.run('{alone.directory}/case.toml', output='three', threads=1, quiet=True)"
    )
    done = python("-c", script, ranks=3)
    assert done.returncode == 0, done.stderr
    shared = alfven.open(alone.directory.parent / "three").columns
    names = list(alone.columns)
    for name in names[names.index("mode_real") :]:
        assert shared[name] == approx(alone.columns[name], rel=1e-6, abs=1e-20), name


@pytest.mark.parametrize(
    ("diagnostics", "key"),
    [
        ({"mode": {"axis": "z"}}, "mode.number"),
        ({"spectrum": {"modes": 5}}, "spectrum.modes"),
        ({"probes": [[-1.0, 0.0, 0.0]]}, "probes"),
        ({"region": {"x": [1.6e5, 4.4e5]}}, "region.x"),
        ({"region": {"x": [2.6e6, 9e6]}}, "region.x"),
    ],
)
def test_a_measurement_that_does_not_fit_the_grid_is_refused(diagnostics, key):
    with pytest.raises(InputError, match=f"diagnostics.{key}"):
        alfven.load(PLASMA, {"diagnostics": diagnostics})


@pytest.mark.parametrize(
    ("columns", "mode", "warning"),
    [
        ({}, {}, None),
        ({"gained_deleted_1": -TIME / 300}, {}, "lost 10.0% of helium"),
        ({"gained_wall_0": -TIME / 600}, {}, "5.0% of proton left the velocity box"),
        ({"faint_share_0": TIME / 100}, {}, "30.0% of proton lies below"),
        ({"div_b": 1e-3 + 0 * TIME}, {}, "divergence of 0.001"),
        ({"mode_real": np.cos(TIME**2)}, {}, "misses the mode"),
        ({"mode_real": 0 * TIME}, {}, "has no rates"),
        ({"mode_imag": np.sin(TIME) + 1e-3 * np.exp(0.01 * TIME)}, {}, "too weak"),
        ({}, {"window": [10.0, 40.0]}, "has not covered"),
    ],
)
def test_what_makes_a_result_doubtful_is_flagged(after, columns, mode, warning):
    overrides = {"diagnostics.mode": mode}
    history = dict.fromkeys(("step", *after(overrides).scalars()), 0 * TIME)
    history |= {"time": TIME, "number_0": 1 + 0 * TIME, "number_1": 1 + 0 * TIME}
    history |= {"mode_real": np.cos(TIME), **columns}
    warnings = analyse(alfven.load(PLASMA, overrides), as_plain(history)).warnings
    assert [warning in text for text in warnings] == [True] * bool(warning)
