"""With the physics alone, the solver finds the fastest modes, names them and bounds their error."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from slab_modes import slab_mode

import alfven
from alfven.models.gyrokinetic.modes.answer import answer
from alfven.models.gyrokinetic.modes.line import Lines
from alfven.models.gyrokinetic.modes.resolution import Resolution
from alfven.models.gyrokinetic.modes.search import Search

pytestmark = pytest.mark.usefixtures("no_figures")

ONE = {"grid": {"ky": 0.3}}
GX = 0.2585, -0.7833
"""The growth rate and frequency of that mode, to 3%."""


def test_the_slab_modes_are_the_roots_of_the_kinetic_dispersion_relation(run_example):
    ky, density, temperature = 0.5, 2.0, 16.0
    roots = [slab_mode(ky, density, temperature, k) for k in (0.3, 0.7, 1.3, 1.7)]
    roots = np.array(sorted(roots, key=lambda omega: -omega.imag)[:3])
    overrides = {
        "geometry": {"kind": "slab"},
        "grid": {"ky": ky, "twist_phase": 0.3},
        "species[0].density_gradient": density,
        "species[0].temperature_gradient": temperature,
        "linear.modes": 3,
    }
    run = run_example("cyclone-itg", overrides)
    assert (run["mode_number"], run["converged"]) == ([1, 2, 3], [True] * 3)
    assert all(abs(run["growth_rate"] - roots.imag) <= run["growth_rate_error"])
    assert all(abs(run["frequency"] - roots.real) <= run["frequency_error"])
    assert max(run["growth_rate_error"] / roots.imag) < 0.021
    assert run.fields["phi_modes"].sizes["mode_number"] == 3


@settings(max_examples=8)
@given(
    st.fixed_dictionaries(
        {
            "geometry.q": st.floats(1.2, 3),
            "geometry.shear": st.floats(0.3, 1.5),
            "grid.ky": st.floats(0.15, 0.3),
            "species[0].temperature_gradient": st.floats(8, 12),
        }
    )
)
def test_a_converged_mode_survives_refinement(overrides):
    def solved(tolerance):
        case = alfven.load("cyclone-itg", ONE | overrides | {"linear.tolerance": tolerance})
        return answer(Search(Lines(case, 0.0), case.ky_min))[0].numbers

    rough, fine = solved(0.02), solved(0.005)
    assert rough["converged"]
    for name in ("growth_rate", "frequency"):
        error = rough[f"{name}_error"] + fine[f"{name}_error"]
        assert rough[name] == approx(fine[name], abs=2 * error)


def test_time_stepping_finds_the_same_mode_and_fluxes(load, run_example):
    physics = {"grid.ky": 0.2, "plasma.beta": 0.01, "species[1].mass": 0.005}
    physics |= {"plasma.rotation_frequency": 0.2, "plasma.rotation_gradient": 1.0}
    steps = {"linear.solver": "time-stepping", "grid.nz": 16, "grid.nv": 24, "grid.nmu": 10}
    found = run_example(load("cyclone_miller", physics))
    stepped = run_example(load("cyclone_miller", physics | steps))
    for name in ("growth_rate", "frequency", "heat_flux_ratio_ion", "momentum_flux_ratio_ion"):
        assert found[name] == approx(stepped[name], rel=0.05), name
    for name in ("heat_flux_es_ion", "heat_flux_bpar_ion", "apar2"):
        ours, theirs = (
            run.columns[name][-1] / run.columns["drive"][-1] for run in (found, stepped)
        )
        assert ours == approx(theirs, rel=0.1), name
    assert abs(found.columns["balance_residual"][-1]) < 0.01 * found.columns["drive"][-1]
    assert found["particle_flux_weight_ion"] == approx(found["particle_flux_weight_electron"])


@pytest.mark.parametrize(
    ("name", "overrides", "kind", "parity"),
    [
        ("cyclone_miller", {}, "ITG", "ballooning"),
        ("cyclone_miller", {"species[0].temperature_gradient": 0.0}, "TEM", "ballooning"),
        ("cyclone_miller", {"grid.ky": 15.0}, "ETG", "ballooning"),
        ("spherical_tokamak", {}, "KBM", "ballooning"),
        ("microtearing", {"linear.tolerance": 0.1}, "microtearing", "tearing"),
    ],
)
def test_a_mode_has_its_name(load, run_example, name, overrides, kind, parity):
    run = run_example(load(name, overrides))
    assert (run["mode"], run["parity"], run.warnings) == ([kind], [parity], [])


def test_without_trapped_particles_there_is_no_trapped_electron_mode():
    species = [kinetic("ion", 1.0, 0.0), kinetic("electron", 1.0, 9.0)]
    case = {"model": "gyrokinetic", "grid.ky": 1.5, "geometry.epsilon": 0.0, "species": species}
    assert alfven.find_modes(case, {"linear.tolerance": 0.1})["mode"] == ["ETG"]


def test_a_trapped_electron_mode_keeps_its_name_at_a_high_beta():
    species = [kinetic("ion", 0.5, 0.0), kinetic("electron", 0.5, 12.0)]
    case = shaped([0.1, 0.3], 0.0075, (1.4, 0.8, 0.18), (1.0, 0.0, 0.0, 0.0, 0.0), *species)
    assert alfven.find_modes(case, {"linear.tolerance": 0.1})["mode"] == ["TEM", "TEM"]


def test_a_branch_is_followed_until_another_takes_over(load, run_example):
    run = run_example(load("cyclone_miller", {"grid.ky": [0.3, 0.4, 1.0], "linear.tolerance": 0.1}))
    assert (run["mode"], run["branch"]) == (["ITG", "ITG", "TEM"], [1, 1, 2])


@pytest.mark.parametrize("gradients", [(0.0, 0.0), (2.22, 1.0)])
def test_a_plasma_below_the_threshold_is_stable(run_example, gradients):
    """The ion mode needs a temperature gradient of at least 2/3 of the density's."""
    keys = "species[0].density_gradient", "species[0].temperature_gradient"
    run = run_example("cyclone-itg", ONE | dict(zip(keys, gradients, strict=True)))
    assert (run["mode"], run["growth_rate"], run["converged"]) == (["stable"], [0], [True])
    assert (run["growth_rate_error"][0] < 0.01, run.warnings) == (True, [])


def test_a_grid_that_the_case_fixes_is_kept_and_its_error_given(run_example):
    run = run_example("cyclone-itg", {"grid": {"ky": 0.3, "turns": 1, "nv": 10}})
    assert (run["turns"], run["converged"]) == ([1], [False])
    missed = abs(run["growth_rate"][0] - GX[0])
    assert missed > 0.05 * GX[0]
    assert run["growth_rate_error"][0] == approx(missed, abs=0.05 * GX[0])
    assert ["Leave out grid.turns, grid.nv" in text for text in run.warnings] == [True]


def test_several_kx_give_the_mode_through_zero(run_example):
    run = run_example("cyclone-itg", {"grid": {"nkx": 5, "ky_min": 0.3, "turns": 1}})
    assert (run["turns"], run["converged"]) == ([5], [True])
    assert (*run["growth_rate"], *run["frequency"]) == approx(GX, rel=0.04)
    assert abs(run.fields["phi_k"].sel(kx=0, z=0, method="nearest")) == approx(1, rel=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "kind", "expected"),
    [
        ("microtearing-called-numerical", "microtearing", (0.317, 1.82)),
        ("default-collisions", "TEM", (0.385, 1.016)),
        ("no-bpar", "KBM", (0.292, -0.086)),
    ],
)
def test_cases_that_went_wrong_lie_within_their_errors(run_example, shared, name, kind, expected):
    """Those of the known answers, from CGYRO and GYRO, which are good to 10%."""
    run = run_example(shared / f"faults/gyrokinetic/{name}.toml")
    assert run["mode"] == [kind]
    assert run["growth_rate"][0] == approx(expected[0], rel=0.1)
    slack = 0.1 * abs(complex(*expected)) + run["frequency_error"][0]
    assert run["frequency"][0] == approx(expected[1], abs=slack)


@pytest.mark.slow
def test_a_stable_line_with_the_files_pressure_gradient_stays_stable(run_example, shared):
    """CGYRO finds no growing mode; without that gradient it finds 0.19."""
    folder = shared / "reference/gyrokinetic/experiments"
    ion = {"name": "deuteron", "mass": 2.0}
    for key, column in (("density_profile", "ne"), ("temperature_profile", "T")):
        ion[key] = {"file": str(folder / "step.csv"), "variable": column}
    geometry = {"kind": "file", "file": str(folder / "step.geqdsk"), "psi_n": 0.5}
    overrides = {"geometry": geometry, "species": [ion], "grid": {"ky": [0.7527]}}
    assert run_example("iter-core-stability", overrides)["mode"] == ["stable"]


def test_a_mode_of_the_flow_shear_carries_momentum_outwards_and_is_no_itg(run_example):
    keys = {"species[0].temperature_gradient": 1.0, "plasma.rotation_gradient": 12.0}
    run = run_example("cyclone-itg", ONE | keys)
    assert run["mode"] == ["other"]
    assert run["momentum_flux_ratio_ion"][0] > 0 > run["heat_flux_ratio_ion"][0]


def test_a_tracer_like_the_main_ions_has_their_weights(load, run_example):
    ion = load("cyclone-itg").species[0].model_dump(exclude_none=True)
    run = run_example("cyclone-itg", ONE | {"species[1]": ion | {"name": "trace", "density": 0.0}})
    assert run["heat_flux_weight_trace"] == approx(run["heat_flux_weight_ion"], rel=1e-3)


STEEP = {
    "model": "gyrokinetic",
    "grid.ky": 0.2,
    "geometry": {"kind": "miller", "q": 6.5, "shear": 2.8, "epsilon": 0.3},
    "species": [{"name": "ion", "density_gradient": 13.1, "temperature_gradient": 30.0}],
}
CIRCLE = {"geometry": {"kind": "miller", "q": 2.0, "shear": 1.0, "epsilon": 0.1667}}


def test_the_fastest_of_many_close_modes_is_that_of_a_wider_search():
    one, many = (alfven.find_modes(STEEP, {"linear.modes": count}) for count in (1, 6))
    error = np.hypot(one["growth_rate_error"][0], many["growth_rate_error"][0])
    assert one["growth_rate"][0] == approx(many["growth_rate"][0], abs=error)


def test_an_itg_mode_keeps_its_name_until_the_ballooning_mode_takes_over():
    electrons = {"name": "electron", "charge": -1.0, "mass": 1 / 3672}
    gradients = {"density_gradient": 3.0, "temperature_gradient": 9.0}
    species = [{"name": "ion", **gradients}, electrons | gradients]
    plasma = CIRCLE | {"species": species, "linear.tolerance": 0.1}
    below, above = (alfven.find_modes(STEEP, plasma | {"plasma.beta": b}) for b in (0.0026, 0.004))
    assert abs(above["frequency"][0]) > 2 * abs(below["frequency"][0])
    assert (below["mode"], above["mode"]) == (["ITG"], ["KBM"])


@pytest.mark.slow
def test_under_a_very_steep_temperature_the_growth_rate_is_proportional_to_it():
    """That is the slab's limit, in which the mode takes ever shorter waves along the line."""
    rates = [
        alfven.find_modes(STEEP, CIRCLE | {"species[0].temperature_gradient": slope})["growth_rate"]
        for slope in (1000.0, 2000.0)
    ]
    assert rates[1][0] / rates[0][0] == approx(2, rel=0.15)


def shaped(ky, beta, surface, shape, *species):
    """`surface` is q, the shear and epsilon; `shape` has the keys of `geometry.miller`."""
    keys = "elongation", "elongation_slope", "triangularity", "triangularity_slope", "shift_slope"
    geometry = dict(zip(("q", "shear", "epsilon"), surface, strict=True))
    geometry |= {"kind": "miller", "miller": dict(zip(keys, shape, strict=True))}
    case = {"grid.ky": ky, "plasma.beta": beta, "geometry": geometry, "species": list(species)}
    return {"model": "gyrokinetic", **case}


def kinetic(name, density_gradient, temperature_gradient, collision_frequency=0.0, **keys):
    return {
        "name": name,
        "density_gradient": density_gradient,
        "temperature_gradient": temperature_gradient,
        "collision_frequency": collision_frequency,
        **({"charge": -1.0, "mass": 2.7244e-4} if name == "electron" else {}),
        **keys,
    }


TRAPPING_LAYER = shaped(
    0.326,
    0.0129,
    (2.19, 0.684, 0.263),
    (1.41, 0.932, 0.387, 1.47, -0.134),
    kinetic("ion", 3.43, 5.58),
    kinetic("electron", 3.43, 5.31, temperature=0.769),
)
ION_RESONANCE = shaped(
    8.93,
    0.00563,
    (2.93, 1.03, 0.171),
    (1.27, 1.01, 0.053, 0.31, -0.022),
    kinetic("ion", 0.26, 10.2, 0.0087),
    kinetic("electron", 0.26, 3.86, 1.04, temperature=0.637),
)
WEAK_ITG = shaped(
    0.4105,
    0.0,
    (1.63, -0.648, 0.1493),
    (1.43, 1.351, 0.0485, 0.325, -0.0297),
    kinetic("ion", 0.83, 3.517, 0.00258),
) | {"plasma.adiabatic_temperature_ratio": 0.72}


@pytest.mark.parametrize(
    ("case", "grid"),
    [
        (TRAPPING_LAYER, Resolution(3, 80, 19, 50)),
        pytest.param(ION_RESONANCE, Resolution(3, 54, 28, 12, 9, 20), marks=pytest.mark.slow),
        pytest.param(WEAK_ITG, Resolution(3, 54, 19, 20), marks=pytest.mark.slow),
    ],
)
def test_the_error_reaches_to_a_grid_that_is_fine_in_everything(case, grid):
    modes, case = alfven.find_modes(case), alfven.load(case)
    search = Search(Lines(case, 0.0), case.ky_min)
    omega = search.polish(search.guesses(grid, 0.0, for_electrons=False)[0], grid).omega
    for name, fine in (("growth_rate", omega.imag), ("frequency", omega.real)):
        assert modes[name][0] == approx(fine, abs=modes[f"{name}_error"][0])


def test_an_itg_branch_keeps_its_name_where_the_electrons_carry_most_heat(shared):
    folder = shared / "reference/gyrokinetic/experiments"
    modes = alfven.find_modes(
        {
            "model": "gyrokinetic",
            "grid.ky": [0.4, 0.8],
            "linear.tolerance": 0.1,
            "geometry": {"kind": "file", "file": str(folder / "g128913.01500"), "rho_tor": 0.6},
            "profiles": {"file": str(folder / "input.gacode"), "rotation": False},
        }
    )
    assert modes["heat_flux_ratio_electron"][1] > 0.5
    assert (modes["mode"], modes["branch"]) == (["ITG", "ITG"], [1, 1])


def test_the_error_allows_for_tails_as_long_as_the_electrons_reach():
    """A thermal electron passes 45 turns in the time of this trapped-electron mode."""
    species = kinetic("ion", -0.06, 4.88), kinetic("electron", -0.06, 8.93)
    case = shaped(0.1, 0.002, (1.47, 2.04, 0.26), (1.46, 0.0, -0.21, 0.0, 0.0), *species)
    default, long = (alfven.find_modes(case, keys) for keys in ({}, {"grid.turns": 45}))
    assert default["growth_rate"] == approx(
        long["growth_rate"], abs=default["growth_rate_error"][0]
    )
