"""What a case will cost."""

from alfven.errors import InputError, RunError
from alfven.models.equilibrium.case import EquilibriumCase
from alfven.models.equilibrium.grid import nodes_up_to
from alfven.models.equilibrium.simulation import problem_of
from alfven.models.protocol import Estimate
from alfven.tokamak import read_geqdsk

BYTES_PER_NODE, SECONDS_PER_NODE = 1200, 6e-6


def estimate(case: EquilibriumCase, ranks: int) -> Estimate:
    if case.parallel.ranks or case.parallel.torus:
        raise InputError("has no meaning here: one solve is not split over ranks", "parallel")
    try:
        problem = problem_of(case)
        problem.start(problem.ring_counts[0], None)
    except RunError as error:
        raise InputError(str(error)) from None
    nodes = nodes_up_to(case.grid.rings + case.grid.open_rings)
    facts = {"grid": f"{case.grid.rings} closed and {case.grid.open_rings} open rings"}
    if case.file:
        facts["convention"] = read_geqdsk(case.file.name, case.file.cocos).convention
    return Estimate(
        unit="node",
        units=nodes,
        memory_bytes=ranks * nodes * BYTES_PER_NODE,
        steps=len(problem.ring_counts) + 4 * problem.follows_flux,
        core_seconds_per_step=nodes * SECONDS_PER_NODE,
        layout={},
        facts=facts,
        warnings=problem.warnings + ["every rank does the same solve. Use one"] * (ranks > 1),
    )
