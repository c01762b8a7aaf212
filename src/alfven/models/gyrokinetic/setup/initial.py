"""The initial perturbation."""

import numpy as np

from alfven.array_types import Complexes
from alfven.models.gyrokinetic.setup.grids import Grids, maxwellian
from alfven.models.gyrokinetic.setup.responses import gyro_average, inverse
from alfven.models.gyrokinetic.setup.subdomain import Index, Subdomain


def _mode_amplitudes(grids: Grids, row: int) -> Complexes:
    """The initial amplitude of each kx, for one ky."""
    initial, harmonic = grids.case.initial, int(grids.harmonics[row])
    index = abs(np.arange(len(grids.kx)) - len(grids.kx) // 2)
    if initial.shape == "zonal":
        return np.asarray((index == 1) & (harmonic == 0), np.complex128)
    reach = len(index) if initial.kx_modes is None else initial.kx_modes
    amplitudes = np.asarray((index <= reach) & (harmonic > 0), np.complex128)
    if initial.random_phases:
        generator = np.random.Generator(np.random.Philox(key=[initial.seed, harmonic]))
        amplitudes *= np.exp(2j * np.pi * generator.random(len(index)))
    return amplitudes


def perturb(subdomain: Subdomain) -> None:
    """Set f, find the A that its current makes, and from the two set h. Collective."""
    tube, grids = subdomain.tube, subdomain.tube.grids
    case = grids.case
    a = np.zeros_like(subdomain.fields[..., 1])

    def h_at(offset: Index, shape: Index) -> Complexes:
        rows, kinds, levels, mus, _, speeds = map(slice, offset, np.add(offset, shape))
        z, v = grids.z[levels, None, None, None], grids.v[speeds]
        u = grids.u(levels, np.arange(mus.start, mus.stop))[..., None, None]
        moving = v * (case.initial.shape == "ballooning")
        bump = (1 + moving + z) ** 2 * np.exp(-((z / (0.2 * np.pi)) ** 2))
        profile = np.ones_like(bump) if case.initial.shape == "zonal" else bump
        b = grids.line.b[levels, None, None, None]
        k_perp_squared = grids.line.k_perp_squared(grids.kx, grids.ky[rows], levels)
        local_a = a[levels.start - tube.z.first :, rows.start - tube.ky.first :]

        block = np.empty(shape, np.complex128)
        for j, k in np.ndindex(shape[:2]):
            s = case.species[kinds.start + k]
            amplitude = case.initial.factor * s.amplitude
            block[j, k] = amplitude * _mode_amplitudes(grids, rows.start + j)[:, None] * profile
            if tube.electromagnetic:
                j0 = gyro_average(s, k_perp_squared[:, j, None, :, None], b, u)
                drag = s.charge / s.temperature * s.thermal_speed
                block[j, k] += drag * j0 * local_a[: shape[2], j, None, :, None] * v
        block *= maxwellian(u, 2) * maxwellian(v, 1)
        return block * grids.density_factors[kinds, levels, None, None, None]

    subdomain.set_h(h_at)
    subdomain.solver.solve_for_fields()
    if tube.electromagnetic:
        # The solver took f for h, and so allowed for a skin current that f already holds.
        current = subdomain.fields[..., 1] * inverse(subdomain.solver.a_response())
        a[...] = case.plasma.beta * current * inverse(subdomain.solver.k_perp_squared())
        subdomain.set_h(h_at)
        subdomain.solver.solve_for_fields()
