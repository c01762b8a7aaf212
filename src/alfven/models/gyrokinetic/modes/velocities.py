"""The speeds and pitch angles of all species, as tables of one shape.

A species with fewer than the others is filled up with cells of no volume.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.gyrokinetic.modes.line import Line
from alfven.models.gyrokinetic.modes.pitches import Pitches
from alfven.models.gyrokinetic.modes.speeds import Speeds, speeds

_pitches = lru_cache(maxsize=256)(Pitches)


def stacked(tables: Sequence[Floats], axis: int = 0, fill: float = 0.0) -> Floats:
    """`np.stack` for tables of any size."""
    whole = np.full((len(tables), *np.max([table.shape for table in tables], axis=0)), fill)
    for place, table in zip(whole, tables, strict=True):
        place[tuple(map(slice, table.shape))] = table
    return np.moveaxis(whole, 0, axis)


@lru_cache(maxsize=256)
def speeds_of_species(counts: tuple[int, ...]) -> Speeds:
    """Each table begins with the species."""
    values, *others = zip(*map(speeds, counts), strict=True)
    return Speeds(stacked(values, fill=1.0), *map(stacked, others))


class PitchesOfSpecies:
    """The tables of `Pitches`. Each ends with the species, or with 1 if all have the same."""

    def __init__(self, line: Line, counts: Sequence[int], trapped_share: float) -> None:
        counts = counts if len(set(counts)) > 1 else counts[:1]
        grids = [_pitches(line, count, trapped_share) for count in counts]

        def table(name: str) -> Floats:
            return stacked([getattr(grid, name) for grid in grids], axis=-1)

        self.edges, self.width, self.middle = map(table, ("edges", "width", "middle"))
        self.flux, self.leaving, self.mean = map(table, ("flux", "leaving", "mean"))
        self.lambdas, self.first_lambdas = table("lambdas"), table("first_lambdas")
        self.mean_square = self.middle**2 + self.width**2 / 12
        self.exists = self.width > 0


def slots_in_use(pitches: PitchesOfSpecies, weights: Floats) -> Indices:
    """Of [bin][species][speed], by rising lambda. So those that reach a station come first."""
    used = (pitches.width.max(axis=0) > 0)[..., None] & (weights > 0)
    lambdas = np.broadcast_to(pitches.first_lambdas[..., None], used.shape)
    return np.flatnonzero(used)[np.argsort(lambdas[used], kind="stable")]
