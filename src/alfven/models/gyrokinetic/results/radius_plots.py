"""The figures of an eigenvalue run on several flux surfaces."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize, SymLogNorm

from alfven.array_types import Floats, Indices
from alfven.models.figures import panels
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.radii import Radii
from alfven.models.gyrokinetic.modes.columns import KINDS
from alfven.models.gyrokinetic.results.mode_plots import (
    KY,
    MARKERS,
    SYMBOLS,
    eigenfunction_figure,
    ring_unconverged,
)
from alfven.models.gyrokinetic.results.modes import UNSOLVED
from alfven.models.protocol import Plot
from alfven.output.run import Run

WIDE = 30
"""The ratio of the largest ky to the smallest, from which scales are logarithmic."""


def radius_figures(case: GyrokineticCase, radii: Radii, run: Run) -> Iterator[Plot]:
    ky = np.array(case.grid.linear_ky)
    growth = np.nan_to_num(np.array(run["growth_rate"], float)).reshape(
        len(radii.values), len(ky), -1
    )
    cells = np.arange(growth.size).reshape(growth.shape)
    fastest = np.take_along_axis(cells, growth.argmax(axis=-1, keepdims=True), -1)[..., 0]
    yield _map(radii, run, fastest)
    peaks = fastest[np.arange(len(fastest)), (growth.max(axis=-1) / ky).argmax(axis=-1)]
    peaks = peaks[growth.ravel()[peaks] > 0]
    if len(peaks) and run.snapshot_steps:
        yield eigenfunction_figure(case, run, peaks.tolist())


def _edges(middles: Floats) -> Floats:
    if len(middles) == 1:
        return np.asarray(middles + np.array([-0.05, 0.05]))
    between = (middles[1:] + middles[:-1]) / 2
    return np.concatenate([2 * middles[:1] - between[:1], between, 2 * middles[-1:] - between[-1:]])


def _colours(values: Floats, signed: bool, wide: bool) -> Normalize:
    sizes = abs(values[np.isfinite(values)]) if np.isfinite(values).any() else np.ones(1)
    top = sizes.max()
    if not signed:
        return LogNorm(min(sizes.min(), top / 10), top) if wide else Normalize(0, top)
    linear = 10 ** np.floor(np.log10(top / 10))
    return SymLogNorm(linear, vmin=-top, vmax=top) if wide else Normalize(-top, top)


def _mark_kinds(axes: Axes, run: Run, fastest: Indices, y: Floats) -> None:
    x, kinds, converged = (np.array(run[name])[fastest] for name in ("radius", "mode", "converged"))
    size = min(6.0, 120 / max(fastest.shape))
    for marker, kind in zip(f"x{MARKERS}_", (*KINDS, UNSOLVED), strict=True):
        if (own := kinds == kind).any():
            axes.plot(x[own], y[own], marker, c="k", mfc="w", mew=0.7, ms=size, label=kind)
    if (own := ~converged & (kinds != UNSOLVED)).any():
        ring_unconverged(axes, x[own], y[own], 2 * size, "magenta")


def _map(radii: Radii, run: Run, fastest: Indices) -> Plot:
    def of_cells(name: str) -> Floats:
        return np.asarray(np.array(run[name], float)[fastest])

    figure, all_axes = panels(2, height=4.6)
    in_sound_units = "growth_rate_cs_over_a" in run.results
    suffix, unit = ("_cs_over_a", "c_s/a") if in_sound_units else ("", "v_0/R")
    ky, x = (
        of_cells("ky_rho_s" if in_sound_units else "ky"),
        _edges(np.array(radii.values)).clip(0, 1),
    )
    wide, grows = (
        ky[0, -1] > WIDE * ky[0, 0],
        of_cells("growth_rate") > of_cells("growth_rate_error"),
    )
    for axes, (key, symbol) in zip(all_axes, SYMBOLS.items(), strict=True):
        values = np.where(grows, of_cells(key + suffix), np.nan)
        norm = _colours(values, key == "frequency", wide)
        colours = "RdBu_r" if key == "frequency" else "viridis"
        for place, (own, column) in enumerate(zip(ky, values, strict=True)):
            y = np.exp(_edges(np.log(own))) if wide else _edges(own).clip(0)
            image = axes.pcolormesh(
                x[place : place + 2], y, column[:, None], cmap=colours, norm=norm
            )
        figure.colorbar(image, ax=axes, label=rf"{key.replace('_', ' ')} ${symbol}\ ({unit})$")
        _mark_kinds(axes, run, fastest, ky)
        axes.set(xlabel=radii.label, ylabel=r"$k_y \rho_s$" if in_sound_units else KY)
        axes.set_yscale("log" if wide else "linear")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    caption = (
        "The fastest mode at each radius and ky, of any ballooning angle, in the units of its own "
        "surface. A growth rate within its error of 0 has no colour. Negative frequency is the ion "
        "diamagnetic direction."
    )
    return Plot("stability_map", caption, figure)
