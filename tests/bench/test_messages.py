"""The predicted messages against those that the runtime counts as it sends them."""

import json

import pic_cases
import pytest
import vlasov_cases
from pytest import approx
from wave_cases import TURBULENT, busy, known, uniform_across

import alfven
from alfven.driver.cost import estimate
from alfven.parallel.messages import totals
from alfven.verify.expected import folder_of

TUBE = folder_of("gyrokinetic") / "nonlinear_impurity.toml"
AWKWARD = {"grid.nky": 4, "grid.nz": 14, "grid.nv": 18, "grid.nmu": 9, "grid.nkx": 11}
SCHEMES = {"numerics.z_scheme": "upwind", "numerics.z_filter": True, "plasma.beta": 0.0}
PINCH = {"grid.nr": 13, "grid.ntheta": 16, "grid.nz": 10, "grid.nv": 19, "perturbation.m": 2}
ROUGH = {"inner products": 0.25, "particles": 0.25, "cells": 0.15, "content": 0.5}
"""Sizes that follow the solution, and how far their estimates may be off in these small cases."""


def tubes(ranks):
    axes = ("xy", "z", "v", "mu", "species")[: 5 if ranks <= 3 else 4]
    layouts = [{axis: ranks} for axis in axes] + [{}]
    layouts += [{"xy": 2, "z": 2, "mu": 2}, {"v": 2, "species": 2, "z": 2}] * (ranks == 8)
    physics = [{}, SCHEMES, {"mode": "linear"}]
    zonal = {"grid.nkx": 9, "grid.nky": 3, "grid.nz": 16, "parallel.ranks": {"z": ranks}}
    zonal |= {"time.step": 0.02}  # so that no collisions are put off, and all steps are alike
    grid = AWKWARD | ({"grid.nky": 8, "grid.nz": 26, "grid.nmu": 17} if ranks > 3 else {})
    return [
        *((TUBE, grid | more | {"parallel.ranks": one}) for one in layouts for more in physics),
        (TUBE, grid | {"plasma.shearing_rate": 0.3, "parallel.ranks": {"mu": ranks}}),
        ("cyclone-turbulence", zonal),
        (
            "cyclone-turbulence",
            zonal | {"collisions.operator": "lorentz", "plasma.shearing_rate": 0.3},
        ),
        ("zonal-flow", {"parallel.ranks": {"z": ranks}}),
    ]


def plasmas(_ranks):
    steady = {"parallel.balance_steps": 0, "time.step": 0.3}
    walls = pic_cases.every_kind_of_face(2) | pic_cases.SMOOTHED | {"gauss.strength": 0.0}
    changes = [*pic_cases.DIMENSIONS.values(), walls, pic_cases.EXTERNAL]
    changes[0] = changes[0] | {"grid.nx": 200, "grid.lx": 60.0}
    changes[0] |= {f"species[{s}].particles_per_cell": 400 for s in (0, 1)}  # for a fair sample
    return [(pic_cases.PLASMA, steady | one) for one in changes]


def hybrids(_ranks):
    steady = {"parallel.balance_steps": 0, "time.step": 0.1}
    wide = {"grid.nx": 33, "grid.x": [0.0, 9e6]}
    changes = [wide | {"grid.ny": 1}, vlasov_cases.SHAPES["xyz"], vlasov_cases.OPEN | wide]
    changes.append(vlasov_cases.OPEN | vlasov_cases.LEVEQUE)
    return [(vlasov_cases.PLASMA, steady | one) for one in changes]


def pinches(_ranks):
    return [("screw-pinch-itg", PINCH | {"numerics.scheme": s}) for s in ("split", "unsplit")]


def waves(ranks):
    base = known("vacuum")
    members = TURBULENT | {
        "turbulence.realisations": 2,
        "parallel.ranks": {"members": 2, "x": ranks // 2},
    }
    changes = [*map(busy, (1, 2, 3)), uniform_across(2), busy(2) | {"boundaries.y": "periodic"}]
    return [(base, one) for one in changes + [members] * (ranks % 2 == 0)]


def divertors(_ranks):
    return [("single-null-divertor", {"grid.nx": 24, "grid.ny": 8, "neutrals.histories": 1000})]


EVERYDAY = {
    tubes: (3,),
    plasmas: (6,),
    hybrids: (5,),
    pinches: (4,),
    waves: (4,),
    divertors: (2,),
}


@pytest.mark.parametrize(
    ("cases", "ranks"),
    [
        pytest.param(cases, ranks, marks=[] if ranks in everyday else pytest.mark.slow)
        for cases, everyday in EVERYDAY.items()
        for ranks in range(2, 9)
    ],
)
def test_the_runtime_counts_the_messages_that_are_predicted(python, cases, ranks):
    listed = [(str(source), overrides) for source, overrides in cases(ranks)]
    done = python(
        "-m", "mpi4py", "-m", "count_messages", json.dumps(listed), ranks=ranks, timeout=300
    )
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    assert results[0]["counted"]
    for case, found in zip(listed, results, strict=True):
        assert found["predicted"].keys() == found["counted"].keys(), case
        for name, (number, size) in found["counted"].items():
            slack = ROUGH[name] if name in found["typical"] else 1e-12
            assert found["predicted"][name] == [approx(number, 1e-12), approx(size, slack)], (
                name,
                case,
            )


def test_every_rank_of_a_large_periodic_layout_sends_the_shell_round_its_box():
    parts, side = 32, 4
    layout = {"parallel.ranks": dict.fromkeys("xyz", parts)}
    grid = {f"grid.n{axis}": parts * side for axis in "xyz"}
    case = alfven.load(pic_cases.PLASMA, grid | layout)
    cost = estimate(case, parts**3)
    moments = 9 * 8 + 3 + len(case.species)  # the mass matrices, the current and the densities
    found = totals(cost.messages(cost.expected))
    for name, peers, layers in (("moment halo", 26, 2), ("moment sum", 7, 1)):
        shell = (side + layers) ** 3 - side**3
        assert found[name] == (peers * parts**3, 8 * moments * shell * parts**3)
