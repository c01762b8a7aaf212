"""The tables of the Lorentz and the conserving collision operator, and their largest rates.

cpp/models/gyrokinetic/terms/coulomb_operator.hpp applies them. Arrays over velocity are [u][v].
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import scipy  # whose parts load at first use: a collisionless run needs none of them

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.plasma import Species
from alfven.models.gyrokinetic.setup.collisions import scatterers
from alfven.models.gyrokinetic.setup.grids import Grids, maxwellian
from alfven.models.gyrokinetic.setup.responses import larmor_radius

if TYPE_CHECKING:
    from alfven.native import core

SLOPE = np.array([1, -8, 0, 8, -1]) / 12
ROUGHNESS = np.array([1, -4, 6, -4, 1]) / 48**0.5
"""A fourth difference, scaled to damp a sawtooth as fast as the second difference does."""
ON_AXIS = np.array([15, -6, 1]) / 10
"""The weights that give an even function at u = 0 from the next three points."""
RATE_MARGIN = 1.05


def _differences(count: int, from_axis: bool) -> tuple[Floats, Floats]:
    """The slope and the roughness on a unit grid, as matrices. Both are exact for the energy.

    `from_axis` takes the points to be 1, 2, ... of an even function.
    """
    size = count + 3 * from_axis
    shifts = np.array([np.eye(size, k=n) for n in range(-2, 3)])
    slope, roughness = np.tensordot([SLOPE, ROUGHNESS], shifts, 1)
    for view, sign in ((np.s_[:, :], 1), (np.s_[::-1, ::-1], -1)):
        slope[view][:2], roughness[view][:2] = 0, 0
        slope[view][:2, :3] = sign * np.array([[-3, 4, -1], [-1, 0, 1]]) / 2
        roughness[view][1, :4] = np.array([1, -3, 3, -1]) / 12**0.5
    if not from_axis:
        return slope, roughness
    unfold = np.eye(size, count, -3)
    unfold[0, 1], unfold[1, 0], unfold[2, :3] = 1, 1, ON_AXIS
    return (slope @ unfold)[3:], (roughness @ unfold)[3:]


def _bands(slope: Floats, roughness: Floats) -> Floats:
    """The matrices' diagonals, as [slope, roughness and their transposes][offset][point]."""
    count = len(slope)
    points, offsets = np.arange(count), np.arange(5)[:, None]
    matrices = slope, roughness, slope.T, roughness.T
    return np.array([np.pad(m, ((0, 0), (2, 2)))[points, points + offsets] for m in matrices])


class Diffusion(NamedTuple):
    vv: Floats
    vu: Floats
    uu: Floats
    across: Floats


def _chandrasekhar(y: Floats) -> Floats:
    return np.asarray(scipy.special.gammainc(1.5, y**2) / (2 * y**2))


def diffusion(grids: Grids, species: Species, u: Floats) -> tuple[Diffusion, Diffusion]:
    """The diffusion tensor at these perpendicular speeds: the whole, and its conserving part."""
    v, u = grids.v, u[..., None]
    squared = v**2 + u**2
    x = np.sqrt(squared / 2)

    def deflection(frequency: float, speed_ratio: float) -> Floats:
        y = speed_ratio * x
        return np.asarray(frequency * (scipy.special.erf(y) - _chandrasekhar(y)) / x)

    def tensor(across: Floats, along: Floats) -> Diffusion:
        vv, uu = (across * u**2 + along * v**2), (across * v**2 + along * u**2)
        return Diffusion(vv / squared, (along - across) * v * u / squared, uu / squared, across)

    conserving = grids.case.collisions.operator == "conserving"
    own = deflection(species.collision_frequency, 1)
    along = conserving * 2 * species.collision_frequency * _chandrasekhar(x) / x
    others = sum(deflection(*one) for one in scatterers(grids.case, species))
    return tensor(own + others, along), tensor(conserving * own, along)


def _masses(grids: Grids, z: slice) -> tuple[Floats, Floats]:
    """u as [z][u], and F times the volume as [z][u][v], without u = 0."""
    u = grids.u(z, np.arange(1, grids.case.grid.nmu))
    return u, (grids.volumes(z)[:, 1:] * maxwellian(u, 2))[..., None] * maxwellian(grids.v, 1)


def tables(grids: Grids, z: slice) -> core.gyrokinetic.CoulombTables:
    """The solver's tables for these z."""
    from alfven.native import core  # Figures are drawn without it.

    grid, du, lanes = grids.case.grid, grids.du[z], core.lanes

    def in_vectors(values: Floats, after: int) -> Floats:
        """Splits the last axis, and moves the count of vectors before `after` more axes."""
        padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, -grid.nv % lanes)])
        return np.moveaxis(padded.reshape(*values.shape[:-1], -1, lanes), -2, -2 - after)

    u, masses = _masses(grids, z)
    every, like, norms, axis_rates = [], [], [], []
    for species in grids.case.species:
        total, own = (masses * np.array(part) for part in diffusion(grids, species, u))
        every.append(in_vectors(np.moveaxis(total, 0, -2), 1))
        like.append(in_vectors(np.moveaxis(own, 0, -2), 1))
        d, v, w = Diffusion(*own), grids.v, u[..., None]
        forms = d.vv, d.vv * v**2 + 2 * d.vu * v * w + d.uu * w**2, (d.uu + d.across) / 2
        norms.append(np.sum(forms, axis=(2, 3)).T)
        axis_rates.append(4 * diffusion(grids, species, 0 * du)[0].uu / du[:, None] ** 2)
    in_u = np.moveaxis(_bands(*_differences(grid.nmu - 1, from_axis=True)), -1, 0)
    return core.gyrokinetic.CoulombTables(
        in_v=in_vectors(_bands(*_differences(grid.nv, from_axis=False)) / grids.dv, 2),
        in_u=in_u / du[:, None, None, None],
        all=np.array(every),
        like=np.array(like),
        inverse_norms=1 / np.where(np.array(norms) > 1e-200, norms, np.inf),
        axis_rate=in_vectors(np.array(axis_rates), 0),
    )


class Rates:
    """Bounds on the eigenvalues of one species' collisions."""

    def __init__(self, grids: Grids, species: Species) -> None:
        self._grids, self._species = grids, species
        # They vary smoothly with the spacing in u, which is all that differs along z.
        spacings, places = np.unique(grids.du, return_index=True)
        samples = np.unique(np.searchsorted(spacings, np.linspace(spacings[0], spacings[-1], 4)))
        rates = [self._at(int(z)) for z in places[samples]]
        self._diffusion, self._gyro_diffusion, self.mean = map(float, np.max(rates, axis=0))

    def _at(self, z: int) -> tuple[float, float, float]:
        grids = self._grids
        (u,), (masses,) = _masses(grids, slice(z, z + 1))
        d, _ = diffusion(grids, self._species, u)
        if not (scale := d.across.max()) > 1e-200:
            return 0.0, 0.0, 0.0
        by_v = [
            scipy.sparse.kron(scipy.sparse.identity(len(u)), m / grids.dv, "csr")
            for m in _differences(len(grids.v), False)
        ]
        by_u = [
            scipy.sparse.kron(m / grids.du[z], scipy.sparse.identity(len(grids.v)), "csr")
            for m in _differences(len(u), True)
        ]
        vv, vu, uu, _ = (scipy.sparse.diags((masses * part / scale).ravel()) for part in d)
        mixed = by_v[0].T @ vu @ by_u[0]
        form = sum(m.T @ vv @ m for m in by_v) + sum(m.T @ uu @ m for m in by_u) + mixed + mixed.T
        root = scipy.sparse.diags(masses.ravel() ** -0.5)
        start = np.cos(np.arange(masses.size) ** 2)
        (largest,) = scipy.sparse.linalg.eigsh(
            root @ form @ root, 1, v0=start, tol=1e-3, return_eigenvectors=False
        )
        mean = (masses * (d.vv + d.uu)).sum()
        return scale * largest, (d.uu + d.across).max() / 2, mean

    def largest(self, k_perp_squared: Floats) -> float:
        """The largest collision rate. `k_perp_squared` is the largest at each z."""
        b = (k_perp_squared * larmor_radius(self._species, self._grids.line.b) ** 2).max()
        rate = self._diffusion
        if self._grids.case.collisions.finite_larmor_radius:
            # The last term is for the potential, which follows the particles that b moves.
            rate += b * self._gyro_diffusion + (2 + b) * self.mean
        # On a ladder, so that no rounding in the eigenvalue can reach the results.
        return float(2 ** (np.ceil(32 * np.log2(RATE_MARGIN * rate)) / 32)) if rate else 0.0


@lru_cache(maxsize=8)
def collision_rates(grids: Grids) -> list[Rates]:
    """The bounds of each species, or none if the case has neither of these operators."""
    return [Rates(grids, species) for species in grids.case.species] if grids.case.coulomb else []
