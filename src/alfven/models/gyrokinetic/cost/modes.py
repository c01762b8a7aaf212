"""What the eigenvalue solver will cost. Its grids are not known yet, so these are typical ones."""

from alfven.errors import InputError
from alfven.models.cost import Estimate, Resources, Work
from alfven.models.gyrokinetic.checks import warnings
from alfven.models.gyrokinetic.modes.line import Lines
from alfven.models.gyrokinetic.modes.resolution import (
    MOST_BYTES,
    first_resolution,
    fixed_resolutions,
    is_affordable,
    memory_bytes,
    operations,
    points,
)
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.output.files import format_bytes

GRIDS_OF_A_MODE = 200
"""The work of searching and refining, over that of one solve on the first grid."""
EFFICIENCY = 0.3


def estimate_modes(grids: Grids, resources: Resources, facts: dict[str, str]) -> Estimate:
    case, rows = grids.case, len(grids.ky)
    halves = Lines(case, max(grids.angles.tolist(), key=abs)).symmetric
    first, fixed = first_resolution(case, case.ky_min), fixed_resolutions(case, case.ky_min)
    if not is_affordable(case, first, halves):
        raise InputError(
            f"the eigenvalue solver's first grid would take over {format_bytes(MOST_BYTES)}. Use "
            'fewer species, or "time-stepping"',
            "linear.solver",
        )
    refined = first.finer("turns").finer("points").finer("speeds")
    own = refined._replace(**fixed)
    workers = min(resources.ranks * resources.threads, rows)
    work = GRIDS_OF_A_MODE * case.linear.modes * operations(case, first, halves)
    work += operations(case, own, halves)
    share = resources.threads / workers
    solver = {
        "solver": f"eigenvalues, on grids refined to {case.tolerance:.2%}",
        "ky rho": f"{grids.ky[0]:g} to {grids.ky[-1]:g}",
        "weak modes": f"may each take up to {format_bytes(MOST_BYTES)} and a minute or two, far "
        "more than the typical figures below",
    }
    if fixed:
        solver["fixed"] = ", ".join(f"{n} {axis}" for axis, n in fixed.items())
    return Estimate(
        unit="point",
        units=points(case, own, halves),
        memory_bytes=workers * max(memory_bytes(case, one, halves) for one in (refined, own)),
        steps=rows,
        layout={"xy": resources.ranks},
        work=lambda _: {"modes": Work(work * share, 0.0, EFFICIENCY)},
        alike_steps=False,
        facts=solver | facts,
        warnings=list(warnings(grids)),
    )
