"""The wave that an aperture sends, as a sum of the grid's own plane waves in vacuum.

So it solves the difference equations exactly, however narrow or tilted it is. Source and receiver
both use its tangential E on a plane of nodes, and its tangential H half a cell behind.
"""

import math
from collections.abc import Sequence

import numpy as np

from alfven.array_types import Complexes, Floats, Indices
from alfven.case.profile import evaluate
from alfven.errors import InputError
from alfven.models.full_wave.keys.aperture import Aperture
from alfven.models.full_wave.setup.mesh import Axis, spread, stagger
from alfven.models.full_wave.setup.plasma import dispersion
from alfven.models.full_wave.setup.plasma.background import Coordinates
from alfven.models.full_wave.setup.plasma.dispersion import IMPEDANCE, LIGHT
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.sightline import Sightline

RADII = 3.8
"""Beyond so many of its radii a Gaussian beam is below 1e-6."""
MOST_WAVES = 4096
"""The most plane waves in a beam's spectrum along one axis."""

Sheet = dict[int, Complexes]
"""A field on an aperture, by component, as [z, y, x] with one point on the normal. H is Z0 H."""


def guide_walls(aperture: Aperture, axis: Axis, side: int) -> tuple[int, int]:
    """The nodes on which a waveguide's walls lie, along the aperture's first or second axis."""
    assert aperture.guide is not None
    low = axis.nearest(aperture.centre[aperture.axes[1 + side]] - aperture.guide[side] / 2)
    return low, low + round(aperture.guide[side] / axis.spacing)


class Pattern:
    def __init__(self, plan: Plan, key: str, aperture: Aperture, receives: bool) -> None:
        self._mesh, self._key, self._keys, self._receives = plan.mesh, key, aperture, receives
        self.normal, self.sign = aperture.axes[0], aperture.sign
        self._band = plan.waveform.low, plan.waveform.high
        along = self._mesh.axes[self.normal]
        # The antenna listens behind its source, where there is only the echo.
        plane = along.nearest(aperture.centre[self.normal]) - self.sign * receives
        self.plane = plane % along.points if along.periodic else plane
        if not along.periodic and not 0 < plane < along.cells:
            raise InputError("lies on a metal wall. Move it two cells in", f"{key}.position")
        self._refuse_place(plan)
        self.indices = [self._window(axis, plan.waveform.support[0]) for axis in range(3)]
        self._origin = aperture.centre * (np.arange(3) < self._mesh.dimensions)
        self._to_reference = plan.case.source.reference - float(along.at(plane))
        self._shift = float(along.at(plane)) - self._origin[self.normal]
        line = Sightline(plan.case, plan.plasma, aperture)
        mass = line.along(line.sample.mass)[line.entry]
        self._gyration = dispersion.GYRATION_PER_TESLA * line.field[:, line.entry] / mass

    def check(self) -> None:
        """Refuse what cannot carry the band."""
        for frequency in self._band:
            least = [np.abs(self._wavenumbers(axis, frequency)).min() for axis in range(3)]
            if not self._normal_wavenumber(frequency, least)[0]:
                key = f"{self._key}.{'guide' if self._keys.guide else 'pattern'}"
                raise InputError(f"is too narrow to carry {frequency:.4g} Hz. Widen it", key)

    def indices_of(self, component: int) -> list[Indices]:
        indices = list(self.indices)
        behind = component >= 3 and self.sign > 0
        indices[self.normal] = (indices[self.normal] - behind) % self._mesh.axes[self.normal].points
        return indices

    @property
    def in_box(self) -> Floats:
        """1 at the aperture's points that lie in the user's box."""
        axes = zip(self.indices, self._mesh.axes, strict=True)
        inside = [(i >= axis.box.start) & (i < axis.box.stop) for i, axis in axes]
        inside[self.normal] = np.ones(1, bool)
        return np.asarray(math.prod(spread(inside)), float)

    @property
    def area(self) -> float:
        return self._mesh.cell_volume / self._mesh.axes[self.normal].spacing

    def __call__(self, frequency: float) -> Sheet:
        """The field that carries 1 W across the box, with the phase 0 on its axis."""
        k, big_k, amplitude = self._spectrum(frequency)
        size = 2 * math.sin(np.pi * frequency * self._mesh.dt)
        e = self._polarisation(frequency).reshape(3, 1, 1, 1)
        e = e - big_k * (big_k * e).sum(axis=0) / size**2
        e *= amplitude / np.maximum(np.linalg.norm(e, axis=0), 1e-9)
        half_cell = self.sign * self._mesh.axes[self.normal].spacing / 2
        h = np.cross(big_k, e, axis=0) / size * np.exp(-1j * k[self.normal] * half_cell)
        sheet = {}
        for c in self._keys.axes[1:]:
            sheet[c], sheet[c + 3] = self._sum(e[c], k, c), self._sum(h[c], k, c + 3)
        a, b = (self.normal + 1) % 3, (self.normal + 2) % 3
        flux = (sheet[a] * sheet[b + 3].conj() - sheet[b] * sheet[a + 3].conj()).real
        power = self.sign * (flux * self.in_box).sum() * self.area / (2 * IMPEDANCE)
        return {
            c: values / math.sqrt(power) if power > 0 else 0 * values for c, values in sheet.items()
        }

    def to_reference(self, frequency: Floats) -> Complexes:
        """The factor that refers an amplitude on the plane to `antenna.reference`."""
        across = [2 * np.pi * frequency / LIGHT * part for part in self._keys.frame[0]]
        normal = self._normal_wavenumber(frequency, across)[0]
        return np.asarray(np.exp(-1j * normal * self._to_reference))

    def _refuse_place(self, plan: Plan) -> None:
        case, centre = plan.case, self._keys.centre * (np.arange(3) < self._mesh.dimensions)
        at = Coordinates(plan.plasma, list(map(np.asarray, centre)))
        if evaluate("boundaries.metal", case.boundaries.metal, at, case.constants) > 0:
            raise InputError("lies in boundaries.metal. Move it out", f"{self._key}.position")

    def _window(self, number: int, lowest: float) -> Indices:
        axis, keys = self._mesh.axes[number], self._keys
        if number == self.normal:
            return np.array([self.plane])
        low, high = 0, axis.cells
        if axis.used and keys.guide:
            low, high = guide_walls(keys, axis, keys.axes.index(number) - 1)
            if high - low < 2 or low < axis.box.start or high > axis.box.stop:
                raise InputError("must lie in the box, and span two cells", f"{self._key}.guide")
        elif axis.used and keys.waist and not axis.periodic:
            reach = self._reach(lowest)
            low, high = (axis.nearest(keys.centre[number] + side * reach) for side in (-1, 1))
        return np.arange(max(low, 0), min(high + (not keys.guide), axis.cells))

    def _reach(self, frequency: float) -> float:
        """Half the width of a Gaussian beam's footprint. Narrow or tilted ones have long tails."""
        keys, wavelength = self._keys, LIGHT / frequency
        assert keys.waist is not None
        divergence, cosine = wavelength / (np.pi * keys.waist), abs(keys.frame[0, self.normal])
        radius = math.hypot(keys.waist, divergence * keys.focus)
        return float(RADII * radius / cosine * (1 + 2 * divergence / cosine))

    def _wavenumbers(self, number: int, frequency: float) -> Floats:
        """The wavenumbers of the plane waves along one of the axes across the aperture."""
        axis, keys = self._mesh.axes[number], self._keys
        k0 = 2 * np.pi * frequency / LIGHT
        central = k0 * keys.frame[0, number]
        if not axis.used or number == self.normal:
            return np.zeros(1)
        if keys.guide:
            varies = abs(self._polarisation(self._band[0])[number]) < math.sqrt(0.5)
            lowest = varies * np.pi / (len(self.indices[number]) * axis.spacing)
            return np.array([-lowest, lowest])
        period = axis.inner * axis.spacing
        if keys.waist:
            step = 2 * np.pi / (period if axis.periodic else 3 * self._reach(frequency))
            low, high = np.clip(central + np.array([-2, 2]) * RADII / keys.waist, -k0, k0) / step
            if high - low > MOST_WAVES and not axis.periodic:
                problem = (
                    f"spreads the beam over {2 * self._reach(frequency):.3g} m at the aperture"
                )
                raise InputError(
                    f"{problem}. Bring it closer, or widen the waist", f"{self._key}.focus"
                )
            return step * np.arange(math.floor(low), math.ceil(high) + 1)
        if not axis.periodic:
            return np.array([central])
        waves = central * period / (2 * np.pi)
        if abs(waves - round(waves)) > 1e-3:
            problem = f"puts {waves:.4g} wavelengths across the periodic box at {frequency:.4g} Hz"
            cure = "A plane wave needs a whole number, and so a continuous waveform"
            raise InputError(f"{problem}. {cure}", f"{self._key}.angle")
        return np.array([2 * np.pi * round(waves) / period])

    def _normal_wavenumber(
        self, frequency: Floats | float, k: Sequence[Floats]
    ) -> tuple[Floats, Floats]:
        """The normal wavenumber by the grid's dispersion relation, or 0 for an evanescent wave; and
        K, the vector that the differences see: 2 (c dt / dx) sin(k dx / 2)."""
        mesh, n = self._mesh, self.normal
        big_k = [2 * mesh.courant[a] * np.sin(k[a] * mesh.axes[a].spacing / 2) for a in range(3)]
        left = (2 * np.sin(np.pi * frequency * mesh.dt)) ** 2
        left = left - sum(big_k[a] ** 2 for a in range(3) if a != n)
        big_k[n] = self.sign * np.sqrt(np.maximum(left, 0))
        sine = np.clip(big_k[n] / (2 * mesh.courant[n]), -1, 1)
        return 2 * np.arcsin(sine) / mesh.axes[n].spacing, np.array(np.broadcast_arrays(*big_k))

    def _spectrum(self, frequency: float) -> tuple[list[Floats], Floats, Complexes]:
        keys, n = self._keys, self.normal
        k = spread([self._wavenumbers(axis, frequency) for axis in range(3)])
        k[n], big_k = self._normal_wavenumber(frequency, k)
        amplitude = np.asarray(k[n] != 0, complex)
        if keys.waist:
            k0 = 2 * np.pi * frequency / LIGHT
            forward = sum(
                part * component for part, component in zip(keys.frame[0], k, strict=True)
            )
            aside = sum(component**2 for component in k) - forward**2
            across = [np.asarray(k0 * part) for part in keys.frame[0]]
            across[n] = central = self._normal_wavenumber(frequency, across)[0]
            phase = (k[n] - central) * self._shift - (forward - keys.frame[0] @ across) * keys.focus
            jacobian = np.maximum(forward, 0) / np.maximum(abs(k[n]), 0.2 * k0)
            amplitude *= jacobian * np.exp(-aside * keys.waist**2 / 4 + 1j * phase)
        return k, big_k, amplitude

    def _polarisation(self, frequency: float) -> Complexes:
        keys = self._keys
        if isinstance(keys.polarisation, str):
            y = self._gyration / (2 * np.pi * frequency)
            vector = dispersion.polarisation(keys.polarisation, y, keys.frame)
        else:
            angle = math.radians(keys.polarisation)
            vector = np.array([math.cos(angle), math.sin(angle)], complex) @ keys.frame[1:]
        if keys.guide:
            return np.asarray(np.eye(3)[np.argmax(abs(vector))], complex)
        # A receiver takes in the time reverse of what it would send, and that turns the other way.
        return vector.conj() if self._receives else vector

    def _sum(self, amplitudes: Complexes, k: Sequence[Floats], component: int) -> Complexes:
        for number in self._keys.axes[1:]:
            axis, indices = self._mesh.axes[number], self.indices[number]
            centre = self._origin[number]
            if self._keys.guide and axis.used:
                centre = float(axis.at((indices[0] + indices[-1] + 1) / 2))
            offsets = axis.at(indices, stagger(component)[number]) - centre
            waves = np.exp(1j * np.outer(offsets, k[number].ravel()))
            amplitudes = np.moveaxis(
                np.tensordot(waves, amplitudes, (1, 2 - number)), 0, 2 - number
            )
        return amplitudes
