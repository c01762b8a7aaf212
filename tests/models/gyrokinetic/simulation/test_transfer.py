"""The transfer of free energy, against its definition as a sum over triads."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.special import j0, jv

from alfven.errors import InputError
from alfven.models.gyrokinetic.results.transfer_plots import transfer_figures
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.scales import BALANCE, TransferLayout
from alfven.models.gyrokinetic.simulation.transfer_rates import local_rates

pytestmark = pytest.mark.usefixtures("no_figures")

NX, NY = 3, 3
SMALL = {"grid.nkx": 7, "grid.nky": NY, "grid.nz": 8, "grid.nv": 10, "grid.nmu": 5}
SMALL |= {"initial.random_phases": True, "numerics.z_scheme": "conservative", "grid.twist": 1}
SMALL |= {"numerics.precision": "double"}  # for the identities that hold to rounding
THREE_FIELDS = {"plasma.b_parallel": True, "plasma.beta": 0.1}
SHEARED = {"plasma.shearing_rate": 40.0}
MODES = list(product(range(-NX, NX + 1), range(NY + 1)))
ASKED = {"output.transfer": {"boundaries": [0.2], "triads": [[1, 0], [-2, 1]], "steps": 3}}


def whole_plane(half, sign=1):
    """From [ky][kx][...] for ky >= 0."""
    return np.concatenate([sign * half[:0:-1, ::-1].conj(), half])


def by_definition(simulation):
    """J_k^pq as [part][species][ky][kx][py][px], each over the whole plane."""
    grids, case, (subdomain,) = simulation.grids, simulation.case, simulation.subdomains
    line, fields = grids.line, subdomain.all_fields().transpose(3, 1, 2, 0)[..., None, None]
    kx = grids.kx + np.array(subdomain.solver.kx_offsets)[:, None]
    ky = grids.ky[:, None] + 0 * kx
    x, y = kx[..., None], ky[..., None]
    k_perp = np.sqrt(line.gxx * x**2 + 2 * line.gxy * x * y + line.gyy * y**2)[..., None, None]
    u, b = grids.u(slice(None), np.arange(case.grid.nmu))[..., None], line.b[:, None, None]
    maxwellian = np.exp(-(u**2 + grids.v**2) / 2) / (2 * np.pi) ** 1.5
    volumes = (grids.volumes(slice(None)) * line.jacobian[:, None] / line.jacobian.sum())[..., None]
    k = np.stack([whole_plane(kx, -1), whole_plane(ky, -1)], axis=-1)
    places = list(np.ndindex(k.shape[:2]))

    transfer = np.zeros((3, len(case.species), *k.shape[:2], *k.shape[:2]))
    for s, one in enumerate(case.species):
        a = k_perp * u * (one.temperature * one.mass) ** 0.5 / (abs(one.charge) * b)
        w = one.temperature / one.charge * u**2 / (2 * b) * (j0(a) + jv(2, a))
        factors = j0(a), -one.thermal_speed * grids.v * j0(a), w
        parts = [whole_plane(c * field) for c, field in zip(factors, fields, strict=False)]
        h = whole_plane(np.moveaxis(subdomain.own_h()[:, s], 3, 1))
        g = h + one.charge / one.temperature * maxwellian * sum(parts)
        weight = one.density * one.temperature * volumes / maxwellian
        for m, p in product(places, places):
            for q in map(tuple, np.argwhere(abs(k[m] + k[p] + k).max(axis=-1) < 1e-9)):
                cross = k[p][0] * k[q][1] - k[p][1] * k[q][0]
                for i, part in enumerate(parts):
                    summed = (weight * (part[p] * g[q] - part[q] * g[p]) * g[m]).sum().real
                    transfer[(i, s, *m, *p)] = cross * summed / 2
    return transfer, k


@pytest.mark.parametrize(
    "physics",
    [{"plasma.beta": 0.0}, {}, THREE_FIELDS | SHEARED],
)
def test_the_transfer_is_the_sum_over_triads_and_each_triad_keeps_its_free_energy(start, physics):
    keys = {"triads": MODES, "boundaries": [0.2]}
    simulation = start("nonlinear_short", SMALL | physics | {"output.transfer": keys})
    simulation.advance(7, np.inf)
    assert any(simulation.subdomains[0].solver.kx_moves) == ("plasma.shearing_rate" in physics)
    layout = TransferLayout(simulation.grids)
    rates = dict(local_rates(simulation.subdomains[0], layout))
    expected, k = by_definition(simulation)

    for part, exact in zip(layout.parts, expected, strict=False):
        rounding = {"rel": 0, "abs": 1e-12 * abs(exact).max()}
        assert abs(exact).max() > 1e-6
        into_modes = rates[f"transfer_{part}"]
        assert into_modes == approx(exact[:, NY:].sum(axis=(3, 4)), **rounding)
        assert into_modes[:, 0].sum(1) + 2 * into_modes[:, 1:].sum((1, 2)) == approx(0, **rounding)
        ours = np.empty_like(exact)
        for index, (x, y) in enumerate(MODES):
            ours[:, NY + y, NX + x] = triads = rates[f"triad_{index}_{part}"]
            ours[:, NY - y, NX - x] = triads[:, ::-1, ::-1]
        assert abs(ours - exact).max() < rounding["abs"]
        closed = abs(k[:, :, None, None, None, None] + k[:, :, None, None] + k).max(axis=-1) < 1e-9
        m, p, q = (tuple(place) for place in np.reshape(np.nonzero(closed), (3, 2, -1)))
        cycle = ours[:, *m, *p] + ours[:, *p, *q] + ours[:, *q, *m]
        assert abs(cycle).max() < rounding["abs"]

    scale = np.minimum(abs(np.arange(-NY, NY + 1)), 2)
    of_p, of_q = np.broadcast_arrays(
        scale, np.minimum(abs(np.add.outer(*[range(-NY, NY + 1)] * 2)), 2)
    )
    assert list(layout.scales) == ["zonal", "0 to 0.2", "above 0.2"]
    for p, q in layout.pairs:
        exact = np.einsum("asyxpw,yp->syx", expected, (of_p == p) & (of_q == q))[:, NY:]
        assert rates[f"transfer_from_{p}_{q}"] == approx(exact, abs=1e-12 * abs(expected).max())


@pytest.mark.parametrize(
    ("name", "physics"),
    [
        ("nonlinear_short", THREE_FIELDS),
        ("nonlinear_adiabatic", {"collisions.operator": "conserving"}),
    ],
)
def test_the_free_energy_of_each_mode_changes_by_its_sources(
    run_example, load, tmp_path, name, physics
):
    """Short steps follow those in which the perturbation reaches the ends of the tube.

    No k_perp is so small that the damping along z gives back its charge.
    """
    options, dt = {"output": tmp_path / "run", "restart": True}, 2e-6
    keys = (
        SMALL
        | physics
        | {"grid.ky_min": 0.4, "time": {"end": 100.0}, "output": {"snapshot_steps": 100}}
    )
    run_example(load(name, keys | {"output.history_steps": 100}), steps=200, **options)
    keys |= {"time.step": dt, "output.transfer": {"scales": False, "steps": 1}}
    keys["output.snapshot_steps"] = 5
    run = run_example(load(name, keys), steps=210, **options)
    before, after = run.snapshot(205), run.snapshot(210)
    change = (after["mode_free_energy"] - before["mode_free_energy"]) / (5 * dt)
    transfer = sum(after[key] for key in after if key.startswith("transfer_")).sum("species")
    sources = {key: after[f"mode_{key}"].sum("species") for key in BALANCE}
    error = float(abs(change - transfer - sum(sources.values())).max())
    assert error < 1e-5 * min(abs(transfer).max(), abs(sources["link_transfer"]).max())
    along_kx = abs(sources["link_transfer"].sum("kx")).max()
    assert along_kx < 1e-10 * abs(sources["link_transfer"]).max()
    total = after["mode_free_energy"].sum("kx") * np.where(after["ky"] > 0, 2, 1)
    assert float(total.sum()) == approx(float(run.history["free_energy"][-1]), rel=1e-12)


def test_asking_changes_no_number_and_threads_and_restarts_no_bit(run_example, load, tmp_path):
    plain = SMALL | SHEARED | {"output": {"snapshot_steps": 8, "history_steps": 2}}
    case, broken = (
        load("nonlinear_short", plain | ASKED),
        {"output": tmp_path / "a", "restart": True},
    )
    without = run_example(load("nonlinear_short", plain), steps=10, output=tmp_path / "b")
    unbroken = run_example(case, steps=20, threads=1)
    for steps, threads in ((10, 3), (20, 2)):
        restarted = run_example(case, steps=steps, threads=threads, **broken)
    assert restarted.snapshot(16).identical(unbroken.snapshot(16))
    assert "transfer" not in without.results
    assert restarted["transfer"]["total"] == unbroken["transfer"]["total"]

    added = run_example(case, steps=20, output=tmp_path / "b", restart=True)
    assert added.fields.identical(unbroken.fields)
    assert added.snapshot(16).attrs["transfer"]["since"] == approx(10 * 0.004)
    for name, column in unbroken.columns.items():
        np.testing.assert_array_equal(added.columns[name], column, err_msg=name)


def test_the_results_are_means_over_the_window_of_a_run_that_was_extended(
    run_example, load, tmp_path
):
    keys = SMALL | {"output": {"snapshot_steps": 4, "history_steps": 1}} | ASKED
    for end in (0.07, 0.08):
        case = load("nonlinear_short", keys | {"time.end": end})
        run = run_example(case, output=tmp_path / "run", restart=True)
    result = run["transfer"]
    first = round(result["window"][0] / 0.004)
    assert run["window"][0] - 1e-9 <= result["window"][0] < run["window"][0] + 4 * 0.004
    snapshots = [run.snapshot(step) for step in range(first + 4, 21, 4)]
    mean = sum(one["transfer_es"] + one["transfer_em"] for one in snapshots) / len(snapshots)
    total, between = np.array(result["total"]), np.array(result["between_scales"])
    assert total == approx(mean.sum("kx").values * [1, 2, 2, 2])
    assert between.sum(axis=(2, 3)) == approx(np.add.reduceat(total, [0, 1, 2], axis=1))
    cycle = between + between.transpose(0, 2, 3, 1) + between.transpose(0, 3, 1, 2)
    assert abs(cycle).max() < 1e-12 * abs(between).max()
    assert result["triads"][1]["total"] == approx(mean.values[:, 1, NX - 2])
    figures = [plot.name for plot in transfer_figures(case, run, run["window"][0])]
    assert figures == ["transfer", "scale_transfer", "triad_transfer"]


@pytest.mark.parametrize(
    ("name", "keys", "largest_ky"),
    [
        ("cyclone-turbulence", {}, {"zonal": 0, "turbulence": 0.825}),
        ("multiscale-reduced", {}, {"zonal": 0, "ion": 2, "electron": 4.875}),
        ("multiscale-reduced", {"species[1].mass": 4.0}, {"zonal": 0, "ion": 1, "electron": 4.875}),
    ],
)
def test_ion_scales_end_at_two_over_the_ions_larmor_radius(load, name, keys, largest_ky):
    grids = Grids(load(name, keys | {"output.transfer.scales": True}))
    scales = TransferLayout(grids).scales
    assert {key: grids.ky[modes.any(1)].max() for key, modes in scales.items()} == largest_ky


def test_scales_may_go_by_both_wavenumbers(load):
    grids = Grids(load("multiscale-reduced", {"output.transfer.wavenumber": "k"}))
    ions = TransferLayout(grids).scales["ion"]
    assert (ions[1:] == (grids.kx**2 + grids.ky[1:, None] ** 2 <= 4)).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"mode": "linear"}, 'output.transfer: needs mode = "nonlinear"'),
        (
            {"output.transfer.triads": [[5, 1]]},
            r"triads: \[5, 1\] is not on the grid. Use kx from -4",
        ),
        ({"output.transfer.triads": [[0, -1]]}, "ky from 0 to 3"),
        ({"output.transfer.boundaries": [2, 1]}, "boundaries: values must rise"),
        ({"output.transfer.scales": False}, "boundaries: has no meaning"),
    ],
)
def test_bad_keys_are_refused(load, keys, message):
    with pytest.raises(InputError, match=message):
        load("nonlinear_short", ASKED | keys)
