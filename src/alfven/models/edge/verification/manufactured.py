"""A manufactured solution of all five equations, on the mesh round an X-point.

The continuous equations are stated here anew in (R, Z), with derivatives by small differences.
Their rates of change at the solution are the forcing. A rim of fixed width is held at it.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from alfven.constants import eV, m_e, m_p
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.atomic.table import HYDROGEN_LOSS
from alfven.models.edge.setup.equations import ATOM_ENERGY, Plasma, mesh_of
from alfven.models.edge.setup.geometry import equilibrium_of
from alfven.models.edge.setup.species import Mixture
from alfven.models.edge.setup.stencils import factorise
from alfven.models.edge.step.jacobian import Jacobian
from alfven.native import core
from alfven.parallel.threads import start_threads

Array = Any
"""A real or complex array."""
Field = Callable[[Array], Array]
"""A function of R + i Z. Vectors in the poloidal plane are complex too."""
MASS, LOGARITHM = 2 * m_p, 12
D, NU, CHI, H = 3.0, 2.0, 5.0, 2e-4
DAMPING = 3e3
"""The damping towards the solution, in 1/s, against growing modes that the forcing excites."""

CASE = {
    "model": "edge",
    "grid": {"stretch": 1.0},
    "single_null": {
        "major_radius": 1.7,
        "toroidal_field": 2.0,
        "current": 1.2e6,
        "core": 0.8,
        "wall": 1.08,
        "private": 0.97,
    },
    "species": [{"element": "D", "rates": "simple", "source": 1e-30}],
    "sources": {"ion_power": 1e-30},
    "transport": {"diffusion": D, "viscosity": NU, "electron_chi": CHI, "ion_chi": CHI},
}


def _wave(scale: float, number: complex, phase: float) -> Field:
    return lambda x: scale * (1 + 0.2 * np.sin((np.conj(number) * x).real + phase))


density, atoms, speed = _wave(4e19, 2 + 1j, 0), _wave(1e16, 1 - 2j, 1), _wave(1e4, -1 + 2j, 2)
te, ti = _wave(10, 1 + 2j, 3), _wave(12, 2 - 1j, 4)


def gradient(f: Field, x: Array) -> Array:
    return (f(x + H) - f(x - H) + 1j * (f(x + 1j * H) - f(x - 1j * H))) / (2 * H)


def divergence(f: Field, x: Array) -> Array:
    by_r, by_z = f(x + H) - f(x - H), f(x + 1j * H) - f(x - 1j * H)
    return (by_r.real + by_z.imag) / (2 * H) + f(x).real / x.real


def dot(a: Array, b: Array) -> Array:
    return np.asarray((np.conj(a) * b).real)


def rates(x: Array, direction: Field) -> Array:
    """The rates of ln Te, ln Ti, ln n_atom, ln n and u. `direction` is the poloidal B / |B|."""

    def along(f: Field, y: Array) -> Array:
        return dot(direction(y), gradient(f, y))

    def across(f: Field, y: Array) -> Array:
        normal = 1j * direction(y) / abs(direction(y))
        return np.asarray(normal * dot(normal, gradient(f, y)))

    def flux(y: Array) -> Array:
        return direction(y) * density(y) * speed(y) - D * across(density, y)

    def exchange(y: Array) -> Array:
        return np.asarray(density(y) * 1.7e-14 * (0.3 * ti(y) / 2) ** 0.333)

    def pressure(t: Field) -> Field:
        return lambda y: eV * density(y) * t(y)

    def ion_time(y: Array) -> Array:
        return 2.1e13 * np.sqrt(2) * ti(y) ** 1.5 / (LOGARITHM * density(y))

    def electron_time(y: Array) -> Array:
        return 4.226 * 1.24 / 5.24 * 3.5e11 * te(y) ** 1.5 / (LOGARITHM * density(y))

    def heating(t: Field, factor: float, time: Field, mass: float) -> Array:
        def heat_flux(y: Array) -> Array:
            conducted = -factor * pressure(t)(y) * time(y) / mass * eV * along(t, y)
            limit = 0.2 * pressure(t)(y) * np.sqrt(eV * t(y) / mass)
            parallel = direction(y) * conducted / (1 + abs(conducted) / limit)
            return parallel + eV * (2.5 * t(y) * flux(y) - density(y) * CHI * across(t, y))

        return speed(x) * along(pressure(t), x) - divergence(heat_flux, x)

    def stress(y: Array) -> Array:
        share = -0.96 * ion_time(y) * along(speed, y)
        return pressure(ti)(y) * share / np.hypot(1, share / 0.5)

    n, u = density(x), speed(x)
    ionised = n * atoms(x) * 3e-14 * te(x) ** 2 / (300 + te(x) ** 2)
    gain = ionised - divergence(flux, x)
    diffused = divergence(
        lambda y: gradient(lambda w: eV * atoms(w) * ti(w), y) / (MASS * exchange(y)), x
    )
    force = (
        -along(pressure(te), x) - along(pressure(ti), x) - MASS * dot(flux(x), gradient(speed, x))
    )
    force += divergence(
        lambda y: MASS * density(y) * NU * across(speed, y) - direction(y) * stress(y), x
    )
    force -= MASS * u * (ionised + atoms(x) * exchange(x))
    to_ions = 3 * m_e / MASS * n**2 * LOGARITHM * eV * (te(x) - ti(x)) / (3.44e11 * te(x) ** 1.5)
    to_ions += D / n * dot(across(density, x), gradient(pressure(te), x))
    electrons = heating(te, 3.16, electron_time, m_e) - to_ions - HYDROGEN_LOSS * eV * ionised
    ions = (
        heating(ti, 3.9, ion_time, MASS) + to_ions + ionised * (ATOM_ENERGY * eV + MASS * u**2 / 2)
    )
    ions += MASS * n * NU * abs(across(speed, x)) ** 2 - stress(x) * along(speed, x)
    heats = [
        power / (1.5 * pressure(t)(x)) - gain / n for power, t in ((electrons, te), (ions, ti))
    ]
    return np.array(
        [
            *heats,
            (diffused - ionised) / atoms(x),
            gain / n,
            force / (MASS * n * core.edge.unit_speed),
        ]
    )


def _errors(case: EdgeCase, nx: int, ny: int) -> Array:
    """Each unknown's error, as the root mean square over the volume."""
    assert case.single_null
    mesh, equilibrium = mesh_of(case, nx, ny), equilibrium_of(case.single_null)
    plasma, centres = Plasma(case, mesh, Mixture(case)), mesh.centres @ [1, 1j]
    faces = mesh.ends[: mesh.x_faces].mean(axis=1) @ [1, 1j]

    def field(x: Array) -> Array:
        _, by_r, by_z = equilibrium.flux(x.real, x.imag)
        return np.asarray(
            (by_z - 1j * by_r)
            / np.linalg.norm(
                [by_r, by_z, equilibrium.f(equilibrium.core_psi_n(x.real, x.imag))], axis=0
            )
        )

    sign = np.sign(dot(field(centres[:1]), centres[1] - centres[0]))
    forcing = rates(centres, lambda x: sign * field(x))
    forcing[4] = rates(faces[: mesh.cells], lambda x: sign * field(x))[4]
    plasma.t[:], plasma.n[:], plasma.u[1] = (
        [te(centres), ti(centres)],
        [atoms(centres), density(centres)],
        speed(faces),
    )

    held = np.ones(mesh.shape, bool)
    held[ny // 8 : -ny // 8, nx // 32 : -nx // 32] = False
    jacobian, error = Jacobian(plasma), np.zeros(forcing.size)
    free = np.flatnonzero(np.repeat(~held, plasma.fields)[jacobian.order])
    unknowns = jacobian.order[free]
    for _ in range(8):
        left, step = forcing.T.ravel() - plasma.rates() + DAMPING * error, np.zeros_like(error)
        step[unknowns] = factorise(
            sparse.csc_array(jacobian()[free][:, free] - DAMPING * sparse.eye_array(len(free)))
        ).solve(left[unknowns])
        plasma.equations.change(step)
        error += step
        if abs(step).max() < 1e-6:
            break
    return np.asarray(np.sqrt(np.average(error.reshape(mesh.cells, -1) ** 2, 0, mesh.volume)))


def order(comm: Any, threads: int | None, nx: int) -> dict[str, Any]:
    start_threads(comm, threads)
    case = EdgeCase.model_validate(CASE)
    coarse, fine = (_errors(case, n, n // 8) for n in (nx, 2 * nx))
    return {"order": np.log2(coarse / fine), "error": fine}
