"""The operations and bytes of a step, counted from cpp/models/hybrid_vlasov/."""

import math

import numpy as np

from alfven.models.cost import Counts, Work
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.setup.field_mesh import field_cuts

EFFICIENCY = {
    "translation": 0.36,
    "moments": 0.13,
    "fields": 0.26,
    "acceleration": 0.45,
    "adjustment": 0.05,
}
PARABOLA, QUARTIC, LINE = 36, 114, 36
"""Operations for a value in one remap: the faces, the limiters, and what crosses a face.
The quartic's limiters take 71, but run on only half of the values."""
LEVEQUE_LINE, LEVEQUE_SPEED = 52, 0.6
MOMENTS = 6
"""Operations for a value's moments. The sums along vx and vy come first, so weights are cheap."""
FIELD_VALUES = 60
"""The numbers that one evaluation of Ohm's law reads or writes for a cell."""


def work(case: VlasovCase, ranks: int, field_operations: int, counts: Counts) -> dict[str, Work]:
    """Ranks take equal shares of the stored values. `field_operations` is for E in one cell."""
    values, numerics, d = counts["units"] / ranks, case.numerics, len(case.grid.resolved)
    leveque, box = numerics.scheme == "leveque", [np.diff(c).max() for c in field_cuts(case, ranks)]
    sweeps = (min(d, 1) if leveque else d) * numerics.translate
    remap = LEVEQUE_LINE * d * 2 ** (d - 1) if leveque else PARABOLA
    evaluations = 2 * counts["field subcycles"] + 1
    shears = counts["shears"] * (LINE if leveque else QUARTIC) + 2
    counted = {
        "translation": (values * sweeps * remap, values * sweeps * 8),
        "moments": (values * MOMENTS, values * 4),
        "acceleration": (values * shears, values * (4 + 4 * numerics.accelerate)),
        "adjustment": (values * MOMENTS, values * 4),
    }
    mesh = math.prod(box) * 8 * FIELD_VALUES
    return {
        "fields": Work(
            evaluations * math.prod(box) * field_operations,
            evaluations * mesh,
            EFFICIENCY["fields"],
            footprint=mesh,
        ),
        **{
            phase: Work(
                operations, size, EFFICIENCY[phase] * (LEVEQUE_SPEED if leveque else 1), single=True
            )
            for phase, (operations, size) in counted.items()
            if operations
        },
    }
