"""A vector potential of random modes, whose curl has a power-law spectrum and no divergence."""

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.pic.keys.case import PicCase, Turbulence
from alfven.models.pic.setup.sampling import Places
from alfven.native import core
from alfven.parallel.subdomain import AXES


def plane_of(turbulence: Turbulence) -> tuple[int, int, int]:
    """The plane's axes, and its normal."""
    first = AXES.index(turbulence.plane[0])
    return first, (first + 1) % 3, (first + 2) % 3


def spectrum(case: PicCase, turbulence: Turbulence) -> tuple[list[Floats], np.ndarray]:
    """Wavenumbers along the plane's axes, and the complex amplitude of each pair of them.

    Only modes that the mesh resolves take part, and each stands for its opposite too.
    """
    axes, grid = plane_of(turbulence)[:2], case.grid
    most = [min(int(turbulence.highest), (grid.cells[axis] - 1) // 2) for axis in axes]
    m, n = np.arange(most[0] + 1)[:, None], np.arange(-most[1], most[1] + 1)[None, :]
    modulus = np.hypot(m, n)
    chosen = (modulus >= turbulence.lowest) & (modulus <= turbulence.highest) & ((m > 0) | (n > 0))
    if not chosen.any():
        problem = f"the mesh resolves no mode between these numbers in the {turbulence.plane} plane"
        raise InputError(f"{problem}. Lower `lowest`, or add cells", "fields.turbulence")
    k = [2 * np.pi * i / grid.lengths[axis] for i, axis in zip((m, n), axes, strict=True)]

    # Keyed by the mode, so that a finer mesh has the same phases.
    places = (m * 2**16 + n + 2**15).ravel()
    phase, normal = np.empty((2, len(places), 1, 1))
    core.fill_random(phase, turbulence.seed, places, False)
    core.fill_random(normal, turbulence.seed + 2**32, places, True)
    wavenumber = np.where(chosen, np.hypot(*k), 1)
    if turbulence.index > 0:
        size = (wavenumber / wavenumber[chosen].min()) ** (-(turbulence.index + 3) / 2)
    else:
        size = normal.reshape(chosen.shape) / wavenumber
    size = np.where(chosen, size, 0)

    # The rms is that of the mesh's own curl.
    half = [along * grid.spacing[axis] / 2 for along, axis in zip(k, axes, strict=True)]
    squared = sum(
        (2 * np.sin(half[a]) * np.cos(half[1 - a]) / grid.spacing[axes[a]]) ** 2 for a in (0, 1)
    )
    size *= turbulence.amplitude / np.sqrt(np.sum(size**2 * squared) / 4)
    return [along.ravel() for along in k], size * np.exp(2j * np.pi * phase.reshape(chosen.shape))


def potential(corners: Places, turbulence: Turbulence) -> Floats:
    *axes, normal = plane_of(turbulence)
    k, amplitudes = spectrum(corners.case, turbulence)
    places = [np.asarray(corners.by_name[AXES[axis]]) for axis in axes]
    waves = [np.exp(1j * place[..., None] * along) for place, along in zip(places, k, strict=True)]
    values = np.zeros((3, *corners.shape))
    values[normal] = np.einsum("...n,...n->...", waves[0] @ amplitudes, waves[1]).real
    return values
