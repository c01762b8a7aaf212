"""From the history: the fitted mode beside theory, the heat flux and the invariants."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.models.drift_kinetic.checks.limits import recurrence
from alfven.models.drift_kinetic.dispersion import fastest_mode
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.protocol import Results

if TYPE_CHECKING:
    from alfven.output.plain import Plain

LINEAR_VORTICITY = 2.0
"""The vorticity, over the ions' transit rate, at which the linear phase ends."""
E_FOLDINGS = 5
"""The e-foldings after which a growing mode stands out from the transients."""
MOST_DISAGREEMENT = 0.05
"""The allowed relative error against theory, and scatter of ln(phi_l2) over its rise."""
MOST_TURN_IN_A_STEP = 1.0
MOST_MASS_DRIFT = 0.01
ROUNDING = 1e-12
"""A potential below this is noise, and so is an energy below this share of the mass."""


@dataclass(frozen=True)
class Fit:
    """A mode fitted over the second half of some rows of the history."""

    growth_rate: float = math.nan
    frequency: float = math.nan
    scatter: float = math.nan

    @classmethod
    def of(cls, history: Plain) -> Fit:
        time = history["time"]
        late = history.isel(time=time >= time[-1] / 2 * (1 - 1e-9))
        time, size = late["time"], late["phi_l2"]
        if len(time) < 3 or not size.all() or late["phi_m"].max() < ROUNDING:
            return cls()
        growth = np.polynomial.Polynomial.fit(time, np.log(size), 1)
        phase = np.unwrap(np.arctan2(late["mode_imag"], late["mode_real"]))
        turning = np.polynomial.Polynomial.fit(time, phase, 1)
        scatter = float(abs(np.log(size) - growth(time)).max())
        return cls(float(growth.deriv()(0)), -float(turning.deriv()(0)), scatter)


def linear_rows(case: DriftKineticCase, history: Plain) -> int:
    """How many rows come before the eddies turn about as fast as the ions pass through the mode."""
    transit = abs(case.parallel_mode_number) / case.geometry.major_radius
    rate = max(transit, 1 / case.time.end)
    trapping = history["vorticity_max"] > LINEAR_VORTICITY * rate
    return int(np.argmax(trapping)) if trapping.any() else len(trapping)


def analyse(case: DriftKineticCase, history: Plain) -> Results:
    rows = linear_rows(case, history)
    fit, mode = Fit.of(history), fastest_mode(case)
    early = Fit.of(history.isel(time=slice(max(rows, 1))))
    time, flux = history["time"], history["heat_flux"]
    mass, norm, energy = (history[name] for name in ("mass", "l2_norm", "energy_total"))
    field = float(history["energy_field"].max())
    values: dict[str, Any] = {
        "growth_rate": fit.growth_rate,
        "frequency": fit.frequency,
        "theory_growth_rate": mode.growth_rate if mode else math.nan,
        "theory_frequency": mode.frequency if mode else math.nan,
        "linear": rows == len(time),
        "linear_until": float(time[max(rows - 1, 0)]),
        "linear_growth_rate": early.growth_rate,
        "heat_flux_peak": float(flux.max()),
        "heat_flux": float(flux[time >= time[-1] / 2].mean()),
        "mass_drift": float(abs(mass / mass[0] - 1).max()),
        "l2_drift": float(abs(norm / norm[0] - 1).max()),
        "energy_drift": float(abs(energy - energy[0]).max()) / field
        if field > ROUNDING * mass[0]
        else math.nan,
        "f_min": float(history["f_min"].min()),
    }
    return Results(values, _table(case, values), list(_warnings(case, history, values, fit)))


def _table(case: DriftKineticCase, values: dict[str, Any]) -> list[list[str]]:
    def row(label: str, key: str, theory: str = "", digits: int = 3) -> list[str]:
        known = values.get(theory, math.nan)
        beside = f"{known:.{digits}g}" if math.isfinite(known) else "none grows" if theory else ""
        return [label, f"{values[key]:.{digits}g}" if math.isfinite(values[key]) else "-", beside]

    if values["linear"]:
        rows = [
            row("growth rate", "growth_rate", "theory_growth_rate", 5),
            row("frequency", "frequency", "theory_frequency", 5),
        ]
    else:
        until = f"growth rate, while linear to t = {values['linear_until']:g}"
        rows = [
            row(until, "linear_growth_rate", "theory_growth_rate"),
            row("heat flux, at its peak", "heat_flux_peak"),
            row("heat flux, over the second half", "heat_flux"),
        ]
    return [
        [f"m = {case.perturbation.m}, n = {case.perturbation.n}", "run", "linear theory"],
        *rows,
        row("drift of the mass", "mass_drift"),
        row("drift of the L2 norm", "l2_drift"),
        row("drift of the energy, over its field part", "energy_drift"),
        row("smallest f", "f_min"),
    ]


def _warnings(
    case: DriftKineticCase, history: Plain, values: dict[str, Any], fit: Fit
) -> Iterator[str]:
    time, theory = history["time"], values["theory_growth_rate"]
    turn = float(history["vorticity_max"].max()) / 2 * case.time.step
    if turn > MOST_TURN_IN_A_STEP:
        yield f"the fastest eddy turns by {turn:.2g} radians in a step. Shorten time.step"
    if (drift := values["mass_drift"]) > MOST_MASS_DRIFT:
        yield f"the mass has changed by {drift:.1%}. Refine the grid and the step"
    if not values["linear"] or not case.perturbation.amplitude:
        return
    spectrum = history["phi_m"][time >= time[-1] / 2].max(axis=0)
    if spectrum.max() < ROUNDING:
        yield "the potential is as small as rounding errors. Raise perturbation.amplitude"
    elif (m := int(spectrum.argmax())) != abs(case.perturbation.m):
        yield f"the growth rate is that of m = {m}, which is strongest. Name it in perturbation.m"
    elif not math.isfinite(fit.growth_rate):
        yield "the history has too few rows for a growth rate. Run on"
    elif time[-1] > recurrence(case) and not theory * time[-1] >= E_FOLDINGS:
        yield (
            f"the velocity grid brings the initial state back at t = {recurrence(case):.4g}, "
            "before the end. Raise grid.nv or shorten the run"
        )
    elif fit.scatter > MOST_DISAGREEMENT * theory * time[-1] / 2 or theory * time[-1] < E_FOLDINGS:
        yield "the growth rate has not converged: no single mode dominates yet. Run on"
    elif abs(fit.growth_rate / theory - 1) > MOST_DISAGREEMENT:
        yield (
            f"the growth rate is {fit.growth_rate / theory - 1:+.0%} off theory. Refine the grid "
            "and the step, or run on"
        )
    elif math.isnan(theory) and fit.growth_rate * time[-1] > E_FOLDINGS:
        yield "the run grows, but in theory this m and n do not. Refine the grid, and see phi_m"
    if abs(values["theory_frequency"]) * np.diff(time).max(initial=0) > 2:
        yield "the history's rows lie too far apart to follow the phase, so the frequency is wrong"
