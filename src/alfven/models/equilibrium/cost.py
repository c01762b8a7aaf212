"""What a case will cost."""

import math
from functools import partial

from alfven.errors import InputError, RunError
from alfven.models.cost import Counts, Estimate, Resources, Work
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.setup.box import Box
from alfven.models.equilibrium.setup.grid import nodes_up_to
from alfven.models.equilibrium.setup.mesh import rounded_up
from alfven.models.equilibrium.simulation.fixed import problem_of
from alfven.models.equilibrium.simulation.free import cell_counts
from alfven.models.equilibrium.step.free_boundary import FreeBoundary
from alfven.tokamak import read_geqdsk

BYTES_PER_NODE = {2: 980, 4: 1850}
"""By the order."""
BYTES_PER_SPLINE = 1000
ONE_RANK = "every rank does the same solve. Use one"
EFFICIENCY = {"solve": 0.036, "grid": 0.0079}


def _work(nodes: int, order: int, counts: Counts) -> dict[str, Work]:
    """The approximate work of the mean step. Counts are in units of the finest grid."""
    # An iteration has seven products on each level, with the transfers and Anderson's mixing. It
    # begins with the coarse matrices. A node is placed by a few evaluations of the flux on its ray.
    solve = counts["iterations"] * 330 + counts["grids"] * 1500
    size = counts["iterations"] * 1900 + counts["grids"] * 3000
    placed = nodes * counts["grids"]
    if order == 4:  # Rows of the matrix have 23 entries in place of 7, and no node seeks a surface.
        solve, size, placed = 5 * solve, 5 * size, placed / 3
    return {
        "solve": Work(nodes * solve, nodes * size, EFFICIENCY["solve"], serial=1),
        "grid": Work(1500 * placed, 1500 * placed, EFFICIENCY["grid"], serial=0.3),
    }


def _free_work(nodes: int, _counts: Counts) -> dict[str, Work]:
    """The mean step: the coils' flux on the finest grid, and some forty passes over the plasma."""
    return {"solve": Work(6e4 * nodes, 2e4 * nodes, EFFICIENCY["solve"], serial=1)}


def _free_boundary(case: EquilibriumCase, ranks: int) -> Estimate:
    assert case.free_boundary
    problem = FreeBoundary(case)
    counts, circuits = cell_counts(case, problem), problem.machine.circuits
    likely = counts if case.free_boundary.cells else counts[:3]
    nodes, most = (math.prod(Box(problem.machine.window, x[-1]).shape) for x in (likely, counts))
    free = sum(circuit.current is None for circuit in circuits)
    grid = f"{counts[-1]} cells" if case.free_boundary.cells else f"{counts[1]} cells or more"
    return Estimate(
        unit="node",
        units=nodes,
        memory_bytes=ranks * most * (BYTES_PER_SPLINE + 32 * len(circuits)),
        steps=len(likely) - 1,
        layout={},
        work=partial(_free_work, nodes),
        alike_steps=False,
        facts={
            "grid": f"{grid} along the shorter side",
            "currents": f"{free} to find, {len(circuits) - free} given",
        },
        warnings=[ONE_RANK] * (ranks > 1),
    )


def estimate(case: EquilibriumCase, resources: Resources) -> Estimate:
    ranks = resources.ranks
    if case.parallel.ranks or case.parallel.torus:
        raise InputError("has no meaning here: one solve is not split over ranks", "parallel")
    if case.free_boundary:
        return _free_boundary(case, ranks)
    try:
        problem = problem_of(case)
        problem.start(problem.ring_counts[0], None)
    except RunError as error:
        raise InputError(str(error)) from None
    order, closed = 2 if case.disk else case.grid.order, problem.ring_counts[-1]
    opened = rounded_up(case.grid.open_rings) if order == 4 else case.grid.open_rings
    nodes = nodes_up_to(closed + opened)
    finest = min(1 / (0.1 + 0.45 * len(problem.ring_counts)), 1)  # fitted to the examples
    facts = {"grid": f"{closed} closed and {opened} open rings"}
    if case.file:
        facts["convention"] = read_geqdsk(case.file.name, case.file.cocos).convention
    return Estimate(
        unit="node",
        units=nodes,
        memory_bytes=ranks * nodes * BYTES_PER_NODE[order],
        steps=len(problem.ring_counts) * (1 + problem.follows_flux),
        layout={},
        work=partial(_work, nodes, order),
        alike_steps=False,
        counts={"grids": finest, "iterations": 7 * finest**1.4},
        facts=facts,
        warnings=problem.warnings + [ONE_RANK] * (ranks > 1),
    )
