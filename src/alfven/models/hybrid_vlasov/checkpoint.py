"""A checkpoint: B1, and for each population a count of blocks in each cell, their keys and values.

Blocks are in global cell order, so they depend on neither the ranks nor the vector width.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from alfven.array_types import Indices
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain
from alfven.native import core
from alfven.output.arrays import Array, Chunk, Dataset, Reader

CLOCK = ("step", "time", "dt", "field_subcycles")
DEFICIT = 11
"""The numbers of a `Deficit` in cpp/models/hybrid_vlasov/step/deficit.hpp."""


def all_counts(subdomain: Subdomain, own: Indices) -> Indices:
    """A count for every cell of the mesh, from those of each rank's cells. Collective."""
    counts = np.zeros(len(subdomain.owners), np.int64)
    counts[subdomain.numbers] = own
    total: Indices = subdomain.comm.allreduce(counts)
    return total


def state(subdomain: Subdomain, attributes: dict[str, Any]) -> Dataset:
    solver, cells = subdomain.solver, len(subdomain.owners)
    mesh = dict(zip("zyx", subdomain.geometry.cells[::-1], strict=True))
    arrays = [Array("B1", {"component": 3, **mesh}), Array("owners", {"cell": cells}, np.int32)]
    counts = [all_counts(subdomain, subdomain.blocks(index)) for index in subdomain.populations]
    for index, blocks in enumerate(int(each.sum()) for each in counts):
        arrays += [
            Array(f"counts_{index}", {"cell": cells}, np.int64),
            Array(f"centred_{index}", {"component": 4, **mesh}),
            Array(f"deficit_{index}", {"component": DEFICIT, **mesh}),
            Array(f"keys_{index}", {"block": blocks}, np.uint32, "(vz * 256 + vy) * 256 + vx"),
            Array(f"f_{index}", {"block": blocks, "value": 64}, np.float32, "Over the threshold"),
        ]
    of_cells = {
        f"{name}_{index}": solver.to_mesh(table(index))
        for name, table in (("centred", solver.centred_table), ("deficit", solver.deficit_table))
        for index in subdomain.populations
    }

    def chunks() -> Iterator[Chunk]:
        if subdomain.comm.rank == 0:
            yield Chunk("owners", (0,), subdomain.owners)
            yield from (Chunk(f"counts_{s}", (0,), counts[s]) for s in subdomain.populations)
        if box := subdomain.box:
            yield Chunk("B1", (0, *box.offset), solver.mesh.magnetic)
            for name, values in of_cells.items():
                assert values is not None
                yield Chunk(name, (0, *box.offset), values)
        for index in subdomain.populations:
            starts = list(enumerate((np.cumsum(counts[index]) - counts[index])[subdomain.numbers]))
            yield from (Chunk(f"keys_{index}", (at,), solver.keys(index, i)) for i, at in starts)
            yield from (Chunk(f"f_{index}", (at, 0), solver.values(index, i)) for i, at in starts)

    clock = {name: getattr(solver.clock, name) for name in CLOCK}
    sums = {
        "budgets": [budget.gained for budget in solver.budgets],
        "ledger": solver.ledger.energy,
        "thresholds": subdomain.thresholds,
    }
    return Dataset(arrays, chunks(), {**clock, **attributes, **sums, "ranks": subdomain.comm.size})


def restore(subdomain: Subdomain, stored: Reader) -> None:
    solver, numbers = subdomain.solver, subdomain.numbers
    for name in CLOCK:
        setattr(solver.clock, name, stored.attributes[name])
    solver.budgets = [core.hybrid_vlasov.Budget(gained) for gained in stored.attributes["budgets"]]
    if has_ledger := "ledger" in stored.attributes:  # version 0.1.0 kept none, and no deficits
        solver.ledger.energy = stored.attributes["ledger"]
    if subdomain.box:
        solver.mesh.magnetic[...] = stored.read(
            "B1", (0, *subdomain.box.offset), (3, *subdomain.box.shape)
        )
    for index in subdomain.populations if len(numbers) else ():
        counts = stored.read(f"counts_{index}", (0,), (len(subdomain.owners),))
        starts = np.cumsum(counts) - counts
        places = subdomain.geometry.places(numbers)[:, ::-1]
        low, high = places.min(axis=0), places.max(axis=0) + 1
        centred = stored.read(f"centred_{index}", (0, *low), (4, *(high - low)))
        deficit = np.zeros((DEFICIT, *(high - low)))
        if has_ledger:
            deficit = stored.read(f"deficit_{index}", (0, *low), deficit.shape)
        for cell, (number, (z, y, x)) in enumerate(zip(numbers, places - low, strict=True)):
            keys = stored.read(f"keys_{index}", (starts[number],), (counts[number],))
            values = stored.read(f"f_{index}", (starts[number], 0), (counts[number], 64))
            moments = (table[:, z, y, x].tolist() for table in (centred, deficit))
            solver.set_distribution(index, cell, keys, values, *moments)
    solver.resume()
