"""The radial eigenvalue solver, without a run."""

from typing import Any

from alfven.models.drift_kinetic.dispersion import fastest_mode
from alfven.models.drift_kinetic.verification.pinch import standard


def eigenvalue(m: int, n: int, iota: float, **_: Any) -> dict[str, float]:
    tables = {"grid": {"ntheta": 128}, "geometry": {"iota": iota}, "perturbation": {"m": m, "n": n}}
    mode = fastest_mode(standard(**tables))
    return {"growth_rate": mode.growth_rate, "frequency": mode.frequency} if mode else {}
