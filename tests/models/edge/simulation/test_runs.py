import re

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.errors import InputError, RunError
from alfven.models.edge.simulation import Divertor
from alfven.models.edge.step.jacobian import Jacobian
from alfven.parallel.launcher import world

pytestmark = pytest.mark.usefixtures("no_figures")

SLAB, NULL = "divertor-slab", "single-null-divertor"
TINY = {"grid.nx": 12, "grid.ny": 4, "grid.stretch": 5.0}
SMALL = TINY | {"grid.nx": 24, "grid.ny": 8}
COARSE = {"grid": {"nx": 16, "ny": 6}, "neutrals.histories": 2000, "neutrals.passes": 2}
PROBES = [f"{name}_{place}" for name in ("n", "Te", "Ti") for place in ("up", "target")]


def probes(run):
    return [run[name] for name in PROBES]


def test_more_neon_lowers_the_heat_load_and_the_balances_close(run_example):
    diffusive = COARSE | {"neutrals.model": "diffusive"}
    runs = [run_example(NULL, diffusive | {"species[1].puff": puff}) for puff in (2e18, 2e19)]
    assert runs[1]["peak_heat_load"] < 0.9 * runs[0]["peak_heat_load"]
    for run in runs:
        assert (
            max(abs(run[k]) for k in ("power_error", "particle_error_D", "particle_error_Ne"))
            < 1e-6
        )


def test_kinetic_atoms_agree_with_their_flights_and_have_figures(run_example):
    from openpmd_validator.check_h5 import check_file

    run = run_example(NULL, COARSE)
    assert run["converged"]
    assert run["flown_D"] == approx(run["ionised_D"], abs=5 * run["flown_error_D"])
    assert 0 < np.median(run.fields["atom_error_D"] / run.fields["n_D"][0]) < 0.5
    assert not any(check_file(str(path))[0] for path in run.directory.rglob("*.h5"))
    alfven.plot(run.directory)
    assert {path.stem for path in (run.directory / "plots").iterdir()} == {
        "plasma",
        "divertor",
        "targets",
        "balance",
    }


@pytest.mark.slow
def test_threads_ranks_and_restarts_change_no_bit(run_example, tmp_path):
    whole = run_example(NULL, COARSE, threads=1)
    steps = whole.summary["steps"]
    for last, options in (
        (steps - 3, {"threads": 3}),
        (steps - 1, {"ranks": 3, "threads": 1}),
        (None, {}),
    ):
        parts = run_example(
            NULL, COARSE, output=tmp_path / "parts", steps=last, restart=True, **options
        )
    assert parts.history.equals(whole.history)
    assert parts.fields.equals(whole.fields)


def test_a_restart_takes_a_finer_mesh_and_other_parameters(run_example, tmp_path):
    other = SMALL | {"species[0].recycling": 0.94}
    first = run_example(SLAB, TINY, output=tmp_path / "run")
    later, fresh = (
        run_example(SLAB, other, output=tmp_path / "run", restart=True),
        run_example(SLAB, other),
    )
    assert probes(later) == approx(probes(fresh), rel=1e-6)
    assert later.summary["steps"] - first.summary["steps"] < fresh.summary["steps"]


@pytest.mark.parametrize("density", [2.8e19, 3.5e19, 3.7e19])
def test_no_mode_of_the_steady_state_grows(density):
    """From some starts, long steps alone end on the saddle between the slab's two states."""
    start = {"initial.density": density, "initial.temperature": 50.0}
    divertor = Divertor(alfven.load(SLAB, SMALL | start), world())
    while not divertor.finished:
        divertor.advance(1, np.inf)
    divertor.plasma.rates()
    assert np.linalg.eigvals(Jacobian(divertor.plasma)().toarray()).real.max() < 1


def test_simple_reaches_the_coupled_solution(run_example):
    case = {
        "grid.nx": 8,
        "grid.ny": 2,
        "grid.stretch": 2.0,
        "species[0].recycling": 0.5,
        "species[0].source": 2e21,
    }
    solver = {"method": "simple", "tolerance": 1e-6, "simple_step": 1e-4}
    simple = run_example(SLAB, case | {"solver": solver})
    assert probes(simple) == approx(probes(run_example(SLAB, case)), rel=1e-3)


def test_given_core_temperatures_and_fluxes_are_met(run_example):
    case = COARSE | {
        "neutrals.model": "diffusive",
        "species": [{"element": "H", "core_flux": 1e21}],
    }
    run = run_example(
        NULL, case | {"core": {"electron_temperature": 150.0, "ion_temperature": 200.0}}
    )
    assert 0.75 * 150 < run.fields["Te"][0, 8] < 150
    assert 0.75 * 200 < run.fields["Ti"][0, 8] < 200
    assert run["absorbed_H"] == approx(1e21, rel=1e-6)
    assert abs(run["power_error"]) < 1e-6


def test_no_steady_state_names_the_worst_cell_and_equation(cli):
    done = cli("run", SLAB, "--set=solver.max_steps=3")
    assert done.returncode == 1
    assert re.search(r"after 3 steps: the .* (density|momentum|energy) in column", done.stderr)
    assert "errors are: power " in done.stderr
    assert "The steps ran out" in done.stderr


def test_without_recycling_the_targets_take_just_the_source(run_example):
    run = run_example(SLAB, TINY | {"species[0].recycling": 0.0})
    assert run["flux_target"] == approx(3e20, rel=1e-6)


def test_trapped_neon_is_named_as_the_cause(run_example):
    species = [{"element": "D", "source": 3e20}, {"element": "Ne", "puff": 1e17}]
    with pytest.raises(RunError, match="Let walls take them up"):
        run_example(SLAB, TINY | {"species": species, "solver.max_steps": 10})


def test_a_plasma_that_collapses_is_an_error(run_example):
    with pytest.raises(RunError, match=r"no steady state.*has collapsed"):
        run_example(SLAB, TINY | {"species[0].source": 1e26, "solver.max_steps": 150})


def test_too_much_neon_is_named_as_the_cause(run_example):
    flooded = {"neutrals.model": "diffusive", "species[1].puff": 1e21, "solver.max_steps": 60}
    with pytest.raises(RunError, match="less Ne, which radiates"):
        run_example(NULL, COARSE | flooded)


def test_tungsten_always_warns(run_example):
    run = run_example("iter-divertor", {"grid": {"nx": 16, "ny": 4}}, steps=0)
    assert "only above 100 eV" in run.warnings[0]
    assert sum(len(run.fields[f"n_{name}"]) for name in ("D", "T", "He", "Be", "Ne", "W")) == 98


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [
        (SLAB, {"single_null": {}}, "exactly one of the tables"),
        (SLAB, {"species[0].recycling": 1.0}, "nothing leaves"),
        (SLAB, {"species[0].source": 0.0}, "has no source"),
        (SLAB, {"sources": {}}, "nothing heats"),
        (SLAB, {"sources.shape": "-x"}, "must not be negative"),
        (SLAB, {"core.ion_power": 1.0}, "no place in a slab"),
        (SLAB, {"grid": {"nx": 4096, "ny": 1024}}, "the limit is 65536"),
        (NULL, {"species[0].element": "He"}, "must be H, D or T"),
        (NULL, {"species[1].element": "D"}, "repeats D"),
        (NULL, {"core.ion_temperature": 100.0}, "cannot go with ion_power"),
        (NULL, {"grid.nx": 8}, "at least nx = 16"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(
    run_example, tmp_path, name, overrides, message
):
    with pytest.raises(InputError, match=message):
        run_example(name, overrides, output=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_the_iter_example_converges(run_example):
    run = run_example("iter-divertor")
    assert run["converged"]
    assert run["radiated_Ne"] > 0.3 * run["power_in"]
    assert 3e6 < run["peak_heat_load"] < 3e7  # its targets are built for 10 MW/m^2
