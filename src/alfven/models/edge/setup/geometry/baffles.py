"""Which cells of the far rows lie in front of the wall. Those rows end in steps."""

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.models.edge.setup.geometry.separatrix import Separatrix
from alfven.numerics import polygon

SHORTEST_RUN = 3
"""The fewest cells that a piece of a row may have between two steps."""


def within_wall(corners: Floats, wall: Floats, whole: Separatrix, upstream: Flags) -> Flags:
    """By [row, column]. A cell counts only if those below it in its column do, and if its row
    leads to one of the columns `upstream`: a pocket in a baffle's shadow is left out."""
    from scipy.ndimage import binary_opening, binary_propagation

    ring = np.nan_to_num(corners[:, :, [0, 1, 3, 2]], posinf=0, neginf=0)
    ring += 1e-4 * (ring.mean(axis=2, keepdims=True) - ring)  # a corner may lie on the wall
    sides = np.stack([ring, np.roll(ring, -1, axis=2)], axis=3)
    edges = sides[..., 1, :] - sides[..., 0, :]
    fine = whole.sense * polygon.cross(edges, np.roll(edges, -1, axis=2)) > 0
    fine &= whole.tracer.equilibrium.window.holds(ring[..., 0], ring[..., 1])
    fine &= polygon.encloses(wall, ring.reshape(-1, 2)).reshape(fine.shape)
    # A column that passes a coil or an X-point may have missed its surface.
    psi_n = whole.tracer.equilibrium.psi_n(corners[..., 0], corners[..., 1])
    widths = psi_n[..., 2:] - psi_n[..., :2]
    present = fine.all(axis=2) & np.isclose(widths[..., 0], widths[..., 1], rtol=1e-3, atol=0)
    cut, *_ = polygon.crossings(
        sides[present].reshape(-1, 2, 2), polygon.segments(polygon.closed(wall))
    )
    present[tuple(np.argwhere(present)[cut // 4].T)] = False
    below = np.ones(present.shape[1], bool)
    for row in present:
        runs = binary_opening(row & below, np.ones(SHORTEST_RUN))
        row[:] = below = binary_propagation(runs & upstream, mask=runs)
    return np.asarray(present)
