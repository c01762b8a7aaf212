"""Results from the history."""

from __future__ import annotations

from typing import TYPE_CHECKING

from alfven.models.hybrid_vlasov.case import VlasovCase
from alfven.models.hybrid_vlasov.diagnostics import BUDGET
from alfven.models.protocol import Results

if TYPE_CHECKING:
    import xarray as xr


def analyse(case: VlasovCase, history: xr.Dataset) -> Results:
    changes, unexplained = [], []
    for index in range(len(case.populations)):
        number = history[f"number_{index}"].values
        balance = number - sum(history[f"gained_{name}_{index}"].values for name in BUDGET)
        changes.append(float((number[-1] - number[0]) / (number[0] or number.max() or 1)))
        unexplained.append(float(abs(balance - balance[0]).max() / (number.max() or 1)))
    values = {
        "mass_change": changes,
        "mass_unexplained": unexplained,
        "div_b": float(history["div_b"].max()),
    }
    return Results(values, [["result", "value"], *([key, str(v)] for key, v in values.items())])
