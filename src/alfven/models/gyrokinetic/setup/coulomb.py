"""The tables of the Coulomb collision operators.

cpp/models/gyrokinetic/terms/coulomb_tables.hpp describes each. Arrays over velocity are [u][v].
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.gyrokinetic.setup.collision_pairs import Pair, pairs
from alfven.models.gyrokinetic.setup.collisions import scatterers
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.velocity_diffusion import (
    Diffusion,
    differences,
    diffusion,
    speeds_and_masses,
)

if TYPE_CHECKING:
    from alfven.native import core


def _bands(slope: Floats, roughness: Floats) -> Floats:
    """The matrices' diagonals, as [slope, roughness and their transposes][offset][point]."""
    count = len(slope)
    points, offsets = np.arange(count), np.arange(5)[:, None]
    matrices = slope, roughness, slope.T, roughness.T
    return np.array([np.pad(m, ((0, 0), (2, 2)))[points, points + offsets] for m in matrices])


def levels(grids: Grids) -> Indices:
    """For each z, the first that has the same tables. Every turn of a tokamak repeats them."""
    state = np.log([grids.du, *grids.density_factors]).round(13).T
    _, first, level = np.unique(state, axis=0, return_index=True, return_inverse=True)
    return np.asarray(first[level.ravel()])


def _maxwellian_moments(v: Floats, u: Floats, masses: Floats) -> Floats:
    """The inverse norms of the three moments and the mean energy, as [z][4]."""
    u_squared = u[..., None] ** 2
    energy = (v**2 + u_squared) / 2
    mean = (masses * energy).sum(axis=(1, 2)) / masses.sum(axis=(1, 2))
    squares = v**2, (energy - mean[:, None, None]) ** 2, u_squared / 2
    return np.array([*(1 / (masses * square).sum(axis=(1, 2)) for square in squares), mean]).T


def tables(grids: Grids, owned: slice) -> core.gyrokinetic.CoulombTables:
    """The solver's tables for these z."""
    from alfven.native import core  # Figures are drawn without it.

    case, grid, lanes = grids.case, grids.case.grid, core.lanes
    z, level = np.unique(levels(grids)[owned], return_inverse=True)

    def in_vectors(values: Floats, after: int) -> Floats:
        """Splits the last axis, and moves the count of vectors before `after` more axes."""
        padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, -grid.nv % lanes)])
        split = padded.reshape(*values.shape[:-1], -(-grid.nv // lanes), lanes)
        return np.moveaxis(split, -2, -2 - after)

    def by_level(values: Sequence[Floats]) -> Floats:
        return np.stack(values, axis=1) if values else np.zeros(0)

    def by_point(tensors: list[Floats]) -> Floats:
        return by_level([in_vectors(np.moveaxis(tensor, 0, -2), 1) for tensor in tensors])

    (u, masses), du, every_pair = speeds_and_masses(grids, z), grids.du[z], pairs(grids, z)
    others = [scatterers(case, species) for species in case.species]
    densities = np.vstack([grids.density_factors, grids.adiabatic_density])[:, z]

    def whole(index: int, u: Floats) -> Floats:
        """The tensor of one species on all that scatter it, as [part][z][u][v]."""
        total = np.zeros((4, *u.shape, grid.nv))
        for one in others[index]:
            total += densities[one.source, :, None, None] * diffusion([one], grids.v, u)
        return total

    def strength(pair: Pair) -> Floats:
        both = densities[pair.species] * densities[pair.partner]
        return np.asarray(pair.frequency * both[:, None] * pair.norms)

    kinds, axis = range(len(others)), np.zeros((len(z), 1))
    on_axis = [4 * Diffusion(*whole(s, axis)).uu[:, 0] / du[:, None] ** 2 for s in kinds]
    factors = [
        np.hstack([1 / pair.norms, strength(pair), pair.theta - 1, pair.ratio])
        for pair in every_pair
    ]
    in_u = np.moveaxis(_bands(*differences(grid.nmu - 1, from_axis=True)), -1, 0)
    return core.gyrokinetic.CoulombTables(
        level=level.tolist(),
        first_pair=[sum(pair.species < s for pair in every_pair) for s in range(len(others) + 1)],
        partner=[pair.partner for pair in every_pair],
        reverse=[pair.reverse for pair in every_pair],
        in_v=in_vectors(_bands(*differences(grid.nv, from_axis=False)) / grids.dv, 2),
        in_u=in_u / du[:, None, None, None],
        all=by_point([densities[s, :, None, None] * masses * whole(s, u) for s in kinds]),
        axis_rate=in_vectors(by_level(on_axis), 0),
        maxwellians=by_level([_maxwellian_moments(grids.v, u, masses)] * len(others)),
        of_pair=by_point([pair.tensor for pair in every_pair]),
        factors=by_level(factors),
    )
