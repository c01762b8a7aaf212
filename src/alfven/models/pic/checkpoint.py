"""A checkpoint: the fields, and for each species a count in each cell and the particles' rows.

The rows are in global cell order, so they depend on neither the ranks nor the vector width.
"""

from collections.abc import Iterator

import numpy as np

from alfven.models.pic.setup.subdomain import STATE, PicSubdomain
from alfven.output.arrays import CHUNK_BYTES, Array, Chunk, Dataset, Reader

PROGRESS = ("step", "iterations", "steps_at_rounding", "ledger")
ROWS_AT_ONCE = CHUNK_BYTES // 256


def state(subdomain: PicSubdomain) -> Dataset:
    box, species = subdomain.box, range(len(subdomain.case.species))

    def axes(nodes: bool) -> dict[str, int]:
        totals = (extent.total for extent in reversed(box.extents(nodes=nodes)))
        return dict(zip("zyx", totals, strict=True))

    arrays = [
        Array(name, {"component": len(subdomain.state(name)), **axes(nodes)})
        for name, nodes in STATE.items()
    ]
    runs = []
    for index in species:
        own, total = box.runs(subdomain.counts(index), ROWS_AT_ONCE)
        runs.append(own)
        arrays.append(Array(f"counts_{index}", axes(False), np.int64))
        arrays.append(Array(f"rows_{index}", {"particle": total, "value": subdomain.row_size}))

    def chunks() -> Iterator[Chunk]:
        for name in STATE:
            yield Chunk(name, (0, *box.offset()), subdomain.state(name))
        for index in species:
            yield Chunk(f"counts_{index}", box.offset(), subdomain.counts(index))
            for run in runs[index]:
                yield Chunk(f"rows_{index}", (run.offset, 0), subdomain.particles(index, run))

    progress = {name: getattr(subdomain.solver.progress, name) for name in PROGRESS}
    return Dataset(arrays, chunks(), {**progress, "cuts": box.cuts})


def restore(subdomain: PicSubdomain, stored: Reader) -> None:
    """Read a checkpoint into a subdomain that holds no particles yet."""
    box = subdomain.box
    for name in PROGRESS:
        setattr(subdomain.solver.progress, name, stored.attributes[name])
    for name in STATE:
        field = subdomain.state(name)
        field[...] = stored.read(name, (0, *box.offset()), field.shape)
    for index in range(len(subdomain.case.species)):
        counts = stored.read(f"counts_{index}", box.offset(), box.shape())
        counts = counts.astype(np.int64)
        for run in box.runs(counts, ROWS_AT_ONCE)[0]:
            rows = stored.read(f"rows_{index}", (run.offset, 0), (run.size, subdomain.row_size))
            own = counts.ravel()[run.first : run.end]
            subdomain.solver.append_particles(index, run.first, own, rows)
    subdomain.synchronise()
