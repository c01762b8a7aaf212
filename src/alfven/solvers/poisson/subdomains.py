"""The decomposition of the grid into boxes of cells, and one rank's share of them.

Each box has a copy of every node that its cells touch. An unknown on the border between boxes is
primal, which is to say shared, at their corners and where the border meets a hole or an open side.
So no part of a box floats. The other border nodes are dual: they have two copies and a multiplier.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from alfven.array_types import Floats, Indices
from alfven.errors import InputError
from alfven.solvers.poisson.domain import Domain
from alfven.solvers.poisson.strips import even_parts

if TYPE_CHECKING:
    from mpi4py import MPI

CORNERS_Y, CORNERS_X = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])


class Subdomains:
    """A rank's subdomains. `interior`, `dual`, `primal` and `fixed` index its copies of nodes."""

    def __init__(self, domain: Domain, size: tuple[int, int], comm: MPI.Intracomm) -> None:
        self._element = domain.element
        height, width = self._size = min(size[1], domain.cells[0]), min(size[0], domain.cells[1])
        self._across = -(-domain.cells[1] // width)
        y, x = np.nonzero(~domain.hole)
        box = y // height * self._across + x // width
        own = self._deal(box, comm)
        y, x, box = y[own], x[own], box[own]
        self._cells = y, x

        total = domain.unknown.size
        corners = (y[:, None] + CORNERS_Y) * domain.nodes[1] + x[:, None] + CORNERS_X
        copies, corner_copies = np.unique(box[:, None] * total + corners, return_inverse=True)
        self._corners = corner_copies.reshape(corners.shape)
        self.boxes, self.nodes = np.divmod(copies, total)
        self.areas = np.bincount(self._corners.ravel()) * domain.element.area / 4

        dual, primal = self._border(domain)
        self.multipliers, self.primals = dual.size, primal.size
        self.dual, self.multiplier_of = self._among(dual)
        self.primal, self.primal_of = self._among(primal)
        order = np.argsort(domain.fixed)
        self.fixed, places = self._among(domain.fixed[order])
        self.holders = domain.holders[order[places]]
        others = np.concatenate([self.dual, self.primal, self.fixed])
        self.interior = np.delete(np.arange(copies.size), others)
        # A jump is the copy in the upper or right box, less the other.
        node_y, node_x = np.divmod(self.nodes[self.dual], domain.nodes[1])
        later = node_y // height * self._across + node_x // width
        self.signs = np.where(self.boxes[self.dual] == later, 1.0, -1.0)

    def _deal(self, box: Indices, comm: MPI.Intracomm) -> Indices:
        """This rank's cells, after assigning boxes to ranks. Boxes inside the hole go to none."""
        weights = np.bincount(box)
        busy = np.flatnonzero(weights)
        self.count = busy.size
        if busy.size < comm.size:
            raise InputError(
                f"gives {busy.size} subdomains for {comm.size} ranks. Choose smaller ones",
                "subdomain",
            )
        bounds = even_parts(weights[busy], comm.size, 1)
        first, last = busy[bounds[comm.rank]], busy[bounds[comm.rank + 1] - 1]
        return np.flatnonzero((first <= box) & (box <= last))

    def _border(self, domain: Domain) -> tuple[Indices, Indices]:
        """The dual and the primal nodes of the whole grid."""
        filled = np.pad(~domain.hole, 1)
        sw, se, nw, ne = filled[:-1, :-1], filled[:-1, 1:], filled[1:, :-1], filled[1:, 1:]
        on_row = (np.arange(domain.nodes[0]) % self._size[0] == 0)[:, None]
        on_column = np.arange(domain.nodes[1]) % self._size[1] == 0
        shared = (on_row & (sw | se) & (nw | ne)) | (on_column & (sw | nw) & (se | ne))
        shared &= domain.unknown
        dual = shared & sw & se & nw & ne & ~(on_row & on_column)
        return np.flatnonzero(dual), np.flatnonzero(shared & ~dual)

    def _among(self, nodes: Indices) -> tuple[Indices, Indices]:
        """The copies of some sorted nodes, and which of them each one is."""
        copies = np.flatnonzero(np.isin(self.nodes, nodes))
        return copies, np.searchsorted(nodes, self.nodes[copies])

    def stiffness(self, coefficient: Floats) -> Any:
        """The block-diagonal matrix of the subdomains' stiffness matrices."""
        x, y, d, _ = self._element
        couplings = np.array([[0, x, y, d], [x, 0, d, y], [y, d, 0, x], [d, y, x, 0]])
        cell = (x + y + d) * np.eye(4) - couplings
        rows, columns = np.nonzero(cell)
        values = coefficient[self._cells][:, None] * cell[rows, columns]
        places = self._corners[:, rows].ravel(), self._corners[:, columns].ravel()
        return sparse.csr_array((values.ravel(), places), (self.nodes.size, self.nodes.size))
