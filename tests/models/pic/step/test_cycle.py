import numpy as np
import pytest
from pic_cases import DIMENSIONS, EXTERNAL, PLASMA, SMOOTHED, VACUUM, every_kind_of_face, faces
from pytest import approx

from alfven.errors import RunError
from alfven.models.pic.results.diagnostics import ENERGY_SOURCES

pytestmark = pytest.mark.usefixtures("no_figures")

COLD_ELECTRONS = {"name": "electron", "charge": -1.0, "particles_per_cell": 8}


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("wall", ["periodic", "conducting", "magnetic"])
@pytest.mark.parametrize(
    "more", [{"smoothing.passes": 0}, {"smoothing.passes": 3, "smoothing.every": 2}]
)
def test_energy_is_conserved(history, dimensions, wall, more):
    rows = history(faces(dimensions, wall) | more, 100 if dimensions == 2 else 25)
    assert rows["energy_total"] == approx(rows["energy_total"][0], rel=1e-12, abs=0)
    assert rows["energy_ex"][-1] > 1e-4 * rows["energy_total"][0]
    assert len(set(rows["particles"])) == 1


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("more", [{}, SMOOTHED])
def test_the_ledger_explains_every_change_of_energy_and_charge(history, dimensions, more):
    lossy = {"solver.theta": 0.7, "solver.tolerance": 1e-2}
    rows = history(every_kind_of_face(dimensions) | EXTERNAL | lossy | more, 20)
    energy = rows["energy_total"]
    assert all(abs(rows[name][-1]) > 1e-8 * energy[0] for name in ENERGY_SOURCES)
    assert energy - sum(rows[name] for name in ENERGY_SOURCES) == approx(
        energy[0], rel=1e-12, abs=0
    )
    assert abs(rows["charge_faces"]).max() > 1e-4
    assert rows["charge_total"] - rows["charge_faces"] == approx(rows["charge_total"][0], abs=1e-13)


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_a_cold_plasma_oscillates_at_the_frequency_of_the_scheme(history, dimensions):
    dt, electrons = 2.5, COLD_ELECTRONS | {"drift": [0.0, 0.0, 0.001]}
    case = VACUUM | {"species": [electrons], "time.step": dt, "plasma.background": "uniform"}
    energy = history(DIMENSIONS[dimensions] | case, 12)["energy_kinetic_0"]
    phase = 2 * np.arctan(dt / 2) * np.arange(13)
    assert energy / energy[0] == approx(np.cos(phase) ** 2, abs=1e-11)


def test_light_has_the_dispersion_of_the_scheme(history):
    wave = {"fields.ez": "cos(2 * pi * (2 * x / lx + 3 * y / ly))"}
    energy = history(VACUUM | wave, 10)["energy_ez"]
    a, b, dx, dy = np.pi * 2 / 13, np.pi * 3 / 14, 3.9 / 13, 3.5 / 14
    k = np.hypot(2 * np.sin(a) * np.cos(b) / dx, 2 * np.sin(b) * np.cos(a) / dy)
    assert energy / energy[0] == approx(
        np.cos(2 * np.arctan(0.2 * k) * np.arange(11)) ** 2, abs=1e-11
    )


def test_a_light_filter_lowers_the_plasma_frequency_by_its_own_factor(history):
    """Current and field each pass through it, at cos(k dx) = 1/2."""
    electrons = COLD_ELECTRONS | {"particles_per_cell": 256}
    case = DIMENSIONS[1] | VACUUM | {"grid.nx": 6, "species": [electrons], "gauss.strength": 0.0}
    case |= {"fields.ex": "1e-8 * sin(2 * pi * x / lx)", "smoothing": {"passes": 1, "weight": 0.1}}
    energy, frequency = history(case, 6)["energy_ex"], 0.9 * np.sqrt((2 + 0.5) / 3)
    phase = 2 * np.arctan(0.2 * frequency) * np.arange(7)
    assert energy / energy[0] == approx(np.cos(phase) ** 2, abs=1e-5)


def test_a_test_particle_drifts_across_external_fields(after):
    tracer = COLD_ELECTRONS | {"density": 1e-12, "drift": [0.05, 0.0, 0.0]}
    fields = {"fields.external.ey": 0.01, "fields.external.bz": 0.2}
    end = after(VACUUM | fields | {"species": [tracer], "output.particle_steps": 1}, 30)
    assert end["particles/electron/momentum/x"] == approx(0.01 / 0.2, rel=1e-8)
    assert end["particles/electron/momentum/y"] == approx(0, abs=1e-9)


def test_the_divergence_of_b_stays_at_rounding(after):
    turbulent = {"fields.turbulence": {"amplitude": 0.02, "plane": "zx"}}
    end = after(DIMENSIONS[3] | turbulent, 10)
    divergence = 0
    for axis, (name, spacing) in enumerate((("B/z", 2 / 6), ("B/y", 3.5 / 7), ("B/x", 3.9 / 12))):
        term = end[name]
        for other in range(3):
            term = term + (-1 if other == axis else 1) * np.roll(term, 1, other)
        divergence += term / spacing / 4
    assert abs(divergence).max() < 1e-14


def test_the_gauss_correction_lowers_the_error(history):
    errors = [
        history({"gauss.strength": strength, "gauss.charge_rate": 1.0}, 150)["gauss_error"][-20:]
        for strength in (0.0, 0.5)
    ]
    assert errors[1].mean() < errors[0].mean() / 1.5


@pytest.mark.parametrize(("kind", "expected"), [("none", 1.0), ("uniform", 0.0), ("local", 0.0)])
def test_a_background_neutralises_the_start(history, kind, expected):
    electrons = COLD_ELECTRONS | {"density": "1 + 0.3 * sqrt(2) * cos(2 * pi * x / lx)"}
    case = {"grid.nx": 200, "species": [electrons], "plasma.background": kind}
    error = history(DIMENSIONS[1] | case, 0)["gauss_error"][0]
    assert error == approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "case",
    [
        {"time.step": 2.5},
        {"time.step": 2.5, "fields.bz": 0.5} | SMOOTHED,
        {"time.step": 2.5, "species[0].density": 1e-3, "species[1].density": 1e-3},
        {"time.step": 3.25} | faces(3, "conducting"),
    ],
)
def test_the_solver_converges_when_light_crosses_ten_cells_in_a_step(history, case):
    rows = history(case | {"solver.max_iterations": 250}, 5)
    assert rows["energy_total"] == approx(rows["energy_total"][0], rel=1e-11, abs=0)


def test_a_solve_that_fails_stops_the_run(run_example):
    with pytest.raises(RunError, match=r"did not converge in step 1.*solver.max_iterations"):
        run_example(PLASMA, {"solver.max_iterations": 3})


def test_a_tolerance_below_rounding_counts_as_met_with_one_notice(run_example):
    result = run_example(PLASMA, {"solver.tolerance": 1e-18})
    assert result.status == "finished"
    assert [warning for warning in result.warnings if "rounding" in warning] == result.warnings[:1]
    assert len(result.warnings) == 1
    assert result["energy_drift"] < 1e-14


def test_a_runaway_particle_stops_the_run(start):
    simulation = start({"fields.external.ex": 1e12, "species[1].density": 0.0})
    with pytest.raises(RunError, match="wrong magnitude"):
        simulation.advance(5, np.inf)
