"""The figures of an eigenvalue run."""

from collections.abc import Iterator, Mapping

import numpy as np
from matplotlib.axes import Axes

from alfven.array_types import Complexes, Flags, Floats
from alfven.models.figures import panels, some
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.columns import KINDS
from alfven.models.gyrokinetic.results.flux_ratios import ratio_name
from alfven.models.protocol import Plot
from alfven.output.run import Run

KY, ANGLE = r"$k_y \rho$", r"$\theta_0$"
SYMBOLS = {"growth_rate": r"\gamma", "frequency": r"\omega"}
MARKERS = "osD^v*P"
MAGNETIC_CURVES = {"apar": ("C2:", r"A_\parallel"), "bpar": ("C3--", r"\delta B_\parallel")}
SHOWN_TAIL = 0.01
"""An eigenfunction is drawn as far as it has this share of its peak."""


def mode_figures(case: GyrokineticCase, run: Run) -> Iterator[Plot]:
    yield _spectrum(run)
    grows = np.isin(run["mode"], KINDS[1:])
    if grows.any():
        if run.snapshot_steps:
            yield eigenfunction_figure(case, run, np.flatnonzero(grows).tolist())
        if len(case.species) > 1 or case.has_rotation:
            yield _flux_ratios(case, run)


def abscissa(run: Run) -> tuple[Floats, Floats, tuple[str, str]]:
    """ky, with a curve for each ballooning angle; or the reverse, with more angles."""
    ky = np.array(run["ky"])
    angle = np.array(run.results.get("ballooning_angle", 0 * ky))
    return (angle, ky, (ANGLE, KY)) if len(set(angle)) > len(set(ky)) else (ky, angle, (KY, ANGLE))


def _is_wide(x: Floats, name: str) -> bool:
    return bool(name == KY and x[-1] > 30 * x[0])


def finish_spectrum(axes: Axes, x: Floats, name: str, key: str) -> None:
    """The scales and labels, for the result `key` against the abscissa."""
    if _is_wide(x, name):
        axes.set(xscale="log", xlim=(x[0] / 1.3, x[-1] * 1.3))
        threshold = 1 if key == "frequency" else 0.1
        if 30 * threshold < abs(axes.dataLim.intervaly).max() < np.inf:
            axes.set_yscale("symlog", linthresh=threshold, linscale=0.5)
            axes.margins(y=0.08)
    axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    axes.set(xlabel=name, ylabel=rf"{key.replace('_', ' ')} ${SYMBOLS[key]}\ (v_0/R)$")


def _fastest(run: Run) -> Flags:
    return np.asarray(np.array(run.results.get("mode_number", [1] * len(run["ky"]))) == 1)


def _draw_curves(axes: Axes, run: Run, values: Floats) -> None:
    """Along ky a line follows a branch, and along the angle a mode's place in the order."""
    (x, curve, names), branch = abscissa(run), np.array(run["branch"])
    line = branch if names[0] == KY else np.array(run.results.get("mode_number", 0 * branch))
    curves = np.unique(curve)
    for number, which in enumerate(curves):
        colour, own = f"C{number}" if len(curves) > 1 else "0.6", (curve == which) & (branch > 0)
        if "ballooning_angle" in run.results and number in some(len(curves)):
            axes.plot([], [], color=colour, label=f"{names[1]} = {which:g}")
        for one in np.unique(line[own]):
            axes.plot(x[own & (line == one)], values[own & (line == one)], color=colour, zorder=1)


def ring_unconverged(
    axes: Axes, x: Floats, y: Floats, size: float = 12, colour: str = "0.4"
) -> None:
    axes.plot(x, y, "o", c=colour, mfc="none", ms=size, label="not converged")


def _spectrum(run: Run) -> Plot:
    figure, (left, right) = panels(2)
    x, curve, names = abscissa(run)
    kinds, bad = np.array(run["mode"]), ~np.array(run["converged"])
    for axes, key in zip((left, right), SYMBOLS, strict=True):
        values, errors = (np.array(run[name], dtype=float) for name in (key, f"{key}_error"))
        _draw_curves(axes, run, values)
        for number, kind in enumerate(KINDS[1:]):
            if (own := kinds == kind).any():
                style = MARKERS[number] + ("k" if np.ptp(curve) else f"C{number}")
                axes.errorbar(x[own], values[own], errors[own], fmt=style, label=kind)
        if (own := ~_fastest(run) & (kinds != KINDS[0])).any():
            axes.plot(x[own], values[own], "w.", ms=5, zorder=3)
        if axes is left and (own := (kinds == KINDS[0]) & _fastest(run)).any():
            axes.plot(x[own], values[own], "kx", label=KINDS[0])
        if bad.any():
            ring_unconverged(axes, x[bad], values[bad])
        if reach := 1.5 * np.nanmax(abs(values), initial=0):  # One long bar would flatten the rest.
            axes.dataLim.intervaly = np.clip(axes.dataLim.intervaly, -reach, reach)
        finish_spectrum(axes, x, names[0], key)
    if left.get_legend_handles_labels()[0]:
        left.legend()
    caption = (
        "Growth rate and frequency with their errors. A line follows a branch, and a white dot "
        "marks a subdominant mode. Negative frequency is the ion diamagnetic direction."
    )
    return Plot("spectrum", caption, figure)


def draw_eigenfunction(
    axes: Axes, z: Floats, phi: Complexes, magnetic: Mapping[str, Complexes]
) -> None:
    axes.plot(z / np.pi, abs(phi), "k", label=r"$|\phi|$")
    axes.plot(z / np.pi, phi.real, linewidth=1, label=r"Re $\phi$")
    axes.plot(z / np.pi, phi.imag, linewidth=1, label=r"Im $\phi$")
    for name, field in magnetic.items():
        (style, symbol), size = MAGNETIC_CURVES[name], abs(field) / (abs(field).max() or 1)
        axes.plot(z / np.pi, size, style, linewidth=1, label=f"$|{symbol}|$, scaled")
    axes.set_xlabel(r"$z/\pi$")


def eigenfunction_figure(case: GyrokineticCase, run: Run, growing: list[int]) -> Plot:
    shown, fields = [growing[place] for place in some(len(growing))], run.plain_fields
    figure, all_axes = panels(len(shown), height=2.2 if len(shown) > 2 else 3.8)

    def along_z(name: str, index: int) -> Complexes:
        row, place = divmod(index, case.linear.modes)
        if case.radii:
            surface, row = divmod(row, fields.sizes["ky"])
            return np.asarray(fields[f"{name}_modes"][surface, place, :, row])
        if case.linear.modes > 1:
            return np.asarray(fields[f"{name}_modes"][place, :, row])
        return np.asarray(fields[f"{name}_k"][:, row, fields.sizes["kx"] // 2])

    for axes, index in zip(all_axes, shown, strict=True):
        z, phi = fields["z"], along_z("phi", index)
        near = abs(z) <= max(abs(z[abs(phi) >= SHOWN_TAIL]).max(initial=0), np.pi)
        magnetic = {name: along_z(name, index)[near] for name in case.fields[1:]}
        angles = run.results.get("ballooning_angle")
        draw_eigenfunction(axes, z[near] + (angles[index] if angles else 0), phi[near], magnetic)
        title = f"{KY} = {run['ky'][index]:g}" + (
            f", {ANGLE} = {angles[index]:.3g}" if angles else ""
        )
        title += f", {run['mode'][index]}, {run['parity'][index]} parity"
        if case.radii:
            title = f"{case.radii.place(run['radius'][index])}, {title}"
        axes.set_title(title + ", not converged" * (not run["converged"][index]), fontsize="medium")
    all_axes[0].legend(fontsize="small", loc="upper right")
    count = f"{len(shown)} of {len(growing)} modes"
    count += ", each of which has the largest growth rate over ky at its radius" * bool(case.radii)
    caption = f"The potential along the field line, over its peak, for {count}."
    return Plot("eigenfunctions", caption, figure)


def _flux_ratios(case: GyrokineticCase, run: Run) -> Plot:
    figure, all_axes = panels(len(case.fluxes), height=3.4)
    (x, _, names), fastest = abscissa(run), _fastest(run)
    for axes, flux in zip(all_axes, case.fluxes, strict=True):
        ratios = np.array([run[ratio_name(flux, one.name)] for one in case.species], dtype=float)
        for species, own in zip(case.species, ratios, strict=True):
            axes.plot(x[fastest], own[fastest], "o", mfc="none", label=species.name)
        if (bad := fastest & ~np.array(run["converged"])).any():
            ring_unconverged(axes, np.tile(x[bad], len(ratios)), ratios[:, bad].ravel())
        axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
        axes.set(xlabel=names[0], ylabel=f"{flux.replace('_', ' ')} ratio")
        axes.set_xscale("log" if _is_wide(x, names[0]) else "linear")
    all_axes[0].legend(fontsize="small")
    caption = "The quasilinear fluxes of the fastest modes, over the heat flux of all species."
    return Plot("flux_ratios", caption, figure)
