import numpy as np
import pytest
from pytest import approx

import alfven
from alfven.errors import InputError
from alfven.models.gyrokinetic import MODEL
from alfven.scan.figure import _numbers
from alfven.scan.table import Point

SMALL = {"ky": [0.3], "nz": 12, "nv": 16, "nmu": 6}
ANGLE = 2 * np.pi / 12


def test_an_angle_is_the_chain_through_that_kx(start):
    """kx = -shear ky theta0. After the same time the two have the same complex frequency."""
    grid = SMALL | {"ky": None, "ky_min": 0.3, "twist": 12, "turns": 3, "nz": 36}
    common = {"geometry.kind": "miller", "time.step": 0.025, "linear.stop_early": False}
    tilted = start("cyclone-itg", common | {"grid": grid | {"ballooning_angle": [ANGLE]}})
    chains = start("cyclone-itg", common | {"grid": grid | {"nkx": 3}})

    def growth(simulation, kx):
        simulation.advance(2400, np.inf)
        before = simulation.subdomains[0].fields[18, 0, kx, 0]
        simulation.advance(40, np.inf)
        return np.log(simulation.subdomains[0].fields[18, 0, kx, 0] / before)

    assert growth(tilted, 0) == approx(growth(chains, 0), rel=2e-3)


def test_a_tokamak_repeats_after_a_turn_and_restarts_with_its_figures(run_example, tmp_path):
    angles = [-ANGLE, 0.0, ANGLE, 2 * np.pi]
    case = {"grid": SMALL | {"ky": [0.2, 0.3], "ballooning_angle": angles}}
    case |= {"linear.solver": "time-stepping", "time.end": 300.0}
    run_example("cyclone-itg", case, output=tmp_path / "run", steps=50)
    run = run_example("cyclone-itg", case, output=tmp_path / "run", restart=True)
    assert (run["ky"], run["ballooning_angle"]) == ([0.2] * 4 + [0.3] * 4, angles * 2)
    below, middle, above, turned = np.reshape(run["growth_rate"], (2, 4)).T
    assert turned == approx(middle, rel=1e-6)
    assert below == approx(above, rel=0.01)
    assert all(above < 0.9 * middle)
    assert run.history["growth_rate"].values[-1].ravel() == approx(run["growth_rate"])
    assert len(list((run.directory / "plots").iterdir())) == 3


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"grid.nkx": 3}, "needs nkx = 1"),
        ({"geometry.shear": 0.0}, "periodic tube"),
        ({"grid.ballooning_angle": [1.0, 0.0]}, "must rise"),
    ],
)
def test_an_angle_without_meaning_is_refused(overrides, said):
    with pytest.raises(InputError, match=f"grid.ballooning_angle: .*{said}"):
        alfven.load("cyclone-itg", {"grid.ballooning_angle": [0.5]} | overrides)


def test_one_number_is_a_list_and_a_scan_names_the_angles_that_differ(load):
    grid = load("cyclone-itg", {"grid.ky": 0.3, "grid.nky": 1, "grid.ballooning_angle": 1}).grid
    assert (grid.ky, grid.ballooning_angle) == ([0.3], [1.0])

    def legend(ky, angles):
        point = Point({}, results={"ky": ky, "ballooning_angle": angles, "frequency": [1.0, 2.0]})
        return [label for label, *_ in _numbers(point, "frequency", MODEL.headline["frequency"])]

    assert legend([0.3, 0.4], [0.5, 0.5]) == ["ky = 0.3", "ky = 0.4"]
    assert legend([0.3, 0.3], [0.0, 0.5])[1] == "ky = 0.3, ballooning_angle = 0.5"
