"""What the equations keep, and what the two schemes must agree on."""

import math
from typing import Any

import numpy as np

from alfven.models.drift_kinetic.simulation import ScrewPinch
from alfven.models.drift_kinetic.verification.pinch import largest, start


def equilibrium(**options: Any) -> dict[str, float]:
    grid = {"nr": 21, "ntheta": 16, "nz": 8, "nv": 25}
    pinch = start(grid=grid, perturbation={"amplitude": 0.0, "m": 1}, **options)
    pinch.advance(20, math.inf)
    return {"change": largest(pinch, pinch.f - pinch.mesh.f_eq[pinch.own.owned, None, None])}


def _eddies(fineness: int, **options: Any) -> ScrewPinch:
    """A case with eddies that are strong enough to be nonlinear from the start."""
    grid = {"nr": 12, "ntheta": 8, "nz": 4, "nv": 12}
    return start(
        grid={axis: count * fineness for axis, count in grid.items()},
        perturbation={"amplitude": 0.05, "m": 2},
        time={"step": 24 / fineness, "end": 192.0},
        **options,
    )


def _energy_drift(pinch: ScrewPinch) -> float:
    rows = [pinch.scalars()]
    while not pinch.finished:
        pinch.advance(2, math.inf)
        rows.append(pinch.scalars())
    total, field = (np.array([row[f"energy_{n}"] for row in rows]) for n in ("total", "field"))
    return float(abs(total - total[0]).max() / field.max())


def energy(**options: Any) -> dict[str, float]:
    coarse, fine = (_energy_drift(_eddies(fineness, **options)) for fineness in (2, 4))
    return {"drift": fine, "fine_over_coarse": fine / coarse}


def agreement(**options: Any) -> dict[str, float]:
    split, unsplit = (_eddies(4, numerics={"scheme": s}, **options) for s in ("split", "unsplit"))
    for pinch in (split, unsplit):
        pinch.advance(pinch.case.time.steps, math.inf)
    phi = split.views["phi"]
    return {"difference": largest(split, unsplit.views["phi"] - phi) / largest(split, phi)}
