"""The grid of one mode, with the plasma on it.

Arrays are [station][bin][species][speed], or broadcast to that. The unknown y is g / F times the
root of its cell's n T F dV, so that its square is free energy. On a face it is the part odd in v.
"""

from functools import cached_property

import numpy as np
from scipy import special

from alfven.array_types import Floats, Indices
from alfven.models.gyrokinetic.modes.columns import TRACER
from alfven.models.gyrokinetic.modes.line import Lines, Parity
from alfven.models.gyrokinetic.modes.resolution import Resolution, velocity_counts
from alfven.models.gyrokinetic.modes.velocities import (
    PitchesOfSpecies,
    slots_in_use,
    speeds_of_species,
)

WIDE_ORBIT = 2.0
"""The ky rho from which a species responds locally."""
CELL_SAMPLES = (np.arange(6) + 0.5) / 6


def by_station(values: Floats) -> Floats:
    return values[:, None, None, None]


def by_cell(values: Floats) -> Floats:
    """From a table of the pitches."""
    return values[..., None]


def _inverse(values: Floats) -> Floats:
    return np.asarray(np.divide(1, values, np.zeros_like(values), where=values > 0))


class PhaseSpace:
    def __init__(self, lines: Lines, ky: float, parity: Parity, resolution: Resolution) -> None:
        self.case, self.ky, self.resolution = lines.case, ky, resolution
        self.line = line = lines(resolution.turns, resolution.points, parity)
        self.speed_counts, bins = zip(*velocity_counts(self.case, resolution), strict=True)
        self.pitches = PitchesOfSpecies(line, bins, lines.trapped_share)
        self.speeds = speeds_of_species(self.speed_counts)
        self.shape = (len(line.z), max(bins), *self.speeds.values.shape)
        self.odd, self.speed = line.odd[:, None, None, None], self.speeds.values

        self.charge, self.mass, self.temperature, self.thermal_speed = map(
            self.of_species, ("charge", "mass", "temperature", "thermal_speed")
        )
        self.t_over_e = self.temperature / self.charge
        density = np.maximum(self.of_species("density"), TRACER)
        if not self.case.adiabatic:  # A rounded neutrality would outweigh a long wave's charge.
            charges = density * self.charge
            density[charges < 0] *= charges[charges > 0].sum() / -charges[charges < 0].sum()
        self.density_factors = line.rotation.density_factors.T
        """[station][species], and last the adiabatic one."""
        self.density = density * self.by_species(line.rotation.density_factors)
        self.pressure = self.density * self.temperature

        of_cell = np.sqrt(by_cell(self.pitches.width) * by_station(line.volume))
        of_speed = np.sqrt(self.pressure * self.speeds.weights)
        self.root = of_cell * of_speed
        """y over g / F."""
        self.inverse_root = _inverse(of_cell) * _inverse(of_speed)

        self.u = np.sqrt(by_cell(1 - self.pitches.mean_square)) * self.speed
        self.k_perp_squared = ky**2 * line.geometry.gyy
        radius = np.sqrt(self.temperature * self.mass) / abs(self.charge)
        self.k_rho = radius * by_station(np.sqrt(self.k_perp_squared) / line.geometry.b)
        self.j0 = special.j0(self.k_rho * self.u)
        self.is_wide = ky * radius > WIDE_ORBIT
        for index in np.flatnonzero(self.is_wide).tolist():
            self._average_j0(index)
        needs_j1 = self.case.compressible or self.case.coulomb or self.case.has_rotation
        self.j1 = special.j1(self.k_rho * self.u) if needs_j1 else np.zeros(1)

        self.carried = self.pressure * self.thermal_speed * self.speed * self.speeds.weights
        """What streaming carries through a face, over `Pitches.flux`."""
        self.felt = np.zeros((len(line.z), 2, *self.shape[1:]))
        """U, as [station][field][...]. A middle has phi and dB, and a face A in the first place."""
        middles, faces = (np.s_[int(line.odd[0] != odd) :: 2] for odd in (False, True))
        self.felt[middles, 0] = self.root[middles] * self.j0[middles] / self.t_over_e
        if self.case.plasma.beta:
            self.felt[faces, 0] = (
                (self.root * self.velocity_factor)[faces] * self.j0[faces] / self.t_over_e
            )
        if self.case.compressible:
            arm = self.u[middles] / (self.k_rho * by_station(line.geometry.b))[middles]
            self.felt[middles, 1] = self.root[middles] * arm * self.j1[middles]

    def _average_j0(self, species: int) -> None:
        """Takes the mean of J0^2 over each cell, which is all that a short wave sees of the ions.

        It oscillates, and peaks at u = 0, so one sample in a cell would converge slowly.
        """
        edges = np.broadcast_to(
            self.pitches.edges, (self.shape[0], self.shape[1] + 1, self.shape[2])
        )
        angles = np.arccos(np.minimum(edges[:, :, species, None], 1))
        sines = np.sin(angles[:, :-1] + np.diff(angles, axis=1) * CELL_SAMPLES)[:, :, None]
        squares = special.j0((self.k_rho * self.speed)[:, :, species, :, None] * sines) ** 2
        mean = (sines * squares).sum(axis=-1) / np.maximum(sines.sum(axis=-1), 1e-300)
        self.j0[:, :, species] = np.copysign(np.sqrt(mean), self.j0[:, :, species])

    @property
    def velocity_factor(self) -> Floats:
        """Of the first field of a station: 1 for phi, and -v_s v for A."""
        velocity = self.thermal_speed * self.speed * by_cell(self.pitches.mean)
        return np.where(self.odd, velocity * -float(self.case.plasma.beta > 0), 1)

    @cached_property
    def drift_frequency(self) -> Floats:
        line, along = self.line.geometry, by_cell(self.pitches.mean_square)
        drift = by_station(line.curvature_y) * along + by_station(line.drift_y) * (1 - along) / 2
        return np.asarray(drift * (self.ky * self.t_over_e * self.speed**2))

    @cached_property
    def crossing_rate(self) -> Floats:
        """The entry of streaming between each station and the next."""
        return self.linking(self.carried * by_cell(self.pitches.flux))

    @staticmethod
    def by_species(table: Floats) -> Floats:
        """From one of the rotation's, which is [species][station] and has the adiabatic one."""
        return table.T[:, None, :-1, None]

    def linking(self, on_faces: Floats) -> Floats:
        """The entry between each station and the next, of a form that is a sum over the faces."""
        link = (on_faces + np.roll(on_faces, -1, axis=0)) * self.inverse_root
        link *= np.roll(self.inverse_root, -1, axis=0)
        link[-1] *= self.line.closed
        return np.asarray(link)

    def times_v(self, factor: Floats) -> Floats:
        """The entries that multiply by `factor` v. That turns the even part into the odd one."""
        measure = by_station(self.line.volume * self.line.geometry.b) * by_cell(self.pitches.flux)
        return self.linking(factor * measure * self.carried / self.thermal_speed / 2)

    def of_species(self, key: str) -> Floats:
        return np.array([[getattr(species, key)] for species in self.case.species])

    @property
    def slots(self) -> Indices:
        """The place of each velocity on a station, as [bin][species][speed]."""
        return np.arange(np.prod(self.shape[1:])).reshape(self.shape[1:])

    @cached_property
    def slots_in_use(self) -> Indices:
        return slots_in_use(self.pitches, self.speeds.weights)

    @property
    def cells(self) -> list[int]:
        """How many of those each station has."""
        return list((self.pitches.exists.sum(axis=1) * self.speed_counts).sum(axis=1).tolist())
