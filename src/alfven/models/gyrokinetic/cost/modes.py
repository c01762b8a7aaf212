"""What the eigenvalue solver will cost. Its grids are not known yet, so these are typical ones."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from alfven.errors import InputError
from alfven.models.cost import Estimate, Resources, Work
from alfven.models.gyrokinetic.checks import warnings
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.radii import Radii
from alfven.models.gyrokinetic.modes.line import Lines
from alfven.models.gyrokinetic.modes.resolution import (
    MOST_BYTES,
    first_resolution,
    fixed_resolutions,
    is_affordable,
    memory_bytes,
    operations,
    points,
    with_fixed,
)
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.output.files import format_bytes

GRIDS_OF_A_MODE = 150
"""The work of searching and refining, over that of one solve on the first grid."""
EFFICIENCY = 0.6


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
    refined = first.finer("turns", "points", "speeds")
    own, _ = with_fixed(refined, fixed)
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


def estimate_radii(
    case: GyrokineticCase,
    radii: Radii,
    estimate: Callable[[GyrokineticCase, Resources], Estimate],
    resources: Resources,
) -> Estimate:
    """From the estimate of each surface on one thread."""
    parts = []
    for radius, surface in zip(radii.values, case.surfaces, strict=True):
        with radii.blamed(radius):
            parts.append(estimate(surface, resources._replace(ranks=1, threads=1)))
    rows = sum(part.steps for part in parts)
    workers = min(resources.ranks * resources.threads, rows)
    work = sum(part.work({})["modes"].operations for part in parts) / len(parts)
    facts = {name: [part.facts.get(name, "-") for part in parts] for name in parts[0].facts}
    return replace(
        parts[0],
        memory_bytes=workers * max(part.memory_bytes for part in parts),
        steps=rows,
        layout={"xy": resources.ranks},
        work=lambda _: {"modes": Work(work * resources.threads / workers, 0.0, EFFICIENCY)},
        facts={radii.label: ", ".join(f"{radius:g}" for radius in radii.values)}
        | {name: ", ".join(own) if len(set(own)) > 1 else own[0] for name, own in facts.items()},
        warnings=list(_once_each(radii, [part.warnings for part in parts])),
    )


def _once_each(radii: Radii, by_radius: Sequence[Sequence[str]]) -> Iterator[str]:
    """Warnings that differ only in their numbers are given for the first radius."""
    kinds: dict[str, dict[float, str]] = {}
    for radius, own in zip(radii.values, by_radius, strict=True):
        for text in own:
            kinds.setdefault(re.sub(r"-?\d[\d.e+-]*", "0", text), {})[radius] = text
    for texts in kinds.values():
        first, *others = texts
        if len(texts) == len(radii.values) and len(set(texts.values())) == 1:
            yield texts[first]
        else:
            likewise = f". Likewise at {radii.place(*others)}" if others else ""
            yield f"{radii.place(first)}: {texts[first]}{likewise}"
