"""A manufactured solution of all six equations, round an X-point and up to tilted targets.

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
from alfven.models.edge.setup.equations import Plasma, mesh_of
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
"""The least damping towards the solution, in 1/s, against modes that the forcing excites."""

FLOOR = -1.25
"""The height of the targets, which the legs meet at about 60 degrees."""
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
        "vessel": [[0.9, FLOOR], [2.5, FLOOR], [2.5, 1.3], [0.9, 1.3]],
    },
    "species": [{"element": "D", "rates": "simple", "source": 1e-30}],
    "neutrals": {"momentum": True},
    "sources": {"ion_power": 1e-30},
    "transport": {"diffusion": D, "viscosity": NU, "electron_chi": CHI, "ion_chi": CHI},
}


def _wave(scale: float, number: complex, phase: float) -> Field:
    return lambda x: scale * (1 + 0.2 * np.sin((np.conj(number) * x).real + phase))


density, atoms, speed = _wave(4e19, 2 + 1j, 0), _wave(1e18, 1 - 2j, 1), _wave(1e4, -1 + 2j, 2)
te, ti, atom_speed = _wave(10, 1 + 2j, 3), _wave(12, 2 - 1j, 4), _wave(5e3, 1 + 1j, 5)


def gradient(f: Field, x: Array) -> Array:
    return (f(x + H) - f(x - H) + 1j * (f(x + 1j * H) - f(x - 1j * H))) / (2 * H)


def divergence(f: Field, x: Array) -> Array:
    by_r, by_z = f(x + H) - f(x - H), f(x + 1j * H) - f(x - 1j * H)
    return (by_r.real + by_z.imag) / (2 * H) + f(x).real / x.real


def dot(a: Array, b: Array) -> Array:
    return np.asarray((np.conj(a) * b).real)


def pressure(t: Field) -> Field:
    return lambda x: eV * density(x) * t(x)


def ion_time(x: Array) -> Array:
    return 2.1e13 * np.sqrt(2) * ti(x) ** 1.5 / (LOGARITHM * density(x))


def electron_time(x: Array) -> Array:
    return 4.226 * 1.24 / 5.24 * 3.5e11 * te(x) ** 1.5 / (LOGARITHM * density(x))


def ionisation(x: Array) -> Array:
    return density(x) * 3e-14 * te(x) ** 2 / (300 + te(x) ** 2)


def exchange(x: Array) -> Array:
    return density(x) * 1.7e-14 * (0.3 * ti(x) / 2) ** 0.333


def atom_collisions(x: Array) -> Array:
    return exchange(x) + ionisation(x) + np.sqrt(eV * ti(x) / MASS) / 0.25


def atom_pressure(x: Array) -> Array:
    return eV * atoms(x) * ti(x)


def atom_viscosity(x: Array) -> Array:
    return atom_pressure(x) / atom_collisions(x)


def effusion(x: Array) -> Array:
    return atoms(x) * np.sqrt(eV * ti(x) / (2 * np.pi * MASS))


class Equations:
    """The continuous equations. `direction` is the poloidal field over |B|."""

    def __init__(self, direction: Field) -> None:
        self.direction = direction

    def along(self, f: Field, x: Array) -> Array:
        return dot(self.direction(x), gradient(f, x))

    def across(self, f: Field, x: Array) -> Array:
        normal = 1j * self.direction(x) / abs(self.direction(x))
        return np.asarray(normal * dot(normal, gradient(f, x)))

    def flux(self, x: Array) -> Array:
        return self.direction(x) * density(x) * speed(x) - D * self.across(density, x)

    def atom_flux(self, x: Array) -> Array:
        slope, b = gradient(atom_pressure, x), self.direction(x)
        mobility = 1 / (MASS * atom_collisions(x))
        limiting = 1 / np.hypot(1, mobility * abs(slope) / effusion(x))
        return b * atoms(x) * atom_speed(x) - limiting * mobility * (slope - b * dot(b, slope))

    def atom_heat_flux(self, x: Array) -> Array:
        free = -2.5 * atom_viscosity(x) / MASS * gradient(ti, x)
        limited = free / np.hypot(1, abs(free) / (2 * ti(x) * effusion(x)))
        return eV * (2.5 * ti(x) * self.atom_flux(x) + limited)

    def stress(self, x: Array) -> Array:
        share = -0.96 * ion_time(x) * self.along(speed, x)
        return pressure(ti)(x) * share / np.hypot(1, share / 0.5)

    def heating(self, t: Field, factor: float, time: Field, mass: float, x: Array) -> Array:
        def heat_flux(y: Array) -> Array:
            conducted = -factor * pressure(t)(y) * time(y) / mass * eV * self.along(t, y)
            limit = 0.2 * pressure(t)(y) * np.sqrt(eV * t(y) / mass)
            parallel = self.direction(y) * conducted / (1 + abs(conducted) / limit)
            anomalous = density(y) * CHI * self.across(t, y)
            return parallel + eV * (2.5 * t(y) * self.flux(y) - anomalous)

        return speed(x) * self.along(pressure(t), x) - divergence(heat_flux, x)

    def powers(self, x: Array) -> tuple[Array, Array]:
        """What the electrons gain, and what the ions and atoms do."""
        n, ionised = density(x), atoms(x) * ionisation(x)
        to_ions = (
            3 * m_e / MASS * n**2 * LOGARITHM * eV * (te(x) - ti(x)) / (3.44e11 * te(x) ** 1.5)
        )
        to_ions += D / n * dot(self.across(density, x), gradient(pressure(te), x))
        electrons = self.heating(te, 3.16, electron_time, m_e, x) - HYDROGEN_LOSS * eV * ionised
        ions = self.heating(ti, 3.9, ion_time, MASS, x) - self.stress(x) * self.along(speed, x)
        ions += MASS * n * NU * abs(self.across(speed, x)) ** 2
        ions += MASS * (ionised / 2 + atoms(x) * exchange(x)) * (speed(x) - atom_speed(x)) ** 2
        ions += atom_speed(x) * self.along(atom_pressure, x) - divergence(self.atom_heat_flux, x)
        ions += atom_viscosity(x) * abs(gradient(atom_speed, x)) ** 2
        return electrons - to_ions, ions + to_ions

    def forces(self, x: Array) -> tuple[Array, Array]:
        """On the ions and on the atoms."""

        def shear(y: Array) -> Array:
            anomalous = MASS * density(y) * NU * self.across(speed, y)
            return anomalous - self.direction(y) * self.stress(y)

        drag = MASS * atoms(x) * (speed(x) - atom_speed(x))
        ions = divergence(shear, x) - self.along(pressure(te), x) - self.along(pressure(ti), x)
        ions -= MASS * dot(self.flux(x), gradient(speed, x)) + drag * (ionisation(x) + exchange(x))
        gas = divergence(lambda y: atom_viscosity(y) * gradient(atom_speed, y), x)
        gas -= self.along(atom_pressure, x) + MASS * dot(self.atom_flux(x), gradient(atom_speed, x))
        return ions, gas + drag * exchange(x)

    def rates(self, centres: Array, faces: Array) -> Array:
        """The rates of ln Te, ln Ti, ln n_atom and ln n in the cells, and of both u on faces."""
        n, n_atom, ionised = density(centres), atoms(centres), atoms(centres) * ionisation(centres)
        gain = ionised - divergence(self.flux, centres)
        atom_gain = -ionised - divergence(self.atom_flux, centres)
        (electrons, ions), (on_ions, on_atoms) = self.powers(centres), self.forces(faces)
        inertia = MASS * core.edge.unit_speed
        return np.array(
            [
                (electrons / (1.5 * eV * te(centres)) - gain) / n,
                (ions / (1.5 * eV * ti(centres)) - gain - atom_gain) / (n + n_atom),
                atom_gain / n_atom,
                gain / n,
                on_ions / (inertia * density(faces)),
                on_atoms / (inertia * atoms(faces)),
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
    forcing = Equations(lambda x: sign * field(x)).rates(centres, faces[: mesh.cells])
    plasma.t[:], plasma.n[:] = [te(centres), ti(centres)], [atoms(centres), density(centres)]
    plasma.u[:] = atom_speed(faces), speed(faces)

    held = np.ones(mesh.shape, bool)
    held[ny // 8 : -ny // 8, nx // 32 : -nx // 32] = False
    jacobian, error = Jacobian(plasma), np.zeros(forcing.size)
    free = np.flatnonzero(np.repeat(~held, plasma.fields)[jacobian.order])
    unknowns = jacobian.order[free]
    plasma.rates()
    damping = DAMPING + abs(forcing.T.ravel())
    matrix = jacobian()[free][:, free] - sparse.diags_array(damping[unknowns])
    factors = factorise(sparse.csc_array(matrix))
    for _ in range(40):
        left, step = forcing.T.ravel() - plasma.rates() + damping * error, np.zeros_like(error)
        step[unknowns] = factors.solve(left[unknowns])
        plasma.equations.change(step)
        error += step
        if abs(step).max() < 1e-3 * abs(error).max():
            break
    return np.asarray(np.sqrt(np.average(error.reshape(mesh.cells, -1) ** 2, 0, mesh.volume)))


def order(comm: Any, threads: int | None, nx: int) -> dict[str, Any]:
    start_threads(comm, threads)
    case = EdgeCase.model_validate(CASE)
    coarse, fine = (_errors(case, n, n // 8) for n in (nx, 2 * nx))
    return {"order": np.log2(coarse / fine), "error": fine}
