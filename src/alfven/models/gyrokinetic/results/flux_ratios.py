"""The quasilinear fluxes of a linear mode, whose amplitude leaves only their ratios a meaning."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from alfven.models.gyrokinetic.keys.case import GyrokineticCase

if TYPE_CHECKING:
    from alfven.output.plain import Plain


def ratio_name(flux: str, species: str) -> str:
    return f"{flux}_ratio_{species}"


def whole_heat_flux(case: GyrokineticCase, record: Plain | Mapping[str, float]) -> float:
    """Its modulus, over which the ratios are; NaN if there is none."""
    return abs(sum(float(record[f"heat_flux_ky_{one.name}"]) for one in case.species)) or math.nan


def flux_ratios(case: GyrokineticCase, record: Plain) -> dict[str, float]:
    """Each species' fluxes over the heat flux of all, from the history of one ky at one time."""
    if case.plasma.shearing_rate:  # the state of one instant says nothing of a period's mean
        return {}
    heat = whole_heat_flux(case, record)
    return {
        ratio_name(flux, one.name): float(record[f"{flux}_ky_{one.name}"]) / heat
        for flux in case.fluxes
        for one in case.species
    }
