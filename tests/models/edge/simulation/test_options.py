"""Runs with drifts, a pedestal, sputtering or a first guess."""

import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.errors import InputError
from alfven.models.edge.results.radiation_load import radiation_on
from alfven.models.edge.setup.atomic.sputtering import physical_yield
from alfven.models.edge.setup.mesh import Kind

pytestmark = pytest.mark.usefixtures("no_figures")

SLAB, NULL = "divertor-slab", "single-null-divertor"
DEUTERIUM = {"element": "D", "core_density": 3e19}
SMALL = {"grid": {"nx": 24, "ny": 8}, "neutrals": {}, "species": [DEUTERIUM]}


def test_a_forward_field_makes_the_inner_target_denser_and_the_balances_close(run_example):
    """The E x B drift through the private region runs from the outer to the inner leg."""
    runs = [run_example(NULL, SMALL | {"drifts.field": way}) for way in ("forward", "reversed")]
    forward, reverse = (max(run["inner_ne"]) / max(run["outer_ne"]) for run in runs)
    assert forward > 1.2 * reverse
    for run in runs:
        assert max(abs(run["power_error"]), abs(run["particle_error_D"])) < 1e-6


def test_a_transport_barrier_steepens_the_density_in_inverse_proportion(run_example):
    """Where nothing is ionised, the same flux crosses each closed surface."""
    keys = SMALL | {
        "species": [{"element": "D", "core_flux": 2e21, "recycling": 0.0, "wall_recycling": 0.0}]
    }
    steps = []
    for diffusion in (0.3, "0.3 - 0.2 * (psi_n < 0.9999)"):
        ne = run_example(NULL, keys | {"transport.diffusion": diffusion}).fields["ne"][:, 12]
        steps.append(float(ne[0] - ne[1]))
    assert steps[1] == approx(3 * steps[0], rel=0.03)


def test_cold_ions_sputter_the_target_at_the_energy_of_the_sheath(plasma_of):
    species = [{"element": "D", "source": 1e20}, {"element": "C"}]
    plasma = plasma_of(SLAB, {"species": species, "wall.target_material": "C"})
    plasma.t[0], plasma.t[1], plasma.n[2:] = 50, 1e-3, 1e-30
    plasma.rates()
    plasma.sputter()
    due = physical_yield("D", "C", np.array(150.0)) * plasma.views["flux"][1]
    assert plasma.sputtered[1] == approx(due * (plasma.mesh.kind == Kind.TARGET), rel=1e-3)


def test_sputtered_carbon_sticks_where_it_lands_and_its_balance_closes(run_example):
    run = run_example(
        NULL, SMALL | {"species": [DEUTERIUM, {"element": "C"}], "wall.material": "C"}
    )
    assert alfven.load(run.directory / "case.toml").species[1].recycling == 0
    assert 1e-5 < run["fuelled_C"] / run["flux_target"] < 0.05  # the largest yield is about 0.04
    assert abs(run["particle_error_C"]) < 1e-6


def test_a_closed_box_takes_all_radiation_and_a_near_plate_half(plasma_of):
    mesh = plasma_of(SLAB, {"grid.nx": 12, "grid.ny": 5}).mesh
    emitted = np.random.default_rng(0).uniform(size=mesh.cells)
    assert radiation_on(mesh, np.flatnonzero(mesh.outward), emitted).sum() == approx(emitted.sum())
    beside = np.arange(mesh.cells) == mesh.inside[mesh.targets["outer"][2]]
    due = np.arctan(0.02 / (3 - mesh.centres[beside, 0][0])) / np.pi
    assert radiation_on(mesh, mesh.targets["outer"], 1.0 * beside).sum() == approx(due)


def test_the_error_of_the_mesh_covers_a_finer_one(run_example):
    run, finer = (run_example(SLAB, {"grid.nx": nx, "grid.ny": nx // 6}) for nx in (48, 96))
    for name in ("n_up", "Te_up", "Te_target", "peak_heat_load"):
        assert run[name] == approx(finer[name], abs=2 * run[f"{name}_error"])


def test_a_guess_leads_sooner_to_the_same_state_and_is_left_alone(run_example):
    first, other = run_example(NULL, SMALL), SMALL | {"core.ion_power": 1.2e6}
    before = {path: path.read_bytes() for path in first.directory.rglob("*") if path.is_file()}
    guessed, flat = run_example(NULL, other, guess=first.directory), run_example(NULL, other)
    assert guessed["Te_target"] == approx(flat["Te_target"], rel=1e-6)
    assert guessed.summary["steps"] < flat.summary["steps"] / 2
    assert before == {path: path.read_bytes() for path in before}
    with pytest.raises(InputError, match="slab is true, but false"):
        run_example(SLAB, guess=first.directory)
    with pytest.raises(InputError, match="no whole checkpoint"):
        run_example(SLAB, guess=first.directory / "data")


def test_no_remaining_time_is_shown(cli):
    done = cli("run", NULL, "--set=neutrals.model=diffusive", "--walltime=4s")
    assert "elapsed" in done.stdout
    assert "remaining" not in done.stdout


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        (SLAB, {"drifts": {}}, "no place in a slab"),
        (SLAB, {"transport.diffusion": -1.0}, "must be from 1e-06"),
        (SLAB, {"transport.ion_chi": "1 - 50 * y"}, r"m\^2/s at x = "),
        (NULL, {"species[1]": {"element": "C"}}, "or make it wall.material"),
    ],
)
def test_bad_options_are_refused(run_example, name, keys, message):
    with pytest.raises(InputError, match=message):
        run_example(name, keys)
