"""Results from the history."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from alfven.models.pic.case import Mode, PicCase
from alfven.models.pic.diagnostics import ENERGY_SOURCES
from alfven.models.pic.fields import InitialFields
from alfven.models.pic.sampling import Values
from alfven.models.protocol import Results
from alfven.parallel.grid import Extent

if TYPE_CHECKING:
    import xarray as xr

RATE_SPAN = 2.0
"""Ion gyration times, 1 / Omega_i, over which the reconnection rate is averaged against noise."""


class Fit(NamedTuple):
    """amplitude = exp(intercept + growth_rate t), between two times."""

    growth_rate: float
    intercept: float
    frequency: float
    first: float
    last: float


def fit_mode(mode: Mode, time: Values, amplitude: Values) -> Fit | None:
    """A line through the logarithm, or through its maxima. None with too few points."""
    first, last = mode.window or (time[0], time[-1])
    inside = (time >= first * (1 - 1e-9)) & (time <= last * (1 + 1e-9)) & (amplitude > 0)
    times, logarithm = time[inside], np.log(amplitude[inside])
    if mode.oscillates:
        middle = logarithm[1:-1]
        peaks = np.flatnonzero((middle > logarithm[:-2]) & (middle >= logarithm[2:])) + 1
        tops = [_vertex(times[i - 1 : i + 2], logarithm[i - 1 : i + 2]) for i in peaks]
        times, logarithm = np.reshape(tops, (-1, 2)).T
    if len(times) < 2:
        return None
    slope, intercept = np.polyfit(times, logarithm, 1)
    frequency = np.pi * (len(times) - 1) / (times[-1] - times[0]) if mode.oscillates else 0.0
    return Fit(float(slope), float(intercept), float(frequency), times[0], times[-1])


def _vertex(x: Values, y: Values) -> tuple[float, float]:
    parabola = np.polyfit(x - x[1], y, 2)
    offset = -parabola[1] / (2 * parabola[0])
    return x[1] + offset, float(np.polyval(parabola, offset))


def reference_field(case: PicCase) -> float:
    """B0, which is also Omega_i and v_A at the reference density."""
    if case.diagnostics.reference_field:
        return case.diagnostics.reference_field
    nx, ny, nz = case.grid.cells
    column = [Extent(nx, 0, 1), Extent(ny, 0, ny), Extent(nz, 0, 1)]
    return float(np.abs(InitialFields(case, column).magnetic()[0]).max()) or 1.0


def reconnection(case: PicCase, history: xr.Dataset) -> tuple[Values, Values]:
    """Omega_i t, and the flux of each sheet in B0 d_i."""
    field, sheets = reference_field(case), range(len(case.diagnostics.sheets))
    fluxes = np.array([history[f"flux_{index}"].values for index in sheets])
    return history["time"].values * field, fluxes / field


def _reconnection_results(time: Values, fluxes: Values) -> dict[str, Any]:
    span = min(RATE_SPAN, time[-1] - time[0])
    starts = time[time <= time[-1] - span * (1 - 1e-9)]
    rates, crossings = [], []
    for flux in fluxes:
        rise = np.interp(starts + span, time, flux) - flux[: len(starts)]
        rates.append(float(rise.max() / span) if span > 0 else math.nan)
        after = int(np.argmax(flux >= 1))
        pair = slice(after - 1, after + 1)
        crossings.append(float(np.interp(1, flux[pair], time[pair])) if after else math.nan)
    return {
        "initial_flux": fluxes[:, 0].tolist(),
        "reconnected_flux": fluxes[:, -1].tolist(),
        "peak_reconnection_rate": rates,
        "time_of_unit_flux": crossings,
    }


def energy_changes(history: xr.Dataset) -> tuple[Values, Values]:
    """The relative change of the total energy, and the part that the ledger does not explain."""
    total = history["energy_total"].values
    entered = sum(history[name].values for name in ENERGY_SOURCES)
    scale = total[0] or total.max() or 1.0
    return (total - total[0]) / scale, (total - total[0] - entered) / (total.max() or 1.0)


def analyse(case: PicCase, history: xr.Dataset) -> Results:
    change, unexplained = energy_changes(history)
    steps = max(int(history["step"][-1]), 1)
    values: dict[str, Any] = {
        "energy_drift": float(np.abs(change).max()),
        "energy_unexplained": float(np.abs(unexplained).max()),
        "gauss_error": float(history["gauss_error"][-1]),
        "iterations_per_step": float(history["solver_iterations"][-1]) / steps,
    }
    warnings = list(_warnings(case, history))
    if case.diagnostics.sheets:
        values |= _reconnection_results(*reconnection(case, history))
    if mode := case.diagnostics.mode:
        fit = fit_mode(mode, history["time"].values, history["mode_amplitude"].values)
        values["growth_rate"] = fit.growth_rate if fit else math.nan
        if mode.oscillates:
            values["frequency"] = fit.frequency if fit else math.nan
        if fit is None or (mode.window and history["time"][-1] < mode.window[1] * (1 - 1e-9)):
            warnings.append("the history does not cover the mode's fit: its rate is no result yet")
    table = [[LABELS[key], _shown(value)] for key, value in values.items()]
    return Results(values, [["result", "value"], *table], warnings)


LABELS = {
    "energy_drift": "largest relative change of the energy",
    "energy_unexplained": "of that, not in the ledger",
    "gauss_error": "rms of div E - 4 pi rho",
    "iterations_per_step": "field iterations per step",
    "initial_flux": "initial flux (B0 d_i)",
    "reconnected_flux": "reconnected flux (B0 d_i)",
    "peak_reconnection_rate": "peak reconnection rate (B0 v_A)",
    "time_of_unit_flux": "Omega_i t at a flux of 1",
    "growth_rate": "growth rate (omega_pi)",
    "frequency": "frequency (omega_pi)",
}


def _shown(value: float | list[float]) -> str:
    numbers = value if isinstance(value, list) else [value]
    return ", ".join(f"{number:.4g}" if math.isfinite(number) else "none" for number in numbers)


def _warnings(case: PicCase, history: xr.Dataset) -> Iterator[str]:
    if stalled := int(history["solver_steps_at_rounding"][-1]):
        yield (
            f"rounding kept the field solver from solver.tolerance = {case.solver.tolerance:g} in "
            f"{stalled} steps. They count as converged"
        )
    lost = float(np.abs(history["energy_solver"]).max()) / (
        float(history["energy_total"].max()) or 1
    )
    if lost > 1e-4:
        yield f"the field solver's residual changed the energy by {lost:.2g}. Lower solver.tolerance"
