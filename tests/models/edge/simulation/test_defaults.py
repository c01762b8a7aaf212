"""A case that sets only its physics reaches one steady state, which keeps every element."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import alfven
from alfven.models.edge.results import ledger
from alfven.models.edge.simulation import Divertor
from alfven.parallel.launcher import world
from alfven.tokamak import Solovev, write_geqdsk

pytestmark = pytest.mark.usefixtures("no_figures")

SLAB, NULL = "divertor-slab", "single-null-divertor"
SMALL = {"grid": {"nx": 24, "ny": 8}, "neutrals": {}}
PURE = {"species": [{"element": "D", "core_density": 3e19}], "neutrals": {}}


def steady(name, overrides):
    divertor = Divertor(alfven.load(name, overrides), world())
    while not divertor.finished:
        divertor.advance(1, np.inf)
    return divertor


@settings(max_examples=3)
@given(
    st.sampled_from(["Ne", "He"]),
    st.sampled_from(["private", "wall", "targets"]),
    st.sampled_from([1.0, 0.99]),
    st.sampled_from([0.01, 0.0, 0.1]),
    st.sampled_from(["diffusive", "kinetic"]),
)
def test_targets_walls_and_pump_take_all_of_a_puff(element, place, returned, pump, model):
    gas = {"element": element, "puff": 5e16, "puff_at": place, "wall_recycling": returned}
    keys = {"species[1]": gas, "wall.pump": pump, "neutrals": {"model": model, "histories": 2000}}
    divertor = steady(NULL, SMALL | keys)
    sinks = ledger.sinks(divertor.plasma, 1)
    assert sinks["core"] < 1e-6 * 5e16
    assert sum(sinks.values()) == approx(5e16, rel=1e-3)
    assert (sinks["pump"] > 0, sinks["walls"] > 1e8) == (pump > 0, returned < 1)


def test_the_results_have_a_table_of_each_elements_sinks(run_example):
    simple = {"element": "D", "core_flux": 1e21, "rates": "simple"}  # whose targets keep no atoms
    run = run_example(NULL, SMALL | {"species": [simple]})
    targets = 0.01 * run["flux_target"]
    due = {"core": 0, "targets": targets, "walls": 0, "pump": 1e21 - targets}
    assert run["sinks_D"] == approx(due, abs=1e15)
    assert alfven.open(run.directory)["sinks_D"] == run["sinks_D"]


def test_an_impurity_that_only_perfect_walls_keep_is_flagged(run_example):
    run = run_example(NULL, SMALL | {"species[1].puff": 5e15})
    assert ["species[1].wall_recycling" in text for text in run.warnings] == [True]


def test_a_given_core_density_takes_up_what_is_puffed_beyond_the_sinks():
    gas = {"element": "D", "core_density": 1e19, "puff": 2e21}
    sinks = ledger.sinks(steady(NULL, SMALL | {"species": [gas]}).plasma, 0)
    assert sinks["core"] > 0
    assert sum(sinks.values()) == approx(2e21, rel=1e-6)


def test_diffusing_impurity_atoms_get_as_far_as_they_fly(plasma_of):
    """At 3 eV, in a plasma that ionises them much sooner than it scatters them."""
    species = [{"element": "D", "source": 1e20}, {"element": "Ne", "puff": 1e17}]
    grid, start = {"nx": 4, "ny": 64}, {"density": 1e19, "temperature": 100.0}
    plasma = plasma_of(SLAB, {"species": species, "grid": grid, "initial": start})
    plasma.rates()
    path = np.sqrt(2 * 1.602e-19 / (20.2 * 1.673e-27)) / plasma.views["ionisation"][2, 0]
    plasma.n[2], plasma.n[3:] = 1e15 * np.exp(plasma.mesh.centres[:, 1] / path), 1e-30
    plasma.rates()
    ionised = plasma.views["ionisation"][2] * plasma.n[2] * plasma.mesh.volume
    assert abs(plasma.views["particles"][2] / ionised)[4:-4].max() < 0.01


@settings(max_examples=2)
@given(st.floats(3e20, 4e20), st.floats(5e4, 7e4))
def test_a_slabs_target_temperature_survives_refinement(source, power):
    keys = {"species[0].source": source, "sources.electron_power": power}
    finer = keys | {"grid": {"nx": 192, "ny": 8, "stretch": 9.0}}
    found, due = (steady(SLAB, case).scalars()["Te_target"] for case in (keys, finer))
    assert found == approx(due, rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("density", [2e19, 3e19, 4e19])
def test_a_single_nulls_target_temperature_is_near_its_limit(density):
    """At the sheath the error is of first order, so twice the change on halving the cells."""
    keys = PURE | {"species[0].core_density": density}
    finer = keys | {"grid": {"nx": 192, "ny": 32}}
    found, fine = (steady(NULL, case).scalars()["Te_target"] for case in (keys, finer))
    assert found == approx(2 * fine - found, rel=0.1)


@pytest.mark.slow
def test_a_wide_scrape_off_layer_has_one_steady_state(run_example, tmp_path):
    core = {"electron_temperature": 150.0, "ion_temperature": 150.0}
    keys = SMALL | PURE | {"core": core, "wall.pump": 0.0, "species[0].core_density": 2.6e19}
    wide, out = keys | {"single_null.wall": 1.12}, tmp_path / "run"
    run_example(NULL, keys | {"single_null.wall": 1.06}, output=out)
    staged = run_example(NULL, wide, output=out, restart=True)
    assert steady(NULL, wide).scalars()["Te_target"] == approx(staged["Te_target"], rel=1e-5)


def test_a_header_that_stops_short_of_the_separatrix_gives_the_same_mesh(plasma_of, tmp_path):
    exact = Solovev(1.7, field=2.0, current=1.2e6).equilibrium
    exact = replace(exact, window=exact.window._replace(z_min=-1.4))
    short = replace(exact, psi_boundary=0.99 * exact.psi_boundary + 0.01 * exact.psi_axis)
    meshes = []
    for name, equilibrium in (("whole", exact), ("short", short)):
        write_geqdsk(tmp_path / name, equilibrium, (49, 65))
        meshes.append(plasma_of(NULL, SMALL | {"single_null.file": str(tmp_path / name)}).mesh)
    assert meshes[1].corners == approx(meshes[0].corners, abs=1e-6)


def test_a_slab_and_a_single_null_each_choose_their_stretch():
    slab = alfven.load(SLAB)
    null = alfven.load(slab, {"slab": None, "single_null": {}, "sources.shape": 1.0})
    assert (slab.grid.stretch, null.grid.stretch) == (8, 6)


@pytest.mark.slow
def test_a_hot_and_thin_plasma_converges():
    assert steady(NULL, PURE | {"species[0].core_density": 1e19, "wall": {}}).finished


@pytest.mark.slow
@pytest.mark.parametrize("grid", [{}, {"nx": 48, "ny": 16}, {"nx": 24, "ny": 8}])
def test_the_example_converges_for_ten_seeds(grid):
    keys = {"grid": grid, "solver.max_steps": 120}
    found = [steady(NULL, keys | {"neutrals.seed": n}).scalars()["Te_up"] for n in range(10)]
    assert found == approx([np.mean(found)] * 10, rel=0.02)


@pytest.mark.slow
def test_a_collisionless_plasma_is_steady_though_its_flux_limits_switch(run_example):
    hot = {"species": [{"element": "D", "source": 4e20, "recycling": 0.0}], "transport": {}}
    hot |= {"slab": {"length": 2.0, "width": 0.03, "pitch": 0.08}}
    hot["sources"] = {
        "electron_power": 6e4,
        "ion_power": 6e4,
        "shape": "exp(-(x/0.7)**2-(y/0.012)**2)",
    }
    run = run_example(SLAB, hot)
    assert run["converged"]
    assert run["flux_target"] == approx(4e20, rel=1e-4)
    assert run["power_targets"] == approx(1.2e5, rel=1e-4)
