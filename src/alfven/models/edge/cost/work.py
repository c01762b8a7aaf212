"""The operations, bytes and messages of the mean step.

Counts are in units of the finest mesh. Those of the sparse factors are the usual bounds for an
order of least fill, and so only approximate.
"""

import math
from collections.abc import Iterator

from alfven.models.cost import Counts, Work
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.species import Mixture
from alfven.models.edge.step.impurities import SWEEPS, TURNS, runs_of
from alfven.models.edge.step.trajectories import SURFACE_TALLIES, TALLIES
from alfven.parallel.messages import Messages, collective

EFFICIENCY = {"matrix": 0.036, "plasma": 0.026, "impurities": 0.012, "atoms": 0.0044}
BALANCE, BALANCE_BYTES = 400, 300
"""The operations and bytes of all equations of one species in one cell."""
COLOURS = 11
CROSSING = 120
"""Operations of an atom in one cell."""


def fields_of(case: EdgeCase) -> int:
    """The coupled unknowns of a cell."""
    return 2 + (3 + case.fluid_atoms) * case.hydrogens + 2 * bool(case.drifts)


def expected(case: EdgeCase, meshes: int) -> Counts:
    """The expected counts of iterations, fitted to the examples. They depend on the plasma."""
    finest = 1 / meshes
    passes = 0.35 * finest * (case.neutrals.model == "kinetic")
    return {
        "factorisations": 0.85 * finest,
        "products": (29 if case.impure else 23) * finest,
        "updates": 3.3 * finest * case.impure,
        "passes": passes,
        "strata": 3 * passes * len(case.species),
    }


def work(case: EdgeCase, mixture: Mixture, ranks: int, counts: Counts) -> dict[str, Work]:
    cells, species = case.grid.nx * case.grid.ny, len(mixture.charge)
    fields, states = fields_of(case), species - 2 * case.hydrogens
    side = min(case.grid.nx, case.grid.ny)
    fill, elimination = 4 * cells * math.log2(max(side, 2)), 12 * cells * side
    differences = COLOURS * fields * 2 * case.hydrogens * cells
    own, solves = states / ranks, TURNS * SWEEPS
    crossings = case.neutrals.histories * len(case.species) * math.sqrt(cells) / ranks
    # Threads share the plasma's balances by species, so few species leave some idle.
    serial = {
        "matrix": 0.3,
        "plasma": 0.1 + 0.4 * 2 * case.hydrogens / species,
        "impurities": 0.15,
        "atoms": 0.05,
    }
    each = {
        "matrix": (
            "factorisations",
            differences * BALANCE + elimination * fields**3,
            differences * BALANCE_BYTES + 24 * fill * fields**2,
        ),
        "plasma": (
            "products",
            species * cells * BALANCE + 2 * fill * fields**2,
            species * cells * BALANCE_BYTES + 12 * fill * fields**2,
        ),
        "impurities": (
            "updates",
            2 * states * cells * BALANCE + own * (elimination + 2 * solves * fill),
            2 * states * cells * BALANCE_BYTES + own * 12 * (2 + solves) * fill,
        ),
        "atoms": ("passes", crossings * CROSSING, 8 * TALLIES * cells * case.neutrals.batches),
    }
    return {
        phase: Work(times * operations, times * size, EFFICIENCY[phase], serial=serial[phase])
        for phase, (name, operations, size) in each.items()
        if (times := counts.get(name, 0))
    }


def messages(
    case: EdgeCase, mixture: Mixture, surfaces: int, ranks: int, counts: Counts
) -> Iterator[Messages]:
    cells = case.grid.nx * case.grid.ny
    size = 8 * (TALLIES * cells + SURFACE_TALLIES * surfaces) * case.neutrals.batches
    yield collective("tallies", ranks, counts.get("strata", 0), size)
    for half in (0, 1):
        states = [0] * ranks
        for place, (parity, run) in enumerate(runs_of(case, mixture)):
            states[place % ranks] += 8 * cells * len(run) * (parity == half)
        yield collective("densities", ranks, TURNS * SWEEPS * counts.get("updates", 0), states)
