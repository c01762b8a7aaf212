"""A sheared E x B flow turns each mode: kx(t) = kx(0) - gamma_E ky t."""

import numpy as np
import pytest
from pytest import approx
from scipy.signal import convolve2d
from scipy.special import i0e, j0

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.gyrokinetic.setup.grids import maxwellian

pytestmark = pytest.mark.usefixtures("no_figures")

# With no gradients, and ions so slow that they stay where they are, the flow is all that acts.
FROZEN = {
    "geometry.kind": "slab",
    "grid": {"nkx": 21, "nky": 2, "nz": 4, "nv": 24, "nmu": 24, "ky_min": 0.2, "turns": 1000},
    "species": [{"name": "ion"}],
    "numerics.z_diffusion": 0.0,
    "time": {"end": 3.0, "step": 0.01},
}


@pytest.mark.parametrize("rate", [1.3, -0.4])
@pytest.mark.parametrize("mode", ["linear", "nonlinear"])
def test_a_single_mode_turns_at_the_rate_of_the_flow(start, mode, rate):
    simulation = start("cyclone_adiabatic", FROZEN | {"mode": mode, "plasma.shearing_rate": rate})
    grids, ky = simulation.grids, 0.4
    f = maxwellian(grids.u([0], np.arange(24)).T[..., None], 2) * maxwellian(grids.v, 1)

    def one_mode(offset, shape):
        rows = grids.ky[offset[0] : offset[0] + shape[0], None, None, None, None, None]
        return np.broadcast_to((rows == ky) * (grids.kx == 0)[:, None] * f, shape)

    for subdomain in simulation.subdomains:
        subdomain.set_h(one_mode)
        subdomain.solver.solve_for_fields()
    while not simulation.finished:
        simulation.advance(37, np.inf)
        stored = {chunk.name: chunk.block for chunk in simulation.snapshot().chunks}
        kx = -rate * ky * (simulation.time - 0.005)  # the middle of the last step
        # A Maxwellian of gyrocentres has the density exp(-b / 2).
        b = kx**2 + ky**2
        x, y = np.meshgrid(
            *((np.arange(n) / n - 0.5) * 10 * np.pi for n in stored["phi"].shape[:0:-1])
        )
        expected = 2 * np.exp(-b / 2) / (2 - i0e(b)) * np.cos(kx * x + ky * y)
        np.testing.assert_allclose(stored["phi"][0], expected, atol=2e-4)
        place = abs(stored["phi_k"][0, -1]).argmax()
        assert grids.kx[place] + stored["kx_offset"][-1] == approx(kx)


@pytest.mark.parametrize(("nkx", "nky"), [(7, 3), (11, 5)])
@pytest.mark.parametrize("time", [0.27, -1.41, 40.3])
def test_the_bracket_couples_the_modes_whose_wavenumbers_add_up(start, nkx, nky, time):
    more = {"grid.nkx": nkx, "grid.nky": nky, "initial.random_phases": True, "plasma.beta": 0.0}
    simulation = start("nonlinear_short", more | {"plasma.shearing_rate": 1.0, "time.step": 1e-4})
    (subdomain,), grids, z, mu, v = simulation.subdomains, simulation.grids, 9, 3, 11
    subdomain.solver.shear_clock = time, time
    subdomain.solver.solve_for_fields()

    # On a grid of the first kx, wide enough for every row.
    moves = np.rint(-grids.ky * time / grids.kx_min).astype(int)
    half = nkx // 2 + abs(moves).max()
    places = half + np.arange(nkx) - nkx // 2 - moves[:, None]
    kx = grids.kx_min * (places - half) - grids.ky[:, None] * time

    def whole_plane(rows):
        upper = np.zeros((nky + 1, 2 * half + 1), complex)
        np.put_along_axis(upper, places, rows, axis=1)
        return np.concatenate([upper[:0:-1, ::-1].conj(), upper])

    line, ky = grids.line, grids.ky[:, None]
    k_perp = np.sqrt(line.gxx[z] * kx**2 + 2 * line.gxy[z] * kx * ky + line.gyy[z] * ky**2)
    x = j0(k_perp * mu * grids.du[z] / line.b[z]) * subdomain.fields[z, ..., 0]
    h = next(subdomain.h_chunks()).block[:, 1, z, mu, :, v]
    x_x, x_y, h_x, h_y = (whole_plane(1j * k * a) for a in (x, h) for k in (kx, ky))
    expected = convolve2d(x_y, h_x, "same") - convolve2d(x_x, h_y, "same")
    expected = np.take_along_axis(expected[nky:], places, axis=1)

    subdomain.solver.run_alone("bracket", 0.0)
    obtained = next(subdomain.h_chunks()).block[:, 1, z, mu, :, v]
    np.testing.assert_allclose(obtained, expected, atol=1e-11 * abs(expected).max())


def test_every_linear_term_sees_the_offset(start):
    """A row that is a third of a place off its grid lies on a grid three times as fine."""
    common = {"mode": "linear", "grid.nky": 1, "collisions.operator": "conserving"}
    common |= {"time.step": 0.002, "initial.random_phases": False}
    fine = start("nonlinear_short", common | {"grid.nkx": 15, "grid.twist": 3})
    slow = {"grid.nkx": 5, "grid.twist": 1, "plasma.shearing_rate": 1e-12}
    turned = start("nonlinear_short", common | slow)
    (ours,), (theirs,) = turned.subdomains, fine.subdomains
    time = fine.grids.kx_min / (1e-12 * fine.grids.ky_min)
    ours.solver.shear_clock = time, time
    h = next(theirs.h_chunks()).block[..., ::3, :]
    ours.set_h(lambda *_: h)
    for simulation in (fine, turned):
        simulation.advance(20, np.inf)
    np.testing.assert_allclose(ours.fields, theirs.fields[:, :, ::3], rtol=1e-8)


@pytest.mark.slow
def test_the_growth_rate_is_the_mean_over_whole_periods(run_example, load):
    grid = {"nkx": 7, "nky": 1, "ky_min": 0.3, "nz": 16, "nv": 16, "nmu": 6, "v_max": 3.5}
    more = {"grid": grid, "time": {"end": 145.0}, "output": {"history_interval": 0.25}}
    more |= {"plasma.shearing_rate": 0.25, "species[0].temperature_gradient": 12.0}
    result = run_example(load("cyclone_adiabatic", more | {"linear.stop_early": False}))
    period = 2 * np.pi * 0.8 / 0.25
    logs = np.interp(
        [3 * period, 7 * period], result.history["time"], np.log(result.history["phi2"])
    )
    assert result["converged"] == [True]
    assert result["growth_rate"] == approx(np.diff(logs) / (8 * period), rel=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "share"), [(0.25, 0.75), (0.5, 0.5)])
def test_shear_of_the_order_of_the_growth_rate_lowers_the_cyclone_heat_flux(
    run_example, rate, share
):
    """The fastest mode grows at 0.26. Without shear the flux is Dimits et al.'s 31.5, to 25%."""
    sheared = {"plasma.shearing_rate": rate, "species[0].amplitude": 1.0}
    assert run_example("cyclone-turbulence", sheared)["heat_flux"][0] < share * 31.5


def test_a_mode_that_leaves_the_grid_is_warned_of_and_has_no_growth_rate(run_example, load):
    case = load("cyclone_adiabatic", FROZEN | {"plasma.shearing_rate": 10.0})
    assert "off the kx grid from ky = 0.2 up" in estimate(case, 1).warnings[0]
    assert run_example(case)["converged"] == [False, False]


def test_a_run_of_too_few_periods_is_warned_of(load):
    grid = {"nkx": 5, "nz": 16, "nv": 16, "nmu": 6}
    case = load("cyclone-itg", {"grid": grid, "plasma.shearing_rate": 0.1})
    assert estimate(case, 1).warnings == []
    assert "periods of 50.3" in estimate(alfven.load(case, {"time.end": 300.0}), 1).warnings[0]


def test_one_kx_becomes_a_chain_that_is_no_shorter(load):
    grid = {"nky": 2, "ky_min": 0.2, "turns": 7, "nz": 7 * 12, "twist": 3}
    case = load("cyclone-itg", {"grid": grid, "plasma.shearing_rate": 0.1})
    assert (case.grid.nkx, case.grid.turns, case.grid.nz, case.grid.twist) == (13, 1, 12, 1)
    assert "has become a chain of 13" in estimate(case, 1).warnings[0]
    case = load("cyclone-itg", {"grid": {"ky": [0.3]}, "plasma.shearing_rate": 0.1})
    assert (case.grid.nkx, case.grid.ky, case.grid.ky_min) == (9, None, 0.3)


def test_a_list_of_ky_is_refused(load):
    with pytest.raises(InputError, match=r"plasma\.shearing_rate: .*Set grid\.nkx"):
        load("cyclone-itg", {"grid": {"ky": [0.2, 0.3]}, "plasma.shearing_rate": 0.1})
