"""Bounds on the eigenvalues of the Coulomb collisions, which set the length of their series."""

from functools import lru_cache

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.gyrokinetic.keys.plasma import Species
from alfven.models.gyrokinetic.setup.collision_pairs import Pair, pairs
from alfven.models.gyrokinetic.setup.collisions import Scatterer, scatterers
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.responses import larmor_radius
from alfven.models.gyrokinetic.setup.velocity_diffusion import (
    across_and_along,
    differences,
    diffusion,
    speeds_and_masses,
)

RATE_MARGIN = 1.05
FLOW_NORMS = np.array([1, 1.5, 1])
"""I[F psi^2] of the three moments."""


class Diffusing:
    """The diffusion of one species on all that scatter it."""

    def __init__(self, grids: Grids, species: Species, z: Indices) -> None:
        self._grids, self._species = grids, species
        most = np.append(grids.density_factors.max(axis=1), 1)
        self.scatterers = [
            one._replace(frequency=one.frequency * most[one.source])
            for one in scatterers(grids.case, species)
        ]
        self._u, _ = speeds_and_masses(grids, z)
        rates = [self._at(int(one)) for one in z]
        self._diffusion, self._gyro_diffusion, self.mean = map(float, np.max(rates, axis=0))

    def _at(self, z: int) -> tuple[float, float, float]:
        from scipy import sparse
        from scipy.sparse.linalg import eigsh

        grids = self._grids
        (u,), (masses,) = speeds_and_masses(grids, np.array([z]))
        d = diffusion(self.scatterers, grids.v, u)
        if not (scale := d.across.max()) > 1e-200:
            return 0.0, 0.0, 0.0
        by_v = [
            sparse.kron(sparse.identity(len(u)), m / grids.dv, "csr")
            for m in differences(len(grids.v), False)
        ]
        by_u = [
            sparse.kron(m / grids.du[z], sparse.identity(len(grids.v)), "csr")
            for m in differences(len(u), True)
        ]
        vv, vu, uu, _ = (sparse.diags((masses * part / scale).ravel()) for part in d)
        mixed = by_v[0].T @ vu @ by_u[0]
        form = sum(m.T @ vv @ m for m in by_v) + sum(m.T @ uu @ m for m in by_u) + mixed + mixed.T
        root = sparse.diags(masses.ravel() ** -0.5)
        start = np.cos(np.arange(masses.size) ** 2)
        (largest,) = eigsh(root @ form @ root, 1, v0=start, tol=1e-3, return_eigenvectors=False)
        mean = (masses * (d.vv + d.uu)).sum()
        return scale * largest, (d.uu + d.across).max() / 2, mean

    def share(self, scatterer: Scatterer) -> float:
        """The most of the diffusion that is due to one scatterer, at any velocity."""
        part, whole = (
            across_and_along(some, self._grids.v, self._u)
            for some in ([scatterer], self.scatterers)
        )
        return float(np.divide(part, whole, out=np.zeros_like(part), where=whole > 0).max())

    def largest(self, k_perp_squared: Floats) -> float:
        if not self._grids.case.collisions.finite_larmor_radius:
            return self._diffusion
        b = float((k_perp_squared * larmor_radius(self._species, self._grids.line.b) ** 2).max())
        # The last term is for the potential, which follows the particles that b moves.
        return self._diffusion + b * self._gyro_diffusion + (2 + b) * self.mean


def _of_theta(pair: Pair) -> float:
    """The largest rate of the terms N (theta - 1)^2 p^2."""
    return float((pair.frequency * pair.norms * (pair.theta - 1) ** 2 / FLOW_NORMS).max())


class Rates:
    """The turn of one species: its own collisions, and the recoil of its slower partners."""

    def __init__(self, index: int, all_species: list[Diffusing], all_pairs: list[Pair]) -> None:
        leading = [pair for pair in all_pairs if pair.species == index and pair.reverse >= 0]
        self._parts = [(all_species[index], 1.0, sum(map(_of_theta, leading)))]
        for pair in leading:
            slower = all_species[pair.partner]
            on_this = next(one for one in slower.scatterers if one.partner == index)
            self._parts.append((slower, slower.share(on_this), _of_theta(all_pairs[pair.reverse])))
        self.mean = all_species[index].mean

    def largest(self, k_perp_squared: Floats) -> float:
        """The largest collision rate. `k_perp_squared` is the largest at each z."""
        rate = sum(
            ((share * species.largest(k_perp_squared)) ** 0.5 + of_theta**0.5) ** 2
            for species, share, of_theta in self._parts
        )
        # On a ladder, so that no rounding in the eigenvalue can reach the results.
        return float(2 ** (np.ceil(32 * np.log2(RATE_MARGIN * rate)) / 32)) if rate else 0.0


@lru_cache(maxsize=8)
def collision_rates(grids: Grids) -> list[Rates]:
    """The bounds of each species, or none if the case has no Coulomb operator."""
    if not grids.case.coulomb:
        return []
    # They vary smoothly with the spacing in u, and each density is taken at its largest.
    spacings, places = np.unique(grids.du, return_index=True)
    z = places[np.unique(np.searchsorted(spacings, np.linspace(spacings[0], spacings[-1], 4)))]
    all_species = [Diffusing(grids, species, z) for species in grids.case.species]
    all_pairs = pairs(grids, z)
    for pair in all_pairs:
        pair.frequency *= grids.density_factors[pair.partner].max()
    return [Rates(index, all_species, all_pairs) for index in range(len(all_species))]
