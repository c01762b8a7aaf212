"""The coils and the wall."""

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.errors import InputError
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.keys.free_boundary import circuits_of, limits_reached
from alfven.numerics.polygon import closed, encloses
from alfven.tokamak.flux import Window
from alfven.tokamak.green import coil_flux


class Machine:
    def __init__(self, case: EquilibriumCase) -> None:
        given, coils = case.free_boundary, case.coils
        assert given
        assert coils
        self.window = Window(*given.r, *given.z)
        self.coils, self.circuits = coils, circuits_of(coils)
        self.middles = np.array([(coil.r, coil.z) for coil in coils])
        self.sizes = np.array([(coil.width, coil.height) for coil in coils])
        self.edge = self.window.ring
        self.wall = closed(np.array(given.wall)) if given.wall else None
        """With the first corner again at the end."""
        self.vessel = self.edge if self.wall is None else self.wall
        low, high = self.edge.min(axis=0), self.edge.max(axis=0)
        self.room = np.clip([self.vessel.min(axis=0), self.vessel.max(axis=0)], low, high)
        """The least and the largest [R, Z] that the plasma may have."""
        if np.ptp(self.room, axis=0).min() < 0.02 * (high - low).min():
            problem = "leaves no room in the box. Give its corners as [R, Z], in m"
            raise InputError(problem, "free_boundary.wall")
        beyond = abs(self.vessel - (low + high) / 2).max(axis=1)
        if beyond.max() > 10 * self.window.size:
            problem = "lies far outside the box. Give it as [R, Z], in m"
            raise InputError(problem, f"free_boundary.wall[{np.argmax(beyond)}]")

    def circuit_flux(self, index: int, points: Floats, wire: float) -> Floats:
        """psi from 1 A in a circuit. A filament has the radius `wire`."""
        parts = (
            self.coils[k].turns * coil_flux(points, self.middles[k], self.sizes[k], wire)
            for k in self.circuits[index].members
        )
        return sum(parts, np.zeros(len(points)))

    def of_coils(self, currents: Floats) -> Floats:
        """Each coil's current, from the circuits'."""
        each = np.empty(len(self.coils))
        for circuit, current in zip(self.circuits, currents, strict=True):
            each[circuit.members] = current
        return each

    def limits_reached(self, currents: Floats) -> str:
        return limits_reached(self.coils, self.of_coils(currents).tolist())

    def is_clear(self, points: Floats, margin: float) -> Flags:
        """Whether each point is within the wall, and further than a margin from every coil."""
        at_coil = (abs(points[:, None] - self.middles) < self.sizes / 2 + margin).all(axis=2)
        return np.asarray(encloses(self.vessel, points) & ~at_coil.any(axis=1))
