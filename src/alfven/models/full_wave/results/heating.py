"""Where the power goes, from the complex fields of the first map.

Losses and fluxes are those of the difference equations, so in a steady state they balance exactly.
"""

from __future__ import annotations

import itertools
import math

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.full_wave.setup.mesh import COMPONENTS, stagger
from alfven.models.full_wave.setup.plasma.background import Coordinates
from alfven.models.full_wave.setup.plasma.dispersion import EPSILON0, IMPEDANCE
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import Box, in_blocks, shape_of
from alfven.models.full_wave.step.fields import Fields

BEAM_PLANES = 33


def sizes(plan: Plan) -> dict[str, tuple[int, ...]]:
    """The sizes of `tally`'s sums. Each adds up over ranks, and averages over an ensemble."""
    keys = plan.case.diagnostics
    return {
        "absorbed": (2,),  # by collisions, and at the resonance
        "outflow": (3, 2),  # through each face
        "deposition": (keys.deposition_bins,),
        "deposition_moments": (3,),
        "beam_moments": (BEAM_PLANES, 2, 3),  # of |E|^2, along the antenna's two axes
        "probes": (len(keys.probes), 3, 2),  # E, real and imaginary
    }


def deposition_range(plan: Plan) -> tuple[float, float]:
    """The range of the deposition profile: of the flux label, or of x without an equilibrium."""
    if keys := plan.case.equilibrium:
        return 0.0, max(1.0, plan.plasma.last_psi_n ** (1 if keys.label == "psi_n" else 0.5))
    return plan.case.grid.ranges[0]


def beam_planes(plan: Plan) -> list[int]:
    """The planes on which the beam is measured, from the antenna to the box's far side."""
    antenna = plan.case.source
    axis = plan.mesh.axes[antenna.axes[0]]
    first = axis.nearest(antenna.centre[antenna.axes[0]])
    last = axis.box[-1] if antenna.sign > 0 else axis.box[0]
    return [round(plane) for plane in np.linspace(min(first, axis.box[-1]), last, BEAM_PLANES)]


def _moved(box: Box, axis: int, by: int) -> Box:
    return [range(a.start + by, a.stop + by) if n == axis else a for n, a in enumerate(box)]


class Heating:
    def __init__(self, fields: Fields) -> None:
        self._fields, self._plan, self._part = fields, fields.plan, fields.part
        self._mesh = fields.plan.mesh

    def absorbed(self, box: Box) -> list[Floats]:
        """The power that the cold and the hot current absorb, in W/m^3."""
        reach = self._plan.case.numerics.on_nodes and self._mesh.dimensions > 1
        e = np.array([self._on_nodes(c, box) if reach else self._map(c, box) for c in range(3)])
        return [self._loss(current, e, box) for current in ("cold", "hot")]

    def tally(self) -> dict[str, Floats]:
        """This rank's part of the sums over the user's box, in W."""
        sums: dict[str, Floats] = {name: np.zeros(n) for name, n in sizes(self._plan).items()}
        if not self._plan.maps:
            return sums
        for box in in_blocks(self._part.own([axis.box for axis in self._mesh.axes])):
            self._add_losses(sums, box)
        for number, axis in enumerate(self._mesh.axes):
            if not axis.periodic:
                ends = axis.box.start, axis.box.stop
                sums["outflow"][number] = -self._flux(number, ends[0]), self._flux(number, ends[1])
        for number, plane in enumerate(beam_planes(self._plan)):
            sums["beam_moments"][number] = self._beam_moments(plane)
        for number, place in enumerate(self._plan.case.diagnostics.probes):
            e = np.array([self._probe(c, [*place, 0, 0]) for c in range(3)])
            sums["probes"][number] = np.column_stack([e.real, e.imag])
        return sums

    def _plane(self, axis: int, index: int) -> Box:
        box = [a.box for a in self._mesh.axes]
        box[axis] = range(index, index + 1)
        return self._part.own(box)

    def _map(self, component: int, box: Box) -> Complexes:
        real, imag = (f"map0_{part}_{COMPONENTS[component]}" for part in ("real", "imag"))
        return np.asarray(self._fields.padded(real, box) + 1j * self._fields.padded(imag, box))

    def _on_nodes(self, component: int, box: Box) -> Complexes:
        before = _moved(box, component, -self._mesh.axes[component].used)
        return (self._map(component, box) + self._map(component, before)) / 2

    def _loss(self, current: str, e: Complexes, box: Box) -> Floats:
        """A current's loss, by (nu dt / 2 - i tan phi - b x) Jmean = 2 w E, phi = omega dt / 2."""
        w, alpha = (self._fields.padded(f"{current}_{name}", box) for name in ("w", "alpha"))
        if not w.any():
            return w
        alpha = np.where(alpha > 0, alpha, 2)
        tilt = np.array([self._fields.padded(f"{current}_beta{c}", box) for c in "xyz"]) / alpha
        a = 2 / (alpha * (1 + (tilt**2).sum(axis=0)))
        b, phi = a * tilt, np.pi * self._plan.maps[0] * self._plan.dt
        centred = current == "cold" and self._plan.case.numerics.current == "time-centred"
        d = a - 1 - centred * w - 1j * math.tan(phi)
        mean = d * e + np.cross(b, e, axis=0) + b * (b * e).sum(axis=0) / d
        mean *= 2 * w / (d**2 + (b**2).sum(axis=0))
        factor = math.cos(phi) ** (1 if centred else -1) * EPSILON0 / (2 * self._plan.dt)
        return np.asarray(factor * (mean * e.conj()).real.sum(axis=0))

    def _add_losses(self, sums: dict[str, Floats], box: Box) -> None:
        cold, hot = (density * self._mesh.cell_volume for density in self.absorbed(box))
        sums["absorbed"] += cold.sum(), hot.sum()
        if not (power := hot if self._plan.heated else cold).any():
            return
        at = Coordinates(self._plan.plasma, self._mesh.places(self._part.indices(box)))
        keys = self._plan.case.equilibrium
        label = np.broadcast_to(at[keys.label if keys else "x"], power.shape)
        bins, ends = len(sums["deposition"]), deposition_range(self._plan)
        sums["deposition"] += np.histogram(np.clip(label, *ends), bins, ends, weights=power)[0]
        sums["deposition_moments"] += [(power * label**order).sum() for order in range(3)]

    def _flux(self, axis: int, index: int) -> float:
        """The Poynting flux along an axis, between a plane of nodes and the H before it."""
        a, b, total = (axis + 1) % 3, (axis + 2) % 3, 0.0
        for box in in_blocks(self._plane(axis, index)):
            h = [self._map(3 + c, _moved(box, axis, -1)).conj() for c in (a, b)]
            total += (self._map(a, box) * h[1] - self._map(b, box) * h[0]).real.sum()
        area = self._mesh.cell_volume / self._mesh.axes[axis].spacing
        return float(total * area / (2 * IMPEDANCE))

    def _beam_moments(self, plane: int) -> Floats:
        normal, *across = self._plan.case.source.axes
        moments = np.zeros((2, 3))
        for box in in_blocks(self._plane(normal, plane)):
            intensity = sum(abs(self._on_nodes(c, box)) ** 2 for c in range(3))
            places = self._mesh.places(self._part.indices(box))
            moments += [[np.sum(intensity * places[a] ** n) for n in range(3)] for a in across]
        return moments

    def _probe(self, component: int, place: list[float]) -> complex:
        """This rank's part of the linear interpolation."""
        corners = []
        for axis, at, shift in zip(self._mesh.axes, place, stagger(component), strict=False):
            below, part = divmod((at - float(axis.at(0, shift))) / axis.spacing * axis.used, 1)
            indices = [
                (int(below) + i) % axis.points if axis.periodic else int(below) + i for i in (0, 1)
            ]
            corners.append(list(zip(indices, (1 - part, part), strict=True)))
        total = 0j
        for corner in itertools.product(*corners):
            box = self._part.own([range(index, index + 1) for index, _ in corner])
            if all(shape_of(box)):
                total += self._map(component, box).item() * math.prod(w for _, w in corner)
        return total
