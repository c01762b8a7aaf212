"""Results from the history."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.keys.free_boundary import Coil, FreeBoundary, limits_reached
from alfven.models.equilibrium.results.snapshot import beyond_the_grid
from alfven.models.equilibrium.setup.targets import Targets
from alfven.models.equilibrium.step.solovev import solovev_of
from alfven.models.protocol import Results
from alfven.output.snapshots import GEQDSK

if TYPE_CHECKING:
    from alfven.output.plain import Plain

LABELS = {
    "converged": "converged",
    "nodes": "nodes",
    "topology": "boundary",
    "axis": "magnetic axis, R and Z (m)",
    "x_points": "X-points, R and Z (m)",
    "contact": "contact with the wall, R and Z (m)",
    "psi_axis": "psi on the axis (Wb/rad)",
    "q0": "q on the axis",
    "q95": "q95",
    "current": "plasma current (A)",
    "axis_pressure": "pressure on the axis (Pa)",
    "beta_poloidal": "poloidal beta",
    "beta_toroidal": "toroidal beta",
    "beta_normalised": "normalised beta (% m T/MA)",
    "internal_inductance": "internal inductance li(3)",
    "stored_energy": "stored energy (J)",
    "volume": "volume (m^3)",
    "elongation": "elongation",
    "triangularity": "triangularity",
    "worst_target": "target that is missed most",
    "worst_miss": "missed by (m)",
    "max_error": "largest error",
    "order": "order of convergence",
    "polar_max_error": "largest error of the polar solver",
    "file_cocos": "COCOS of the file that was read",
    "geqdsk": "G-EQDSK file",
}
BETAS = ("beta_poloidal", "beta_toroidal", "beta_normalised")
WITH_ERRORS = ("q0", "q95", "psi_axis", "current", "internal_inductance", "stored_energy", *BETAS)
SHOWN_X_POINT = 1.5
"""The largest psi_n of an X-point in the results."""
DOUBLE_NULL = 1e-3
"""The difference in psi_n within which two X-points make a double null."""
LARGE_ERROR, LARGE_MISS = 0.01, 0.05
"""What gets a warning: a relative error of q, and a miss in minor radii."""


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


def _errors(history: Plain) -> dict[str, Any]:
    """The changes from the grid before, which has about half the resolution."""
    sizes = history["cells" if "cells" in history else "rings"]
    if "r_axis" not in history or not len(coarser := np.flatnonzero(sizes < sizes[-1])):
        return {}
    changes = {name: abs(x[-1] - x[coarser[-1]]).tolist() for name, x in history.items()}
    errors = {
        f"{name}_error": changes[name] for name in (*WITH_ERRORS, "coil_current") if name in changes
    }
    return errors | {"axis_error": math.hypot(changes["r_axis"], changes["z_axis"])}


def _with_coils(case: EquilibriumCase, values: dict[str, Any]) -> None:
    """Give the columns of a free boundary their final form."""
    assert case.coils
    assert case.free_boundary
    names = [coil.name for coil in case.coils]
    for column in values.keys() & {"coil_current", "coil_current_error"}:
        values[f"{column}s"] = dict(zip(names, values.pop(column), strict=True))
    nulls = [[values.pop(f"{part}_x{k}") for part in ("r", "z", "psi_n")] for k in (1, 2)]
    nulls = [null for null in nulls if 0 < null[2] < SHOWN_X_POINT]
    values["x_points"], values["x_point_psi_n"] = [x[:2] for x in nulls], [x[2] for x in nulls]
    contact = [values.pop("r_contact"), values.pop("z_contact")]
    if values.pop("limited"):
        values |= {"topology": "limited", "contact": contact}
    elif len(nulls) == 2 and nulls[1][2] - nulls[0][2] < DOUBLE_NULL:
        values["topology"] = "double null"
    else:
        values["topology"] = f"{'lower' if contact[1] < values['axis'][1] else 'upper'} single null"
    if "worst_target" in values:
        values["worst_target"] = Targets.of(case.free_boundary).names[int(values["worst_target"])]


def _warnings(case: EquilibriumCase, values: dict[str, Any]) -> Iterator[str]:
    if not values["converged"]:
        yield "the solve has not converged, so these are no results yet"
        return
    for name in ("q0", "q95"):
        if (error := values.get(f"{name}_error", 0)) > LARGE_ERROR * values.get(name, 0):
            key = "free_boundary.cells" if case.free_boundary else "grid.rings"
            yield (
                f"{name} changed by {error / values[name]:.1%} from a grid half as fine. "
                f"Raise {key}, or smooth the profiles"
            )
    if (apart := values.get("boundary_misalignment", 0)) > 0.02:
        yield (
            f"psi_n varies by {apart:.2g} along the last closed ring: these profiles do not "
            "have the file's separatrix. Solve without open rings"
        )
    if values.get("least_pressure", 0) < -1e-3 * abs(values.get("axis_pressure", 0)):
        yield (
            f"the pressure falls to {values['least_pressure']:.3g} Pa. p' must have the sign "
            "opposite to the current's for it to rise inwards"
        )
    if abs(values.get("q_scale", 1) - 1) > LARGE_ERROR:
        yield (
            f"q is scaled by {values['q_scale']:.3f} to give plasma.current. To keep it as it is "
            "given, leave the current out"
        )
    if case.free_boundary and case.coils:
        yield from _of_targets(case.free_boundary, case.coils, values)


def _of_targets(given: FreeBoundary, coils: list[Coil], values: dict[str, Any]) -> Iterator[str]:
    if given.x_points and "contact" in values:
        r, z = values["contact"]
        yield (
            f"the plasma touches the wall at R = {r:.3f} m, Z = {z:.3f} m, so none of the x_points "
            "is on its boundary. Add isoflux pairs from one of them to points inside the wall"
        )
    if values.get("worst_miss", 0) > LARGE_MISS * values["minor_radius"]:
        limits = limits_reached(coils, [*values["coil_currents"].values()])
        yield (
            f"the coils do not reach every target. The worst is {values['worst_target']}, which "
            f"is missed by {values['worst_miss']:.3g} m{limits}"
        )


def analyse(case: EquilibriumCase, history: Plain) -> Results:
    values: dict[str, Any] = {name: column[-1].tolist() for name, column in history.items()}
    counts = values.keys() & {"rings", "cells", "nodes", "iterations"}
    values |= {name: int(values[name]) for name in counts} | _errors(history)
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
    if case.free_boundary:
        _with_coils(case, values)

    shown = {key: _shown(values[key]) for key in LABELS if values.get(key, []) != []}
    for key in shown:
        if (error := values.get(f"{key}_error", 0)) > 0 and error > 1e-12 * np.max(
            np.abs(values[key])
        ):
            shown[key] += _spread(error)
    if "geqdsk" in values and not (case.output.exact_flux or case.free_boundary):
        shown["geqdsk"] += f"; {beyond_the_grid(case)}"
    table = [["result", "value"], *([LABELS[key], text] for key, text in shown.items())]
    for name, current in values.get("coil_currents", {}).items():
        error = values.get("coil_current_errors", {}).get(name)
        table.append([f"current in {name} (A)", f"{current:.6g}{_spread(error) if error else ''}"])
    return Results(values, table, list(_warnings(case, values)))


def _spread(error: float) -> str:
    return f" ± {float(f'{error:.1g}'):g}"


def _shown(value: Any) -> str:
    if value is None:
        return "unknown"
    if isinstance(value, list):
        return ("; " if isinstance(value[0], list) else ", ").join(
            _shown(x if isinstance(x, list) else round(x, 8) + 0.0) for x in value
        )
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.5g}" if isinstance(value, float) else str(value)
