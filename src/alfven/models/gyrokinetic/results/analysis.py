"""From the history to the answer: eigenvalues, the zonal-flow response, or turbulent fluxes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results import flux_errors
from alfven.models.gyrokinetic.results.modes import last_records, mode_results
from alfven.models.gyrokinetic.results.other_units import with_other_units
from alfven.models.gyrokinetic.results.spectrum import spectrum
from alfven.models.gyrokinetic.results.transfer import with_transfer
from alfven.models.protocol import Results
from alfven.numerics import timeseries

if TYPE_CHECKING:
    from alfven.output.plain import Plain
    from alfven.output.run import Run

MOST_FLUX_AT_LAST_KY = 0.1
MOST_PHI2_AT_LAST_KX = 0.01
MOST_RESIDUAL = 0.25


def analyse(case: GyrokineticCase, run: Run) -> Results:
    if case.finds_eigenvalues:
        return mode_results(case, last_records(case, run))
    if case.nonlinear:
        results = _turbulence(case, run.plain_history)
        if case.output.transfer:
            results = with_transfer(case, run, results)
    else:
        results = _zonal_flow(run.plain_history) if case.zonal_test else spectrum(case, run)
    return with_other_units(case, results)


def damped_cosine(time: Floats, *parameters: float) -> Floats:
    level, cosine, sine, frequency, damping = parameters
    wave = cosine * np.cos(frequency * time) + sine * np.sin(frequency * time)
    return np.asarray(level + wave * np.exp(-damping * time))


def _fit_oscillation(time: Floats, values: Floats) -> tuple[float, float]:
    """Frequency and damping rate, or NaN if the samples show no oscillation."""
    from scipy.optimize import least_squares

    if len(time) < timeseries.LEAST_SAMPLES or not np.isfinite(values).all():
        return math.nan, math.nan
    time, even = time - time[0], timeseries.evenly_spaced(time, values)
    padded, spacing = 16 * len(time), time[-1] / (len(time) - 1)
    peak = np.argmax(abs(np.fft.rfft(even - even.mean(), padded)))
    guess = [even.mean(), even[0] - even.mean(), 0, 2 * np.pi * peak / (padded * spacing), 0]
    fit = least_squares(lambda parameters: damped_cosine(time, *parameters) - values, guess)
    frequency, damping = abs(float(fit.x[3])), float(fit.x[4])
    found = fit.success and frequency * time[-1] > 2 * np.pi
    return (frequency, damping) if found else (math.nan, math.nan)


def _zonal_flow(history: Plain) -> Results:
    time, potential = history["time"], history["zonal_potential"]
    share = time / (time[-1] or 1)
    early = (share > 0.05) & (share < 0.5)
    frequency, damping = _fit_oscillation(time[early], potential[early])
    values = {
        "initial_potential": float(history["zonal_phi"][0]),
        "residual": float(potential[time >= time[-1] * 2 / 3].mean()),
        "gam_frequency": frequency,
        "gam_damping": damping,
    }
    labels = ["initial <phi>", "residual", "GAM frequency (v0/R)", "GAM damping rate (v0/R)"]
    rows = [[label, f"{value:.4g}"] for label, value in zip(labels, values.values(), strict=True)]
    warnings = []
    if not math.isfinite(frequency):
        warnings.append("no oscillation could be fitted. Run longer, with more history rows")
    elif damping * time[-1] * 2 / 3 < 1:
        warnings.append("the oscillation has not died away, so the residual has not converged")
    return Results(values, [["zonal flow", "value"], *rows], warnings)


def _samples(case: GyrokineticCase, history: Plain) -> flux_errors.Samples:
    rows = np.array([history[column] for column in flux_errors.columns(case)])
    return flux_errors.samples_of(history["time"], rows)


def saturated_part(case: GyrokineticCase, history: Plain) -> tuple[Plain, bool]:
    """The history's rows to average over, and whether the heat flux is steady in them."""
    time = history["time"]
    if flux_errors.has_died(_samples(case, history)):
        return history.isel(time=slice(int((1 - flux_errors.DYING_SHARE) * len(time)), None)), False
    total = sum(history[f"heat_flux_{species.name}"] for species in case.species)
    flux = timeseries.evenly_spaced(time, np.asarray(total))
    start = timeseries.end_of_transient(flux)
    first = min(int(np.searchsorted(time, time[-1] * start / max(len(time) - 1, 1))), len(time) - 1)
    return history.isel(time=slice(first, None)), timeseries.has_saturated(flux)


def _turbulence(case: GyrokineticCase, history: Plain) -> Results:
    window, saturated = saturated_part(case, history)
    time = window["time"]

    def average(column: str) -> timeseries.Average:
        return timeseries.average(timeseries.evenly_spaced(time, window[column]))

    values: dict[str, Any] = {"species": [species.name for species in case.species]}
    for flux in case.fluxes:
        averages = [average(f"{flux}_{species.name}") for species in case.species]
        values[flux] = [each.mean for each in averages]
        values[f"{flux}_error"] = [each.error for each in averages]
    if case.has_maxwell_stress:
        stress = average("maxwell_stress")
        values["maxwell_stress"], values["maxwell_stress_error"] = stress.mean, stress.error
    gradients = [s.density * s.temperature * s.temperature_gradient for s in case.species]
    values["heat_diffusivity"] = [
        flux / gradient if gradient else math.nan
        for flux, gradient in zip(values["heat_flux"], gradients, strict=True)
    ]
    drive = float(abs(window["drive"]).mean())
    values["balance_residual"] = average("balance_residual").mean / drive if drive else math.nan
    values["saturated"], values["window"] = saturated, [float(time[0]), float(time[-1])]

    shown = ["heat_flux", "particle_flux", *["momentum_flux"] * case.has_rotation]
    titles = (flux.replace("_", " ") for flux in shown)
    table = [["species", *titles, "chi (rho^2 v0/R)", "t", "saturated"]]
    for i, name in enumerate(values["species"]):
        fluxes = (
            _with_error(values[flux][i], values[f"{flux}_error"][i], values["heat_flux"][i])
            for flux in shown
        )
        chi, span = f"{values['heat_diffusivity'][i]:.3g}", f"{time[0]:.4g} to {time[-1]:.4g}"
        table.append([name, *fluxes, chi, span, "yes" if saturated else "no"])

    warnings = list(_unresolved(case, window))
    samples = _samples(case, history)
    cure = "Run on"
    if time[-1] >= 0.999 * case.time.end:
        cure += f", with --restart and a time.end beyond {case.time.end:g}"
    if flux_errors.has_died(samples):
        warnings = ["the perturbation dies away, so there is no turbulence, and no flux that lasts"]
    elif not saturated:
        warnings.insert(0, f"the heat flux has not saturated, so its mean is no result yet. {cure}")
    elif abs(values["balance_residual"]) > MOST_RESIDUAL:
        warnings.append(
            f"the entropy balance misses {abs(values['balance_residual']):.0%} of the drive, which "
            "leaves by the ends of the field lines or is truncation error. Refine the grid"
        )
    tolerance = case.time.tolerance
    if saturated and tolerance and flux_errors.shortfall(case, samples, tolerance) > 1:
        warnings.append(
            f"the window is too short to be sure of the fluxes to {100 * tolerance:g}%. {cure}"
        )
    return Results(values, table, warnings)


def _with_error(mean: float, error: float, scale: float) -> str:
    if abs(mean) < 1e-6 * abs(scale):  # rounding, such as the particle flux of adiabatic electrons
        return "0"
    return timeseries.with_error(mean, error)


def _unresolved(case: GyrokineticCase, window: Plain) -> Iterator[str]:
    for species in case.species:
        flux = abs(window[f"heat_flux_ky_{species.name}"].mean(axis=0))[1:]
        what = f"the ky spectrum of the {species.name} heat flux is not resolved"
        if flux[-1] > MOST_FLUX_AT_LAST_KY * flux.max():
            yield f"{what}: it ends at {flux[-1] / flux.max():.0%} of its peak. Raise grid.nky"
        elif flux.any() and flux.argmax() == 0:
            yield f"{what}: it peaks at the smallest ky. Lower grid.ky_min"
    phi2 = window["phi2_kx"].mean(axis=0)
    if phi2[-1] > MOST_PHI2_AT_LAST_KX * phi2.max():
        yield (
            f"the kx spectrum of phi is not resolved: it ends at {phi2[-1] / phi2.max():.0%} of "
            "its peak. Raise grid.nkx"
        )
