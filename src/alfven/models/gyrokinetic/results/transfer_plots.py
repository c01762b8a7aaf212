"""The figures of the transfer of free energy: into each mode, between scales, and by triad."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from alfven.models.figures import panels, plain, signed_map, some
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results.transfer import MeanTransfer
from alfven.models.protocol import Plot
from alfven.output.run import Run

KY, RATE = r"$k_y \rho$", "free energy per unit time"
MOST_SPECIES, MOST_TRIADS = 4, 8
CURVES = {
    "mode_drive": "gradient drive",
    "mode_collisional_dissipation": "collisions",
    "mode_numerical_dissipation": "damping along z, and the ends",
    "transfer_es": r"transfer by $E \times B$",
    "transfer_em": "transfer by flutter",
    "transfer_bpar": r"transfer by $\delta B_\parallel$",
}


def transfer_figures(case: GyrokineticCase, run: Run, since: float) -> Iterator[Plot]:
    mean = MeanTransfer(case, run, since)
    if not mean.window:
        return
    species = {
        index: f"species: {plain(case.species[index].name)}"
        for index in some(len(case.species), MOST_SPECIES)
    }
    span = f"Mean from t = {mean.window[0]:.4g} to {mean.window[1]:.4g}."
    yield _into_modes(mean, species, span)
    if mean.layout.scales:
        yield _between_scales(mean, species, span)
    if mean.layout.keys.triads:
        yield _triads(mean, species, span)


def _against_ky(axes: Axes, title: str) -> None:
    axes.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    axes.set(xlabel=KY, ylabel=RATE)
    axes.set_title(title, fontsize="medium")


def _legend_below(axes: Axes, title: str | None = None) -> None:
    handles, labels = axes.get_legend_handles_labels()
    axes.figure.legend(handles, labels, title=title, loc="outside lower center", ncols=3)


def _into_modes(mean: MeanTransfer, species: dict[int, str], span: str) -> Plot:
    figure, all_axes = panels(2 * len(species))
    grids, total = mean.layout.grids, mean.total("transfer")
    for (s, name), left, right in zip(species.items(), all_axes[::2], all_axes[1::2], strict=True):
        signed_map(left, grids.kx, grids.ky, total[s], "$T_k$")
        left.set(xlabel=r"$k_x \rho$", ylabel=KY)
        left.set_title(name, fontsize="medium")
        for key, label in CURVES.items():
            if key in mean.maps:
                style = ".-" if key.startswith("transfer") else "--"
                right.plot(grids.ky, mean.by_ky(mean.maps[key][s]), style, label=label)
        _against_ky(right, name)
    _legend_below(all_axes[1])
    caption = "The nonlinear transfer into each mode, and the balance of each ky. Red modes gain."
    return Plot("transfer", f"{caption} {span}", figure)


def _between_scales(mean: MeanTransfer, species: dict[int, str], span: str) -> Plot:
    figure, all_axes = panels(2 * len(species))
    layout, names = mean.layout, list(mean.layout.scales)
    transfer, errors = mean.between_scales(mean.maps), np.nan_to_num(mean.scale_errors)
    width = 0.8 / len(layout.pairs)
    for (s, name), left, right in zip(species.items(), all_axes[::2], all_axes[1::2], strict=True):
        for number, (p, q) in enumerate(layout.pairs):
            orders, label = 1 + (p != q), f"{names[p]} and {names[q]}"
            places = np.arange(len(names)) - 0.4 + (number + 0.5) * width
            gain, error = orders * transfer[s, :, p, q], orders * errors[s, :, p, q]
            left.bar(places, gain, width, yerr=error, ecolor="0.3", label=label)
            spectrum = orders * mean.by_ky(mean.maps[f"transfer_from_{p}_{q}"][s])
            right.plot(layout.grids.ky, spectrum, ".-")
        _against_ky(left, name)
        left.set(xlabel="scale that gains", xticks=range(len(names)), xticklabels=names)
        _against_ky(right, name)
    _legend_below(all_axes[0], "from triads with the scales")
    caption = "What each scale and each ky gains from a pair of scales, in both orders of the pair."
    return Plot("scale_transfer", f"{caption} {span}", figure)


def _triads(mean: MeanTransfer, species: dict[int, str], span: str) -> Plot:
    layout, grids = mean.layout, mean.layout.grids
    shown = [(i, s) for i in some(len(layout.keys.triads), MOST_TRIADS) for s in species]
    figure, all_axes = panels(len(shown))
    for axes, (index, s) in zip(all_axes, shown, strict=True):
        kx, ky = np.multiply(layout.keys.triads[index], (grids.kx_min, grids.ky_min))
        signed_map(axes, grids.kx, layout.py, mean.total(f"triad_{index}")[s], "$J_k^{pq}$")
        axes.plot(-kx, -ky, "k+")
        axes.set(xlabel=r"$p_x \rho$", ylabel=r"$p_y \rho$")
        axes.set_title(rf"{species[s]}, $k \rho$ = ({kx:.3g}, {ky:.3g})", fontsize="medium")
    caption = "What the mode k gains from each triad k + p + q = 0. The cross marks p = -k."
    return Plot("triad_transfer", f"{caption} {span}", figure)
