"""One pass of Picard's iteration with coils: from the plasma's flux to that of the current in it.

The current is integrated along rays from the axis to the last closed surface. So a private region
has none, and the map has no steps as the boundary crosses the grid.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.equilibrium.setup.averages import Averages
from alfven.models.equilibrium.setup.box import Box, SplineFlux
from alfven.models.equilibrium.setup.currents import Column, Currents, Source
from alfven.models.equilibrium.setup.machine import Machine
from alfven.models.equilibrium.setup.targets import Fit, Targets
from alfven.models.equilibrium.step.plasma_flux import PlasmaFlux
from alfven.native import core
from alfven.numerics.fixed_point import Map, UndefinedError
from alfven.tokamak import Surface
from alfven.tokamak.flux import Point
from alfven.tokamak.rays import Rays

ROUNDING = 1e-6
"""The range of psi_n over which the boundary passes from one X-point or contact to another. A
balanced double null would otherwise lie on a kink of the map, where Newton's method stalls."""


@lru_cache(maxsize=16)
def polar_rule(rays: int, along: int) -> tuple[Floats, Floats, Floats]:
    """The rays' angles; and Gauss's shares of their lengths, with the areas for a length of 1."""
    from scipy.special import roots_jacobi

    places, weights = roots_jacobi(along, 0, 1)
    angles = 2 * np.pi * np.arange(rays) / rays
    return angles, (1 + places[:, None]) / 2, weights[:, None] * np.pi / (2 * rays)


class Start(NamedTuple):
    """What a grid keeps of the guess that it began with."""

    axis_r: float
    axis_z: float
    reach: float
    """The largest distance from the axis to the boundary."""
    sign: float
    """That of the plasma current."""


@dataclass(frozen=True)
class Plasma:
    rising: SplineFlux
    """The whole flux times the current's sign."""
    axis: Point
    on_axis: float
    """That of `rising`, like `on_boundary`."""
    on_boundary: float
    saddles: Floats
    """R, Z and psi_n of each, from the inside out."""
    facing: list[int]
    """Which of them are in sight of the axis."""
    limit: Literal["x_point", "wall", "box"]
    contact: Point
    rays: Rays
    distance: Floats

    @cached_property
    def edge(self) -> Surface:
        return Surface(self.rising, self.rays, self.distance)


@dataclass(frozen=True)
class Image:
    plasma: Plasma
    currents: Floats
    """The circuits', in A."""
    source: Source
    own: Floats
    """The table of the flux of that source."""


class Drive(NamedTuple):
    """The vacuum field: a table that is given, and tables of 1 A whose currents are fitted."""

    given: Floats
    free: Floats | None = None
    fit: Fit | None = None


class FreeMap:
    def __init__(self, machine: Machine, currents: Currents, cells: int, start: Start) -> None:
        self._machine, self._currents, self.start = machine, currents, start
        self.box = box = Box(machine.window, cells)
        self._plasma_flux = PlasmaFlux(box)
        fluxes = (
            machine.circuit_flux(index, box.nodes, box.cell / 4)
            for index in range(len(machine.circuits))
        )
        self.coils = np.array([box.through(flux) for flux in fluxes])
        """The table of each circuit's flux."""
        self._given = np.array([circuit.current or 0.0 for circuit in machine.circuits])
        self._is_free = np.array([circuit.current is None for circuit in machine.circuits])
        self.forward = Drive(np.tensordot(self._given, self.coils, 1))

    @property
    def _rule(self) -> tuple[Floats, Floats, Floats]:
        """The points are about 0.6 cells apart, so that no spline slips between them."""
        cells = self.start.reach / self.box.cell
        return polar_rule(32 * max(round(cells / 3), 4), max(round(2.5 * cells), 24))

    def design(self, targets: Targets) -> Drive:
        machine, free = self._machine, self.coils[self._is_free]
        circuits = [circuit for circuit in machine.circuits if circuit.current is None]
        turns = [np.linalg.norm([machine.coils[k].turns for k in c.members]) for c in circuits]
        damping = targets.damping * np.array(turns)
        limits = np.transpose([(circuit.least, circuit.most) for circuit in circuits])
        fit = Fit(targets, [self.box.flux(table) for table in free], damping, limits)
        return Drive(self.forward.given, free, fit)

    def all_currents(self, fitted: Floats) -> Floats:
        """The circuits', from those that a design has found."""
        currents = self._given.copy()
        currents[self._is_free] = fitted
        return currents

    def held(self, axis: Floats) -> Drive:
        """The given currents, with the vertical and the radial field that keep the axis here."""
        r, z = self.box.nodes.T
        fields = np.array([self.box.through(r**2 / 2), self.box.through(r**2 / 2 * (z - axis[1]))])
        targets = Targets(axis[None], 1 / axis[:1], np.empty((0, 2, 2)))
        limits = np.array([[-np.inf], [np.inf]])
        fit = Fit(targets, [self.box.flux(table) for table in fields], np.full(2, 1e-6), limits)
        return Drive(self.forward.given, fields, fit)

    def own_flux(self, r: Floats, z: Floats, currents: Floats) -> Floats:
        return self._plasma_flux(self.box.load(r, z, currents))

    def total(self, own: Floats, drive: Drive) -> tuple[Floats, Floats]:
        """The table of the whole flux, and the fitted currents."""
        table = own.reshape(self.box.shape) + drive.given
        if drive.fit is None or drive.free is None:
            return table, np.empty(0)
        fitted = drive.fit(self.box.flux(table))
        return table + (fitted @ drive.free.reshape(len(fitted), -1)).reshape(table.shape), fitted

    def under(self, drive: Drive) -> Map:
        return lambda own: self(own, drive).own.ravel()

    def __call__(self, own: Floats, drive: Drive) -> Image:
        table, fitted = self.total(own, drive)
        plasma, (_, shares, areas) = self._find(self.box.flux(self.start.sign * table)), self._rule
        r, z = (x.ravel() for x in plasma.rays.at(shares * plasma.distance))
        depth = plasma.on_boundary - plasma.on_axis

        geometry = plasma.rising, plasma.on_boundary, plasma.rays, plasma.distance
        column = Column(
            (plasma.rising.values(r, z) - plasma.on_axis) / depth,
            r,
            (areas * plasma.distance**2).ravel(),
            self.start.sign * depth,
            float(np.max(across := plasma.edge.r) + across.min()) / 2,
            Averages(lambda: geometry, may_divert=True),
        )
        source = self._currents.in_column(column)
        if not 0 < self.start.sign * source.current < np.inf:
            raise UndefinedError("the plasma's current vanishes or reverses")
        return Image(plasma, fitted, source, self.own_flux(r, z, source.density * column.areas))

    def _find(self, rising: SplineFlux) -> Plasma:
        flux, machine, cell = rising.compiled, self._machine, self.box.cell
        minima, saddles = flux.critical_points()
        places = np.reshape([(point.r, point.z) for point in minima], (-1, 2))
        apart = np.where(
            machine.is_clear(places, cell), np.hypot(*(places - self.start[:2]).T), np.inf
        )
        if not np.isfinite(apart).any():
            raise UndefinedError("the flux has no magnetic axis")
        axis = minima[int(np.argmin(apart))]
        facing = [index for index, point in enumerate(saddles) if flux.in_sight(axis, point)]
        limits: list[tuple[Literal["x_point", "wall", "box"], core.equilibrium.Landmark]]
        limits = [("x_point", saddles[index]) for index in facing]
        if machine.wall is not None:
            limits.append(("wall", flux.contact(axis, machine.wall)))
        limits.append(("box", flux.contact(axis, machine.edge)))
        limit, first = min(limits, key=lambda pair: pair[1].psi)
        if not 0 < (depth := first.psi - axis.psi) < np.inf:
            raise UndefinedError("the flux has no closed surfaces")
        beyond = np.array([first.psi - point.psi for _, point in limits]) / (ROUNDING * depth)
        edge = first.psi - ROUNDING * depth * float(np.log(np.exp(beyond).sum()))
        angles = self._rule[0]
        flux.distances(axis, angles, edge, distance := np.empty_like(angles))
        if distance.min() < cell / 4:
            raise UndefinedError("the plasma shrinks to nothing")
        found = np.reshape([(p.r, p.z, (p.psi - axis.psi) / depth) for p in saddles], (-1, 3))
        centre, contact = Point(axis.r, axis.z), Point(first.r, first.z)
        rays = Rays(centre, angles)
        return Plasma(rising, centre, axis.psi, edge, found, facing, limit, contact, rays, distance)
