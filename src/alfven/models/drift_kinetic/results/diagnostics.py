"""The invariants, the modes of the potential and the heat flux."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.models.drift_kinetic.setup.mesh import Mesh

if TYPE_CHECKING:
    from mpi4py import MPI

    from alfven.native import core


def trapezoid(count: int, spacing: float) -> Floats:
    weights = np.full(count, spacing)
    weights[[0, -1]] /= 2
    return weights


class Diagnostics:
    """Collective diagnostics. Every rank holds the whole of each quantity in space."""

    def __init__(
        self,
        mesh: Mesh,
        scheme: core.drift_kinetic.Scheme,
        views: dict[str, Floats],
        comm: MPI.Intracomm,
    ):
        self._mesh, self._scheme, self._comm = mesh, scheme, comm
        self._phi, self._phi_theta = views["phi"], views["phi_theta"]
        self._density, self._kinetic = views["density"], views["kinetic"]
        self._volumes = mesh.r * trapezoid(mesh.nr, mesh.dr) * mesh.dtheta * mesh.dz
        in_equilibrium = trapezoid(mesh.nv, mesh.dv) @ mesh.f_eq
        self._mass = float(in_equilibrium @ self._volumes) * mesh.ntheta * mesh.nz

    def _find_moments(self) -> tuple[float, float]:
        """Fills in the kinetic energy, and returns the integral of f^2 and the least f."""
        mesh = self._mesh
        by_z = np.empty((2, mesh.nz))
        self._scheme.find_moments(by_z.ravel())
        squares, least = zip(*self._comm.allgather((by_z[0].sum(), by_z[1].min())), strict=True)
        return sum(squares) * mesh.dr * mesh.dtheta * mesh.dz, min(least)

    def _integral(self, *factors: Floats) -> float:
        by_r = np.einsum(",".join(["ztr"] * len(factors)) + "->r", *factors)
        return float(by_r @ self._volumes)

    def _at_middle(self) -> Floats:
        """phi at r_p, which is a node or lies half-way between two."""
        half = self._mesh.nr // 2
        if self._mesh.nr % 2:
            return self._phi[..., half]
        return np.asarray(self._phi[..., half - 2 : half + 2] @ (np.array([-1, 9, 9, -1]) / 16))

    def _largest_vorticity(self) -> float:
        """The left side of quasi-neutrality, between the walls."""
        mesh = self._mesh
        zonal = self._phi.mean(axis=(0, 1)) if mesh.zonal_flows else 0
        planes = (
            (phi - zonal) / mesh.electron_temperature - density / mesh.density
            for phi, density in zip(self._phi, self._density, strict=True)
        )
        return max(float(abs(plane[:, 1:-1]).max()) for plane in planes)

    def columns(self) -> dict[str, float]:
        mesh, mode = self._mesh, self._mesh.case.perturbation
        squares, least = self._find_moments()
        kinetic, field = self._integral(self._kinetic), self._integral(self._density, self._phi) / 2
        flux = -np.einsum("ztr,ztr->r", self._phi_theta, self._kinetic)
        flux /= mesh.r * mesh.ntheta * mesh.nz
        modes = np.fft.fft2(self._at_middle(), norm="forward")
        followed = modes[mode.n % mesh.nz, mode.m % mesh.ntheta]
        by_m = np.linalg.norm(modes[:, : mesh.ntheta // 2 + 1], axis=0)
        return {
            "phi_l2": self._integral(self._phi, self._phi) ** 0.5,
            "mode_real": followed.real,
            "mode_imag": followed.imag,
            "mass": self._mass + self._integral(self._density),
            "l2_norm": squares**0.5,
            "f_min": least,
            "energy_kinetic": kinetic,
            "energy_field": field,
            "energy_total": kinetic + field,
            "vorticity_max": self._largest_vorticity(),
            "heat_flux": flux @ self._volumes / self._volumes.sum(),
            **{f"heat_flux_r[r={r:.10g}]": q for r, q in zip(mesh.r, flux, strict=True)},
            **{f"phi_m[m={m}]": amplitude for m, amplitude in enumerate(by_m)},
        }

    def fields(self) -> dict[str, tuple[Floats, str]]:
        """The fields of a snapshot, with their descriptions."""
        self._find_moments()
        return {
            "phi": (self._phi, "Electrostatic potential, in Te / e"),
            "delta_density": (self._density, "The integral of f - f_eq over v"),
            "delta_energy": (self._kinetic, "The integral of (f - f_eq) v^2 / 2 over v"),
        }
