"""The scrape-off layer's model problem, and FETI-DP on the unit square. Options go to `Poisson`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.solvers import Poisson

SIDE = 4.0
PROBES = ((0.25, 2.0), (2.0, 3.5), (2.0, 0.5), (3.75, 3.75))


class ModelProblem(NamedTuple):
    """A square of 4 m with a hole of 3 m, and a conductor at 1 V below the hole."""

    coefficient: Floats
    source: Floats
    hole: Flags
    conductor: Flags

    def solver(self, **options: Any) -> Poisson:
        cells = len(self.hole)
        masks: dict[str, Any] = {"hole": self.hole, "conductors": {"plate": self.conductor}}
        return Poisson(cells, SIDE / cells, self.coefficient, **masks, **options)


def _centres(cells: int, side: float) -> Floats:
    return (np.arange(cells) + 0.5) * side / cells


def _hole(cells: int) -> Flags:
    inside = abs(_centres(cells, 1.0) - 0.5) < 3 / 8
    return inside[:, None] & inside


def model_problem(cells: int, jump: float | None = None) -> ModelProblem:
    """The model problem. With a `jump`, the coefficient is a chequerboard of that value and 1."""
    x = _centres(cells, SIDE)
    if jump is None:
        coefficient = 10 ** (0.5 + 0.5 * np.sin(np.pi * x) * np.cos(1.5 * np.pi * x[:, None]))
    else:
        coefficient = np.where((x // 0.31 + x[:, None] // 0.23) % 2, jump, 1.0)
    x = np.arange(cells + 1) * SIDE / cells
    y = x[:, None]
    source = 50 * (1 + np.cos(np.pi * x / 2) * np.sin(np.pi * y))
    conductor = (abs(x - 2) < 0.5 + 1e-9) & (abs(y - 0.25) < 0.0625 + 1e-9)
    return ModelProblem(coefficient, source, _hole(cells), conductor)


def scrape_off_layer(cells: int, **options: Any) -> dict[str, Any]:
    problem = model_problem(cells)
    solver = problem.solver(subdomain=cells // 16, **options)
    solution = solver.solve(problem.source, {"plate": 1.0})
    return {
        "unknowns": solver.unknowns,
        "probes": [solution.x[round(y * cells / SIDE), round(x * cells / SIDE)] for x, y in PROBES],
        "conductor_flux": solution.details["charges"]["plate"],
        "norm_of_b": solution.details["norm_of_b"],
    }


def iterations(cells: Sequence[int], jump: float | None = None, **options: Any) -> dict[str, Any]:
    """The iteration count on each grid, and how it grows from the first grid on."""
    counts = []
    for size in cells:
        problem = model_problem(size, jump)
        solver = problem.solver(**options)
        counts.append(solver.solve(problem.source, {"plate": 1.0}).iterations)
    return {"counts": counts, "most": max(counts), "growth": max(counts) - counts[0]}


def feti_dp(
    subdomains: int, cells: Sequence[int], hollow: bool = False, **options: Any
) -> dict[str, Any]:
    """FETI-DP for each subdomain size in `cells`. Iterations reduce the jump by 1e-8."""
    found = []
    for size in cells:
        n = subdomains * size
        x = np.linspace(0, 1, n + 1)
        hole = _hole(n) if hollow else None
        solver = Poisson(n, 1 / n, hole=hole, method="feti-dp", subdomain=size, **options)
        details = solver.solve(
            np.exp(3 * x) * (1 + np.sin(7 * x[:, None])), tolerance=1e-11
        ).details
        steps = np.flatnonzero(np.array(details["jumps"]) <= 1e-8 * details["jumps"][0])[0]
        found.append((*details["eigenvalues"], int(steps)))
    smallest, largest, counts = map(list, zip(*found, strict=True))
    return {
        "smallest_eigenvalue": smallest,
        "shortfall_from_one": max(1 - min(smallest), 0.0),
        "largest_eigenvalue": largest,
        "cg_iterations": counts,
    }
