"""Complex block-tridiagonal systems that are not diagonally dominant."""

from typing import Any

import numpy as np

from alfven.solvers import BlockTridiagonal
from alfven.solvers.entries import Vector


def block(row: int, column: int, size: int, diagonal_scale: float = 1.0) -> Vector:
    """Entries of modulus 1, whose phases are a polynomial of the row and the column."""
    r, c = ((k * size + np.arange(size)) % 1009 for k in (row, column))
    r = r[:, None]
    turns = (37 * r**2 * c + 101 * r * c**3 + 59 * r**3 % 1009 * c**2 + 7 * r) % 1009
    return np.asarray(np.exp(2j * np.pi * turns / 1009) * (diagonal_scale if row == column else 1))


def block_tridiagonal(
    backend: str, diagonal_scale: float, comm: Any, options: dict[str, Any] | None = None, **_: Any
) -> dict[str, Any]:
    """40 blocks of 24, which the ranks insert in turn, and a right-hand side of ones."""
    blocks, size = 40, 24
    places = [(i, j) for i in range(blocks) for j in range(max(i - 1, 0), min(i + 2, blocks))]
    with BlockTridiagonal(blocks, size, backend, comm=comm, **options or {}) as system:
        for i, j in places[comm.rank :: comm.size]:
            system.insert_block(i, j, block(i, j, size, diagonal_scale))
        system.factor()
        x = system.solve(np.ones(blocks * size)).x
    r, sums = np.ones((blocks, size), complex), np.zeros((blocks, size))
    for i, j in places:
        r[i] -= block(i, j, size, diagonal_scale) @ x[j * size : (j + 1) * size]
        sums[i] += abs(block(i, j, size, diagonal_scale)).sum(axis=1)
    return {
        "norm_of_x": np.linalg.norm(x),
        "first": [x[0].real, x[0].imag],
        "last": [x[-1].real, x[-1].imag],
        "backward_error": abs(r).max() / (sums.max() * abs(x).max() + 1),
        "retried": system.statistics.get("retries", 0) > 0,
    }
