"""The manual's step, with SciPy's splines and dense matrices. f is [v, z, theta, r]."""

import numpy as np
from scipy.interpolate import CubicSpline, lagrange


def natural(nodes, x):
    """What each node counts at x."""
    return CubicSpline(nodes, np.eye(len(nodes)), bc_type="natural")(np.clip(x, *nodes[[0, -1]]))


def periodic(nodes, x):
    count = len(nodes)
    ring = np.eye(count)[np.arange(count + 1) % count]
    return CubicSpline(nodes[1] * np.arange(count + 1), ring, bc_type="periodic")(x)


def outside(nodes, x):
    slack = 1e-9 * (nodes[1] - nodes[0])
    return (x < nodes[0] - slack) | (x > nodes[-1] + slack)


class PlainPinch:
    def __init__(self, mesh):
        self.mesh, self.pitch = mesh, mesh.iota / mesh.major_radius
        self.nodes = np.meshgrid(mesh.v, mesh.z, mesh.theta, mesh.r, indexing="ij")

    def b_z(self, r):
        return 1 / np.hypot(1, self.pitch * r)

    def f_eq(self, r, v):
        n, t = (
            np.interp(r, self.mesh.r, p) for p in (self.mesh.density, self.mesh.ion_temperature)
        )
        return n * np.exp(-(v**2) / (2 * t)) / np.sqrt(2 * np.pi * t)

    def potential(self, f):
        mesh, (v, _, _, r) = self.mesh, self.nodes
        modes = np.fft.fft2(np.trapezoid(f - self.f_eq(r, v), mesh.v, axis=0), axes=(0, 1))
        one, up, down = (np.eye(mesh.nr, k=k) for k in (0, 1, -1))
        first = (1 / mesh.r + mesh.density_slope)[:, None] * (up - down) / (2 * mesh.dr)
        for n, j in np.ndindex(mesh.nz, mesh.ntheta):
            m, source = min(j, mesh.ntheta - j), modes[n, j] / mesh.density
            local = (m / mesh.r) ** 2
            if m or n or not mesh.zonal_flows:
                local += 1 / mesh.electron_temperature
            matrix = (2 * one - up - down) / mesh.dr**2 - first + np.diag(local)
            matrix[0] = one[0] if m else 2 * (one[0] - one[1]) / mesh.dr**2 + local[0] * one[0]
            matrix[-1], source[-1], source[0] = one[-1], 0, 0 if m else source[0]
            modes[n, j] = np.linalg.solve(matrix, source)
        return np.fft.ifft2(modes, axes=(0, 1)).real

    def gradient(self, f):
        """phi_theta, phi_r and D phi."""
        mesh, phi = self.mesh, self.potential(f)
        m, n = (np.fft.fftfreq(count, 1 / count) for count in (mesh.ntheta, mesh.nz))
        m[2 * abs(m) == mesh.ntheta] = 0
        k = n[:, None] + mesh.iota * m * mesh.case.aligned
        k -= mesh.nz * np.round(k / mesh.nz)
        k = k * (2 * abs(k) != mesh.nz) + mesh.iota * m * (not mesh.case.aligned)
        modes = np.fft.fft2(phi, axes=(0, 1))
        by_theta, along = (
            np.fft.ifft2(1j * x[..., None] * modes, axes=(0, 1)).real for x in (m, k)
        )
        by_r = CubicSpline(mesh.r, phi, axis=2, bc_type="natural")(mesh.r, 1)
        return by_theta, by_r, self.b_z(mesh.r) * along / mesh.major_radius

    def in_space(self, z, theta, r):
        mesh = self.mesh
        return periodic(mesh.z, z), periodic(mesh.theta, theta), natural(mesh.r, r)

    def at(self, f, v, z, theta, r):
        weights = natural(self.mesh.v, v), *self.in_space(z, theta, r)
        inside = np.einsum("abcd,...a,...b,...c,...d", f, *weights, optimize=("greedy", 1e9))
        return np.where(outside(self.mesh.v, v) | outside(self.mesh.r, r), self.f_eq(r, v), inside)

    def along_characteristics(self, f, gradient, tau, parallel=1):
        def rates(v, z, theta, r):
            weights = self.in_space(z, theta, r)
            by_theta, by_r, along = (
                np.einsum("bcd,...b,...c,...d", part, *weights, optimize=("greedy", 1e9))
                for part in gradient
            )
            r = np.clip(r, *self.mesh.r[[0, -1]])
            in_z = parallel * v * self.b_z(r)
            return np.array([-parallel * along, in_z, by_r / r + self.pitch * in_z, -by_theta / r])

        middle = self.nodes - tau / 2 * rates(*self.nodes)
        return self.at(f, *(self.nodes - tau * rates(*middle)))

    def stream(self, f, tau):
        mesh, (v, z, theta, r) = self.mesh, self.nodes
        if not mesh.iota:
            return self.at(f, v, z - tau * v, theta, r)
        new = np.zeros_like(f)
        for i, j in np.ndindex(mesh.nv, mesh.nr):
            cells = -tau * mesh.v[i] * self.b_z(mesh.r[j]) / mesh.dz
            below = int(np.floor(cells))
            for k, weight in zip(range(below - 2, below + 4), LAGRANGE, strict=True):
                crossing = periodic(mesh.theta, mesh.theta + self.pitch * k * mesh.dz)
                new[i, ..., j] += weight(cells - below) * np.roll(f[i, ..., j], -k, 0) @ crossing.T
        return new

    def accelerate(self, f, gradient, tau):
        v, *space = self.nodes
        return self.at(f, v + tau * gradient[2], *space)

    def unsplit_step(self, f, dt):
        half = self.along_characteristics(f, self.gradient(f), dt / 2)
        return self.along_characteristics(f, self.gradient(half), dt)

    def split_step(self, f, dt):
        def first_three(gradient, tau):
            moved = self.accelerate(streamed, gradient, dt / 2)
            return self.along_characteristics(moved, gradient, tau, parallel=0)

        streamed = self.stream(f, dt / 2)
        midway = self.gradient(first_three(self.gradient(f), dt / 2))
        return self.stream(self.accelerate(first_three(midway, dt), midway, dt / 2), dt / 2)


LAGRANGE = [lagrange(np.arange(-2, 4), row) for row in np.eye(6)]
