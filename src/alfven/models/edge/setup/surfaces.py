"""What the surfaces do to neutrals: recycling, pumps and gas puffs."""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.constants import eV, m_p
from alfven.errors import InputError
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.atomic import rates as atomic
from alfven.models.edge.setup.erosion import materials
from alfven.models.edge.setup.mesh import Kind, Mesh
from alfven.models.edge.setup.vessel import Nature, Vessel, outline
from alfven.numerics import polygon

FARTHEST = 0.05
"""How far a given point may lie from the wall, over the diagonal of the box round the wall."""


class Valve(NamedTuple):
    surface: int
    distance: float
    """From the surface's first end."""
    face: int
    """The surface on the mesh in whose cell the plasma has this source."""
    rate: float


class Surfaces:
    def __init__(self, case: EdgeCase, mesh: Mesh) -> None:
        self._case, self._mesh = case, mesh
        ends = [
            self._on_wall(np.array(pump.ends), f"pumps[{k}].ends")
            for k, pump in enumerate(case.pumps)
        ]
        self.vessel = vessel = Vessel(mesh, np.reshape(ends, (-1, 2)))
        self.covered = np.reshape([self._covered(pair) for pair in ends], (-1, len(vessel.area)))
        """The share of each surface that lies in a pump's opening, as [pump, surface]. An open face
        stands for the wall that is nearest to it."""
        shares = [self._absorbed(k) * covered for k, covered in enumerate(self.covered)]
        each = np.minimum([case.wall.pump * vessel.private, *shares], 1)
        self.pumped = 1 - np.prod(1 - each, axis=0)
        """The share of the arriving neutrals that pumps take, by surface."""
        self.by_pump = (each / np.maximum(each.sum(axis=0), 1e-300))[1:]
        """How much of that each of `pumps` takes."""
        self.recycling = np.array(
            [
                one.recycling * (vessel.kind == Kind.TARGET)
                + one.wall_recycling * (vessel.kind == Kind.WALL)
                for one in case.species
            ]
        )
        # In a steady state the core keeps nothing.
        self.albedo = self.recycling * (1 - self.pumped) + (vessel.nature == Nature.MIRROR)
        self.valves = [self._valves(e) for e in range(len(case.species))]

    def _on_wall(self, points: Floats, key: str) -> Floats:
        ring = outline(self._mesh)
        arcs, apart = polygon.nearest(ring, points)
        nearest, worst = polygon.at_arc(ring, arcs), apart.argmax()
        if apart[worst] > FARTHEST * polygon.norm(np.ptp(ring, axis=0)):
            given, found = ("[{:.4g}, {:.4g}]".format(*x[worst]) for x in (points, nearest))
            problem = f"has the point {given}, which is {apart[worst]:.3g} m from the wall"
            raise InputError(f"{problem}. The wall's nearest point is {found}", key)
        return nearest

    def _covered(self, ends: Floats) -> Floats:
        vessel, around = self.vessel, polygon.arc_of(self.vessel.ring)[-1]
        begin, end = vessel.locate(ends)[0]
        length = (end - begin + around / 2) % around - around / 2
        middle, half = begin + length / 2, abs(length) / 2
        apart = (vessel.locate(vessel.middles)[0] - middle + around / 2) % around - around / 2
        low, high = (np.clip(apart + s * vessel.lengths / 2, -half, half) for s in (-1, 1))
        covered = (high - low) / vessel.lengths * (vessel.nature == Nature.SOLID)
        covered[covered < 1e-6] = 0

        behind, rim = covered * (vessel.cell < 0), vessel.nature == Nature.OPEN
        if behind.any() and rim.any():
            facing = rim & (abs(apart) < half)
            facing[vessel.nearest(vessel.middles[behind > 0], rim)] = True
            covered[facing] = (behind @ vessel.area) / vessel.area[facing].sum()
        return np.asarray(covered)

    def opening(self, k: int) -> float:
        """A pump's area in m^2."""
        return float(self.covered[k] @ (self.vessel.area * (self.vessel.nature == Nature.SOLID)))

    def _absorbed(self, k: int) -> float:
        case, pump = self._case, self._case.pumps[k]
        if not self.opening(k):
            problem = "has no wall or target between its points. Give two that lie apart on one"
            raise InputError(problem, f"pumps[{k}].ends")
        if pump.speed is None:
            return pump.absorbed or 0.0
        mass = 2 * m_p * case.species[0].mass_number
        most = self.opening(k) * np.sqrt(eV * case.wall.temperature / (2 * np.pi * mass))
        if pump.speed > most:
            problem = f"is more than the {most:.4g} m^3/s of a hole of this size"
            raise InputError(f"{problem}. Lower it, or move the ends apart", f"pumps[{k}].speed")
        return float(pump.speed / most)

    def _valves(self, e: int) -> list[Valve]:
        one, vessel = self._case.species[e], self.vessel
        if isinstance(one.puff_at, str):
            return []
        points = self._on_wall(np.reshape(one.puff_at, (-1, 2)), f"species[{e}].puff_at")
        shares = np.array(one.puff_shares or [1.0] * len(points))
        surfaces = vessel.nearest(points, vessel.nature == Nature.SOLID)
        faces, beyond = surfaces.copy(), vessel.cell[surfaces] < 0
        if beyond.any():
            faces[beyond] = vessel.nearest(points[beyond], vessel.nature == Nature.OPEN)
        distances = polygon.norm(points - vessel.ends[surfaces, 0])
        return list(map(Valve, surfaces, distances, faces, one.puff * shares / shares.sum()))

    def puff(self, e: int) -> Floats:
        """An element's gas puff in atoms per second, by face."""
        one, vessel, mesh = self._case.species[e], self.vessel, self.vessel.mesh
        if not isinstance(one.puff_at, str):
            _, _, faces, rates = zip(*self.valves[e], strict=True)
            return vessel.on_faces(np.bincount(faces, rates, len(vessel.area)).astype(float))
        places: dict[str, Flags] = {
            "wall": (mesh.kind == Kind.WALL) & ~mesh.private,
            "private": mesh.private,
            "targets": np.isin(np.arange(len(mesh.kind)), np.hstack([*mesh.targets.values()])),
        }
        area = mesh.area * places[one.puff_at]
        return np.asarray(one.puff * area / (area.sum() or 1))

    def reflected_energy(self, element: str) -> Floats:
        """The share of its energy that a diffusing atom keeps on each face, at 30 eV and 45
        degrees."""
        kind = self.vessel.mesh.kind
        shares = np.zeros(len(kind))
        for surface, solid in materials(self._case).items():
            energies, table = atomic.reflection(element, solid)
            if len(table):
                shares[kind == surface] = np.interp(30, energies, table[:, table.shape[1] // 2, 1])
        return shares
