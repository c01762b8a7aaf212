"""Results from the history."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Complexes, Flags, Floats
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.keys.diagnostics import Mode
from alfven.models.hybrid_vlasov.results.diagnostics import BUDGET
from alfven.models.hybrid_vlasov.results.ledger import SOURCES
from alfven.models.hybrid_vlasov.results.measurements import subsolar_origin
from alfven.models.hybrid_vlasov.setup.geometry import Geometry
from alfven.models.hybrid_vlasov.setup.parameters import has_boundaries
from alfven.models.protocol import Results
from alfven.numerics.exponentials import Fit, fit_exponentials
from alfven.parallel.subdomain import AXES

if TYPE_CHECKING:
    from alfven.output.plain import Plain

MOST_LOST = MOST_FAINT = MOST_ENERGY_GAIN = 0.01
MOST_DIVERGENCE = 1e-10
MOST_MISFIT = MOST_MESH_HEAT = 0.1
LEAST_WAVE = 0.01
"""A fitted wave that never reaches this share of the signal is flagged."""

CAUSES = {
    "deleted": "in deleted blocks",
    "untranslated": "moved into missing blocks",
    "wall": "through the velocity wall",
    "rescaled": "by rescaling",
    "boundaries": "through the boundaries",
    "unexplained": "unexplained",
}
LABELS = {
    "mass_change": "relative change of the mass",
    **{f"mass_{cause}": f"  {label}" for cause, label in CAUSES.items()},
    "thermal_energy_change": "relative change of the thermal energy",
    "energy_drift": "largest relative change of the energy",
    "energy_unexplained": "  of that, not in the ledger",
    "faint_share": "largest share of the mass below the threshold",
    "mean_blocks": "blocks per cell at the end",
    "div_b": "largest div B, in the strongest B per cell",
    "frequency": "frequency (rad/s)",
    "growth_rate": "growth rate (1/s)",
    "mode_amplitude": "last amplitude of the mode",
    "region_density": "density in the region (m^-3)",
    "region_b": "B in the region (T)",
    "densest_density": "largest density (m^-3)",
    "densest_place": "its place (m)",
    "magnetopause_x": "magnetopause (m)",
    "bow_shock_x": "bow shock (m)",
    "sheath_density": "largest density in the sheath (m^-3)",
}


def budget(history: Plain, index: int) -> dict[str, Floats]:
    """A population's change since the start, and its causes, over its first mass (or largest)."""
    number = history[f"number_{index}"]
    parts = {"change": number, **{c: history[f"gained_{c}_{index}"] for c in BUDGET}}
    parts["unexplained"] = number - sum(parts[cause] for cause in BUDGET)
    scale = number[0] or number.max() or 1
    return {name: (values - values[0]) / scale for name, values in parts.items()}


def energy_ledger(history: Plain) -> dict[str, Floats]:
    """The change of the energy and its causes, over the largest energy. Empty without a ledger."""
    if "energy_total" not in history:
        return {}
    total = history["energy_total"]
    parts = {"change": total, **{name: history[name] for name in SOURCES}}
    parts["unexplained"] = total - sum(parts[name] for name in SOURCES)
    first, scale = np.isfinite(total).argmax(), np.nanmax(abs(total)) or 1
    return {name: (values - values[first]) / scale for name, values in parts.items()}


def signal(history: Plain, name: str) -> Complexes:
    """The complex history of the mode, or of the spectrum."""
    return np.asarray(history[f"{name}_real"] + 1j * history[f"{name}_imag"])


def _within(time: Floats, window: list[float]) -> Flags:
    return (time >= window[0] * (1 - 1e-9)) & (time <= window[1] * (1 + 1e-9))


def fit_mode(mode: Mode, history: Plain) -> Fit | None:
    time = history["time"]
    inside = _within(time, mode.window or [0, math.inf])
    return fit_exponentials(time[inside], signal(history, "mode")[inside], mode.waves)


def _of_population(history: Plain, index: int, cells: int) -> dict[str, float]:
    parts, thermal = budget(history, index), history[f"energy_thermal_{index}"]
    return {
        **{f"mass_{name}": float(values[-1]) for name, values in parts.items()},
        "mass_unexplained": float(abs(parts["unexplained"]).max()),
        "thermal_energy_change": float(thermal[-1] / thermal[0] - 1) if thermal[0] else math.nan,
        "faint_share": float(history[f"faint_share_{index}"].max()),
        "mean_blocks": float(history[f"blocks_{index}"][-1]) / cells,
    }


def _measured(case: VlasovCase, history: Plain) -> Iterator[tuple[str, Any]]:
    wanted, last, time = case.diagnostics, history.isel(time=-1), history["time"]
    populations = range(len(case.populations))

    def each(name: str) -> Any:
        return np.array([last[f"{name}_{index}"] for index in populations])

    if wanted.probes:
        yield "probe_density", each("probe_density").tolist()
        yield "probe_velocity", np.stack([each(f"probe_v{a}") for a in AXES], axis=-1).tolist()
    if wanted.region:
        inside = _within(time, wanted.region.window or [time[-1]] * 2)
        for key, names in (
            ("region_density", [f"density_{index}" for index in populations]),
            ("region_b", [f"b{axis}" for axis in AXES]),
        ):
            columns = (history[f"region_{name}"][inside] for name in names)
            yield key, [float(values.mean()) if len(values) else math.nan for values in columns]
    if wanted.densest:
        yield "densest_density", each("densest_density").tolist()
        yield "densest_place", np.stack([each(f"densest_{a}") for a in AXES], axis=-1).tolist()
    if wanted.subsolar:
        for name in ("magnetopause_x", "bow_shock_x"):
            yield name, float(last[name]) if last[name] > subsolar_origin(case)[0] else math.nan
        yield "sheath_density", float(last["sheath_density"])


def analyse(case: VlasovCase, history: Plain) -> Results:
    cells = max(int(Geometry(case).plasma.sum()), 1)
    each = [_of_population(history, index, cells) for index in range(len(case.populations))]
    values: dict[str, Any] = {key: [one[key] for one in each] for key in each[0]}
    values["div_b"] = float(history["div_b"].max())
    warnings = list(_warnings(case, history, each))
    if ledger := energy_ledger(history):
        values["energy_drift"] = float(np.nanmax(abs(ledger["change"])))
        values["energy_unexplained"] = float(np.nanmax(abs(ledger["unexplained"])))
        warnings += _energy_warnings(case, ledger)
        warnings += _heat_warnings(case, history.isel(time=-1))
    if mode := case.diagnostics.mode:
        fit = fit_mode(mode, history)
        omega = fit.omega if fit else np.full(mode.waves, complex(math.nan, math.nan))
        values |= {"frequency": omega.real.tolist(), "growth_rate": omega.imag.tolist()}
        values["mode_amplitude"] = float(abs(signal(history, "mode")[-1]))
        warnings += _fit_warnings(mode, fit, float(history["time"][-1]))
    values.update(_measured(case, history))
    idle = {f"mass_{cause}" for cause in BUDGET if not any(values[f"mass_{cause}"])}
    shown = [key for key in values if key in LABELS and key not in idle]
    table = [[LABELS[key], _shown(values[key])] for key in shown]
    return Results(values, [["result", "value"], *table], warnings)


def _shown(value: Any) -> str:
    return ", ".join(f"{x:.4g}" if math.isfinite(x) else "none" for x in np.ravel(value))


def _energy_warnings(case: VlasovCase, ledger: dict[str, Floats]) -> Iterator[str]:
    """Warn if a periodic box, all of which evolves, has not kept its energy."""
    numerics, gained = case.numerics, ledger["change"][-1] - ledger["energy_face_fields"][-1]
    evolves = numerics.accelerate and numerics.advance_fields and numerics.translate
    if has_boundaries(case) or not evolves or abs(gained) <= MOST_ENERGY_GAIN:
        return
    numerical = ledger["energy_dissipation"][-1] + ledger["energy_remap"][-1]
    cure = "Shorten the step, or refine the mesh"
    if abs(numerical) > abs(gained) / 2:
        cure = "Refine the mesh or the velocity grid, and widen its box"
        cure = cure if numerics.conserve_energy else "Set numerics.conserve_energy = true"
    yield f"the energy of this periodic box has changed by {gained:+.1%}. {cure}"


def _heat_warnings(case: VlasovCase, last: Plain) -> Iterator[str]:
    """Warn of numerical heating in a closed box. In an open one the heat leaves again."""
    numerics = case.numerics
    if (
        has_boundaries(case)
        or case.ohm.resistivity
        or not (numerics.conserve_energy and numerics.accelerate)
    ):
        return
    thermal = sum(float(last[f"energy_thermal_{index}"]) for index in range(len(case.populations)))
    if (heat := -float(last["energy_dissipation"])) > MOST_MESH_HEAT * thermal > 0:
        yield (
            f"{heat / thermal:.0%} of the ions' thermal energy is from B that the mesh has "
            "dissipated. Unless shocks or a cascade would do that anyway, refine the mesh"
        )


def _fit_warnings(mode: Mode, fit: Fit | None, end: float) -> Iterator[str]:
    if mode.window and end < mode.window[1] * (1 - 1e-9):
        yield "the run has not covered diagnostics.mode.window: its rates are no result yet"
    elif fit is None:
        yield f"the mode has no rates: its fit needs {4 * mode.waves} rows of history, and a signal"
    elif fit.misfit > MOST_MISFIT:
        yield (
            f"the fit misses the mode by {fit.misfit:.0%}, so its rates are unreliable. Set "
            "diagnostics.mode.window to the linear phase, or raise diagnostics.mode.waves"
        )
    else:
        ends = abs(fit.amplitude) * np.exp(np.outer([0, fit.last - fit.first], fit.omega.imag))
        for omega in fit.omega[(ends / ends.sum(axis=1, keepdims=True)).max(axis=0) < LEAST_WAVE]:
            yield (
                f"the wave of frequency {omega.real:.4g} is too weak for its rates to be trusted. "
                "Lower diagnostics.mode.waves"
            )


def _warnings(case: VlasovCase, history: Plain, each: list[dict[str, float]]) -> Iterator[str]:
    for index, (population, results) in enumerate(zip(case.populations, each, strict=True)):
        key, name = f"populations[{index}]", population.name
        sparse = sum(results[f"mass_{cause}"] for cause in ("deleted", "untranslated", "rescaled"))
        if abs(sparse) > MOST_LOST:
            yield f"the sparse store lost {-sparse:.1%} of {name}. Lower {key}.sparse.threshold"
        if (wall := -results["mass_wall"]) > MOST_LOST:
            yield f"{wall:.1%} of {name} left the velocity box. Widen {key}.velocity"
        if (faint := float(history[f"faint_share_{index}"][-1])) > MOST_FAINT:
            yield f"{faint:.1%} of {name} lies below {key}.sparse.threshold. Lower it"
    if (divergence := float(history["div_b"][0])) > MOST_DIVERGENCE:
        yield (
            f"the first B has a divergence of {divergence:.2g} of the strongest B per cell, which "
            "the solver keeps. Give it as a vector potential: fields.ax, ay and az"
        )
    region = case.diagnostics.region
    if region and region.window and history["time"][-1] < region.window[1] * (1 - 1e-9):
        yield "the run has not covered diagnostics.region.window: its means are no result yet"
