"""The particles at the start. Each depends only on the seed, its species, cell and number there."""

from collections.abc import Iterator, Sequence

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.pic.keys.case import PicCase, Species
from alfven.models.pic.setup.sampling import Places, mean_of_corners
from alfven.native import core
from alfven.parallel.grid import Extent

PARTICLES_AT_ONCE = 2**15


def radical_inverse(numbers: Indices, base: int) -> Floats:
    """The digits of each number, mirrored about the point."""
    inverse, scale = np.zeros(numbers.shape), 1.0
    while numbers.any():
        scale /= base
        numbers, digits = np.divmod(numbers, base)
        inverse += scale * digits
    return inverse


def _shuffled(count: int, base: int) -> Floats:
    """The middles of `count` equal parts of (0, 1), in the order of the radical inverses.

    The inverses themselves lean towards 0, unless `count` is a power of the base.
    """
    return (radical_inverse(np.arange(count), base).argsort().argsort() + 0.5) / count


def lattice_of(species: Species, dimensions: int) -> list[int]:
    """Along x, y and z. A plain count becomes the squarest lattice that has as many points."""
    if isinstance(species.particles_per_cell, list):
        return [*species.particles_per_cell, 1, 1][:3]
    left, lattice = species.count, [1, 1, 1]
    for axis in reversed(range(dimensions)):
        root = round(left ** (1 / (axis + 1)))
        lattice[axis] = next(n for n in range(root, 0, -1) if left % n == 0)
        left //= lattice[axis]
    return lattice


def _even_positions(species: Species, dimensions: int) -> Floats:
    """A lattice of positions in the cell, as [particle, axis]."""
    lattice, numbers = lattice_of(species, dimensions), np.arange(species.count)
    if isinstance(species.particles_per_cell, int) and max(lattice) > 2 * min(lattice[:dimensions]):
        across = [_shuffled(species.count, base) for base in (7, 11)]
        return np.stack([(numbers + 0.5) / species.count, *across][:dimensions], axis=-1)
    indices = np.unravel_index(numbers, lattice)
    return np.stack([(indices[a] + 0.5) / lattice[a] for a in range(dimensions)], axis=-1)


def _quiet_deviates(count: int) -> Floats:
    from scipy.special import ndtri

    deviates: Floats = ndtri(np.stack([_shuffled(count, base) for base in (2, 3, 5)], axis=-1))
    # The quantiles lack the tails, so they would be too cold.
    return deviates / deviates.std(axis=0) if count > 1 else deviates


def _random(key: int, cells: Indices, shape: tuple[int, int], normal: bool) -> Floats:
    values = np.empty((len(cells), *shape))
    core.fill_random(values, key, cells, normal)
    return values


def cell_density(case: PicCase, cells: Sequence[Extent], index: int, name: str) -> Floats:
    if case.species[index].density_sampling == "corners":
        corners = Places.corners(case, cells).density(index, name)
        return mean_of_corners(corners, case.grid.dimensions)
    return Places.centres(case, cells).density(index, name)


def loaded(
    case: PicCase, cells: Sequence[Extent], index: int
) -> Iterator[tuple[int, Indices, Floats]]:
    """For runs of a box's cells: the first one's number, the counts, and a row for each particle.

    The rows are as in cpp/models/pic/step/blocks.hpp. Particles of no weight are left out.
    """
    species, grid = case.species[index], case.grid
    dimensions, count, seed = grid.dimensions, species.count, case.plasma.seed
    shape = [extent.count for extent in reversed(cells)]
    even = _even_positions(species, dimensions)[None]
    quiet = _quiet_deviates(count)[None] if species.loading == "quiet" else None
    by_corners = species.density_sampling == "corners"
    densities = cell_density(case, cells, index, "density").ravel() if by_corners else None
    # Each species' identifiers follow those of the one before, so that no two particles share one.
    first_id = int(np.prod(grid.cells)) * sum(other.count for other in case.species[:index])

    batch, total = max(PARTICLES_AT_ONCE // count, 1), int(np.prod(shape))
    for first in range(0, total, batch):
        local = np.arange(first, min(first + batch, total))
        cell = [
            i + e.first for i, e in zip(np.unravel_index(local, shape)[::-1], cells, strict=True)
        ]
        numbers = np.ravel_multi_index(cell[::-1], grid.cells[::-1])
        rows = np.empty((len(local), count, dimensions + 4 + case.ids))
        # Species share their random positions, so that the start has no charge from noise.
        scattered = species.loading == "random"
        inside = _random(seed, numbers, (count, dimensions), False) if scattered else even
        rows[..., :dimensions] = inside
        places = Places(
            case, [(cell[a][:, None] + inside[..., a]) * grid.spacing[a] for a in range(dimensions)]
        )

        spread, drift = places.thermal_speed(index), places.drift(index)
        key = seed + ((index + 1) << 32)
        deviates = _random(key, numbers, (count, 3), True) if quiet is None else quiet
        for c in range(3):
            rows[..., dimensions + c] = drift[c] + spread[c] * deviates[..., c]
        density = places.density(index) if densities is None else densities[local, None]
        rows[..., dimensions + 3] = species.charge / (4 * np.pi * count) * density
        if case.ids:
            rows.view(np.int64)[..., -1] = first_id + numbers[:, None] * count + np.arange(count)

        present = rows[..., dimensions + 3] != 0
        kept = rows.reshape(-1, rows.shape[-1]) if present.all() else rows[present]
        yield first, present.sum(axis=1), kept


def set_sources(solver: core.pic.Simulation, case: PicCase, cells: Sequence[Extent]) -> None:
    """The plasma that thermal faces emit and injecting ones let in."""
    if not len(solver.sources):
        return
    centres = Places.centres(case, cells)
    nz, ny, nx = centres.shape
    for index, species in enumerate(case.species):
        name = "density" if species.injected_density is None else "injected_density"
        charge = species.charge / (4 * np.pi) * cell_density(case, cells, index, name)
        values = [charge, *centres.drift(index), *centres.thermal_speed(index)]
        solver.sources[len(values) * index : len(values) * (index + 1), :nz, :ny, :nx] = values
