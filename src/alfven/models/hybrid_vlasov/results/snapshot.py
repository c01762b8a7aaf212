"""Cell averages of the fields and moments as openPMD meshes, with f of the chosen cells."""

import itertools
from collections.abc import Iterator

import numpy as np

from alfven.array_types import Floats
from alfven.models.hybrid_vlasov.results.distributions import Distributions, chosen_cells
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain
from alfven.output.arrays import COMPONENTS, Array, Chunk, Dataset, Unit
from alfven.parallel.subdomain import AXES

QUANTITIES = {
    "B": (3, "Magnetic field, with the background", {"M": 1, "T": -2, "I": -1}),
    "E": (3, "Electric field", {"L": 1, "M": 1, "T": -3, "I": -1}),
    "kind": (1, "0 to 5: an inflow's face; 6: body; 7: frozen; 8: outflow; 9: plasma", {}),
    "owner": (1, "The rank that stores the cell's f, or -1", {}),
    "density": (1, "Number density", {"L": -3}),
    "velocity": (3, "Mean velocity", {"L": 1, "T": -1}),
    "pressure": (6, "Pressure tensor, about the mean velocity", {"L": -1, "M": 1, "T": -2}),
    "blocks": (1, "Velocity blocks that the cell stores", {}),
}


def _records(subdomain: Subdomain) -> Iterator[tuple[str, str, Floats | None]]:
    """Each record's name, quantity and values on this rank's box."""
    fields, box = subdomain.fields(), subdomain.box
    if fields and box:
        owners = subdomain.owners[subdomain.geometry.numbers(box.cells.places)]
        for name, values in (("kind", box.kinds), ("owner", owners)):
            fields[name] = values.reshape(1, *box.shape).astype(np.float64)
    yield from (
        (name, name, fields[name] if fields else None) for name in ("B", "E", "kind", "owner")
    )
    for index, population in enumerate(subdomain.case.populations):
        moments = subdomain.moments(index)
        for name in ("density", "velocity", "pressure", "blocks"):
            yield f"{population.name}_{name}", name, moments[name] if moments else None


def snapshot(subdomain: Subdomain) -> Dataset:
    grid, dt = subdomain.case.grid, subdomain.solver.clock.dt
    shown = (grid.resolved or [0])[::-1]
    axes = {
        AXES[a]: grid.ranges[a][0] + (np.arange(grid.cells[a]) + 0.5) * grid.spacing[a]
        for a in shown
    }
    arrays, chunks = [], []
    for name, quantity, values in _records(subdomain):
        count, description, dimension = QUANTITIES[quantity]
        ahead = dt / 2 if quantity == "pressure" else 0.0  # it is that of the stored f
        for component, suffix in enumerate(COMPONENTS[count]):
            arrays.append(
                Array(name + suffix, axes, np.float64, description, Unit(1, dimension), ahead)
            )
            if values is not None and (box := subdomain.box):
                block = values[component].reshape([box.shape[2 - axis] for axis in shown])
                chunks.append(Chunk(name + suffix, tuple(box.offset[2 - a] for a in shown), block))

    chosen = chosen_cells(subdomain.geometry)
    species = [
        Distributions(subdomain, index, chosen) for index in subdomain.populations if len(chosen)
    ]
    return Dataset(
        arrays + [array for one in species for array in one.arrays],
        itertools.chain(chunks, *(one.chunks() for one in species)),
        constants=[constant for one in species for constant in one.constants],
        dt=dt,
    )
