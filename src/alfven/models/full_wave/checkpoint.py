"""The solver's evolving arrays and running sums, in global indices."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from alfven.models.full_wave.setup.subdomain import Box, in_blocks, overlap, shape_of
from alfven.models.full_wave.step.fields import Fields
from alfven.output.arrays import CHUNK_BYTES, Array, Chunk, Reader
from alfven.parallel.subdomain import AXES

_KEPT = re.compile(r"(layer\d+_|map\d+_\w+_)?[EH][xyz]|(cold|hot)_J[xyz]")


class Checkpoint:
    """The state as arrays [group, z, y, x]. Each group of ranks has one ensemble member."""

    def __init__(self, fields: Fields, group: int) -> None:
        self._fields, self._group, self._part = fields, group, fields.part
        own = {name: dtype for name, dtype in fields.dtypes().items() if _KEPT.fullmatch(name)}
        self._own = sorted(own)
        self._dtypes = {
            name: kind for rank in fields.comm.allgather(own) for name, kind in rank.items()
        }

    def arrays(self) -> Iterator[Array]:
        for name, dtype in sorted(self._dtypes.items()):
            axes = dict(zip(AXES[::-1], shape_of(self._fields.extent(name)), strict=True))
            yield Array(name, {"group": self._fields.plan.groups, **axes}, dtype)

    def chunks(self) -> Iterator[Chunk]:
        for name in self._own:
            held = overlap(self._part.local(self._fields.extent(name)), self._part.owned)
            for box in in_blocks(held, CHUNK_BYTES // 32):
                yield Chunk(name, self._offset(name, box), self._fields.view(name, box)[None])

    def restore(self, stored: Reader, maps: bool) -> None:
        """Read the fields and currents, with their halos."""
        for name in self._own:
            if name.startswith("map") and not maps:
                continue
            for piece in self._unwrapped(self._part.local(self._fields.extent(name))):
                for box in in_blocks(piece, CHUNK_BYTES // 32):
                    values = stored.read(name, self._offset(name, box), [1, *shape_of(box)])
                    self._fields.view(name, box)[:] = values[0]

    def _offset(self, name: str, box: Box) -> tuple[int, ...]:
        firsts = zip(self._part.indices(box), self._fields.extent(name), strict=True)
        return (self._group, *[int(index[0]) - along.start for index, along in firsts][::-1])

    def _unwrapped(self, box: Box) -> Iterator[Box]:
        """The parts of a box that do not cross the end of a periodic axis."""
        pieces = []
        for along, indices in zip(box, self._part.indices(box), strict=True):
            cuts = sorted({0, *np.flatnonzero(indices == 0).tolist(), len(along)})
            pieces.append([along[first:end] for first, end in itertools.pairwise(cuts)])
        return itertools.product(*pieces)
