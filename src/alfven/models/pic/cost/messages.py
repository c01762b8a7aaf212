"""The messages of a step, as cpp/models/pic/ sends them before the cuts have moved."""

import math
from collections.abc import Iterator, Mapping

from numpy.typing import ArrayLike

from alfven.models.cost import Counts
from alfven.models.pic.checks import Survey
from alfven.models.pic.cost.work import moment_components, particle_bytes, smoothing_passes
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.results.diagnostics import LEDGER
from alfven.parallel.messages import Messages, RankGrid
from alfven.parallel.subdomain import AXES


def messages(
    case: PicCase, layout: Mapping[str, int], survey: Survey, counts: Counts
) -> Iterator[Messages]:
    grid, axes = RankGrid(layout), AXES[: case.grid.dimensions]
    periodic = {
        a: face.fields == "periodic" for a, face in zip(axes, case.faces[::2], strict=False)
    }
    cells = {a: grid.counts(a, total) for a, total in zip(axes, case.grid.cells, strict=False)}
    nodes = {a: cells[a] + (not periodic[a]) * ~grid.has(a, 1) for a in axes}
    moments, iterations = 8 * moment_components(case), counts["iterations"]

    yield grid.ghosts("moment sum", nodes, periodic, 1, moments, steps=(0, 1)).during("deposit")
    yield grid.ghosts("moment halo", nodes, periodic, 1, moments)
    fills = _field_fills(case, survey, iterations + counts["cycles"])
    yield grid.ghosts("field halo", nodes, periodic, fills, 24).during("field_solve")
    yield grid.ghosts(
        "nudge halo", nodes, periodic, 1, 8 * len(case.species) * (case.gauss.strength > 0)
    )

    def leaving(way: Mapping[str, int]) -> ArrayLike:
        """Each species crosses a face at its own rate."""
        return (particle_bytes(case) + 8) * sum(
            count
            * math.prod(flux[i][way[a] > 0] if way[a] else cells[a] for i, a in enumerate(axes))
            for count, flux in zip(survey.per_cell, survey.fluxes, strict=True)
        )

    yield grid.halo("particles", periodic, 1, leaving).roughly().during("push")
    # A norm at the start and after each cycle, and the products with the basis in each iteration.
    yield grid.reduction("inner products", layout, 1 + counts["cycles"], 16).roughly()
    basis = iterations / max(counts["cycles"], 1)
    yield grid.reduction("inner products", layout, iterations, 8 * (basis + 3)).roughly()
    for size in (16, 8, 8 * (len(LEDGER) + 1)):
        yield grid.reduction("reduction", layout, 1, size)


def _field_fills(case: PicCase, survey: Survey, products: float) -> float:
    """Each product with the operator is preconditioned, and the right side is one more."""
    external, passes = case.fields.external, smoothing_passes(case)
    imposed = (external.ex, external.ey, external.ez) != (0, 0, 0)
    driven = imposed or any(face.fields in ("open", "inflow") for face in case.faces)
    solve = imposed + (products + 1) * (1 + 2 * passes) + products * survey.sweeps + 1 + passes
    return solve + driven * (1 + passes) + 4 + case.solver.centred_b * passes
