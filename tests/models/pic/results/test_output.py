import numpy as np
import pytest
from pic_cases import DIMENSIONS, PLASMA
from pytest import approx
from scipy import constants

from alfven.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")

# The solar wind's 5 protons per cubic centimetre: 102 km and 2944 rad/s in any formulary.
D_I, OMEGA_PI = 101.835e3, 2943.9
PARTICLES = {"output.particle_steps": 2, "units.density": 5e6, "time.end": 1.2}


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_snapshots_are_valid_and_open_in_the_viewer_in_si_units(run_example, dimensions):
    from openpmd_validator.check_h5 import check_file
    from openpmd_viewer import OpenPMDTimeSeries

    walls = {"boundaries.x.fields": "conducting", "plasma.ids": True, "checkpoint.at_end": True}
    result = run_example(PLASMA, DIMENSIONS[dimensions] | PARTICLES | walls)
    assert [check_file(str(path))[0] for path in result.directory.rglob("*.h5")] == [0] * 4

    series = OpenPMDTimeSeries(str(result.directory / "data"))
    assert series.t == approx(np.array([0, 0.8, 1.2]) / OMEGA_PI, rel=1e-4)
    cells = 12 if dimensions == 3 else 13
    magnetic, centres = series.get_field("B", "z", iteration=0)
    density, nodes = series.get_field("ion_density", iteration=0)
    assert centres.x[:cells] == approx((np.arange(cells) + 0.5) * 3.9 / cells * D_I, rel=1e-4)
    assert nodes.x == approx(np.arange(cells + 1) * 3.9 / cells * D_I, rel=1e-4)
    alfven_speed = magnetic / np.sqrt(constants.mu_0 * 5e6 * constants.m_p)
    assert alfven_speed == approx(0.05 * constants.c, rel=1e-6)
    assert density.mean() == approx(5e6, rel=0.05)

    names = ["x", "ux", "uy", "uz", "w", "mass", "id"]
    x, *speed, weight, mass, ids = series.get_particle(names, "electron", iteration=3)
    assert 0 <= x.min() < x.max() < 3.9 * D_I
    assert len(set(ids)) == len(x) == 9 * {1: 13, 2: 13 * 14, 3: 12 * 7 * 6}[dimensions]
    assert not set(ids) & set(series.get_particle(["id"], "ion", iteration=3)[0])
    assert weight.sum() == approx(5e6 * 3.9 * 3.5 * 2 * D_I**3, rel=1e-3)
    kinetic = np.sum(weight * mass * constants.c**2 * np.sum(np.square(speed), axis=0) / 2)
    unit = 4 * np.pi * 5e6 * constants.m_p * constants.c**2 * D_I**3
    assert kinetic == approx(result.columns["energy_kinetic_0"][-1] * unit, rel=1e-3)


def test_positions_and_densities_are_half_a_step_ahead(run_example):
    import h5py

    result = run_example(PLASMA, PARTICLES)
    with h5py.File(result.directory / "data" / "snapshot_2.h5") as file:
        offsets = {
            name: file[f"data/2/{name}"].attrs["timeOffset"]
            for name in ("meshes/E", "meshes/ion_density", "particles/ion/position")
        }
        momentum = file["data/2/particles/ion/momentum"].attrs["timeOffset"]
    assert [*offsets.values(), momentum] == approx([0, 0.2, 0.2, 0])


@pytest.mark.parametrize("ids", [False, True])
def test_thinning_keeps_the_weight_and_the_temperature(run_example, ids):
    quiet = {"species[0].loading": "quiet", "species[0].particles_per_cell": 256, "plasma.ids": ids}
    result = run_example(PLASMA, PARTICLES | quiet | {"output.thinning": 8})
    first, last = (result.particles("electron", step) for step in (0, 3))
    assert first.sizes["particle"] == 13 * 14 * 256 / 8
    assert first["weighting"].sum() == approx(5e6 * 3.9 * 3.5 * 2 * D_I**3, rel=1e-2)
    assert first["momentum_x"].std() == approx(0.04 * 0.15, rel=0.03)
    assert not ids or set(first["id"].values) == set(last["id"].values)


def test_single_precision_and_a_choice_of_fields(run_example):
    result = run_example(PLASMA, {"output.precision": "single", "output.fields": ["rho", "B"]})
    assert {name: str(values.dtype) for name, values in result.fields.items()} == dict.fromkeys(
        ["rho", "B_x", "B_y", "B_z"], "float32"
    )


def test_a_restart_cannot_change_the_plasma(run_example, tmp_path):
    options = {"output": tmp_path / "run", "restart": True}
    run_example(PLASMA, {"checkpoint.at_end": True}, steps=1, **options)
    with pytest.raises(InputError, match=r"species\[1\].mass: is 2"):
        run_example(PLASMA, {"species[1].mass": 2.0}, **options)
