"""The modes of one ky as a run reports them: a table of numbers, and their fields."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.balance import balance
from alfven.models.gyrokinetic.modes.columns import (
    EIGENVALUE,
    KINDS,
    PARITIES,
    column_names,
    weight_names,
)
from alfven.models.gyrokinetic.modes.fastest import Fastest
from alfven.models.gyrokinetic.modes.ladders import allowed_errors, parts
from alfven.models.gyrokinetic.modes.naming import inductive_share, kind_of
from alfven.models.gyrokinetic.modes.refinement import Refinement
from alfven.models.gyrokinetic.modes.resolution import fixed_resolutions, with_fixed
from alfven.models.gyrokinetic.modes.roots import Root
from alfven.models.gyrokinetic.modes.search import Search
from alfven.models.gyrokinetic.modes.shape import Shape

ERRATIC = 1.5
"""The factor on the errors of a mode whose refinement was cut short."""
RIVALS = 2
"""The further modes that are tried on a fixed grid."""
MARGINAL = 0.05
"""A mode counts as stable if it may not grow at all, and at most by this share of its frequency."""


class Mode(NamedTuple):
    numbers: dict[str, float]
    """By the names of `column_names`."""
    shape: Shape

    @classmethod
    def blank(cls, case: GyrokineticCase, value: float, **numbers: float) -> Mode:
        nothing = Shape(np.zeros(1), np.zeros((3, 1), complex))
        return cls(dict.fromkeys(column_names(case), value) | numbers, nothing)

    @property
    def omega(self) -> complex:
        return complex(self.numbers["frequency"], self.numbers["growth_rate"])


class _OnGrid(NamedTuple):
    """What a refined mode becomes on the grid that the case fixes."""

    mode: Refinement
    root: Root
    omega: complex


def answer(search: Search) -> list[Mode]:
    """As many modes as the case asks for, the fastest first. Those that do not grow are blank."""
    case, count = search.lines.case, search.lines.case.linear.modes
    growing = Fastest(search, count, case.tolerance).growing
    if fixed := fixed_resolutions(case, search.ky):  # where a slower mode may be the fastest
        moved = filter(None, (_on_grid(search, one, fixed) for one in growing[: count + RIVALS]))
        shown = sorted(moved, key=lambda one: -one.omega.imag)
    else:
        shown = [_OnGrid(one, one.base, one.omega) for one in growing]
    modes = [
        _mode(search, *pair, fixed, growing[count:])
        for pair in islice(zip_longest(growing, shown), count)
    ]
    modes.sort(key=lambda mode: -mode.omega.imag)
    stable = Mode.blank(case, 0.0, converged=1.0, growth_rate_error=search.unseen)
    return modes + [stable] * (count - len(modes))


def _on_grid(search: Search, mode: Refinement, fixed: dict[str, int]) -> _OnGrid | None:
    resolution, axes = with_fixed(mode.base.resolution, fixed)
    root = search.follow(mode.base, resolution)
    return _OnGrid(mode, root, complex(mode.total("omega", root, but=axes))) if root else None


def _errors(mode: Refinement, slower: Sequence[Refinement]) -> Floats:
    """A mode that has not converged is erratic, and one that seems slower may be the faster."""
    if mode.share(errors := mode.errors) <= 1:
        return errors
    errors = ERRATIC * errors
    for rival in slower:
        if mode.omega.imag - rival.omega.imag < np.hypot(errors[0], rival.errors[0]):
            errors[1] = max(errors[1], abs(mode.omega.real - rival.omega.real) + rival.errors[1])
    return errors


def _mode(
    search: Search,
    refined: Refinement,
    shown: _OnGrid | None,
    fixed: dict[str, int],
    slower: Sequence[Refinement],
) -> Mode:
    """On a fixed grid the error is that of the refined mode of this rank, and the way to it."""
    case, best, errors = search.lines.case, refined.omega, _errors(refined, slower)
    bound = best.imag + float(errors[0])
    if best.imag <= errors[0] and bound < MARGINAL * abs(best):
        return Mode.blank(case, 0.0, converged=1.0, growth_rate_error=max(bound, search.unseen))
    numbers = {"refined_growth_rate": best.imag, "refined_frequency": best.real} if fixed else {}
    if shown is None:
        return Mode.blank(case, 0.0, growth_rate_error=bound, **numbers)

    mode, root, omega = shown
    distance = abs(parts(omega - best))
    near = all(distance <= allowed_errors(best, case.tolerance))
    numbers["converged"] = near and refined.share(errors) <= 1
    numbers |= zip(EIGENVALUE, [*parts(omega), *(errors + distance)], strict=True)
    finest, axes = with_fixed(mode.finest, fixed)
    numbers |= finest.summary()
    longest = root if "turns" in fixed else mode.ladders.get("turns", [root])[-1]
    numbers |= _described(search, longest, omega, mode.total("weights", root, but=axes))
    return Mode({name: float(numbers[name]) for name in column_names(case)}, longest.shape)


def _described(search: Search, root: Root, omega: complex, weights: Floats) -> dict[str, float]:
    pencil = search.pencil(root.parity, root.resolution)
    case, line = search.lines.case, pencil.space.line
    parity = root.parity or (
        "mixed" if case.geometry.kind == "slab" else root.shape.parity(line.middle)
    )
    inductive = inductive_share(line, root.shape, root.omega)
    kind = kind_of(search.lines, search.ky, omega, parity, weights[1], inductive)
    numbers = {"parity": PARITIES.index(parity), "kind": KINDS.index(kind), "phi2_ky": 1.0}
    numbers |= {name: weights[place].sum() for name, place in weight_names(case).items()}
    return numbers | {f"{name}_ky": x for name, x in balance(pencil, root.y, root.omega).items()}
