"""Figures against time."""

import numpy as np

from alfven.models.figures import curve, logarithmic, panels
from alfven.models.pic.keys.case import Mode, PicCase
from alfven.models.pic.results.analysis import RATE_SPAN, energy_changes, fit_mode, reconnection
from alfven.models.pic.results.plots.labels import time_label
from alfven.models.pic.results.plots.view import MOST_SPECIES
from alfven.models.protocol import Plot
from alfven.output.plain import Plain
from alfven.parallel.subdomain import AXES

SOURCES = {
    "energy_theta": r"damping by $\theta > 1/2$",
    "energy_solver": "residual of the field solver",
    "energy_external": "work of the external field",
    "energy_face_fields": "fields through the faces",
    "energy_face_particles": "particles through the faces",
}


def energies(case: PicCase, history: Plain) -> Plot:
    figure, (left, right) = panels(2)
    time = history["time"]
    parts = {
        label: np.sum([history[f"energy_{label[0].lower()}{axis}"] for axis in AXES], axis=0)
        for label in ("E field", "B field")
    }
    for index, species in enumerate(case.species):
        label = species.name if index < MOST_SPECIES else "other species"
        parts[label] = parts.get(label, 0) + history[f"energy_kinetic_{index}"]
    total = history["energy_total"]
    for label, energy in [*parts.items(), ("total", total)]:
        style = "k--" if energy is total else "-"
        curve(left, time, energy, label, style)
        curve(right, time, (energy - energy[0]) / (total.max() or 1), "", style)
    logarithmic(left, decades=10)
    left.set(xlabel=time_label(case), ylabel="energy")
    right.set(xlabel=time_label(case), ylabel="change, over the total")
    figure.legend(loc="outside right upper", fontsize="small")
    return Plot("energies", "The energy of the fields and of each species.", figure)


def energy_balance(case: PicCase, history: Plain) -> Plot:
    figure, (axes,) = panels()
    time, total = history["time"], history["energy_total"]
    change, unexplained = energy_changes(history)
    curve(axes, time, abs(change), "change of the total", "k-")
    for column, label in SOURCES.items():
        if (entered := history[column]).any():
            curve(axes, time, abs(entered) / (total[0] or total.max() or 1), label, "--")
    curve(axes, time, abs(unexplained), "not in the ledger", "C7-")
    logarithmic(axes, decades=17, floor=1e-17)
    axes.set(xlabel=time_label(case), ylabel="modulus, over the total energy")
    figure.legend(loc="outside upper center", ncols=3, fontsize="small")
    caption = "The change of the total energy, and its causes. The rest should be rounding."
    return Plot("energy_balance", caption, figure)


def reconnected_flux(case: PicCase, history: Plain) -> Plot:
    time, fluxes = reconnection(case, history)
    middle = time[(time >= time[0] + RATE_SPAN / 2) & (time <= time[-1] - RATE_SPAN / 2)]
    figure, (left, *right) = panels(2 if len(middle) else 1)
    for y, flux in zip(case.diagnostics.sheets, fluxes, strict=True):
        curve(left, time, flux, f"sheet at y = {y:.4g}")
        before, after = (np.interp(middle + side * RATE_SPAN / 2, time, flux) for side in (-1, 1))
        for axes in right:
            curve(axes, middle, (after - before) / RATE_SPAN, "")
            axes.set(xlabel=r"$\Omega_i t$", ylabel="reconnection rate $(B_0 v_A)$")
    left.set(xlabel=r"$\Omega_i t$", ylabel="reconnected flux $(B_0 d_i)$")
    left.set_ylim(0, 1.1 * fluxes.max() or 1)
    left.legend()
    caption = "The flux between the X and O points of each sheet."
    if right:
        caption += f" Its rate is a mean over {RATE_SPAN:g} / Omega_i."
    return Plot("reconnected_flux", caption, figure)


def mode_amplitude(case: PicCase, mode: Mode, history: Plain) -> Plot:
    figure, (axes,) = panels()
    time, amplitude = history["time"], history["mode_amplitude"]
    curve(axes, time, amplitude, "simulation")
    if fit := fit_mode(mode, time, amplitude):
        label = rf"fit: $\gamma$ = {fit.growth_rate:.4g}"
        if mode.oscillates:
            label += rf", $\omega$ = {fit.frequency:.4g}"
        ends = np.array([fit.first, fit.last])
        axes.plot(ends, np.exp(fit.intercept + fit.growth_rate * ends), "k--", label=label)
        axes.axvspan(fit.first, fit.last, color="0.93", zorder=0)
    logarithmic(axes, decades=12)
    name = f"${mode.field[0].upper()}_{mode.field[1]}$"
    number = ", ".join(map(str, mode.number))
    axes.set(xlabel=time_label(case), ylabel=f"amplitude of {name}, mode {number}")
    axes.legend()
    return Plot("mode", "The amplitude of the mode. The fit covers the shaded times.", figure)
