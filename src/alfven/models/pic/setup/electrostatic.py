"""The electric field of the charge that the species' profiles leave at the start.

It comes from the profiles, not from the particles: on cells of many Debye lengths the field of
their noise would hold more energy than they do.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from alfven.array_types import Floats
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup.flow import Flow
from alfven.models.pic.setup.sampling import Places, derivative
from alfven.parallel.collective import on_each
from alfven.parallel.grid import Extent
from alfven.parallel.subdomain import Subdomain

ROUNDING = 1e-12


def electrostatic_field(case: PicCase, subdomain: Subdomain) -> Floats | None:
    """E on the corners of this rank's cells; None if the plasma is neutral. Collective.

    Rank 0 solves Poisson's equation.
    """
    comm, cells, charges = subdomain.grid.comm, subdomain.extents(), []

    def extremes() -> tuple[float, float, float]:
        flow = Flow(Places.centres(case, cells))
        charges.append(charge := flow.charge_density)
        return -charge.min(), charge.max(), flow.unsigned_charge_density.max()

    below, above, scale = np.max(on_each(comm, extremes), axis=0)
    neutralised = case.plasma.background == "uniform"
    if (below + above if neutralised else max(below, above)) <= ROUNDING * scale:
        return None
    parts, windows = comm.gather((cells, charges[0])), None
    if parts:
        charge = np.empty(case.grid.cells[::-1])
        for box, part in parts:
            charge[_window(box, 0)] = part
        potential = _potential(case, charge - neutralised * charge.mean())
        windows = [potential[_window(box, case.grid.dimensions)] for box, _ in parts]
    around = comm.scatter(windows)
    return -np.stack([derivative(case, around, axis) for axis in range(3)])


def _window(cells: Sequence[Extent], padded_axes: int) -> tuple[slice, ...]:
    sizes = (extent.count + 2 * (axis < padded_axes) for axis, extent in enumerate(cells))
    return tuple(slice(e.first, e.first + n) for e, n in zip(cells, sizes, strict=True))[::-1]


def _potential(case: PicCase, charge: Floats) -> Floats:
    """The potential on the centres and a layer beyond. All but magnetic walls are earthed.

    Particles share their charge among the nodes, and a cell has the mean of its nodes. That filter
    removes the checkerboard, which no E on the nodes can have as its divergence.
    """
    from scipy import fft, ndimage

    grid, inverses = case.grid, []
    for axis in range(grid.dimensions):
        ends = "wrap" if case.faces[2 * axis].fields == "periodic" else "nearest"
        charge = ndimage.correlate1d(charge, [0.25, 0.5, 0.25], -1 - axis, mode=ends)
    modes, laplacian, means = charge, np.zeros(1), np.ones(1)
    signs = [-1 if face.fields != "magnetic" else 1 for face in case.faces]
    for axis, cells in enumerate(grid.cells[: grid.dimensions]):
        low, high = signs[2 * axis : 2 * axis + 2]
        if case.faces[2 * axis].fields == "periodic":
            forward, inverse, phase = fft.fft, fft.ifft, 2 * np.pi * fft.fftfreq(cells)
        else:
            pair = (fft.dct, fft.idct) if low > 0 else (fft.dst, fft.idst)
            forward, inverse = (partial(one, type=2 if low == high else 4) for one in pair)
            phase = np.pi * (np.arange(cells) + (2 - low - high) / 4) / cells
        modes = forward(modes, axis=-1 - axis)
        inverses.append(partial(inverse, axis=-1 - axis))
        # A difference along one axis is a mean along the others.
        half = phase.reshape(-1, *(1,) * axis) / 2
        laplacian = (
            laplacian * np.cos(half) ** 2 + means * (2 * np.sin(half) / grid.spacing[axis]) ** 2
        )
        means = means * np.cos(half) ** 2
    modes /= np.where(laplacian > 1e-24 * laplacian.max(), laplacian, np.inf)
    for inverse in inverses:
        modes = inverse(modes)

    potential = modes.real
    for axis in range(grid.dimensions):
        first, last = (potential.take([end], -1 - axis) for end in (0, -1))
        beyond = signs[2 * axis] * first, signs[2 * axis + 1] * last
        below, above = (last, first) if case.faces[2 * axis].fields == "periodic" else beyond
        potential = np.concatenate([below, potential, above], -1 - axis)
    return potential
