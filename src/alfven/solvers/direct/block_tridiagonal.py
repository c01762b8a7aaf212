"""A block-tridiagonal system whose entries may come from any rank."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from scipy import sparse

from alfven.errors import InputError
from alfven.parallel.launcher import world
from alfven.solvers import entries
from alfven.solvers.direct.backend import has_mumps
from alfven.solvers.direct.factors import Factors
from alfven.solvers.entries import Csr, Vector
from alfven.solvers.rows import Rows
from alfven.solvers.solution import Solution

if TYPE_CHECKING:
    from mpi4py import MPI

Piece = tuple[Vector, Vector, Vector]
"""Inserted entries: rows, columns and values, which broadcast to one shape."""
BAND_ROWS = 1024
"""About so many rows are assembled at a time, which bounds the memory that this takes."""


class BlockTridiagonal(Factors):
    """Insert on any rank, `factor` on all, and `solve` as often as needed.

    Entries add up, also after a factorisation, until `clear`. Indices count from 0.
    """

    def __init__(
        self,
        blocks: int,
        block_size: int,
        backend: str = "auto",
        *,
        dtype: DTypeLike = complex,
        comm: MPI.Intracomm | None = None,
        **options: Any,
    ) -> None:
        comm = world() if comm is None else comm
        for name, count in (("blocks", blocks), ("block_size", block_size)):
            if not isinstance(count, int | np.integer) or count < 1:
                raise InputError(f"must be a whole number above 0, but is {count}", name)
        self.blocks, self.block_size = int(blocks), int(block_size)
        self.size = self.blocks * self.block_size
        entries.check_shape(self.size, self.size)
        self.dtype = np.dtype(entries.scalar_type(np.dtype(dtype), "dtype"))
        if backend == "auto":
            backend = "mumps" if comm.size > 1 and has_mumps() else "block-lu"
        known = {"block_size": self.block_size} if backend == "block-lu" else {}
        super().__init__(None, backend, comm=comm, **options | known)
        self._owned = np.arange(comm.size + 1) * self.blocks // comm.size * self.block_size
        step = self.block_size * max(1, BAND_ROWS // self.block_size)
        self._bands = np.union1d(self._owned, np.arange(0, self.size, step))
        self._clearings = 0
        self.clear()

    def clear(self) -> None:
        """Forgets all entries. Every rank must call it, whether it inserts or not."""
        self._clearings += 1
        self._pieces: dict[int, list[Piece]] = defaultdict(list)
        self._assembled: Csr | None = None
        self._changed = True

    def insert(self, rows: ArrayLike, columns: ArrayLike, values: ArrayLike) -> None:
        """Entries by their rows and columns in the whole matrix. The three broadcast together."""
        given = np.asarray(rows), np.asarray(columns), self._checked(values)
        try:
            i, j, v = (part.ravel() for part in np.broadcast_arrays(*given))
        except ValueError:
            shapes = ", ".join(str(part.shape) for part in given)
            raise InputError(f"rows, columns and values have the shapes {shapes}") from None
        if len(i) == 0:
            return
        if i.dtype.kind not in "iu" or j.dtype.kind not in "iu":
            raise InputError("rows and columns must be whole numbers")
        i, j = i.astype(np.int64), j.astype(np.int64)
        outside = (np.minimum(i, j) < 0) | (np.maximum(i, j) >= self.size)
        outside |= abs(i // self.block_size - j // self.block_size) > 1
        if outside.any():
            raise self._outside(f"entry ({i[outside][0]}, {j[outside][0]})")
        bands = np.searchsorted(self._bands, i, "right") - 1
        order = np.argsort(bands, kind="stable")
        for some in np.split(order, np.flatnonzero(np.diff(bands[order])) + 1):
            piece = i[some].astype(np.int32), j[some].astype(np.int32), v[some]
            self._pieces[int(bands[some[0]])].append(piece)
        self._changed = True

    def insert_block(self, row: int, column: int, block: Any) -> None:
        """A dense or sparse block, by its place among the blocks. Zeros of a dense one are kept."""
        size, inside = self.block_size, range(self.blocks)
        if row not in inside or column not in inside or abs(row - column) > 1:
            raise self._outside(f"block ({row}, {column})")
        block = block.tocoo() if sparse.issparse(block) else self._checked(block)
        if block.shape != (size, size):
            raise InputError(f"has the shape {block.shape}, not ({size}, {size})", "block")
        if sparse.issparse(block):
            return self.insert(row * size + block.row, column * size + block.col, block.data)
        i, j = (np.arange(k * size, (k + 1) * size, dtype=np.int32) for k in (row, column))
        band = int(np.searchsorted(self._bands, i[0], "right")) - 1
        self._pieces[band].append((i[:, None], j, block))
        self._changed = True
        return None

    def factor(self, matrix: Any = None) -> None:
        """Factorise what has been inserted. Collective."""
        if any(self.comm.allgather(matrix is not None)):
            raise InputError("takes its entries through insert. Use Factors for a whole matrix")
        if len(set(self.comm.allgather(self._clearings))) > 1:
            raise InputError("was called on some ranks only. Call it on all", "clear")
        self._assemble()
        self._changed = False
        super().factor(Rows(self._assembled, self.comm))

    def solve(self, b: ArrayLike | None, *, check: bool = True) -> Solution:
        if any(self.comm.allgather(self._changed)):
            raise InputError("has no factors for its present entries. Call factor()", "matrix")
        return super().solve(b, check=check)

    def _assemble(self) -> None:
        """Sends each band's pieces to the rank that owns it, which adds them up."""
        self._matrix, (first, end) = None, self._owned[self.comm.rank : self.comm.rank + 2]
        posts: list[dict[int, list[Piece]]] = [{} for _ in range(self.comm.size)]
        for band, pieces in self._pieces.items():
            posts[np.searchsorted(self._owned, self._bands[band], "right") - 1][band] = pieces
        self._pieces = defaultdict(list)
        kept, posts[self.comm.rank] = posts[self.comm.rank], {}
        posts = self.comm.alltoall(posts)
        posts[self.comm.rank] = kept
        parts = [sparse.csr_array((0, self.size), dtype=self.dtype)]
        for band in range(*np.searchsorted(self._bands, [first, end])):
            top, bottom = self._bands[band : band + 2]
            pieces = [piece for post in posts for piece in post.pop(band, [])]
            if self._assembled is not None:
                old = self._assembled[top - first : bottom - first].tocoo()
                pieces.append((top + old.row, old.col, old.data))
            parts.append(self._summed(pieces, int(top), int(bottom)))
        self._assembled = sparse.vstack(parts, "csr")

    def _summed(self, pieces: list[Piece], top: int, bottom: int) -> Csr:
        shape = bottom - top, self.size
        if not pieces:
            return sparse.csr_array(shape, dtype=self.dtype)
        flat = ([part.ravel() for part in np.broadcast_arrays(*piece)] for piece in pieces)
        i, j, values = map(np.concatenate, zip(*flat, strict=True))
        return sparse.csr_array((values, ((i - top).astype(np.int32), j)), shape)

    def _checked(self, values: Any) -> Vector:
        """A checked copy of the values, since users reuse their buffers."""
        array = entries.as_numbers(values, "values")
        if not np.can_cast(array.dtype, self.dtype):
            raise InputError("are complex, but the system was made real", "values")
        entries.check_finite(array.ravel(), "values")
        return array.astype(self.dtype)

    def _outside(self, what: str) -> InputError:
        shape = f"{self.blocks} blocks of {self.block_size}"
        return InputError(f"{what} lies outside the three diagonals of {shape}, counted from 0")
