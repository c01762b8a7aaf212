"""Figures against time."""

from collections.abc import Mapping

import numpy as np

from alfven.array_types import Floats
from alfven.models.figures import curve, logarithmic, panels
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.results.analysis import CAUSES, budget
from alfven.models.hybrid_vlasov.results.ledger import SOURCES
from alfven.models.hybrid_vlasov.results.plots.view import KM, MOST_POPULATIONS
from alfven.models.protocol import Plot
from alfven.output.plain import Plain


def energies(case: VlasovCase, history: Plain) -> Plot:
    figure, (left, right) = panels(2)
    time, parts = history["time"], {"magnetic": history["energy_magnetic"]}
    for index, population in enumerate(case.populations):
        for kind in ("flow", "thermal"):
            label = f"{population.name if index < MOST_POPULATIONS else 'others'}: {kind}"
            parts[label] = parts.get(label, 0) + history[f"energy_{kind}_{index}"]
    if case.ohm.electrons and "energy_electrons" in history:
        parts["electrons"] = history["energy_electrons"]
    parts["sum"] = total = sum(parts.values(), 0 * time)
    scale = np.nanmax(abs(total)) or 1
    for label, energy in parts.items():
        style = "k--" if label == "sum" else "-"
        curve(left, time, energy, label, style)
        curve(right, time, (energy - energy[0]) / scale, "", style)
    logarithmic(left, decades=8)
    left.set(xlabel="t (s)", ylabel="energy (J)")
    right.set(xlabel="t (s)", ylabel="change, over the largest sum")
    figure.legend(loc="outside right upper", fontsize="small")
    return Plot("energies", "Energies in the plasma cells.", figure)


def ledger(history: Plain, parts: Mapping[str, Floats]) -> Plot:
    figure, (axes,) = panels(1)
    time = history["time"]
    curve(axes, time, parts["change"], "change of the energy", "k-")
    for colour, (name, label) in enumerate({**SOURCES, "unexplained": "unexplained"}.items()):
        if parts[name].any():
            curve(axes, time, parts[name], label, f"C{colour}--")
    axes.set(xlabel="t (s)", ylabel="gain, over the largest energy")
    axes.legend(fontsize="x-small")
    return Plot("energy_ledger", "The change of the plasma cells' energy, by cause.", figure)


def mass_budget(case: VlasovCase, history: Plain) -> Plot:
    time, populations = history["time"], case.populations[:MOST_POPULATIONS]
    figure, all_axes = panels(2 * len(populations))
    for index, population in enumerate(populations):
        left, right = all_axes[2 * index : 2 * index + 2]
        parts = budget(history, index)
        curve(left, time, abs(parts["change"]), "change of the mass", "k-")
        for colour, (cause, label) in enumerate(CAUSES.items()):
            if parts[cause].any():
                curve(left, time, abs(parts[cause]), label, f"C{colour}--")
        logarithmic(left, decades=12, floor=1e-17)
        left.set(xlabel="t (s)", ylabel="modulus, over the mass", title=population.name)
        left.legend(fontsize="x-small")
        curve(right, time, history[f"blocks_{index}"], "")
        right.set(xlabel="t (s)", ylabel="stored blocks", ylim=(0, 1.05 * right.get_ylim()[1]))
    caption = "The change of each population's mass by cause, and the size of its sparse store."
    return Plot("mass_budget", caption, figure)


def boundaries(history: Plain) -> Plot:
    figure, (left, right) = panels(2)
    time = history["time"]
    for name in ("bow_shock", "magnetopause"):
        curve(left, time, history[f"{name}_x"] / KM, name.replace("_", " "))
    left.set(xlabel="t (s)", ylabel="x (km)")
    left.legend()
    curve(right, time, history["sheath_density"] / 1e6, "")
    right.set(xlabel="t (s)", ylabel="largest density in the sheath (cm$^{-3}$)")
    caption = "Along +x from the body. A boundary that has not formed is drawn at its centre."
    return Plot("boundaries", caption, figure)
