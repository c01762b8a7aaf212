"""What a case will cost."""

from functools import partial

from alfven.errors import InputError, RunError
from alfven.models.cost import Counts, Estimate, Resources, Work
from alfven.models.equilibrium.keys import EquilibriumCase
from alfven.models.equilibrium.setup.grid import nodes_up_to
from alfven.models.equilibrium.simulation import problem_of
from alfven.tokamak import read_geqdsk

BYTES_PER_NODE = 980
EFFICIENCY = {"solve": 0.036, "grid": 0.0079}


def _work(nodes: int, counts: Counts) -> dict[str, Work]:
    """The approximate work of the mean step. Counts are in units of the finest grid."""
    # An iteration has seven products on each level, with the transfers and Anderson's mixing. It
    # begins with the coarse matrices. A node is placed by a few evaluations of the flux on its ray.
    solve = counts["iterations"] * 330 + counts["grids"] * 1500
    size = counts["iterations"] * 1900 + counts["grids"] * 3000
    placed = nodes * counts["grids"]
    return {
        "solve": Work(nodes * solve, nodes * size, EFFICIENCY["solve"], serial=1),
        "grid": Work(1500 * placed, 1500 * placed, EFFICIENCY["grid"], serial=0.3),
    }


def estimate(case: EquilibriumCase, resources: Resources) -> Estimate:
    ranks = resources.ranks
    if case.parallel.ranks or case.parallel.torus:
        raise InputError("has no meaning here: one solve is not split over ranks", "parallel")
    try:
        problem = problem_of(case)
        problem.start(problem.ring_counts[0], None)
    except RunError as error:
        raise InputError(str(error)) from None
    nodes = nodes_up_to(case.grid.rings + case.grid.open_rings)
    finest = min(1 / (0.1 + 0.45 * len(problem.ring_counts)), 1)  # fitted to the examples
    facts = {"grid": f"{case.grid.rings} closed and {case.grid.open_rings} open rings"}
    if case.file:
        facts["convention"] = read_geqdsk(case.file.name, case.file.cocos).convention
    return Estimate(
        unit="node",
        units=nodes,
        memory_bytes=ranks * nodes * BYTES_PER_NODE,
        steps=len(problem.ring_counts) * (1 + problem.follows_flux),
        layout={},
        work=partial(_work, nodes),
        alike_steps=False,
        counts={"grids": finest, "iterations": 7 * finest**1.4},
        facts=facts,
        warnings=problem.warnings + ["every rank does the same solve. Use one"] * (ranks > 1),
    )
