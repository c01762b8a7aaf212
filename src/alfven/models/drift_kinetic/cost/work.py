"""The operations and bytes of a step, counted from cpp/models/drift_kinetic/."""

import math

from alfven.models.cost import Work
from alfven.models.drift_kinetic.setup.mesh import Mesh

EFFICIENCY = {
    "density": 0.065,
    "field": 0.15,
    "streaming": 0.37,
    "acceleration": 0.14,
    "drift": 0.29,
    "splines": 0.085,
    "interpolation": 0.33,
}
FIT = 6
"""Operations for a coefficient of a spline along one axis."""
WEIGHTS = 20
"""Operations for a place along one axis, and its four weights."""


def work(mesh: Mesh, ranks: int, lanes: int) -> dict[str, Work]:
    plane, filled = mesh.nr * mesh.ntheta, mesh.nr / (lanes * math.ceil(mesh.nr / lanes))
    own, space = plane * mesh.nz * math.ceil(mesh.nv / ranks), plane * mesh.nz
    split = mesh.case.numerics.scheme == "split"

    # Three transforms in theta, four in z on half the modes, and two radial solves.
    solve = 15 * math.log2(mesh.ntheta) + 10 * math.log2(mesh.nz) + 16
    counts = {
        "density": (4 * own, 8 * own * (2 - split)),
        "field": (2 * space * solve, space * 250),
    }
    if split:
        planes = math.ceil(mesh.nz / ranks)
        borrowed = plane * planes * mesh.nv
        feet = 2 * plane * planes * (4 * WEIGHTS + 4 * FIT + 2 * 35)
        counts |= {
            "streaming": (2 * own * (FIT + (6 * 8 if mesh.iota else 7)), 2 * 16 * own),
            "acceleration": (3 * borrowed * (FIT + 7), 24 * borrowed),
            "drift": (2 * borrowed * (2 * FIT + 35) + feet, 2 * 160 * plane * planes),
        }
    else:
        # A tensor product takes 7 operations for each four values, level by level.
        field = 3 * (WEIGHTS + 7 * 21) if mesh.iota else 24
        counts |= {
            "splines": (FIT * (4 * own + 18 * space), 8 * (6 * own + 12 * space)),
            "interpolation": (2 * own * (4 * WEIGHTS + 7 * 85 + field + 40), 2 * 16 * own),
        }
    return {
        phase: Work(operations, size, EFFICIENCY[phase] * filled)
        for phase, (operations, size) in counts.items()
    }
