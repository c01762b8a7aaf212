"""Identities of the discrete equations, on rough states that are far from steady."""

import numpy as np
import pytest
from pytest import approx
from scipy.constants import e

from alfven.models.edge.results import ledger
from alfven.models.edge.step.jacobian import Jacobian

SMALL = {"grid": {"nx": 16, "ny": 4}}


def roughened(plasma):
    random = np.random.default_rng(0)
    plasma.n[:] = 1e17 * random.uniform(1, 3, plasma.n.shape) / (1 + plasma.mixture.charge[:, None])
    plasma.n[1] *= 200
    plasma.t[:] = random.uniform(10, 40, plasma.t.shape)
    moving = (plasma.mixture.charge > 0) | (plasma.mixture.element < plasma.case.hydrogens)
    plasma.u[:] = 1e4 * random.normal(size=plasma.u.shape) * moving[:, None]
    return plasma


def test_all_forces_on_resting_ions_sum_to_the_pressure_gradient(plasma_of):
    plasma = roughened(plasma_of("iter-divertor", SMALL))
    mesh, charge, faces = (
        plasma.mesh,
        plasma.mixture.charge,
        np.flatnonzero(plasma.mesh.outward == 0),
    )
    faces = faces[(faces < mesh.x_faces) & (faces % mesh.nx > 0) & (faces % mesh.nx < mesh.nx - 2)]
    plasma.u[:] = plasma.views["diffusivity"][:] = 0
    plasma.rates()
    pressure = e * (charge @ plasma.n * plasma.t[0] + (charge > 0) @ plasma.n * plasma.t[1])
    due = (mesh.area * mesh.pitch)[faces] * (pressure[mesh.low] - pressure[mesh.high])[faces]
    assert plasma.views["force"][charge > 0].sum(axis=0)[faces] == approx(due, rel=1e-11)


@pytest.mark.parametrize("keys", [{}, {"neutrals.momentum": False}, {"drifts": {}}])
@pytest.mark.parametrize("kinetic", [False, True])
def test_no_term_makes_or_loses_energy(plasma_of, kinetic, keys):
    """The gain of heat, kinetic and electric energy is what the ledger leaves over."""
    plasma = roughened(plasma_of("iter-divertor", SMALL | keys))
    views, mesh = plasma.views, plasma.mesh
    if plasma.case.drifts:
        random = np.random.default_rng(1)
        views["potential"][:] = random.uniform(40, 120, mesh.cells)
        views["parallel_current"][:] = random.normal(0, 100, mesh.x_faces)
    if kinetic or not plasma.case.fluid_atoms:
        plasma.u[plasma.mixture.charge == 0] = 0
    if kinetic:
        plasma.equations.set_kinetic(True)
        views["drift"][:], views["following"][:], views["warming"][:] = 3e3, 0.4, 0.6
    plasma.rates()
    interior = mesh.outward[: mesh.x_faces] == 0
    squares = (plasma.u[:, mesh.faces[:, :2]] ** 2).mean(axis=2)
    gain = views["energy"].sum() + (views["force"] * plasma.u)[:, interior].sum()
    gain += plasma.mixture.mass @ (views["particles"] * squares).sum(axis=1) / 2
    gain += views["potential"][0] @ (views["current"][0, mesh.faces] @ [1, -1, 1, -1])
    balance = ledger.power_balance(plasma)
    assert balance["power_error"] * balance["power_in"] == approx(gain, rel=1e-10)


def test_the_jacobian_misses_no_entry_at_the_cuts(plasma_of):
    species = [{"element": name, "core_density": 1e19} for name in "DT"]
    plasma = roughened(
        plasma_of(
            "single-null-divertor", SMALL | {"species": species, "solver.convection": "upwind"}
        )
    )
    rates, jacobian = plasma.rates(), Jacobian(plasma)
    matrix, direction = jacobian(), np.random.default_rng(1).normal(size=len(rates))
    plasma.equations.change(1e-7 * direction)
    slope, direction = ((plasma.rates() - rates) / 1e-7)[jacobian.order], direction[jacobian.order]
    assert (abs(matrix @ direction - slope) <= 1e-3 * (abs(matrix) @ abs(direction))).all()
