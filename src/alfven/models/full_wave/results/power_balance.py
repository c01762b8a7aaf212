"""The results that come from the first map: power, deposition, beam width and probes."""

from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.full_wave.results.heating import beam_planes, deposition_range
from alfven.models.full_wave.setup.problem import Plan

BALANCED = 0.02
SHOWN = (
    "power_in",
    "absorbed_at_resonance",
    "power_absorbed",
    "power_out",
    "optical_depth",
    "optical_depth_closed_form",
    "deposition_centre",
    "deposition_width",
)


def add(
    plan: Plan, sums: dict[str, Any], values: dict[str, Any], warnings: list[str]
) -> list[list[str]]:
    """Adds to the results and the warnings, and returns a table for a heating run."""
    antenna = plan.case.source
    sums = {name: np.array(one) for name, one in sums.items()}
    collisions, resonance = sums["absorbed"]
    out, back = sums["outflow"].sum(), sums["outflow"][antenna.axes[0], int(antenna.sign < 0)]
    missing = 1 - (collisions + resonance + out) / antenna.power
    values |= {
        "map_frequency": plan.maps[0],
        "power_in": antenna.power,
        "power_absorbed": collisions + resonance,
        "absorbed_at_resonance": resonance,
        "power_out": out,
        "power_returned": back,
        "power_imbalance": missing,
    }
    if abs(missing) > BALANCED and any(any(axis.layers) for axis in plan.mesh.axes):
        warnings.append(
            f"the power at {plan.maps[0] / 1e9:.4g} GHz is out of balance by {abs(missing):.0%}. "
            "Either the field is not steady, so raise time.end, or the antenna's own wave is cut "
            "by metal, plasma or the box"
        )
    if sums["deposition_moments"][0] > 1e-6 * antenna.power:
        values |= _deposition(plan, sums["deposition"], sums["deposition_moments"])
    if plan.heated and out > back:
        values["optical_depth"] = -np.log((out - back) / antenna.power)
    if plan.heated and plan.case.mode:
        depths = plan.sightline.optical_depths(plan.case.mode, plan.heated) or ()
        values |= dict(
            zip(("optical_depth_closed_form", "optical_depth_wkb"), depths, strict=False)
        )
    if antenna.pattern != "plane":
        values |= _beam(plan, sums["beam_moments"])
    if len(probes := sums["probes"]):
        values["probe_field"] = np.sqrt((probes**2).sum(axis=(1, 2)))
    rows = [[name.replace("_", " "), f"{values[name]:.5g}"] for name in SHOWN if name in values]
    return [["result", "value"], *rows]


def _spread(moments: Floats) -> tuple[Floats, Floats]:
    """The mean and the rms width, from sums of the powers 0, 1 and 2 along the last axis."""
    mean, square = np.moveaxis(moments[..., 1:] / np.maximum(moments[..., :1], 1e-300), -1, 0)
    return mean, np.sqrt(np.maximum(square - mean**2, 0))


def _deposition(plan: Plan, power: Floats, moments: Floats) -> dict[str, Any]:
    edges = np.linspace(*deposition_range(plan), len(power) + 1)
    centre, width = _spread(moments)
    values = {
        "deposition_at": (edges[1:] + edges[:-1]) / 2,
        "deposition": power / np.diff(edges),
        "deposition_centre": centre,
        "deposition_width": width,
    }
    if keys := plan.case.equilibrium:
        equilibrium, psi_n = plan.plasma.equilibrium, np.linspace(0, 1, 41) ** 2
        volumes = np.array([0, *(equilibrium.surface(float(one)).volume for one in psi_n[1:])])
        roots = np.interp(edges, equilibrium.label(keys.label, psi_n), np.sqrt(volumes))
        shells = np.diff(roots**2)
        values["deposition_density"] = power / np.where(shells > 0, shells, np.nan)
    return values


def _beam(plan: Plan, moments: Floats) -> dict[str, Any]:
    """The beam's centre and width: twice the rms of |E|^2, which is a Gaussian's radius w."""
    axis = plan.mesh.axes[plan.case.source.axes[0]]
    centre, rms = _spread(moments)
    values = {"beam_at": axis.at(np.array(beam_planes(plan)))}
    for side, name in enumerate(("", "_second")[: plan.mesh.dimensions - 1]):
        values |= {f"beam_centre{name}": centre[:, side], f"beam_width{name}": 2 * rms[:, side]}
    return values
