import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.errors import InputError
from alfven.models.edge.results import ledger
from alfven.models.edge.step.kinetic import KineticAtoms
from alfven.parallel.launcher import world

GAS = {"element": "D", "puff": 1e22, "puff_at": [[4.05, 0.0], [8.3, 0.5]], "puff_shares": [1, 3]}
PUMPS = [
    {"ends": [[8.3, -0.5], [7.5, 3.1]], "absorbed": 0.02},
    {"ends": [[4.05, -1.0], [4.05, -2.0]], "speed": 100.0},
]
ITER = {
    "grid.nx": 24,
    "grid.ny": 8,
    "species": [GAS | {"core_density": 1.2e20}],
    "pumps": PUMPS,
    "wall.pump": 0.0,
    "neutrals.histories": 8000,
}


@pytest.mark.parametrize("model", ["diffusive", "kinetic"])
def test_pumps_at_given_places_close_the_balances(run_example, model):
    run = run_example("iter-divertor", ITER | {"neutrals.model": model})
    assert run["converged"]
    assert max(abs(run["power_error"]), abs(run["particle_error_D"])) < 1e-7
    pumped = [pump["pumped"]["D"] for pump in run["pumps"]]
    assert sum(pumped) == approx(run["sinks_D"]["pump"], rel=1e-9)
    first = run["pumps"][0]
    assert pumped[0] == approx(0.02 * first["flux_density"]["D"] * first["area"], rel=0.1)
    assert run["sinks_D"]["walls"] < 1e-9 * run["fuelled_D"]
    assert ("molecules_D" in run.fields) == (model == "kinetic")


def test_a_restart_and_the_threads_change_no_bit_of_kinetic_neutrals(run_example, tmp_path):
    whole = run_example("iter-divertor", ITER, threads=1)
    out = tmp_path / "broken"
    run_example(
        "iter-divertor", ITER, output=out, steps=int(whole.columns["step"][-1]) - 1, threads=2
    )
    broken = run_example("iter-divertor", ITER, output=out, restart=True)
    for name in ("outer_load_atoms", "outer_Te", "sinks_D", "pumps"):
        assert broken[name] == whole[name]
    assert min(np.abs(whole["outer_load_atoms"])) > 0


def test_puffs_enter_beside_their_points(plasma_of):
    plasma = plasma_of("iter-divertor", ITER)
    faces = np.flatnonzero(plasma.puffs[0])
    inboard = plasma.mesh.ends[faces, 0, 0] < 6
    assert plasma.puffs[0, faces[inboard]] == approx([0.25e22])
    assert plasma.puffs[0, faces[~inboard]] == approx([0.75e22])


def test_a_slab_has_its_pump_on_the_stretch_that_is_given(plasma_of):
    slab = alfven.load("divertor-slab").slab
    ends = [[0.3 * slab.length, slab.width], [0.7 * slab.length, slab.width]]
    plasma = plasma_of("divertor-slab", {"pumps": [{"ends": ends, "absorbed": 0.1}]})
    surfaces = plasma.surfaces
    assert surfaces.pumped @ surfaces.vessel.area == approx(0.04 * slab.length)


def test_molecules_make_and_lose_no_energy_in_the_plasma(plasma_of):
    plasma = plasma_of("iter-divertor", ITER)
    views, mesh = plasma.views, plasma.mesh
    plasma.t[:] = np.random.default_rng(1).uniform(1, 20, plasma.t.shape)
    plasma.n[0] = 1e18
    KineticAtoms(plasma, world()).sample(0, 2000, 1.0)
    plasma.rates()
    assert views["molecular"].max() > 0.1
    squares = (plasma.u[:, mesh.faces[:, :2]] ** 2).mean(axis=2)
    gain = (
        views["energy"].sum() + plasma.mixture.mass @ (views["particles"] * squares).sum(axis=1) / 2
    )
    balance = ledger.power_balance(plasma)
    assert balance["power_error"] * balance["power_in"] == approx(gain, rel=1e-10)


def test_the_frozen_equation_gives_back_the_trajectories_density(plasma_of):
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import spsolve

    plasma = plasma_of("iter-divertor", ITER)
    mesh, views = plasma.mesh, plasma.views
    atoms = KineticAtoms(plasma, world())
    atoms.sample(0, 40000, 1.0)
    plasma.n[0] = 1e-10
    plasma.rates()
    escape, inner = views["escape"].T, mesh.neighbours >= 0
    cells = np.arange(mesh.cells)
    losses = escape.sum(axis=1) + views["ionisation"][0] * mesh.volume
    places = np.append(cells, mesh.neighbours[inner]), np.append(cells, np.nonzero(inner)[0])
    matrix = coo_array((np.append(losses, -escape[inner]), places)).tocsc()
    ionised = spsolve(matrix, views["particles"][0]) * views["ionisation"][0] @ mesh.volume
    assert ionised == approx(atoms.ionised[0, 0], rel=5e-3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"species[0].puff_at": [[6.2, 0], [4.05, 0]]}, r"puff_at.*6\.2, 0.*from the wall"),
        ({"species[0].puff_at": "top"}, "puff_at.*a point"),
        ({"species[0].puff_shares": [1]}, "puff_shares.*for each point"),
        ({"pumps": [{"ends": [[4.05, 0], [4.05, 0]], "speed": 1}]}, "ends.*apart"),
        ({"pumps": [{"ends": [[4.05, 0], [4.05, 0.1]], "speed": 1e5}]}, "speed.*a hole"),
        ({"pumps": [{"ends": [[4.05, 0], [4.05, 1]]}]}, "absorbed and speed"),
    ],
)
def test_a_puff_or_pump_that_cannot_be_is_refused(plasma_of, keys, message):
    with pytest.raises(InputError, match=message):
        plasma_of("iter-divertor", ITER | keys)
