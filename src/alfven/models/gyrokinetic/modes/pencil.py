"""The eigenvalue problem of one mode on one grid:

    omega h = K y - omega_* U f        h = y - U f        P f = U^T y

f are the fields. y^H h is twice the free energy, which makes it the natural inner product.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.modes import rotation, terms
from alfven.models.gyrokinetic.modes.collisions import collisions
from alfven.models.gyrokinetic.modes.operator import Operator
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace
from alfven.models.gyrokinetic.setup.responses import adiabatic_response
from alfven.native import core

if TYPE_CHECKING:
    from alfven._core.gyrokinetic import Resolvent

Term = Callable[[PhaseSpace, Operator], None]
TERMS: dict[str, tuple[Term, ...]] = {
    "drive": (terms.gradient_drive, rotation.parallel_flow_shear, rotation.centrifugal_drive),
    "collisional_dissipation": (collisions,),
    "numerical_dissipation": (terms.outflow, terms.speed_damping, terms.cutoff_damping),
    "conserving": (
        terms.magnetic_drift,
        terms.streaming,
        rotation.coriolis_drift,
        rotation.centrifugal_drift,
        rotation.centrifugal_trapping,
    ),
}
"""By what they do to the free energy."""


def assembled(space: PhaseSpace, own_terms: Iterable[Term]) -> Operator:
    operator, case = Operator(space), space.case
    for term in own_terms:
        term(space, operator)
    if space.line.closed:
        cycles = case.grid.twist_phase * space.resolution.turns * space.ky / case.ky_min
        operator.close(np.exp(2j * np.pi * cycles))
    return operator


def _screening(space: PhaseSpace) -> Floats:
    """P, as [station][field]."""
    plasma, line = space.case.plasma, space.line
    charge = (space.density * space.charge / space.t_over_e).sum(axis=(1, 2, 3))
    charge += plasma.debye_length_squared * space.k_perp_squared
    charge += adiabatic_response(space.case) * space.density_factors[:, -1]
    tension = np.full_like(charge, -1 / (plasma.beta or 1))
    first = np.where(line.odd, tension * space.k_perp_squared, charge)
    return np.stack([first * line.volume, tension * line.volume], axis=1)


class Pencil:
    def __init__(self, space: PhaseSpace) -> None:
        self.space, stations = space, space.shape[0]
        self._screening = _screening(space)
        self._felt = space.felt.reshape(stations, 2, -1)
        self.size = self._felt[:, 0].size

    def packed(self, table: NDArray[Any]) -> NDArray[Any]:
        """For the core, which has only the slots in use: from [station][...][slot]."""
        table = table.reshape(self.space.shape[0], -1, self._felt.shape[2])
        if len(used := self.space.slots_in_use) < table.shape[2]:
            table = table.take(used, axis=2)
        return table

    def unpacked(self, y: Complexes) -> Complexes:
        if y.size == self.size:
            return y.ravel()
        whole = np.zeros_like(self._felt[:, 0], complex)
        whole[:, self.space.slots_in_use] = y.reshape(len(whole), -1)
        return whole.ravel()

    def resolvent(self) -> Resolvent:
        """At a shift, it takes h to the y whose (omega - shift) h that is. Both are packed."""
        space, case = self.space, self.space.case
        operator = assembled(space, chain.from_iterable(TERMS.values()))
        equations = core.gyrokinetic.Equations(
            space.cells,
            np.where(space.line.odd, int(case.plasma.beta > 0), 1 + case.compressible).tolist(),
            self.packed(operator.diagonal)[:, 0],
            self.packed(operator.upper)[:, 0],
            self.packed(operator.lower)[:, 0],
            self.packed(operator.drive)[:, 0],
            self.packed(self._felt),
            self._screening,
        )
        if not (operator.couplings or space.line.closed):
            return core.gyrokinetic.OrbitResolvent(equations)
        used = np.append(space.slots_in_use, space.slots.size + np.arange(2))  # with the fields
        places = np.full(space.slots.size + 2, -1)
        places[used] = np.arange(len(used))
        couplings = []
        for offset, rows, columns, values in operator.couplings:
            own = np.flatnonzero((places[rows] >= 0) & (places[columns] >= 0))
            ends = places[rows[own]].tolist(), places[columns[own]].tolist()
            couplings.append((offset, *ends, values.take(own, axis=1)))
        signs = [sign for sign, _ in operator.restoring]
        weights = np.empty((space.shape[0], len(signs), len(space.slots_in_use)))
        for place, (_, table) in enumerate(operator.restoring):
            weights[:, place] = self.packed(table)[:, 0]
        return core.gyrokinetic.BlockResolvent(
            equations, couplings, signs, weights, space.line.closed
        )

    def fields(self, y: Complexes) -> Complexes:
        """f, as [station][field]."""
        parts = self._felt @ y.view(float).reshape(len(self._felt), -1, 2)
        return np.asarray(parts.view(complex)[..., 0] / self._screening)

    def response(self, fields: Complexes) -> Complexes:
        """U f."""
        parts = self._felt.transpose(0, 2, 1) @ fields.view(float).reshape(-1, 2, 2)
        return np.asarray(parts.view(complex).ravel())
