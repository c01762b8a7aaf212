"""A smooth perturbation in closed form, on which a term must agree with its continuous formula."""

import numpy as np
import pytest
from scipy.special import j0, jv

from alfven.models.gyrokinetic.setup.geometry.equilibria import field_line

GRID = {"nkx": 3, "nky": 1, "ky_min": 0.2, "turns": 1, "nz": 96, "nv": 64, "nmu": 32, "v_max": 5.0}
STEP = 1e-3


class Smooth:
    """The electrons of `nonlinear_short`, at one kx and ky.

    Its functions take z, v and w, which is the perpendicular speed where B = 1.
    """

    def __init__(self, simulation, width):
        (self._subdomain,), self.grids, self.case = (
            simulation.subdomains,
            simulation.grids,
            simulation.case,
        )
        self.species, self.width = self.case.species[0], width
        self.kx, self.ky = self.grids.kx[-1], self.grids.ky[0]
        w = np.linspace(0, self.case.grid.v_max, self.case.grid.nmu)
        self.points = self.z, self.w, self.v = np.ix_(self.grids.z, w, self.grids.v)
        self.t_over_e = self.species.temperature / self.species.charge
        self.along_line = self.species.thermal_speed / (self.line("b") * self.line("jacobian"))
        self.mu_b = self.at(self.u) ** 2 / 2

    def line(self, name, z=None):
        z = self.z if z is None else z
        return getattr(field_line(self.case, z.ravel()), name).reshape(z.shape)

    def u(self, z, w, _v):
        return w * np.sqrt(self.line("b", z)) if self.case.grid.perpendicular == "mu" else w

    def maxwellian(self, z, w, v):
        energy = (self.u(z, w, v) ** 2 + v**2) / 2 + self.potential_energy(z)
        return np.exp(-energy) / (2 * np.pi) ** 1.5

    def radius(self, z):
        """R, where the surfaces are Miller's circles."""
        return 1 + self.case.geometry.epsilon * np.cos(z)

    def equilibrium_potential(self, z, x=0.0):
        """Phi of two species, at the major radius of z on a surface that lies x further out."""
        if not (omega := self.case.plasma.centrifugal_frequency):
            return 0 * z
        omega -= x * self.case.plasma.rotation_gradient
        outer = self.radius(0) + x / np.sqrt(self.line("gxx", np.zeros(1)))
        electron, ion = self.case.species
        cold, hot = (s.temperature * (1 - x * s.temperature_gradient) for s in (electron, ion))
        inertia = (ion.mass / hot - electron.mass / cold) / (1 / hot + 1 / cold)
        return inertia * omega**2 * (self.radius(z) ** 2 - outer**2) / 2

    def potential_energy(self, z, *_velocity):
        spread = self.radius(z) ** 2 - self.radius(0) ** 2
        centrifugal = self.species.mass * self.case.plasma.centrifugal_frequency**2 * spread / 2
        electric = self.species.charge * self.equilibrium_potential(z)
        return (electric - centrifugal) / self.species.temperature

    def vectors(self):
        """k and b along R, Z and the toroidal angle, as [z][1][1][3], on Miller's circles."""
        z, geometry = self.z[..., None], self.case.geometry
        normal = np.concatenate([np.cos(z), np.sin(z), 0 * z], axis=-1)
        toroidal = np.array([0, 0, 1.0])
        grad_x = np.sqrt(self.line("gxx", z)) * normal
        poloidal = geometry.epsilon / geometry.q * np.cross(toroidal, grad_x)
        field = (toroidal + poloidal) / self.radius(z)
        grad_y = (self.line("gxy", z) * grad_x + np.cross(field, grad_x)) / self.line("gxx", z)
        return self.kx * grad_x + self.ky * grad_y, field / self.line("b", z)

    def k_perp_rho(self, z, _w, _v):
        gxx, gxy, gyy, b = (self.line(name, z) for name in ("gxx", "gxy", "gyy", "b"))
        k_perp = np.sqrt(gxx * self.kx**2 + 2 * gxy * self.kx * self.ky + gyy * self.ky**2)
        return k_perp * np.sqrt(self.species.temperature * self.species.mass) / b

    def phi(self, z):
        return (0.7 + 0.4j * z) * np.exp(-((z / self.width) ** 2))

    def apar(self, z):
        return (0.03j - 0.05 * z) * np.exp(-((z / self.width) ** 2))

    def bpar(self, z):
        return (0.3 - 0.2j * z) * np.exp(-((z / self.width) ** 2))

    def psi(self, z, w, v):
        """2 J1(a) / a is J0 + J2."""
        u = self.u(z, w, v)
        a, mu = self.k_perp_rho(z, w, v) * u, u**2 / (2 * self.line("b", z))
        return j0(a) * self.phi(z) + self.t_over_e * mu * (j0(a) + jv(2, a)) * self.bpar(z)

    def psi_a(self, z, w, v):
        """v_s v J0 A."""
        gyro_average = j0(self.k_perp_rho(z, w, v) * self.u(z, w, v))
        return self.species.thermal_speed * v * gyro_average * self.apar(z)

    def f(self, z, w, v):
        shape = 1 + (0.5 - 0.3j) * v + 0.2j * self.u(z, w, v) ** 2 + 0.1 * v**2
        return shape * np.exp(1j * z - (z / self.width) ** 2) * self.maxwellian(z, w, v)

    def g(self, *point):
        return self.f(*point) + self.maxwellian(*point) * self.psi(*point) / self.t_over_e

    def at(self, function):
        return function(*self.points)

    def derivative(self, axis, function, step=STEP):
        """Another function of (z, w, v). With a cell for `step` it is a difference of the grid."""

        def shifted(point, by):
            return function(
                *(x + by * (name == axis) for name, x in zip("zwv", point, strict=True))
            )

        return lambda *point: (shifted(point, step / 2) - shifted(point, -step / 2)) / step

    def slope(self, axis, function, order=1, step=STEP):
        for _ in range(order):
            function = self.derivative(axis, function, step)
        return self.at(function)

    def rate(self, term):
        """The solver's dh/dt from one term, as [z][w][v]."""
        subdomain, z = self._subdomain, self.grids.z
        h = np.zeros_like(subdomain.own_h())
        e = self.at(self.maxwellian) / self.t_over_e
        h[0, 0, :, :, -1] = self.at(self.f) + e * self.at(self.psi_a)
        subdomain.solver.write((0, 0, 0, 0), h)
        subdomain.fields[...] = 0
        subdomain.fields[:, 0, -1] = np.stack([self.phi(z), self.apar(z)], axis=1)
        subdomain.by_name["bpar"][...] = 0
        subdomain.by_name["bpar"][:, 0, -1] = self.bpar(z)
        subdomain.solver.apply_term(term)
        return subdomain.own_h()[0, 0, :, :, -1]

    def agrees(self, term, formula, tolerance=2e-3):
        """The default tolerance is for differences of fourth order."""
        formula = np.broadcast_to(formula, (rate := self.rate(term)).shape)
        assert abs(formula).max() > 0
        np.testing.assert_allclose(rate, formula, rtol=0, atol=tolerance * abs(formula).max())


@pytest.fixture
def smooth(start):
    """`smooth(scheme, overrides)`. With the default `width` it has died away at the line's ends."""

    def state(scheme="conservative", overrides=None, width=0.6):
        keys = {f"grid.{key}": value for key, value in GRID.items()}
        keys |= {"mode": "linear", "numerics.z_scheme": scheme, "time.step": 1e-5}
        keys |= {"species[0].mass": 0.5, "grid.twist": 2, "plasma.b_parallel": True}
        return Smooth(start("nonlinear_short", keys | (overrides or {})), width)

    return state


@pytest.fixture
def rotating(smooth):
    """The same in a plasma that rotates, on Miller's circles."""
    keys = {"geometry.kind": "miller", "geometry.epsilon": 0.3, "species[1].mass": 2.0}
    return smooth(
        overrides=keys | {"plasma.rotation_frequency": 0.7, "plasma.rotation_gradient": 1.3}
    )
