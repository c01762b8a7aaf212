"""What a case will cost. It builds the meshes, so that one that cannot be made is refused."""

import math
from functools import partial

from alfven.errors import InputError
from alfven.models.cost import Estimate, Resources
from alfven.models.edge.checks import warnings
from alfven.models.edge.cost.work import expected, fields_of, messages, work
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.results.geometry import described, geometry_facts
from alfven.models.edge.setup.equations import Plasma, mesh_of, mesh_sizes
from alfven.models.edge.setup.species import Mixture

BYTES_PER_COUPLING, BYTES_PER_STATE = 90, 850
"""A cell's bytes for each coupling, times log2 of the shorter side, and for each charge state."""
SIMPLE_SHARE, STABILITY_SHARE = 1.4, 2.4
"""Factors on the couplings' memory: for B2's iteration, and for the test of stability."""


def estimate(case: EdgeCase, resources: Resources) -> Estimate:
    if case.parallel.ranks or case.parallel.torus:
        raise InputError("has no meaning here: the mesh is not split over ranks", "parallel")
    mixture, sizes, ranks = Mixture(case), mesh_sizes(case), resources.ranks
    for size in sizes[1:]:
        mesh_of(case, *size)
    coarsest = Plasma(case, mesh_of(case, *sizes[0]), mixture)
    surfaces = len(coarsest.surfaces.vessel.area) * case.grid.nx // sizes[0][0]

    cells, species, given = case.grid.nx * case.grid.ny, len(mixture.charge), case.neutrals
    couplings, states = fields_of(case) ** 2, species - 2 * case.hydrogens
    kinetic = given.model == "kinetic"
    memory = couplings * BYTES_PER_COUPLING * math.log2(max(min(case.grid.nx, case.grid.ny), 4))
    if case.solver.method == "simple":
        memory *= SIMPLE_SHARE
    elif not case.impure:
        memory *= STABILITY_SHARE
    memory += states * BYTES_PER_STATE + kinetic * given.batches * 312
    return Estimate(
        unit="state",
        units=cells * species,
        memory_bytes=round(ranks * cells * memory),
        steps=(22 if case.slab else 60) + 30 * case.impure + 22 * kinetic,
        layout={},
        work=partial(work, case, mixture, ranks),
        messages=partial(messages, case, mixture, surfaces, ranks),
        alike_steps=False,
        counts=expected(case, len(sizes)),
        facts={
            "geometry": described(geometry_facts(case)),
            "meshes": ", ".join(f"{nx} x {ny}" for nx, ny in sizes),
            "species": f"{species}, of which {len(case.species)} are {given.model} atoms",
        },
        warnings=list(warnings(case, ranks)),
    )
