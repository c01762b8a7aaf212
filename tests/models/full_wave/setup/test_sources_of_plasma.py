"""Plasma from tables, maps and equilibria, and delays from a file."""

import numpy as np
import ode
import pytest
from pytest import approx
from scipy.constants import mu_0
from wave_cases import GYRATION, busy, critical, echo, known, warned

import alfven
from alfven.models.full_wave.setup.plasma.background import Plasma
from alfven.tokamak import read_geqdsk

BAND = [30e9, 45e9, 60e9]
SHORT = {"antenna.frequencies": BAND, "grid.x": [-0.004, 0.07], "grid.cells_per_wavelength": 60}
REAL_FILES = ["d3d_66832_efit", "iter_feat_dg", "iter_hybrid_chease_cocos17"]


def test_a_table_gives_the_echo_of_its_profile(wave, tmp_path):
    x = np.linspace(0, 0.07, 141)
    np.savetxt(
        tmp_path / "n.csv",
        np.c_[x, ode.pedestal(x)],
        delimiter=",",
        header="x,density",
        comments="",
    )
    run = wave(SHORT | {"plasma.density": {"file": str(tmp_path / "n.csv")}}, "reflectometry")
    assert echo(run) == approx(
        ode.reflection(ode.pedestal, np.zeros_like, "O", BAND, x_max=0.07), abs=0.03
    )


@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_map_acts_as_its_formula_does(wave, tmp_path, dimensions):
    axes = {"x": np.linspace(0, 0.02, 5), "y": np.linspace(-0.004, 0.004, 4)}
    axes |= {"z": np.linspace(-0.004, 0.004, 3)} if dimensions == 3 else {}
    x, y, z = [*np.meshgrid(*axes.values(), indexing="ij"), 0][:3]
    np.savez(tmp_path / "n.npz", value=1e19 * (1 + 9 * x + 20 * y - 10 * z), **axes)
    formula = wave(busy(dimensions) | {"plasma.density": "1e19 * (1 + 9 * x + 20 * y - 10 * z)"})
    mapped = wave(busy(dimensions) | {"plasma.density": {"file": str(tmp_path / "n.npz")}})
    assert echo(mapped, "receiver_") == approx(echo(formula, "receiver_"), rel=1e-8)


def test_each_frame_of_a_turbulence_file_gives_its_own_echo(wave, tmp_path):
    x, levels = np.linspace(-0.004, 0.07, 400), [0.0, 0.2, -0.1]
    ripple = np.exp(-(((x - 0.03) / 0.008) ** 2)) * np.cos(600 * x)
    np.savez(tmp_path / "dn.npz", x=x, frame=[0, 1, 2], value=np.outer(levels, ripple))
    case = {"plasma.density": "pedestal", "turbulence.file": str(tmp_path / "dn.npz")}
    run = wave(SHORT | case, "reflectometry")
    due = [
        ode.reflection(
            lambda at, level=level: ode.pedestal(at) * (1 + level * np.interp(at, x, ripple)),
            np.zeros_like,
            "O",
            BAND,
            x_max=0.07,
        )
        for level in levels
    ]
    snapshot = run.snapshot()
    assert (snapshot.reflection_real + 1j * snapshot.reflection_imag).values[:, 0] == approx(
        np.array(due), abs=0.03
    )
    assert echo(run) == approx(np.mean(due, axis=0), abs=0.03)
    assert run["mean_power"] == approx([1] * 3, abs=1e-3)


def tokamak(file, radius, **changes):
    keys = {"equilibrium.file": str(file), "equilibrium.radius": radius}
    return Plasma(
        alfven.load(known("vacuum"), keys | {"plasma.density": "1e19 * (2 - psi_n)"} | changes)
    )


@pytest.fixture(params=REAL_FILES)
def real_file(request, shared):
    return shared / "reference" / "equilibrium" / f"{request.param}.geqdsk"


def test_the_field_of_an_equilibrium_obeys_ampere_in_the_frame_of_the_box(real_file):
    equilibrium = read_geqdsk(real_file)
    plasma, edge = tokamak(real_file, 10.0), equilibrium.surface(0.999, 512)
    x, y = 10 - edge.r, edge.z
    bx, by, _ = plasma(x, y, np.zeros(())).field
    dx, dy = ((np.roll(a, -1) - np.roll(a, 1)) / 2 for a in (x, y))
    anticlockwise = np.sign((x * dy).sum())
    assert anticlockwise * (bx * dx + by * dy).sum() == approx(mu_0 * equilibrium.current, rel=0.02)

    # A quarter turn on, what pointed along z points along x, and what pointed along x along -z.
    r, height = equilibrium.axis.r + 0.2, np.array(equilibrium.axis.z + 0.1)
    here = plasma(np.array(10 - r), height, np.zeros(())).field
    there = plasma(np.array(10.0), height, np.array(r)).field
    assert np.array(there) == approx(np.array([here[2], here[1], -here[0]]))
    assert here[2] == approx(equilibrium.field(r, height)[1])


@pytest.mark.parametrize("last", [1.0, 1.05])
def test_a_private_region_has_no_core_density(real_file, last):
    from matplotlib.path import Path as Outline

    equilibrium = read_geqdsk(real_file)
    window, edge = equilibrium.window, equilibrium.boundary
    r, z = np.meshgrid(np.linspace(*window[:2], 90)[1:-1], np.linspace(*window[2:], 150)[1:-1])
    density = tokamak(real_file, 10.0, **{"equilibrium.last_psi_n": last})(
        10 - r, z, np.zeros(())
    ).density
    psi_n = equilibrium.psi_n(r, z)
    inside = (
        Outline(np.c_[edge.r, edge.z]).contains_points(np.c_[r.ravel(), z.ravel()]).reshape(r.shape)
    )
    core, outside = inside & (psi_n < 0.99), ~inside & (abs(psi_n - 1) > 0.01)
    assert density[core] == approx(1e19 * (2 - psi_n[core].clip(0)))
    assert density[outside].max() <= (last > 1) * 1e19


@pytest.mark.parametrize("label", ["rho_pol", "psi_n", "rho_tor"])
def test_deposition_lies_on_the_flux_surface_of_the_shifted_resonance(wave, label):
    """Im F has its centre at z = -7/2, where 2 Y = 1 + 3.5 Te / m c^2."""
    file = known("vacuum").parents[1] / "examples" / "small-tokamak.geqdsk"
    case = {
        "equilibrium": {"file": str(file), "radius": 0.57, "label": label},
        "antenna.polarisation": "X",
        "antenna.frequencies": [50e9],
        "plasma.density": "1e18 * (1 - psi_n)",
        "plasma.temperature": 500.0,
        "grid.x": [0.0, 0.12],
        "grid.cells_per_wavelength": 40,
    }
    run, equilibrium = wave(case), read_geqdsk(file)
    r = np.linspace(0.54, 0.46, 2001)
    strength = np.linalg.norm(equilibrium.field(r, 0 * r), axis=0)
    centre = np.interp(1 + 3.5 * 500 / 511e3, 2 * GYRATION * strength / 50e9, r)
    assert run["deposition_centre"] == approx(
        equilibrium.label(label, equilibrium.psi_n(centre, 0.0)), abs=0.003
    )
    assert np.trapezoid(run["deposition"], run["deposition_at"]) == approx(
        run["absorbed_at_resonance"]
    )
    assert run["optical_depth"] == approx(run["optical_depth_closed_form"], rel=0.05)
    assert abs(run["power_imbalance"]) < 1e-3


@pytest.mark.parametrize(("mode", "band"), [("O", (10e9, 66e9)), ("X", (57e9, 100e9))])
def test_a_measured_file_is_inverted_without_a_simulation(run_example, tmp_path, mode, band):
    f = np.linspace(*band, 300)
    r = ode.reflection(ode.pedestal, ode.tokamak_field, mode, f, 2e7, x_max=0.1, cells=2**10)
    np.savetxt(
        tmp_path / "iq.csv",
        np.c_[f / 1e9, r.real, r.imag],
        delimiter=",",
        header="f_GHz,I,Q",
        comments="",
    )
    text = f'model = "full-wave"\n[inversion]\nfile = "iq.csv"\nmode = "{mode}"\n'
    text += '[plasma]\nfield = [0, 0, "4.3 / (2.15 - x)"]\n' * (mode == "X")
    (tmp_path / "measured.toml").write_text(text)
    run = run_example(tmp_path / "measured.toml")
    x = np.linspace(0, 0.07, 7001)
    true = np.interp(run["recovered_density"], ode.pedestal(x), x)
    assert run["recovered_position"] == approx(true, abs=1.2e-3)
    assert (run.summary["status"], run.summary["warnings"]) == ("finished", [])
    assert list((run.directory / "plots").glob("*.png"))
    assert alfven.load(run.directory / "case.toml").is_measurement


def test_an_inversion_takes_frequencies_in_any_order_and_any_reference_plane(wave):
    f = np.random.default_rng(1).permutation(np.linspace(20e9, 50e9, 16))
    case = {"antenna.frequencies": f.tolist(), "antenna.reference": -0.002, "inversion.edge": 0.01}
    run = wave(SHORT | case | {"plasma.density": "8e20 * (x - 0.01)"}, "reflectometry")
    assert run["recovered_density"] == approx(critical(f))
    assert run["recovered_position"] == approx(0.01 + critical(f) / 8e20, abs=1e-3)
    assert not warned(run, "")
