"""Results from the history."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from alfven.models.equilibrium.keys import EquilibriumCase
from alfven.models.equilibrium.step.solovev import solovev_of
from alfven.models.protocol import Results
from alfven.output.snapshots import GEQDSK

if TYPE_CHECKING:
    from alfven.output.plain import Plain

LABELS = {
    "converged": "converged",
    "nodes": "nodes",
    "axis": "magnetic axis, R and Z (m)",
    "psi_axis": "psi on the axis (Wb/rad)",
    "q0": "q on the axis",
    "q95": "q95",
    "current": "plasma current (A)",
    "axis_pressure": "pressure on the axis (Pa)",
    "volume": "volume (m^3)",
    "max_error": "largest error",
    "order": "order of convergence",
    "polar_max_error": "largest error of the polar solver",
    "file_cocos": "COCOS of the file that was read",
    "geqdsk": "G-EQDSK file",
}


def _exact(case: EquilibriumCase) -> dict[str, Any]:
    solovev = solovev_of(case)
    exact, boundary = solovev.equilibrium, solovev.equilibrium.surface(1.0, 8192)
    values = {
        "coefficients": solovev.coefficients.tolist(),
        "psi_scale": solovev.psi_scale,
        "psi_axis": exact.psi_axis,
        "axis": list(exact.axis),
        "x_point": list(exact.x_points[0]),
        "q": exact.q([0, 0.5, 0.95]).tolist(),
        "volume": boundary.volume,
        "volume_90": exact.surface(0.9).volume,
        "area": boundary.area,
        "axis_pressure": float(exact.pressure(0)),
    }
    return {f"exact_{name}": value for name, value in values.items()}


def analyse(case: EquilibriumCase, history: Plain) -> Results:
    values: dict[str, Any] = {name: float(column[-1]) for name, column in history.items()}
    values |= {name: int(values[name]) for name in ("rings", "nodes", "iterations")}
    values["converged"] = bool(values["converged"])
    if "file_cocos" in values:
        values["file_cocos"] = int(values["file_cocos"]) or None
    if "r_axis" in values:
        values["axis"] = [values.pop("r_axis"), values.pop("z_axis")]
        if values["converged"]:
            values["geqdsk"] = f"data/{GEQDSK}"
    if "max_error" in values and (refined := values["rings"] / int(history["rings"][0])) > 1:
        gain = float(history["max_error"][0]) / (values["max_error"] or math.nan)
        values["order"] = math.log(gain or math.nan) / math.log(refined)
    if case.solovev:
        values |= _exact(case)

    warnings = (
        [] if values["converged"] else ["the solve has not converged, so these are no results yet"]
    )
    if (apart := values.get("boundary_misalignment", 0)) > 0.02:
        warnings.append(
            f"psi_n varies by {apart:.2g} along the last closed ring: these profiles do not "
            "have the file's separatrix. Solve without open rings"
        )
    if values.get("least_pressure", 0) < -1e-3 * abs(values.get("axis_pressure", 0)):
        warnings.append(
            f"the pressure falls to {values['least_pressure']:.3g} Pa. p' must have the sign "
            "opposite to the current's for it to rise inwards"
        )
    table = [[label, _shown(values[key])] for key, label in LABELS.items() if key in values]
    if "geqdsk" in values and not case.output.exact_flux:
        table[-1][1] += ", extrapolated beyond the grid"
    return Results(values, [["result", "value"], *table], warnings)


def _shown(value: Any) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.5g}" if isinstance(value, float) else str(value)
