"""The plasma's radiation that falls on a face, which absorbs all of it.

Each cell is a line source, of which a face takes the angle that it subtends in the poloidal plane.
That conserves the power, and is exact where the distance is well below the major radius.
"""

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.edge.setup.mesh import Mesh
from alfven.numerics import polygon

DIRECTIONS = 256
"""The number of directions in which the wall's shadow is found."""


def radiation_on(mesh: Mesh, faces: Indices, emitted: Floats) -> Floats:
    """The power on these boundary faces in W, from what each cell emits."""
    sources, power = mesh.centres @ [1, 1j], np.zeros(len(faces))
    angles = np.linspace(-np.pi, np.pi, DIRECTIONS)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    for k, (first, last) in enumerate(mesh.ends[faces] @ [1, 1j]):
        subtended = np.angle((last - sources) / (first - sources))
        subtended *= np.sign(subtended[mesh.inside[faces[k]]])
        if mesh.wall is not None:
            middle, width = (first + last) / 2, abs(last - first)
            reach = polygon.reach(mesh.wall, np.array([[middle.real, middle.imag]]), rays, width)
            seen = reach[np.searchsorted(angles, np.angle(sources - middle))]
            subtended *= abs(sources - middle) < seen + width
        power[k] = np.maximum(subtended, 0) @ emitted / (2 * np.pi)
    return power
