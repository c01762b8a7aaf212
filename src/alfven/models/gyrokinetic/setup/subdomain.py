"""One C++ solver with its tables: the rank's share of a nonlinear run, or of one linear ky."""

from collections.abc import Callable, Iterator

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.gyrokinetic.setup.tube import Tube
from alfven.native import core
from alfven.output.arrays import CHUNK_BYTES, Chunk
from alfven.parallel.grid import Extent, blocks

Index = tuple[int, ...]


class Subdomain:
    def __init__(
        self,
        tube: Tube,
        ranks: core.gyrokinetic.Ranks,
        timers: core.Timers,
        coulomb_tables: core.gyrokinetic.CoulombTables | None = None,
        transposed: Tube | None = None,
    ) -> None:
        """`transposed` is the rank's share of the collisions, if that is another."""
        self.tube, share = tube, tube.share
        self.solver = core.gyrokinetic.Solver(
            tube.setup(), ranks, timers, coulomb_tables, transposed.setup() if transposed else None
        )
        self.fields: Complexes = self.solver.fields()
        """The potentials as [z][ky][kx][phi, A], in the solver's own memory."""
        self.by_name = {"phi": self.fields[..., 0], "apar": self.fields[..., 1]}
        """The same as [z][ky][kx], with the third field if there is one."""
        if tube.grids.case.compressible:
            self.by_name["bpar"] = self.solver.b_parallel()
        self.field_offset = (share.z.first, share.ky.first, 0)

    def all_fields(self) -> Complexes:
        """A copy of `by_name`, as [z][ky][kx][field]."""
        return np.stack(list(self.by_name.values()), axis=-1)

    def budgets(self) -> Floats:
        return np.asarray(self.solver.budgets())

    def h_chunks(self) -> Iterator[Chunk]:
        for local, offset, shape in self.blocks(self.tube.z):
            block = np.empty(shape, np.complex128)
            self.solver.read(local, block)
            yield Chunk("h", offset, block)

    def own_h(self) -> Complexes:
        """A copy of this rank's whole distribution h."""
        tube = self.tube
        extents = (tube.ky, tube.share.species, tube.z, tube.mu)
        h = np.empty([*(extent.count for extent in extents), tube.nkx, tube.v.count], np.complex128)
        self.solver.read((0, 0, 0, 0), h)
        return h

    def set_h(self, block_at: Callable[[Index, Index], Complexes]) -> None:
        """`block_at` takes a global offset and a shape, both as [ky][species][z][mu][kx][v]."""
        for local, offset, shape in self.blocks(self.tube.z):
            self.solver.write(local, np.ascontiguousarray(block_at(offset, shape), np.complex128))

    def blocks(self, z: Extent) -> Iterator[tuple[Index, Index, Index]]:
        """The blocks of h on these levels, each by its local and global offset and its shape."""
        share, v, nkx = self.tube.share, self.tube.v, self.tube.nkx
        extents = (share.ky, share.species, z, share.mu)
        for local, shape in blocks([e.count for e in extents], CHUNK_BYTES // (16 * nkx * v.count)):
            offset = (e.first + i for e, i in zip(extents, local, strict=True))
            yield local, (*offset, 0, v.first), (*shape, nkx, v.count)
