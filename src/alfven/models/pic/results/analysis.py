"""Results from the history."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.pic.keys.case import Mode, PicCase
from alfven.models.pic.results.diagnostics import ENERGY_SOURCES, MOMENTUM
from alfven.models.pic.setup.fields import InitialFields
from alfven.models.pic.setup.flow import Flow
from alfven.models.pic.setup.sampling import Places
from alfven.models.protocol import Results
from alfven.parallel.grid import Extent

if TYPE_CHECKING:
    from alfven.output.plain import Plain

RATE_SPAN = 2.0
"""Ion gyration times, 1 / Omega_i, over which the reconnection rate is averaged against noise."""

MOST_MISFIT = 0.2
"""A fit that misses the logarithm, or the spacing of the maxima, by more than this is flagged."""

MOST_MOMENTUM_CHANGE = 0.01


class Fit(NamedTuple):
    """amplitude = exp(intercept + growth_rate t), between two times."""

    growth_rate: float
    intercept: float
    frequency: float
    first: float
    last: float
    misfit: float
    """The rms error of the logarithm, or the relative scatter of the maxima's spacing if larger."""


def fit_mode(mode: Mode, time: Floats, amplitude: Floats) -> Fit | None:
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
    frequency, misfit = 0.0, np.std(logarithm - slope * times)
    if mode.oscillates:
        gaps = np.diff(times)
        frequency, misfit = np.pi / gaps.mean(), max(misfit, gaps.std() / gaps.mean())
    return Fit(*map(float, (slope, intercept, frequency, times[0], times[-1], misfit)))


def _vertex(x: Floats, y: Floats) -> tuple[float, float]:
    parabola = np.polyfit(x - x[1], y, 2)
    offset = -parabola[1] / (2 * parabola[0])
    return x[1] + offset, float(np.polyval(parabola, offset))


def reference_particle(case: PicCase) -> str:
    """The subscript of the units: e where electrons of unit mass move among fixed ions, or i."""
    kinds = {(species.charge, species.mass) for species in case.species}
    return "e" if kinds == {(-1, 1)} else "i"


def reference_field(case: PicCase) -> float:
    """B0, which is also Omega_i and v_A at the reference density."""
    if case.diagnostics.reference_field:
        return case.diagnostics.reference_field
    nx, ny, nz = case.grid.cells
    column = [Extent(nx, 0, 1), Extent(ny, 0, ny), Extent(nz, 0, 1)]
    return float(np.abs(InitialFields(case, column).magnetic()[0]).max()) or 1.0


def reconnection(case: PicCase, history: Plain) -> tuple[Floats, Floats]:
    """Omega_i t, and the flux of each sheet in B0 d_i."""
    field, sheets = reference_field(case), range(len(case.diagnostics.sheets))
    fluxes = np.array([history[f"flux_{index}"] for index in sheets])
    return history["time"] * field, fluxes / field


def _reconnection_results(time: Floats, fluxes: Floats) -> dict[str, Any]:
    starts = time[time <= time[-1] - RATE_SPAN * (1 - 1e-9)]
    rates, crossings = [], []
    for flux in fluxes:
        rise = np.interp(starts + RATE_SPAN, time, flux) - flux[: len(starts)]
        rates.append(float(rise.max() / RATE_SPAN) if len(starts) else math.nan)
        after = int(np.argmax(flux >= 1))
        pair = slice(after - 1, after + 1)
        crossings.append(float(np.interp(1, flux[pair], time[pair])) if after else math.nan)
    return {
        "initial_flux": fluxes[:, 0].tolist(),
        "reconnected_flux": fluxes[:, -1].tolist(),
        "peak_reconnection_rate": rates,
        "time_of_unit_flux": crossings,
    }


def energy_changes(history: Plain) -> tuple[Floats, Floats]:
    """The relative change of the total energy, and the part that the ledger does not explain."""
    total = history["energy_total"]
    entered = sum(history[name] for name in ENERGY_SOURCES)
    scale = total[0] or total.max() or 1.0
    return (total - total[0]) / scale, (total - total[0] - entered) / (total.max() or 1.0)


def analyse(case: PicCase, history: Plain) -> Results:
    change, unexplained = energy_changes(history)
    steps = max(int(history["step"][-1]), 1)
    values: dict[str, Any] = {
        "energy_drift": float(np.abs(change).max()),
        "energy_unexplained": float(np.abs(unexplained).max()),
        "gauss_error": float(history["gauss_error"][-1]),
        "iterations_per_step": float(history["solver_iterations"][-1]) / steps,
    }
    warnings = [*_warnings(case, history), *_momentum_warnings(case, history)]
    if case.diagnostics.sheets:
        values |= _reconnection_results(*reconnection(case, history))
    if mode := case.diagnostics.mode:
        fit = fit_mode(mode, history["time"], history["mode_amplitude"])
        values["growth_rate"] = fit.growth_rate if fit else math.nan
        if mode.oscillates:
            values["frequency"] = fit.frequency if fit else math.nan
        warnings += _fit_warnings(mode, fit, float(history["time"][-1]))
    particle = reference_particle(case)
    table = [[LABELS[key].format(particle), _shown(value)] for key, value in values.items()]
    return Results(values, [["result", "value"], *table], warnings)


LABELS = {
    "energy_drift": "largest relative change of the energy",
    "energy_unexplained": "of that, not in the ledger",
    "gauss_error": "rms of div E - 4 pi rho",
    "iterations_per_step": "field iterations per step",
    "initial_flux": "initial flux (B0 d_i)",
    "reconnected_flux": "flux at the end (B0 d_i)",
    "peak_reconnection_rate": "peak reconnection rate (B0 v_A)",
    "time_of_unit_flux": "Omega_i t at a flux of 1",
    "growth_rate": "growth rate (omega_p{})",
    "frequency": "frequency (omega_p{})",
}


def _shown(value: float | list[float]) -> str:
    numbers = value if isinstance(value, list) else [value]
    return ", ".join(f"{number:.4g}" if math.isfinite(number) else "none" for number in numbers)


def _fit_warnings(mode: Mode, fit: Fit | None, end: float) -> Iterator[str]:
    if mode.window and end < mode.window[1] * (1 - 1e-9):
        yield "the run has not covered diagnostics.mode.window: its rate is no result yet"
    elif fit is None:
        points = "maxima" if mode.oscillates else "rows of history with an amplitude"
        yield f"the mode has no rate: its fit needs two {points}"
    elif fit.misfit > MOST_MISFIT:
        yield (
            f"the mode is not one exponential from t = {fit.first:.4g} to {fit.last:.4g}, so its "
            "rate is unreliable. Set diagnostics.mode.window to its linear phase"
        )


def _warnings(case: PicCase, history: Plain) -> Iterator[str]:
    if stalled := int(history["solver_steps_at_rounding"][-1]):
        yield (
            f"rounding kept the field solver from solver.tolerance = {case.solver.tolerance:g} in "
            f"{stalled} steps. They count as converged"
        )
    lost = np.abs(history["energy_solver"]).max() / (history["energy_total"].max() or 1)
    if lost > 1e-4:
        yield f"the solver's residual changed the energy by {lost:.2g}. Lower solver.tolerance"


def _momentum_warnings(case: PicCase, history: Plain) -> Iterator[str]:
    """Warn of a change of momentum beyond noise, where nothing outside the plasma can take any."""
    walled = any(face[1:3] != ("periodic", "periodic") for face in case.faces)
    pushed = any(value != 0 for _, value in case.fields.external)
    if walled or pushed or not case.species or MOMENTUM[0] not in history:
        return
    momentum = np.stack([history[name] for name in MOMENTUM], axis=-1)
    momentum = momentum[np.isfinite(momentum).all(axis=-1)]
    flow = Flow(Places.sample(case))
    anchored = abs(flow.charge_density.sum()) > 1e-3 * flow.unsigned_charge_density.sum()
    if anchored or case.plasma.background == "local" or not len(momentum):
        return
    mass = flow.mass_density.mean() * math.prod(case.grid.lengths) / (4 * np.pi)
    energy, particles = history["energy_total"][0], history["particles"][0]
    noise = math.sqrt(2 * mass * energy / max(particles, 1))
    first, change = (
        np.linalg.norm(momentum[0]),
        np.linalg.norm(momentum - momentum[0], axis=-1).max(),
    )
    if change > max(MOST_MOMENTUM_CHANGE * first, 3 * noise):
        yield (
            f"the momentum of the periodic box changed by {change:.2g}, from {first:.2g}: the mesh "
            "drags on the plasma. Use finer cells, more particles or a shorter time.step. "
            "More smoothing.passes help too, but spoil short waves"
        )
