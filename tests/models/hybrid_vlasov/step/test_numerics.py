import numpy as np
import pytest
from pytest import approx
from scipy import constants
from scipy.linalg import expm
from scipy.spatial.transform import Rotation
from vlasov_cases import LEVEQUE, OPEN, SHAPES, alone, box

from alfven.errors import InputError, RunError
from alfven.models.hybrid_vlasov.results.diagnostics import BUDGET

RATIO = constants.e / constants.m_p
SPEED = 1e5
WARM = constants.m_p * SPEED**2 / constants.k
MAXWELLIAN = {"density": 1e6, "temperature": WARM}
STREAMING = {"numerics.accelerate": False, "numerics.advance_fields": False}


def tensor(simulation):
    return (
        simulation.subdomain.moments(0)["pressure"]
        .ravel()[[0, 1, 2, 1, 3, 4, 2, 4, 5]]
        .reshape(3, 3)
    )


@pytest.mark.parametrize("scheme", [{}, LEVEQUE])
@pytest.mark.parametrize("shape", [*SHAPES.values(), OPEN], ids=[*SHAPES, "open"])
def test_the_mass_budget_closes_and_b_stays_solenoidal(after, shape, scheme):
    tight = {"populations[0].velocity": box(5, 4e5, wall_margin=0), "populations[0].sparse.halo": 0}
    simulation = after(shape | scheme | tight | {"populations[1].sparse.halo": 0})
    first = simulation.scalars()
    simulation.advance(4, np.inf)
    last = simulation.scalars()
    for s in (0, 1):
        gained = sum(last[f"gained_{n}_{s}"] - first[f"gained_{n}_{s}"] for n in BUDGET)
        assert last[f"number_{s}"] - gained == approx(first[f"number_{s}"], rel=5e-8)
    assert last["gained_deleted_0"] < -1e-6 * first["number_0"]
    assert last["gained_rescaled_1"] == approx(-last["gained_deleted_1"], rel=1e-2)
    assert (abs(last["gained_boundaries_0"]) > 1e-3 * first["number_0"]) == (shape is OPEN)
    assert last["div_b"] < 1e-14


@pytest.mark.parametrize(("charge", "step"), [(1, 0.3), (-2, 4.0)])
def test_the_pressure_tensor_turns_with_the_gyration(after, charge, step):
    field = np.array([2e-9, -3e-9, 4e-9])
    peak = {"density": 1e6, "velocity": [5e4, 0, -3e4], "temperature": [WARM, 2 * WARM, 3 * WARM]}
    uneven = box(16, 1.3e6) | {"blocks": [16, 14, 15]}
    case = alone([peak], uneven, charge=charge, sparse={"threshold": 1e-18})
    background = dict(zip(("bx", "by", "bz"), field, strict=True))
    simulation = after(case | {"background": background, "time.step": step}, 1)
    turn = Rotation.from_rotvec(-charge * RATIO * field * 1.5 * step).as_matrix()
    unit = 1e6 * constants.k * WARM
    assert tensor(simulation) / unit == approx(turn @ np.diag([1, 2, 3]) @ turn.T, abs=0.01)
    assert simulation.subdomain.moments(0)["velocity"].ravel() == approx([5e4, 0, -3e4], abs=100)


@pytest.mark.parametrize(("weighting", "share"), [("charge", 0.5), ("mass", 2 / 3)])
def test_two_populations_circle_their_common_velocity(after, weighting, share):
    grid = box(10, 8e5)
    helium = {"name": "he", "mass": 4, "charge": 2, "velocity": grid}
    helium["peaks"] = [{"density": 5e5, "velocity": [1e5, 0, 0], "temperature": 4 * WARM}]
    case = alone([MAXWELLIAN], grid) | {"background.bz": 5e-9, "ohm.velocity": weighting}
    case["populations"].append(helium)
    simulation = after(case | {"time.step": 1.0}, 5)
    relative = np.eye(2) - [1 - share, share]
    expected = expm(-1j * RATIO * 5e-9 * 5.5 * np.diag([1, 0.5]) @ relative) @ [0, 1e5]
    flows = [simulation.subdomain.solver.moment_table(s)[0, 1:3] @ [1, 1j] for s in (0, 1)]
    assert flows == approx(expected, abs=300)


def streaming_error(after, scheme, cells):
    """Of a diagonal wave of density in a cold beam, which moves as the beam does."""
    phase = "2 * pi * (x + y) / 1e6"
    peak = {"density": f"1e6 * (2 + sin({phase}))", "velocity": [3e5, -2e5, 0], "temperature": 100}
    grid = {
        "blocks": [1, 1, 1],
        "vx": [2.98e5, 3.02e5],
        "vy": [-2.02e5, -1.98e5],
        "vz": [-2e3, 2e3],
    }
    case = alone([peak], grid | {"wall_margin": 0}, rescale_density=True) | STREAMING | scheme
    case |= {
        "grid": {"nx": cells, "ny": cells, "x": [0, 1e6], "y": [0, 1e6]},
        "time.step": 2 / cells,
    }
    density = after(case, cells // 2).subdomain.moments(0)["density"][0, 0] / 1e6
    x = (np.arange(cells) + 0.5) / cells
    return abs(density - 2 - np.sin(2 * np.pi * (x + x[:, None] - 0.1))).mean()


@pytest.mark.parametrize("scheme", [{}, LEVEQUE])
def test_translation_converges_at_second_order(after, scheme):
    coarse, fine = (streaming_error(after, scheme, cells) for cells in (32, 64))
    assert fine < 2e-3
    assert np.log2(coarse / fine) > 1.8


def test_leveque_acceleration_converges_at_second_order(after):
    def error(blocks):
        peak = {"density": 1e6, "temperature": [WARM, 2 * WARM, WARM]}
        case = alone([peak], box(blocks, 8e5) | {"blocks": [blocks, blocks, 6]}) | LEVEQUE
        subdomain = after(case | {"background.bz": np.pi / RATIO, "time.step": 1.0}).subdomain
        keys, f = (
            subdomain.solver.keys(0, 0)[:, None],
            subdomain.solver.values(0, 0) * subdomain.thresholds[0],
        )
        x, y, z = (
            ((4 * (keys >> 8 * a & 255) + (np.arange(64) >> 2 * a & 3) + 0.5) / (2 * n) - 1) * 8
            for a, n in enumerate((blocks, blocks, 6))
        )
        turned = (
            1e6 * np.exp(-(x**2 / 2 + y**2 + z**2) / 2) / (2 * np.pi * SPEED**2) ** 1.5 / 2**0.5
        )
        return abs(f - turned).sum() / turned.sum()

    coarse, fine = error(12), error(24)
    assert fine < 5e-3
    assert np.log2(coarse / fine) > 1.8


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_resistivity_diffuses_b_along_any_axis(after, axis):
    along, across = "xyz"[axis], "xyz"[(axis + 1) % 3]
    case = alone([MAXWELLIAN], box(4, 7e5, wall_margin=0), rescale_density=True) | {
        "grid": {f"n{along}": 32, along: [0, 3.2e6]},
        "fields": {f"b{across}": f"1e-12 * cos(2 * pi * {along} / l{along})"},
        "background": {f"b{along}": 5e-9},
        "ohm": {"hall": False, "resistivity": 3.0},
        "numerics": {"translate": False, "accelerate": False, "upwind": False},
        "time.step": 2.0,
    }
    field = after(case, 2).subdomain.fields()["B"][(axis + 1) % 3].ravel()
    rate = 3 * 5e-9 / (1e6 * constants.e * constants.mu_0) * (2 * np.sin(np.pi / 32) / 1e5) ** 2
    expected = np.exp(-4 * rate) * np.cos(2 * np.pi * (np.arange(32) + 0.5) / 32)
    assert field / 1e-12 == approx(expected, abs=1e-4)


@pytest.mark.parametrize("direction", [(1, 1, 0), (0, 1, 1), (1, 1, 1)])
def test_a_whistler_has_its_frequency_across_the_mesh(after, direction):
    k = np.array(direction) / np.linalg.norm(direction)
    first = np.cross(k, [1, -1, 0.3] if direction[0] else [1, 0, 0])
    first /= np.linalg.norm(first)
    second, phase = (
        np.cross(k, first),
        "2 * pi * ({} * x + {} * y + {} * z) / 1e6".format(*direction),
    )
    case = alone([MAXWELLIAN], box(1, 2e5, wall_margin=0), rescale_density=True) | {
        "grid": {f"n{a}": 24 if n else 1 for a, n in zip("xyz", direction, strict=True)},
        **{f"grid.{a}": [0, 1e6] for a in "xyz"},
        **{f"background.b{a}": 5e-9 * k[i] for i, a in enumerate("xyz")},
        **{
            f"fields.b{a}": f"1e-12 * ({first[i]} * cos({phase}) + {second[i]} * sin({phase}))"
            for i, a in enumerate("xyz")
        },
        "numerics": {"translate": False, "accelerate": False},
        "time.step": 0.4,
    }
    simulation = after(case)
    before = simulation.subdomain.fields()["B1"]
    simulation.advance(1, np.inf)
    waves = [
        np.tensordot(first + 1j * second, b, 1)
        for b in (before, simulation.subdomain.fields()["B1"])
    ]
    wavenumber = 2 * np.pi * np.linalg.norm(direction) / 1e6
    frequency = 5e-9 * wavenumber**2 / (constants.mu_0 * constants.e * 1e6)
    assert np.angle(np.vdot(*waves)) == approx(frequency * 0.4, rel=0.04)


def test_e_is_the_motional_field_and_that_of_the_electrons_pressure(after):
    peak = MAXWELLIAN | {
        "density": "1e6 * (1 + 0.1 * sin(2 * pi * x / lx))",
        "velocity": [0, 5e4, 0],
    }
    case = alone([peak], box(10, 1e6), sparse={"threshold": 1e-18}) | STREAMING
    case |= {"grid": {"nx": 64, "x": [0, 1e6]}, "background.bz": 4e-9}
    case["ohm"] = {"electrons": {"temperature": 1e6, "density": 1e6, "index": 2.0}}
    phase = 2 * np.pi * (np.arange(64) + 0.5) / 64
    gradient = 2 * constants.k * 1e6 / constants.e * 0.1 * 2 * np.pi / 1e6 * np.cos(phase)
    assert after(case).subdomain.fields()["E"][0].ravel() == approx(
        -5e4 * 4e-9 - gradient, abs=3e-7
    )


def test_the_step_follows_the_fastest_block_and_the_gyration(after):
    case = alone([MAXWELLIAN], box(4, 6e5, wall_margin=0)) | {"grid": {"nx": 4, "x": [0, 4e6]}}
    assert after(case).scalars()["dt"] == approx(0.895 * 1e6 / (6e5 - 3.75e4))
    strong = {"background.bz": 2e-8, "numerics.advance_fields": False}
    turning = after(case | strong | {"time.acceleration_subcycles": 3})
    assert turning.scalars()["dt"] == approx(0.895 * 3 * np.radians(25) / (RATIO * 2e-8))


def test_a_threshold_can_follow_the_density(after):
    def blocks(sparse):
        case = alone([MAXWELLIAN], box(12, 8e5), sparse=sparse) | STREAMING
        return after(case | {"time.step": 1.0}, 1).scalars()["blocks_0"]

    dynamic = {"by": "density", "values": [0, 2e6], "thresholds": [1e-12, 3e-12]}
    assert blocks({"dynamic": dynamic}) == blocks({"threshold": 2e-12}) < blocks({}) / 2


def test_content_near_the_velocity_wall_gets_a_warning_and_then_stops_the_run(after):
    peaks = [MAXWELLIAN | {"velocity": [speed, 0, 0]} for speed in (-5e5, 5e5)]
    grid = {"blocks": [20, 12, 10], "vx": [-2e6, 2e6], "vy": [-1.05e6, 1.05e6], "vz": [-1e6, 1e6]}
    simulation = after(alone(peaks, grid) | {"background.bz": 5e-9, "time.step": 0.2})
    assert not simulation.warnings
    with pytest.raises(
        RunError, match=r"ion has come within 0 blocks of the low vy wall.*at least"
    ):
        simulation.advance(50, np.inf)
    assert "within 1 blocks" in simulation.warnings[0]


def test_ions_that_outrun_a_fixed_step_stop_the_run(after):
    peaks = [MAXWELLIAN | {"velocity": [0, speed, 0]} for speed in (-8e5, 8e5)]
    case = alone(peaks, box(16, 2e6)) | {"grid": {"nx": 2, "x": [0, 4e5]}, "background.bz": 5e-9}
    with pytest.raises(RunError, match="fastest ions cross"):
        after(case | {"time.step": 0.2}, 50)


def test_a_case_with_no_limit_on_its_step_is_refused(after):
    with pytest.raises(InputError, match="nothing limits the step"):
        after(alone([MAXWELLIAN], box(8, 8e5)))
