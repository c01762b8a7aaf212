"""Patterns as the solver takes them: a weight for each point and real signal."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.models.full_wave.antenna.aperture_field import Pattern, Sheet
from alfven.models.full_wave.setup.plasma.dispersion import IMPEDANCE
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import Part

TERMS = (4, 8, 16, 32)
"""The numbers of Chebyshev polynomials that are tried for a band."""
TOLERANCE = 2e-5


@dataclass(frozen=True)
class Port:
    pattern: Pattern
    weights: Sheet
    """The weights of each component that it touches, with the polynomials on a last axis."""
    error: float
    """The last polynomial's share of the pattern."""

    @property
    def terms(self) -> int:
        return int(next(iter(self.weights.values())).shape[-1])

    def taps(
        self, part: Part, components: Iterable[int], owned: bool
    ) -> tuple[NDArray[np.int32], Floats]:
        """This rank's taps, and their weights as real and imaginary parts in turn."""
        taps, weights = [np.zeros((0, 5))], [np.zeros((0, self.terms), complex)]
        for component in sorted(self.weights.keys() & components):
            indices = self.pattern.indices_of(component)
            local, picked = zip(*(part.find(a, indices[a], owned) for a in (2, 1, 0)), strict=True)
            grids = np.meshgrid(*local, [component], [1], indexing="ij")
            taps.append(np.stack(grids, axis=-1).reshape(-1, 5))
            weights.append(self.weights[component][np.ix_(*picked)].reshape(-1, self.terms))
        return np.vstack(taps).astype(np.int32), np.vstack(weights).view(float)


def _partners(pattern: Pattern, sheet: Sheet) -> Sheet:
    """n x H at the places of E, and -n x E at those of H, for the n against which it faces."""
    a, b, sign = (pattern.normal + 1) % 3, (pattern.normal + 2) % 3, pattern.sign
    return {
        a: sign * sheet[b + 3],
        b: -sign * sheet[a + 3],
        a + 3: -sign * sheet[b],
        b + 3: sign * sheet[a],
    }


def source(plan: Plan) -> Port:
    """The sheet currents that make the pattern in front of the plane, and nothing behind it."""
    antenna = plan.case.source
    pattern = Pattern(plan, "antenna", antenna, receives=False)
    factor = plan.mesh.courant[pattern.normal] * np.sqrt(antenna.power)

    def weights(frequency: float) -> Sheet:
        return {c: factor * one for c, one in _partners(pattern, pattern(frequency)).items()}

    return _expanded(plan, pattern, weights)


def receiver(plan: Plan, key: str) -> Port:
    """A receiver's weights: the flux of E x H' - E' x H, with the pattern primed. By reciprocity it
    is the amplitude that comes in, in the root of a watt, and it is blind to whatever goes out."""
    pattern = Pattern(plan, key, plan.case.apertures[key], receives=True)
    factor = pattern.in_box * pattern.area / (4 * IMPEDANCE)

    def weights(frequency: float) -> Sheet:
        early = np.exp(-1j * np.pi * frequency * plan.dt)  # H is sampled half a step before E
        partners = _partners(pattern, pattern(frequency))
        return {c: factor * one * (1 if c < 3 else -early) for c, one in partners.items()}

    return _expanded(plan, pattern, weights)


def _expanded(plan: Plan, pattern: Pattern, weights: Callable[[float], Sheet]) -> Port:
    low, high = plan.waveform.support
    for count in TERMS if low < high else (1,):
        nodes = (low + high + (high - low) * np.cos(np.pi * (np.arange(count) + 0.5) / count)) / 2
        inverse = np.linalg.inv(plan.waveform.polynomials(nodes, count))
        sheets = [weights(float(frequency)) for frequency in nodes]
        series = {c: np.stack([one[c] for one in sheets], axis=-1) @ inverse.T for c in sheets[0]}
        sizes = np.max([abs(one).max(axis=(0, 1, 2)) for one in series.values()], axis=0)
        sizes /= max(sizes.max(), 1e-300)
        if (error := float(sizes[-2:].max()) * (count > 1)) < TOLERANCE:
            break
    kept = 1 + int(np.flatnonzero(sizes > TOLERANCE / 10).max(initial=0))
    return Port(pattern, {c: one[..., :kept] for c, one in series.items()}, error)
