"""ITER at 15 MA and 5.3 T, with its wall, as a free-boundary solution of Grad and Shafranov.

    R d/dR (dpsi/dR / R) + d2psi/dZ2 = mu_0 R j,   j ~ (1 - psi_n^2)^1.2 (b R / R0 + (1 - b) R0 / R)

The coils' currents are fitted to the design's shape and strike points. All lengths are rounded
design figures in m, so this is a model of ITER and none of its reference equilibria.
"""

from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from alfven.array_types import Flags, Floats
from alfven.constants import mu_0
from alfven.tokamak.equilibrium import Equilibrium, from_table
from alfven.tokamak.flux import Point, Window, critical_points, polish, spline_flux
from alfven.tokamak.green import loop_flux

MAJOR_RADIUS, FIELD, CURRENT = 6.2, 5.3, 15e6
PRESSURE_SHARE = 0.65
"""b, which is about the poloidal beta."""
WINDOW, SHAPE = Window(3.5, 8.9, -5.2, 5.2), (55, 105)

FIELD_COILS = [
    (3.94, 7.57),
    (8.28, 6.54),
    (11.99, 3.28),
    (11.96, -2.23),
    (8.39, -6.73),
    (4.33, -7.47),
]
SOLENOID_RADIUS, MODULE_HEIGHT = 1.7, 2.17
"""The central solenoid is a stack of six modules."""

X_POINT, STRIKE_POINTS = (5.055, -3.325), [(4.17, -3.74), (5.56, -4.41)]
SECOND_X_POINT, SECOND_FLUX = (4.7, 4.65), 0.6
"""Its place, and how many Wb/rad it lies outside the separatrix."""
# fmt: off
BOUNDARY = [
    (8.2, 0.5), (4.2, 0.6), (5.35, 4.0), (7.2, 2.85), (7.3, -1.7), (4.35, 2.6), (4.45, -1.6),
]
WALL = [
    # the first wall, from the inner baffle over the top
    (4.05, -2.5), (4.05, 3.55), (4.3, 4.3), (4.9, 4.7), (5.75, 4.55), (6.55, 3.95), (7.45, 3.1),
    (7.95, 2.4), (8.3, 1.65), (8.42, 0.6), (8.3, -0.4), (7.9, -1.35), (7.3, -2.25), (6.3, -3.1),
    # the outer baffle and vertical target
    (6.17, -3.23), (5.98, -3.28), (5.81, -3.38), (5.68, -3.53), (5.6, -3.7), (5.56, -3.9),
    (5.56, -4.6),
    # the reflector plates and the dome
    (5.2, -4.35), (5.25, -4.0), (5.14, -3.83), (4.98, -3.73), (4.8, -3.7), (4.63, -3.75),
    (4.45, -3.97),
    # the inner vertical target and baffle
    (4.07, -3.91), (4.4, -3.35), (4.47, -3.15), (4.47, -2.97), (4.42, -2.8), (4.31, -2.66),
    (4.18, -2.57),
]
# fmt: on
COIL_PENALTY, ITERATIONS = 2e-9, 30
"""What a coil's current costs in the fit, in Wb/rad per A; and the Picard iterations."""


def _coil_flux(points: Floats) -> Floats:
    heights = MODULE_HEIGHT * (np.arange(24) - 11.5) / 4
    solenoid = loop_flux(points[:, None], np.column_stack([np.full(24, SOLENOID_RADIUS), heights]))
    modules = solenoid.reshape(-1, 6, 4).mean(axis=2)
    return np.hstack([modules, loop_flux(points[:, None], np.array(FIELD_COILS))])


def _current_shape(psi_n: Floats) -> Floats:
    return np.asarray((1 - np.clip(psi_n, 0, 1) ** 2) ** 1.2)


class _PlasmaFlux:
    """The flux of a current density on the grid: by differences, with loops' flux on the edge."""

    def __init__(self, nodes: Floats, carrying: Flags) -> None:
        from scipy import sparse
        from scipy.sparse.linalg import splu

        self._r, self._carrying = nodes[:, 0], carrying
        r, z = WINDOW.axes(*SHAPE)
        dr, dz = r[1] - r[0], z[1] - z[0]
        self.cell = dr * dz
        below, above = r / (r - dr / 2) / dr**2, r / (r + dr / 2) / dr**2
        radial = sparse.diags_array([below[1:], -below - above, above[:-1]], offsets=[-1, 0, 1])
        vertical = sparse.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(len(z),) * 2)
        self._edge = np.pad(np.zeros(np.subtract(SHAPE, 2), bool), 1, constant_values=True).ravel()
        inside = sparse.diags_array(1.0 - self._edge) @ sparse.kronsum(vertical / dz**2, radial)
        self._factors = splu(sparse.csc_array(inside + sparse.diags_array(1.0 * self._edge)))
        self._to_edge = self.cell * loop_flux(nodes[self._edge, None], nodes[carrying])

    def __call__(self, density: Floats) -> Floats:
        known = mu_0 * self._r * density
        known[self._edge] = self._to_edge @ density[self._carrying]
        return np.asarray(self._factors.solve(known))


def _misfit(values: Floats) -> Floats:
    """From psi at `_control_points`: the fields at the X-points, and then fluxes from the
    separatrix, of which the last is the second X-point's. The divertor weighs most."""
    lower, upper, strikes, boundary = np.split(values, [5, 10, 12])
    fields = [weight * (psi[1::2] - psi[2::2]) for weight, psi in ((1e4, lower), (3e2, upper))]
    fluxes = [30 * (strikes - lower[0]), boundary - lower[0], upper[:1] - lower[0]]
    return np.concatenate([*fields, *fluxes])


def _control_points() -> Floats:
    beside = 1e-3 * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    return np.vstack([X_POINT + beside, SECOND_X_POINT + beside, STRIKE_POINTS, BOUNDARY])


def _solve() -> tuple[Floats, float]:
    """psi as [R, Z], and the current density on the axis over its shape there."""
    nodes = np.stack(np.meshgrid(*WINDOW.axes(*SHAPE), indexing="ij"), axis=-1).reshape(-1, 2)
    (r, z), controls = nodes.T, _control_points()
    carrying = (abs(r - MAJOR_RADIUS) < 2.1) & (z > X_POINT[1]) & (z < 4.15)
    plasma_flux, coils = _PlasmaFlux(nodes, carrying), _coil_flux(nodes)
    at_controls = _coil_flux(controls)
    penalised = np.vstack([_misfit(at_controls), COIL_PENALTY * np.eye(coils.shape[1])])
    fit = np.linalg.pinv(penalised)[:, : -coils.shape[1]]
    radial = PRESSURE_SHARE * r / MAJOR_RADIUS + (1 - PRESSURE_SHARE) * MAJOR_RADIUS / r
    psi_n = ((r - MAJOR_RADIUS) / 2) ** 2 + ((z - 0.5) / 3.4) ** 2
    for _ in range(ITERATIONS):
        density = carrying * radial * _current_shape(psi_n)
        scale = CURRENT / (density.sum() * plasma_flux.cell)
        own = plasma_flux(scale * density)
        own_controls = spline_flux(WINDOW, own.reshape(SHAPE))(*controls.T)[0]
        currents = fit[:, -1] * SECOND_FLUX - fit @ _misfit(own_controls)
        psi, boundary = own + coils @ currents, own_controls[0] + at_controls[0] @ currents
        psi_n = 1 - (psi - boundary) / (psi[carrying].min() - boundary)
    return psi.reshape(SHAPE), float(scale)


@cache
def iter_equilibrium() -> Equilibrium:
    """The wall is its `stored` limiter."""
    with threadpool_limits(1):  # so that no bit depends on the threads
        table, scale = _solve()
    flux = spline_flux(WINDOW, table)
    (axis, null), _ = polish(flux, np.array([(MAJOR_RADIUS, 0.5), X_POINT]), 0.1)
    on_axis, on_boundary = (float(flux(*point)[0]) for point in (axis, null))
    upper = [Point(*p) for p in critical_points(flux, WINDOW, SHAPE)[1].tolist() if p[1] > 0]
    shape = scale * _current_shape(np.linspace(0, 1, 129))
    beyond = np.append(np.cumsum((shape[1:] + shape[:-1])[::-1])[::-1], 0) / 256
    beyond *= on_boundary - on_axis  # the integral of the shape over psi, out to the boundary
    of_pressure, of_field = (
        PRESSURE_SHARE / MAJOR_RADIUS,
        mu_0 * (1 - PRESSURE_SHARE) * MAJOR_RADIUS,
    )
    return Equilibrium(
        flux,
        WINDOW,
        Point(*axis.tolist()),
        [Point(*null.tolist()), *upper],
        on_axis,
        on_boundary,
        f=from_table(np.sqrt((MAJOR_RADIUS * FIELD) ** 2 + 2 * of_field * beyond)),
        pressure=from_table(of_pressure * beyond),
        p_prime=from_table(-of_pressure * shape),
        ff_prime=from_table(-of_field * shape),
        stored=dict(zip(("rlim", "zlim"), np.transpose(WALL), strict=True)),
    )
