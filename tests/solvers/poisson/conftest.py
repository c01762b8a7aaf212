from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve


def stiffness(coefficient, spacing, stencil):
    """Cells' matrices as products of 1-D ones. Differences are elements with a lumped mass."""
    dx, dy = spacing
    slope = np.array([[1, -1], [-1, 1]])
    mass = np.array([[2, 1], [1, 2]]) / 6 if stencil == "fem" else np.eye(2) / 2
    cell = np.kron(mass * dy, slope / dx) + np.kron(slope / dy, mass * dx)
    number = np.arange(np.prod(np.add(coefficient.shape, 1))).reshape(-1, coefficient.shape[1] + 1)
    corners = np.stack([number[:-1, :-1], number[:-1, 1:], number[1:, :-1], number[1:, 1:]], -1)
    rows, columns = np.broadcast_arrays(corners[..., :, None], corners[..., None, :])
    values = coefficient[..., None, None] * cell
    return sparse.csr_array((values.ravel(), (rows.ravel(), columns.ravel()))), corners


@pytest.fixture
def direct():
    """Solves with SciPy. `held` has the fixed potentials, and NaN on the other nodes."""

    def solve(coefficient, hole, spacing, stencil, source, held):
        matrix, corners = stiffness(np.where(hole, 0.0, coefficient), spacing, stencil)
        areas = np.bincount(corners[~hole].ravel(), minlength=held.size) * np.prod(spacing) / 4
        load, x = areas * source.ravel(), np.nan_to_num(held).ravel()
        free = np.flatnonzero(np.isnan(held).ravel() & (areas > 0))
        b = (load - matrix @ x)[free]
        x[free] = spsolve(matrix[free][:, free].tocsc(), b)
        return SimpleNamespace(
            x=x.reshape(held.shape),
            flux=(matrix @ x - load).reshape(held.shape),
            residual=lambda u: (
                np.linalg.norm((load - matrix @ u.ravel())[free]) / np.linalg.norm(b)
            ),
        )

    return solve
