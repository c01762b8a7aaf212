"""The figures of a run."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from alfven.models.figures import panels, signed_map, some
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results.analysis import saturated_part
from alfven.models.gyrokinetic.results.mode_plots import (
    ANGLE,
    KY,
    SYMBOLS,
    abscissa,
    draw_eigenfunction,
    finish_spectrum,
    mode_figures,
)
from alfven.models.gyrokinetic.results.radius_plots import radius_figures
from alfven.models.gyrokinetic.results.snapshot import real_space_axes, row_values, to_real_space
from alfven.models.gyrokinetic.results.spectrum import eigenfunctions, history_of_row
from alfven.models.gyrokinetic.results.transfer_plots import transfer_figures
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.protocol import Plot
from alfven.numerics.timeseries import with_error
from alfven.output.plain import Plain
from alfven.output.run import Run

KX, TIME = r"$k_x \rho$", r"$t\ (R/v_0)$"
HEAT_FLUX = r"heat flux $(n T v_0 \rho^2/R^2)$"
MOMENTS = (1 / 8, 1 / 2, 1)
"""The fractions of the run at which a sequence shows the potential."""


def figures(case: GyrokineticCase, run: Run) -> Iterator[Plot]:
    grids, history = Grids(case), run.plain_history
    if case.nonlinear:
        window, _ = saturated_part(case, history)
        yield _flux_against_time(case, run, window)
        if run.snapshot_steps:
            yield _potential(grids, run)
        if len(run.snapshot_steps) > len(MOMENTS):
            yield _sequence(grids, run)
        yield _flux_against_ky(case, window)
        yield _spectra(window)
        yield _balance(history)
        if case.output.transfer:
            yield from transfer_figures(case, run, float(window["time"][0]))
    elif case.zonal_test:
        yield _zonal_flow(case, run)
    elif case.radii:
        yield from radius_figures(case, case.radii, run)
    elif case.finds_eigenvalues:
        yield from mode_figures(case, run)
    else:
        yield _spectrum(run)
        if run.snapshot_steps:
            yield _eigenfunctions(case, run)
        yield _convergence(run)


def _spectrum(run: Run) -> Plot:
    figure, (left, right) = panels(2)
    (x, curve, names), good = abscissa(run), np.array(run["converged"])
    has_angles, curves = "ballooning_angle" in run.results, np.unique(curve)
    for axes, key in zip((left, right), SYMBOLS, strict=True):
        values = np.array(run[key], dtype=float)
        for number, which in enumerate(curves):
            label = f"{names[1]} = {which:g}" if has_angles else "converged"
            on = curve == which
            shown = np.where(good, values, np.nan)[on]
            axes.plot(x[on], shown, "o-", label=label if number in some(len(curves)) else None)
        if not good.all():
            axes.plot(x[~good], values[~good], "o", color="0.5", mfc="none", label="not converged")
        finish_spectrum(axes, x, names[0], key)
    if has_angles or not good.all():
        left.legend()
    caption = "Growth rate and frequency. Negative frequency is the ion diamagnetic direction."
    return Plot("spectrum", caption, figure)


def _row_label(run: Run, row: int) -> str:
    angles = run.results.get("ballooning_angle")
    return f"{run['ky'][row]:g}" + (f", {ANGLE} = {angles[row]:.3g}" if angles else "")


def _eigenfunctions(case: GyrokineticCase, run: Run) -> Plot:
    modes = eigenfunctions(case, run)
    rows = some(len(modes))
    figure, all_axes = panels(len(rows), height=2.2 if len(rows) > 2 else 3.8)
    for axes, row in zip(all_axes, rows, strict=True):
        z, phi = modes[row].z, modes[row].phi
        if not len(phi):
            continue
        magnetic = {
            name: modes[row].along_line(run.plain_fields[f"{name}_k"][:, row])
            for name in case.fields[1:]
        }
        draw_eigenfunction(axes, z, phi, magnetic)
        note = "" if run["converged"][row] else ", not converged"
        title = f"{KY} = {_row_label(run, row)}, {modes[row].parity} parity{note}"
        axes.set_title(title, fontsize="medium")
    if all_axes[0].lines:
        all_axes[0].legend(fontsize="small", loc="upper right")
    return Plot("eigenfunctions", "The potential along the field line, over its peak.", figure)


def _convergence(run: Run) -> Plot:
    figure, (axes,) = panels()
    history = run.plain_history
    for row in some(len(run["ky"])):
        of_row = history_of_row(history, row)["growth_rate"]
        axes.plot(history["time"], of_row, label=_row_label(run, row))
    if np.isfinite(final := history["growth_rate"][-1]).all() and final.any():
        axes.set_ylim(min(1.5 * final.min(), -0.3 * abs(final).max()), 1.5 * abs(final).max())
    axes.set(xlabel=TIME, ylabel=r"growth rate $(v_0/R)$")
    figure.legend(title=KY, loc="outside right upper")
    caption = "The growth rate over the last fifth of the time so far; flat once a ky has stopped."
    return Plot("convergence", caption, figure)


def _zonal_flow(case: GyrokineticCase, run: Run) -> Plot:
    figure, (axes,) = panels()
    axes.plot(run.plain_history["time"], run.plain_history["zonal_potential"], label="simulation")
    if case.geometry.kind not in ("slab", "vmec") and case.geometry.epsilon > 0:
        residual = 1 / (1 + 1.6 * case.geometry.q**2 / case.geometry.epsilon**0.5)
        axes.axhline(residual, color="k", linestyle="--", label="Rosenbluth and Hinton")
    axes.set(xlabel=TIME, ylabel=r"$\langle\phi\rangle(t)\ /\ \langle\phi\rangle(0)$")
    axes.legend()
    caption = "The geodesic acoustic mode dies away and leaves a residual zonal flow."
    return Plot("zonal_flow", caption, figure)


def _flux_against_time(case: GyrokineticCase, run: Run, window: Plain) -> Plot:
    figure, (axes,) = panels()
    span = window["time"][[0, -1]]
    for i, species in enumerate(case.species):
        mean, error = (float(run[key][i] or 0) for key in ("heat_flux", "heat_flux_error"))
        label = f"{species.name}: {with_error(mean, error, '±')}" if error else species.name
        axes.plot(
            run.plain_history["time"], run.plain_history[f"heat_flux_{species.name}"], label=label
        )
        axes.plot(span, [mean, mean], "--", color=f"C{i}")
        axes.fill_between(span, mean - error, mean + error, color=f"C{i}", alpha=0.25, linewidth=0)
    axes.set(xlabel=TIME, ylabel=HEAT_FLUX)
    axes.legend()
    return Plot("heat_flux", "Heat flux, with its mean and one standard error.", figure)


def _flux_against_ky(case: GyrokineticCase, window: Plain) -> Plot:
    figure, (axes,) = panels()
    for species in case.species:
        spectrum = window[f"heat_flux_ky_{species.name}"].mean(axis=0)
        axes.plot(window["ky"], spectrum, "o-", label=species.name)
    axes.set(xlabel=KY, ylabel=HEAT_FLUX)
    axes.legend()
    return Plot("flux_spectrum", "The mean heat flux that each ky carries.", figure)


def _spectra(window: Plain) -> Plot:
    figure, all_axes = panels(2)
    for axes, axis, label in zip(all_axes, ("kx", "ky"), (KX, KY), strict=True):
        spectrum = window[f"phi2_{axis}"].mean(axis=0)
        axes.plot(window[axis], np.where(spectrum > 0, spectrum, np.nan), "o-")
        axes.set(xlabel=label, ylabel=r"$\langle|\phi|^2\rangle$", yscale="log")
    return Plot("spectrum", "Mean spectra of the potential; ky = 0 is the zonal flow.", figure)


def _draw_potential(axes: Axes, grids: Grids, snapshot: Plain) -> None:
    x, y = real_space_axes(grids, max(1, 256 // max(grids.x_points, grids.y_points)))
    midplane = snapshot["phi_k"][len(grids.z) // 2]
    phi = to_real_space(grids, midplane, row_values(snapshot, "kx_offset", 0), x, y)
    signed_map(axes, x, y, phi, r"$\phi\ (T \rho / e R)$")
    axes.set(xlabel=r"$x/\rho$", ylabel=r"$y/\rho$")
    if 0.25 < grids.box[0] / grids.box[1] < 4:
        axes.set_aspect("equal")


def _potential(grids: Grids, run: Run) -> Plot:
    figure, (axes,) = panels(height=5.5)
    _draw_potential(axes, grids, run.plain_fields)
    return Plot("potential", "The last potential on the outboard midplane, z = 0.", figure)


def _sequence(grids: Grids, run: Run) -> Plot:
    figure, (*maps, last) = panels(len(MOMENTS) + 1, height=4.0)
    history, steps = run.plain_history, np.array(run.snapshot_steps)
    times = np.interp(steps, run.columns["step"], run.columns["time"])
    for axes, share in zip(maps, MOMENTS, strict=True):
        snapshot = run.plain_snapshot(int(steps[np.argmin(abs(times - share * times[-1]))]))
        _draw_potential(axes, grids, snapshot)
        axes.set_title(f"t = {snapshot.attrs['time']:.3g}", fontsize="medium")
    phi2 = history["phi2_ky"]
    shares = phi2 / phi2.sum(axis=1, keepdims=True).clip(1e-300)
    image = last.pcolormesh(history["time"], grids.ky, shares.T, norm="log", vmin=1e-4, vmax=1)
    figure.colorbar(image, ax=last, label=r"share of $\langle|\phi|^2\rangle$")
    last.set(xlabel=TIME, ylabel=KY)
    caption = "The potential at z = 0 as the run went on, and how its spectrum moved."
    return Plot("sequence", caption, figure)


def _balance(history: Plain) -> Plot:
    figure, (axes,) = panels()
    for column, label in {
        "drive": "gradient drive",
        "collisional_dissipation": "collisions",
        "numerical_dissipation": "damping along z, and the ends",
        "free_energy_rate": "rate of change",
        "balance_residual": "residual",
    }.items():
        axes.plot(history["time"], history[column], label=label, linewidth=1)
    axes.set(xlabel=TIME, ylabel="free energy per unit time")
    axes.legend(fontsize="small", ncols=2)
    caption = "The entropy balance. The residual is the rate of change less its three sources."
    return Plot("entropy_balance", caption, figure)
