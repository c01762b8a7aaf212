"""Some fixed-boundary codes fill the box outside the plasma with one value.

A spline rings at that kink, and would give a wrong field and current near the boundary.
"""

import numpy as np

from alfven.array_types import Floats

BAND = 6
"""The width in cells of the band that is filled in. A bicubic spline feels nothing beyond it."""


def is_flat_outside(psi: Floats) -> bool:
    return bool(np.mean(psi == psi[0, 0]) > 0.1)


def continued(psi: Floats) -> Floats:
    """The map with a band round the plasma filled in so that its third differences are least."""
    from scipy import ndimage, sparse
    from scipy.sparse.linalg import spsolve

    flat = psi == psi[0, 0]
    distance = ndimage.distance_transform_edt(flat)
    band, far = (flat & (distance <= BAND)).ravel(), (distance > BAND).ravel()
    if not band.any():
        return psi

    def differences(count: int, order: int) -> sparse.csr_array:
        return sparse.csr_array(np.diff(np.eye(count), order, axis=0))

    # The small first differences only settle nodes that no third one reaches.
    terms = [(3, 0, 1), (2, 1, 3**0.5), (1, 2, 3**0.5), (0, 3, 1), (1, 0, 1e-4), (0, 1, 1e-4)]
    rows = sparse.csr_array(
        sparse.vstack(
            [
                weight * sparse.kron(differences(len(psi), r), differences(len(psi.T), z))
                for r, z, weight in terms
            ]
        )
    )
    rows = rows[np.flatnonzero((abs(rows) @ band > 0) & (abs(rows) @ far == 0))]
    free, values = rows[:, np.flatnonzero(band)], np.where(flat, 0, psi).ravel()
    values[band] = spsolve(sparse.csc_array(free.T @ free), -free.T @ (rows @ values))
    nearest = ndimage.distance_transform_edt(far.reshape(psi.shape), return_indices=True)[1]
    return np.asarray(values.reshape(psi.shape)[tuple(nearest)])
