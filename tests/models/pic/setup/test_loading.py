import json

import numpy as np
import pytest
from pic_cases import DIMENSIONS, PLASMA, VACUUM
from pytest import approx

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")

COLD_WIND = {f"species[{s}].drift": [0.2, 0, 0] for s in (0, 1)} | {
    "species[0].thermal_speed": 0.01,
    "species[0].density": 1.0,
    "species[1].density": 1.0,
    "fields.az": 0.0,
}


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize(("loading", "count"), [("lattice", 512), ("random", 500), ("quiet", 509)])
def test_moments_follow_the_formulas(after, dimensions, loading, count):
    species = {
        "name": "a",
        "charge": 2.0,
        "mass": 4.0,
        "density": "2 + sin(2 * pi * x / lx)",
        "drift": [0.1, "0.1 * cos(2 * pi * x / lx)", 0.0],
        "temperature": [0.01, 0.04, "0.02 + 0.01 * cos(2 * pi * x / lx)"],
        "particles_per_cell": count * (32 if dimensions == 1 else 2),
        "loading": loading,
    }
    wanted = ["rho", "J", "density", "current", "pressure", "energy_flux"]
    case = {"species": [species], "grid.nx": 40, "output.fields": wanted}
    moments = after(DIMENSIONS[dimensions] | case, 0)
    mean = {name: values.reshape(-1, 40).mean(axis=0) for name, values in moments.items()}
    phase = 2 * np.pi * np.arange(40) / 40
    n, uy, hot = 2 + np.sin(phase), 0.1 * np.cos(phase), 0.02 + 0.01 * np.cos(phase)
    assert mean["a_density"] == approx(n, rel=0.02)
    assert mean["rho"] == approx(2 * n, rel=0.02)
    assert mean["a_current/x"] == approx(2 * n * 0.1, rel=0.03)
    assert mean["J/y"] == approx(2 * n * uy, abs=0.02)
    for pair, temperature in (("xx", 0.01), ("yy", 0.04), ("zz", hot)):
        assert mean[f"a_pressure_{pair}"] == approx(n * temperature, rel=0.05)
    assert mean["a_pressure_xy"] == approx(0, abs=0.002)
    enthalpy = 4 * (0.1**2 + uy**2) / 2 + (0.01 + 0.04 + hot) / 2 + 0.01
    assert mean["a_energy_flux/x"] == approx(n * 0.1 * enthalpy, rel=0.06)


@pytest.mark.parametrize("count", [3, 16, 50, 64])
def test_a_quiet_plasma_has_its_temperature_and_no_drift_at_any_count(after, count):
    species = {"name": "a", "temperature": 0.01, "particles_per_cell": count, "loading": "quiet"}
    moments = after({"species": [species]}, 0)
    for axis in "xyz":
        assert moments[f"a_current/{axis}"] == approx(0, abs=1e-14)
        assert moments[f"a_pressure_{axis}{axis}"] == approx(0.01, rel=1e-12)


@pytest.mark.parametrize("count", [3, 7, 10])
def test_counts_that_make_no_lattice_are_centred_in_the_cell(after, count):
    species = {"name": "a", "particles_per_cell": count}
    data = after(DIMENSIONS[3] | {"species": [species], "output.particle_steps": 1}, 0)
    centre = [data[f"particles/a/position/{axis}"].mean() for axis in "xyz"]
    assert centre == approx([3.9 / 2, 3.5 / 2, 2.0 / 2])


def test_the_gyrofrequency_counts_the_vector_potential():
    case = alfven.load(PLASMA, {"fields": {"az": "0.3 * y", "ay": "0.4 * x"}})
    assert estimate(case).facts["omega_c dt"] == f"up to {0.5 / 0.04 * 0.4:.3g}"


def test_the_seed_alone_changes_the_particles(after):
    def momenta(seed):
        return after({"plasma.seed": seed, "output.particle_steps": 1}, 0)[
            "particles/ion/momentum/x"
        ]

    assert (momenta(1) == momenta(1)).all()
    assert abs(np.corrcoef(momenta(1), momenta(2))[0, 1]) < 0.15


def test_empty_regions_hold_no_particles(history):
    assert (
        history({"species[0].density": "y < 1", "species[1].density": 0}, 0)["particles"]
        == 13 * 4 * 9
    )


def test_turbulence_has_its_amplitude_and_spectrum(after):
    modes = {"amplitude": 0.03, "lowest": 2.0, "highest": 6.0, "index": 2.0}
    box = {"grid": {"nx": 128, "ny": 128, "lx": 5.0, "ly": 5.0}}
    fields = after(VACUUM | box | {"fields.turbulence": modes}, 0)
    assert np.mean(fields["B/x"] ** 2 + fields["B/y"] ** 2) == approx(2 * 0.03**2, rel=1e-10)
    power = abs(np.fft.fft2(fields["B/y"]))[0] ** 2
    assert power[[1, 7]] == approx(0, abs=1e-20)
    assert power[2:7] * np.arange(2, 7) ** 3 == approx(8 * power[2], rel=0.01)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"species[1].density": "x - 1"}, r"species\[1\].density: is -0.85 at x = 0.15.*negative"),
        ({"species[0].drift": [0, 2, 0]}, r"species\[0\].drift\[1\]: is 2.*not relativistic"),
        ({"species[1].temperature": -1}, r"species\[1\].temperature: is -1"),
        ({"species[1].thermal_speed": 0.1}, "cannot go with temperature"),
        ({"species[1].charge": 0}, "neutral particles"),
        ({"species[1].name": "electron"}, "used twice"),
        ({"fields.bz": "log(x - 1)"}, "fields.bz: is undefined"),
        ({"fields.ex": "1 / x"}, "fields.ex: is infinite at x = 0"),
        ({"fields.bx": "0.01 * sin(2 * pi * x / lx)"}, "fields.bx: gives B a divergence"),
        ({"fields.by": "0.01 * sign(y - 1.1)"}, "fields.by: gives B a divergence"),
        ({"fields.bx": "x", "fields.by": "-y"}, "gives B a divergence"),  # at the periodic faces
        ({"fields.bz": 1e200}, "fields.bz: .*cannot be above 1e12"),
        ({"fields.bz": "b0 * x"}, "fields.bz"),
        ({"fields.turbulence": {"amplitude": 1, "lowest": 90}}, "resolves no mode"),
        ({"boundaries.x_low.fields": "open"}, "boundaries.x_low.fields.*opposite face"),
        ({"boundaries.z.fields": "open"}, "boundaries.z: has no meaning"),
        ({"boundaries.x.fields": "open", "grid.nx": 8}, "grid.nx: must be at least 12"),
        ({"diagnostics.sheets": [9.0]}, "between 0 and ly"),
        ({"parallel.ranks": {"z": 2}}, "too many for this grid"),
        ({"solver.theta": 0.4}, "solver.theta: must be at least 0.5"),
    ],
)
def test_bad_input_is_refused_before_anything_is_allocated(overrides, message):
    with pytest.raises(InputError, match=message):
        estimate(alfven.load(PLASMA, overrides))


def test_a_case_larger_than_memory_is_refused_at_once(run_example, tmp_path):
    with pytest.raises(InputError, match="of memory"):
        run_example(PLASMA, {"grid.nx": 2**24, "grid.ny": 2**24, "grid.nz": 2**24})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("overrides", "warning"),
    [
        ({"time.step": 6.0}, "crosses 3 cells"),
        ({"species[1].charge": 2.0}, "not neutral"),
        ({"species[0].thermal_speed": 0.4}, "not relativistic"),
        (COLD_WIND | {"smoothing.passes": 0}, "with smoothing.passes = 0 that flow"),
        (COLD_WIND | {"solver.centred_b": False}, "with solver.centred_b = false that flow"),
        (COLD_WIND | {"time.end": 1e4}, "Shorten time.step"),
        (
            {"fields.ex": "0.001 * sin(2 * pi * x / lx)", "species[1].density": 1.0},
            "not that of the species' charge",
        ),
    ],
)
def test_a_doubtful_case_gets_a_warning(overrides, warning):
    (given,) = estimate(alfven.load(PLASMA, overrides)).warnings
    assert warning in given


def test_the_memory_estimate_holds_where_the_mesh_outweighs_the_particles(python, tmp_path):
    def peak(cells):
        case = {"grid": {"nx": cells, "ny": cells, "lx": 0.3 * cells, "ly": 0.3 * cells}}
        case |= {f"species[{s}].particles_per_cell": 1 for s in (0, 1)}
        case |= {"last_step": 1, "checkpoint.at_end": True}
        call = f"alfven.run(alfven.load({str(PLASMA)!r}, {case}), output='{tmp_path}/{cells}')"
        done = python("-c", f"import alfven; {call}", env={"OMP_NUM_THREADS": "1"})
        assert done.returncode == 0, done.stderr
        summary = json.loads((tmp_path / str(cells) / "summary.json").read_text())
        return summary["peak_memory_bytes"], estimate(alfven.load(PLASMA, case)).memory_bytes

    (tiny, _), (large, expected) = peak(4), peak(300)
    assert expected == approx(large - tiny, rel=0.15)
