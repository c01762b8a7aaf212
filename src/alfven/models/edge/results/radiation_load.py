"""The plasma's radiation that falls on a face, which absorbs all of it.

Each cell is a line source, of which a face takes the angle that it subtends in the poloidal plane.
That conserves the power, and is exact where the distance is well below the major radius.
"""

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.edge.setup.mesh import Mesh

DIRECTIONS = 256
"""The number of directions in which the wall's shadow is found."""


def _distances_to(wall: Floats, origin: complex, angles: Floats, nearest: float) -> Floats:
    """How far a ray gets at each angle, past any wall within `nearest`."""
    starts = (wall @ [1, 1j] - origin) * np.exp(-1j * angles)[:, None]
    ends = np.roll(starts, -1, axis=1)
    crosses = (starts.imag > 0) != (ends.imag > 0)
    reach = (starts.conj() * ends).imag / np.where(crosses, (ends - starts).imag, np.inf)
    return np.asarray(np.where(reach > nearest, reach, np.inf).min(axis=1))


def radiation_on(mesh: Mesh, faces: Indices, emitted: Floats) -> Floats:
    """The power on these boundary faces in W, from what each cell emits."""
    sources, power = mesh.centres @ [1, 1j], np.zeros(len(faces))
    angles = np.linspace(-np.pi, np.pi, DIRECTIONS)
    for k, (first, last) in enumerate(mesh.ends[faces] @ [1, 1j]):
        subtended = np.angle((last - sources) / (first - sources))
        subtended *= np.sign(subtended[mesh.inside[faces[k]]])
        if mesh.wall is not None:
            middle, width = (first + last) / 2, abs(last - first)
            reach = _distances_to(mesh.wall, middle, angles, width)
            seen = reach[np.searchsorted(angles, np.angle(sources - middle))]
            subtended *= abs(sources - middle) < seen + width
        power[k] = np.maximum(subtended, 0) @ emitted / (2 * np.pi)
    return power
