"""The shape of a linear mode along its field line: its parity, and whether the grid holds it."""

from __future__ import annotations

import numpy as np

from alfven.array_types import Complexes
from alfven.models.gyrokinetic.modes.shape import parity_of, share_of
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.responses import larmor_radius


class Eigenfunction:
    """The potential on the chain of kx through kx = 0, over its peak. It is empty if flow shear
    has taken the mode off the grid."""

    def __init__(self, grids: Grids, row: int, phi_k: Complexes, moves: int = 0) -> None:
        """`phi_k` is [z][kx], for one row of ky that flow shear has moved by `moves` places."""
        self._grids, self._row = grids, row
        self._links, z = grids.chain(row, moves)
        self.z = z + grids.angle
        phi = self.along_line(phi_k)
        self.phi = phi / (phi[np.argmax(abs(phi))] or 1) if len(phi) else phi

    def along_line(self, field: Complexes) -> Complexes:
        """A field on [z][kx] as one array along the line. It may be 0 beyond the tube's ends."""
        margin = (len(field) - self._grids.nz) // 2
        phases = self._grids.twist_phases[self._row] ** -np.arange(len(self._links))
        return np.asarray((field[margin : len(field) - margin, self._links] * phases).T.ravel())

    @property
    def turns(self) -> int:
        """The poloidal turns of the whole line."""
        return len(self._links) * self._grids.turns

    @property
    def at_ends(self) -> float:
        """The mode's size near the ends of the line, over its peak; 0 if the line is periodic.

        That size is |phi|. With no adiabatic species it is |phi| k_perp rho up to k_perp rho = 1,
        as the energy is then in the polarisation, and a small phi in the tails holds much of it.
        """
        grids, size = self._grids, abs(self.phi)
        if not (grids.twist and size.any()):
            return 0.0
        if grids.case.adiabatic is None:
            ions = max((s for s in grids.case.species if s.charge > 0), key=lambda s: s.density)
            k_perp_squared = grids.line.k_perp_squared(grids.kx, grids.ky[[self._row]], slice(None))
            k_rho = np.sqrt(k_perp_squared[:, 0]) * larmor_radius(ions, grids.line.b)[:, None]
            size *= np.minimum(k_rho[:, self._links].T.ravel(), 1)
        points = max(2, min(len(size) // 12, grids.nz // (2 * grids.turns)))
        return float(max(size[:points].max(), size[-points:].max()) / size.max())

    @property
    def roughness(self) -> float:
        """The mean square of the second difference, over that of phi: about (k_z dz)^4."""
        return share_of(np.diff(self.phi, 2), self.phi)

    @property
    def parity(self) -> str:
        centred = self.phi[1:]  # the grid leaves out the upper end
        return (
            "mixed" if self._grids.case.plasma.shearing_rate else parity_of(centred, centred[::-1])
        )
