"""A checkpoint: the fields, and for each species a count in each cell and the particles' rows.

The rows are in global cell order, so they depend on neither the ranks nor the vector width.
"""

from collections.abc import Iterator

import numpy as np

from alfven.models.pic.setup.subdomain import STATE, Piece
from alfven.output.arrays import CHUNK_BYTES, Array, Chunk, Dataset, Reader

PROGRESS = ("step", "iterations", "steps_at_rounding", "ledger")
ROWS_AT_ONCE = CHUNK_BYTES // 256


def state(piece: Piece) -> Dataset:
    subdomain, species = piece.subdomain, range(len(piece.case.species))

    def axes(nodes: bool) -> dict[str, int]:
        totals = (extent.total for extent in reversed(subdomain.extents(nodes=nodes)))
        return dict(zip("zyx", totals, strict=True))

    arrays = [
        Array(name, {"component": len(piece.state(name)), **axes(nodes)})
        for name, nodes in STATE.items()
    ]
    runs = []
    for index in species:
        own, total = subdomain.runs(piece.counts(index), ROWS_AT_ONCE)
        runs.append(own)
        arrays.append(Array(f"counts_{index}", axes(False), np.int64))
        arrays.append(Array(f"rows_{index}", {"particle": total, "value": piece.row_size}))

    def chunks() -> Iterator[Chunk]:
        for name in STATE:
            yield Chunk(name, (0, *subdomain.offset()), piece.state(name))
        for index in species:
            yield Chunk(f"counts_{index}", subdomain.offset(), piece.counts(index))
            for run in runs[index]:
                yield Chunk(f"rows_{index}", (run.offset, 0), piece.particles(index, run))

    progress = {name: getattr(piece.solver.progress, name) for name in PROGRESS}
    return Dataset(arrays, chunks(), {**progress, "cuts": subdomain.cuts})


def restore(piece: Piece, stored: Reader) -> None:
    """Read a checkpoint into a piece that holds no particles yet."""
    subdomain = piece.subdomain
    for name in PROGRESS:
        setattr(piece.solver.progress, name, stored.attributes[name])
    for name in STATE:
        field = piece.state(name)
        field[...] = stored.read(name, (0, *subdomain.offset()), field.shape)
    for index in range(len(piece.case.species)):
        counts = stored.read(f"counts_{index}", subdomain.offset(), subdomain.shape())
        counts = counts.astype(np.int64)
        for run in subdomain.runs(counts, ROWS_AT_ONCE)[0]:
            rows = stored.read(f"rows_{index}", (run.offset, 0), (run.size, piece.row_size))
            own = counts.ravel()[run.first : run.end]
            piece.solver.append_particles(index, run.first, own, rows)
    piece.synchronise()
