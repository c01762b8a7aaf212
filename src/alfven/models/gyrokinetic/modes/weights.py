"""The quasilinear weights of a mode: its fluxes over the mean of |phi|^2 along the line."""

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace, by_station


def weights(space: PhaseSpace, y: Complexes, fields: Complexes) -> Floats:
    """[particles, heat, momentum][species][phi, A, dB]."""
    y, line = y.reshape(space.shape), space.line
    # The heat flux differs from the particles' only by a factor that does not depend on the pitch.
    re, im = (np.einsum("sfbkv,sbkv->sfkv", space.felt, part) for part in (y.real, y.imag))
    carried = (re * fields.imag[..., None, None] - im * fields.real[..., None, None])[:, :, None]
    energy = space.speed**2 / 2
    if space.case.plasma.centrifugal_frequency:
        offset = line.rotation.energy_offset[:, None]
        energy = energy + space.by_species(line.rotation.potential_energy + offset)[:, None]
    fluxes = [carried, carried * space.temperature * energy, np.zeros_like(carried)]
    if space.case.has_rotation and not line.parity:  # A symmetric mode carries no momentum.
        fluxes[2] = space.mass * _momentum(space, y.conj(), fields)
    sums = np.array([flux.sum(axis=(2, 4)) for flux in fluxes]) / space.charge[:, 0]
    middles, faces = sums[:, ~line.odd].sum(axis=1), sums[:, line.odd].sum(axis=1)
    phi_squared = (line.volume * abs(fields[:, 0]) ** 2)[~line.odd].sum()
    by_field = np.stack([middles[:, 0], faces[:, 0], middles[:, 1]], axis=-1)
    return np.asarray(by_field * space.ky / phi_squared)


def _momentum(space: PhaseSpace, y: Complexes, fields: Complexes) -> Floats:
    """The flux over m ky / e, at the place of the field that carries it. `y` is conjugated."""
    torus, line, plasma = space.line.rotation.torus, space.line.geometry, space.case.plasma
    link = space.times_v(space.thermal_speed * by_station(torus.lever))
    moving = link * np.roll(y, -1, axis=0) + np.roll(link * y, 1, axis=0)
    moving += plasma.rotation[0] * by_station(torus.radius**2) * y
    parallel = (moving[:, None] * fields[:, :, None, None, None]).imag * space.felt

    j1_over_a = space.j1 / np.maximum(space.k_rho * space.u, 1e-300)
    w = space.t_over_e * space.u**2 / by_station(line.b) * j1_over_a
    arm = (space.thermal_speed * space.u) ** 2 / by_station(space.k_perp_squared)
    parts = np.stack([w * space.velocity_factor, -arm * (space.j0 - j1_over_a)], axis=1)
    k = by_station(space.case.pitch * space.ky * line.gxy / line.b)
    across = (k * space.root / space.t_over_e * y)[:, None] * fields[:, :, None, None, None]
    return np.asarray(parallel + parts * across.real)
