"""The fields of a mode along its whole line, apart from the grid on which it was found."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.modes.line import Line

PURE_PARITY = 0.8
"""The share of |phi|^2 from which a mode counts as even, or as odd."""


class Shape(NamedTuple):
    z: Floats
    fields: Complexes
    """[phi, A, dB][z], over the peak of phi."""

    @classmethod
    def of(cls, line: Line, fields: Complexes) -> Shape:
        """From the fields on the stations, as `Pencil.fields` gives them."""
        z, odd = line.z, line.odd
        if line.parity:
            sign = np.where(odd == (line.parity == "tearing"), 1, -1)[:, None]
            mirror = slice(None, 0 if line.parity == "tearing" else None, -1)
            z = np.concatenate([2 * line.middle - z[mirror], z])
            odd = np.concatenate([odd[mirror], odd])
            fields = np.concatenate([(sign * fields)[mirror], fields])
        places = (~odd, 0), (odd, 0), (~odd, 1)
        whole = np.array([np.interp(z, z[own], fields[own, field]) for own, field in places])
        # The upper of two equal peaks, whatever the rounding.
        peak = np.flatnonzero(abs(whole[0]) >= (1 - 1e-6) * abs(whole[0]).max())[-1]
        return cls(z, whole / (whole[0, peak] or 1))

    def at(self, z: Floats) -> Complexes:
        """[field][z], and 0 beyond the ends."""
        return np.array([np.interp(z, self.z, field, left=0, right=0) for field in self.fields])

    def on(self, line: Line) -> Complexes:
        """The reverse of `of`."""
        phi, apar, bpar = self.at(line.z)
        return np.stack([np.where(line.odd, apar, phi), bpar * ~line.odd], axis=1)

    def parity(self, middle: float) -> str:
        return parity_of(self.fields[0], self.at(2 * middle - self.z)[0])

    def overlap(self, other: Shape) -> float:
        """From 0 for orthogonal potentials to 1 for equal ones."""
        own, theirs = self.fields[0], other.at(self.z)[0]
        norms = np.linalg.norm(own) * np.linalg.norm(theirs)
        return float(abs(np.vdot(own, theirs)) / (norms or 1))


def parity_of(phi: Complexes, mirrored: Complexes) -> str:
    """A "ballooning" mode has phi even about the middle, and a "tearing" one has it odd."""
    odd = share_of((phi - mirrored) / 2, phi)
    if max(odd, 1 - odd) < PURE_PARITY:
        return "mixed"
    return "tearing" if odd > 0.5 else "ballooning"


def share_of(part: Complexes, whole: Complexes) -> float:
    return float(np.vdot(part, part).real / (np.vdot(whole, whole).real or 1))
