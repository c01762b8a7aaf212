"""The time step that a case starts with, and the refusal of a fixed one that is unstable."""

import math

from alfven.errors import InputError
from alfven.models.hybrid_vlasov.checks.initial_state import Checks
from alfven.models.hybrid_vlasov.keys.case import ENDLESS, VlasovCase


def first_step(case: VlasovCase, checks: Checks) -> tuple[float, str]:
    """The first step, and what limits it."""
    time, numerics = case.time, case.numerics
    if time.step is not None:
        if numerics.translate and (cells := checks.content_crossing * time.step) > 1:
            problem = f"lets the fastest ions cross {cells:.3g} cells, and the limit is 1"
            cure = f"Make it less than {1 / checks.crossing:.3g}, or let the step adapt"
            raise InputError(f"{problem}. {cure}", "time.step")
        if checks.sound * time.step > 2:
            problem = f"is unstable: ion sound waves allow at most {2 / checks.sound:.3g} s"
            cure = f"Make it less than {1 / checks.sound:.3g}, or let the step adapt"
            raise InputError(f"{problem}. {cure}", "time.step")
        return time.step, "fixed"
    ions, fields = sum(time.courant) / 2, sum(time.field_courant) / 2
    turn = math.radians(time.rotation) * time.acceleration_subcycles
    rates = {
        "time.max_step": 1 / (time.max_step or ENDLESS),
        "the fastest ions": numerics.translate * checks.crossing / ions,
        "ion sound waves": checks.sound / ions,
        "the gyration": numerics.accelerate * checks.gyration / turn / ions,
        "the field's waves": numerics.advance_fields
        * checks.field_waves
        / time.field_subcycles
        / fields,
    }
    cause = max(rates, key=lambda name: rates[name])
    if rates[cause] <= 1 / ENDLESS:
        return case.end_time, "as nothing limits it; give time.step or time.max_step"
    return 1 / rates[cause], f"limited by {cause}"
