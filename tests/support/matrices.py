"""Sparse matrices of each kind that the solvers tell apart."""

import numpy as np
from scipy import sparse


def laplacian(*sizes):
    total = None
    for size in sizes:
        line = sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(size, size))
        total = line if total is None else sparse.kronsum(total, line)
    return sparse.csr_array(total)


def convection(side):
    drift = sparse.diags_array([-0.4, 0.4], offsets=[-1, 1], shape=(side**2, side**2))
    return sparse.csr_array(laplacian(side, side) + drift)


def hermitian(side):
    twist = sparse.diags_array([-0.3j, 0.7, 0.3j], offsets=[-2, 0, 2], shape=(side**2, side**2))
    return sparse.csr_array(laplacian(side, side) + twist)


def helmholtz(side):
    return sparse.csr_array(laplacian(side, side) - (0.3 + 0.2j) * sparse.eye_array(side**2))


def uneven(size, seed=0):
    """Unstructured and diagonally dominant, with a few rows hundreds of times the usual length."""
    random = np.random.default_rng(seed)
    lengths = np.minimum(1 + random.pareto(1.0, size) * 3, size // 4).astype(int)
    rows = np.repeat(np.arange(size), lengths)
    places = rows, random.integers(size, size=len(rows))
    matrix = sparse.csr_array((random.uniform(-1, 1, len(rows)), places), (size, size))
    return sparse.csr_array(matrix + sparse.diags_array(1.0 + lengths))


def wavy(size, kind=float):
    values = np.cos(np.arange(size)) + 0.1
    return values * np.exp(0.3j * np.arange(size)) if kind is complex else values
