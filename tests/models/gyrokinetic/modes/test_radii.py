"""A list of radii gives what a run on each of them gives."""

import json

import numpy as np
import pytest

import alfven
from alfven.errors import InputError

QUICK = {"grid.ky": [0.3, 0.4], "linear.tolerance": 0.1, "species[0].collision_frequency": 0.0}
RADII = {"geometry.psi_n": [0.5, 0.7]}


def test_each_radius_has_the_results_and_modes_of_its_own_run(run_example):
    run = run_example("iter-core-stability", QUICK | RADII)
    alone = alfven.find_modes("iter-core-stability", QUICK | {"geometry.psi_n": 0.7})
    assert run["radius"] == [0.5, 0.5, 0.7, 0.7]
    for name in ("ky", "growth_rate", "frequency_error", "growth_rate_per_s", "ky_rho_s", "mode"):
        assert run[name][2:] == alone[name], name
    assert run["references"]["temperature_keV"] == pytest.approx(19 * np.exp([-1, -1.4]))
    assert run.history["growth_rate"][-1].sel(radius=0.7, ky=0.4) == alone["growth_rate"][1]
    stored, (z, phi, *_) = run.fields["phi_modes"].sel(radius=0.7), alone.eigenfunctions[1]
    expected = np.interp(stored["z"], z, phi, left=0, right=0)
    np.testing.assert_allclose(stored[0, :, 1], expected, atol=1e-12)
    assert {plot.stem for plot in run.directory.glob("plots/*")} == {
        "stability_map",
        "eigenfunctions",
    }


@pytest.mark.usefixtures("no_figures")
def test_a_stopped_run_goes_on_over_ranks(cli, run_example, tmp_path):
    whole = alfven.find_modes("iter-core-stability", QUICK | RADII)
    part = run_example("iter-core-stability", QUICK | RADII, steps=1, output=tmp_path / "part")
    assert part["mode"] == ["ITG", "unsolved", "unsolved", "unsolved"]
    done = cli("run", part.directory / "case.toml", "--restart", "--steps=4", ranks=2)
    assert done.returncode == 0, done.stderr
    results = json.loads((part.directory / "summary.json").read_text())["results"]
    assert results["growth_rate"] == whole["growth_rate"]
    with pytest.raises(InputError, match="a restart cannot change it"):
        run_example(
            "iter-core-stability",
            QUICK | {"geometry.psi_n": [0.5, 0.8]},
            output=part.directory,
            restart=True,
        )


def test_a_stellarator_takes_a_list_too():
    case = alfven.load("stellarator-itg", {"geometry.toroidal_flux": [0.25, 0.64]})
    inner, outer = (surface.geometry.epsilon for surface in case.surfaces)
    assert outer / inner == pytest.approx(0.8 / 0.5)


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"geometry.psi_n": []}, "psi_n: must be a number, or a list of 1 to 100"),
        ({"geometry.psi_n": [0.3, "a"]}, "psi_n: must be a number, or a list"),
        ({"geometry.psi_n": [0.5, 0.3]}, "psi_n: values must rise"),
        ({"geometry.psi_n": [0.5, 1.2]}, "psi_n: must be at most 0.999, not 1.2"),
        (RADII | {"species[0].temperature_profile": "0.6 - psi_n"}, "at psi_n = 0.7: "),
        (RADII | {"geometry.rho_tor": [0.2, 0.4]}, "psi_n: cannot go with geometry.rho_tor"),
        (RADII | {"linear.solver": "time-stepping"}, "psi_n: a list needs the eigenvalue solver"),
    ],
)
def test_a_bad_list_is_refused(overrides, said):
    with pytest.raises(InputError, match=said):
        alfven.load("iter-core-stability", overrides)
