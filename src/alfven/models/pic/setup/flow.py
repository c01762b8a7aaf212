"""The plasma's bulk flow, and the numerics that a flow through the mesh needs.

On cells wider than the Debye length the particles' noise at the scale of a cell drags on the mesh,
and turns the flow into heat (Barnes and Chacon, Comput. Phys. Commun. 258, 107560, 2021).
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup.sampling import Places
from alfven.models.pic.setup.scales import harmless_passes

FEWEST_PASSES, FLUTE_PASSES, MOST_PASSES = 4, 16, 32
WAVE_MACH = 0.1
"""The Mach number below which a flow with no mean is taken for a wave, against the fast wave."""


class Flow:
    """The bulk flow at some places of the box."""

    def __init__(self, places: Places, with_injected: bool = False) -> None:
        """`with_injected` also counts the plasma that faces will let in."""
        self._places, self._species = places, places.case.species
        self._densities = [places.density(index) for index in range(len(self._species))]
        if with_injected and any(face.particles == "injecting" for face in places.case.faces):
            self._densities = [
                n
                if one.injected_density is None
                else np.maximum(n, places.density(i, "injected_density"))
                for i, (one, n) in enumerate(zip(self._species, self._densities, strict=True))
            ]
        self.mass_density: Floats = self._sum([one.mass for one in self._species])

    def _sum(self, factors: Sequence[float | Floats]) -> Floats:
        """The sum over the species of the density times a factor."""
        terms = (n * factor for n, factor in zip(self._densities, factors, strict=True))
        return sum(terms, np.zeros(self._places.shape))

    @cached_property
    def charge_density(self) -> Floats:
        return self._sum([one.charge for one in self._species])

    @cached_property
    def unsigned_charge_density(self) -> Floats:
        return self._sum([abs(one.charge) for one in self._species])

    @property
    def plasma_frequency(self) -> float:
        return math.sqrt(self._sum([one.charge**2 / one.mass for one in self._species]).mean())

    @property
    def has_both_signs(self) -> bool:
        return len({one.charge > 0 for one in self._species}) == 2

    @cached_property
    def velocity(self) -> Floats:
        """What positive and negative charges share of each component; the rest is a current."""
        drifts = [np.stack(self._places.drift(index)) for index in range(len(self._species))]
        means = []
        for sign in {np.sign(one.charge) for one in self._species}:
            shares = [max(sign * one.charge, 0.0) for one in self._species]
            current = self._sum([share * u for share, u in zip(shares, drifts, strict=True)])
            means.append(current / np.maximum(self._sum(shares), 1e-300))
        low, high = np.min(means, axis=0), np.max(means, axis=0)
        return np.asarray(np.maximum(low, 0) + np.minimum(high, 0))

    def _mean(self, values: Floats) -> float:
        return float(np.sum(self.mass_density * values) / (self.mass_density.sum() or 1))

    @cached_property
    def _squared_spreads(self) -> list[Floats]:
        indices = range(len(self._species))
        return [np.mean(np.square(self._places.thermal_speed(i)), axis=0) for i in indices]

    @cached_property
    def _squared_sound_speed(self) -> float:
        masses = (one.mass for one in self._species)
        pressure = self._sum([m * v for m, v in zip(masses, self._squared_spreads, strict=True)])
        return float(pressure.sum() / (self.mass_density.sum() or 1))

    @cached_property
    def speed(self) -> float:
        """The rms speed at which mass crosses the cells; 0 if it only sways about its place."""
        if not self._species:
            return 0.0
        places = self._places
        across = self.velocity[: places.case.grid.dimensions]
        rms = math.sqrt(self._mean(np.sum(across**2, axis=0)))
        if rms == 0 or math.hypot(*map(self._mean, across)) > rms / 2:
            return rms
        alfven = np.sum(places.magnetic() ** 2) / self.mass_density.sum()
        fast = math.sqrt(self._squared_sound_speed + alfven)
        return rms * (self.has_both_signs and rms > WAVE_MACH * fast)

    @property
    def _courant(self) -> float:
        case = self._places.case
        return self.speed * case.time.step / min(case.grid.spacing[: case.grid.dimensions])

    def streaming_growth(self) -> float:
        """The exponent by which the run may amplify the slow space-charge wave of a cold flow.

        At the k where that wave stands still on the mesh, it meets the static error of Gauss's law
        and grows at 0.3 (k u)^2 dt. The filter puts that k near 3 / (dx sqrt(passes)). Particles
        that are as fast as the flow damp the wave.
        """
        case = self._places.case
        if not self.speed or self.speed**2 < 4 * max(map(self._mean, self._squared_spreads)):
            return 0.0
        return 3 * self._courant**2 / max(case.smoothing.passes, 1) * case.time.steps

    @property
    def _drives_flute_modes(self) -> bool:
        """Whether the flow crosses B, and the mesh has a plane of wave vectors across B.

        The mesh's E x B drift is not quite incompressible, and such modes grow slowly on that.
        """
        dimensions = self._places.case.grid.dimensions
        if dimensions == 1 or not self.has_both_signs:
            return False
        magnetic = self._places.magnetic()
        squares = magnetic**2
        crossing = self._mean(np.sum(np.cross(self.velocity, magnetic, axis=0) ** 2, axis=0))
        out_of_plane = self._mean(squares[2]) > 10 * self._mean(squares[0] + squares[1])
        return crossing > 0 and (dimensions == 3 or out_of_plane)

    def smoothing_passes(self) -> int:
        """The filter's passes: as many as the flow needs, and as the case's waves allow."""
        needed = self.passes_against_drag()
        return int(min(needed, harmless_passes(self._places))) if needed else 0

    def passes_against_drag(self) -> int:
        """The passes against numerical drag, fitted to winds. Its heating goes as Mach^2."""
        if not self.speed:
            return 0
        grid, species = self._places.case.grid, self._species
        mach = self.speed / max(math.sqrt(self._squared_sound_speed), 1e-6 * self.speed)
        noise = (64 / min(one.count for one in species)) ** 0.25
        against_drag = max(1.6 * mach**0.8, FEWEST_PASSES) * max(noise, 1)
        against_flutes = FLUTE_PASSES * self._drives_flute_modes
        passes = min(round(max(against_drag, 100 * self._courant, against_flutes)), MOST_PASSES)
        if self.has_both_signs:
            return passes
        # A current through a fixed background needs none on cells that resolve the Debye length.
        screening = self._sum(
            [
                one.charge**2 / one.mass / np.maximum(spread, 1e-24)
                for one, spread in zip(species, self._squared_spreads, strict=True)
            ]
        )
        debye_lengths = max(grid.spacing[: grid.dimensions]) * math.sqrt(self._mean(screening))
        return min(passes, math.floor(debye_lengths))


def numerical_defaults(case: PicCase) -> Iterator[tuple[str, float]]:
    """Smoothing and Gauss's correction for a flow. That correction makes waves grow in one."""
    flow = Flow(Places.sample(case), with_injected=True)
    yield "smoothing.passes", flow.smoothing_passes()
    if flow.speed:
        yield "gauss.strength", 0.0
