"""The figures of a run."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LogNorm

from alfven.array_types import Floats
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.results.ledger import POWER_SINKS
from alfven.models.figures import curve, logarithmic, panels
from alfven.models.protocol import Plot
from alfven.output.plain import Plain
from alfven.output.run import Run


def figures(case: EdgeCase, run: Run) -> Iterator[Plot]:
    if run.snapshot_steps:
        yield from _maps(case, run.plain_fields)
        yield _targets(run.plain_fields)
    yield _balance(case, run.plain_history)


def _map(axes: Axes, corners: Floats, values: Floats, label: str) -> None:
    present = np.isfinite(values.ravel())
    corners, values = corners[present], values.ravel()[present]
    top = values.max() or 1
    norm = LogNorm(min(max(values.min(), top / 1e5), top / 2), top, clip=True)
    cells = PolyCollection(list(corners), array=values, norm=norm, cmap="inferno")
    cells.set_edgecolor("face")
    axes.add_collection(cells)
    axes.autoscale(tight=True)
    axes.figure.colorbar(cells, ax=axes, label=label, shrink=0.8)


def _maps(case: EdgeCase, fields: Plain) -> Iterator[Plot]:
    axes_first = np.array([fields[f"corner_{name}"] for name in case.coordinates])
    corners = axes_first.reshape(2, 4, -1).T[:, [0, 1, 3, 2]]
    names = [one.element for one in case.species]
    maps = {
        "$n_e$ (m$^{-3}$)": fields["ne"],
        "$T_e$ (eV)": fields["Te"],
        f"{names[0]} atoms (m$^{{-3}}$)": fields[f"n_{names[0]}"][0],
        "radiation (W m$^{-3}$)": sum(fields[f"radiation_{name}"] for name in names),
    }
    for name, caption, shown in _views(case, fields, corners):
        figure, all_axes = panels(4, height=2.8 if case.slab else 5 if name == "plasma" else 3.8)
        low, high = shown.min(axis=0), shown.max(axis=0)
        margin = 0 if case.slab else 0.04 * (high - low).min()
        (left, bottom), (right, top) = low - margin, high + margin
        for axes, (label, values) in zip(all_axes, maps.items(), strict=True):
            _map(axes, corners, values, label)
            _outlines(axes, fields)
            x, y = (f"{axis if case.slab else axis.upper()} (m)" for axis in case.coordinates)
            axes.set(xlabel=x, ylabel=y, xlim=(left, right), ylim=(bottom, top))
            axes.set_aspect("auto" if case.slab else "equal")
        yield Plot(name, caption, figure)


def _views(case: EdgeCase, fields: Plain, corners: Floats) -> Iterator[tuple[str, str, Floats]]:
    """Each view's name and caption, and the points that it must show."""
    wall = [np.column_stack([fields["wall_r"], fields["wall_z"]])] if "wall_r" in fields else []
    yield "plasma", "The whole plasma.", np.vstack([corners.reshape(-1, 2), *wall])
    if case.slab:
        return
    grid = corners.reshape(fields.sizes["row"], fields.sizes["column"], 4, 2)
    nx, double = grid.shape[1], "second_outer_position" in fields
    reach = nx // (6 if double else 4) + 1
    name = (
        "limiter" if fields.attrs.get("geometry", {}).get("topology") == "limited" else "divertor"
    )
    yield name, f"The {name}.", np.hstack([grid[:, :reach], grid[:, -reach:]]).reshape(-1, 2)
    if double:
        middle = grid[:, nx // 2 - reach : nx // 2 + reach]
        yield "second_divertor", "The divertor of the second X-point.", middle.reshape(-1, 2)


def _outlines(axes: Axes, fields: Plain) -> None:
    if "wall_r" in fields:
        axes.fill(fields["wall_r"], fields["wall_z"], fill=False, edgecolor="0.3", linewidth=1)
    if "separatrix_r" in fields:
        faces = np.array([fields["separatrix_r"], fields["separatrix_z"]]).T
        axes.add_collection(LineCollection(list(faces), colors="tab:cyan", linewidths=0.5))


def _targets(fields: Plain) -> Plot:
    figure, all_axes = panels(4, height=3)
    labels = {"ne": "$n_e$ (m$^{-3}$)", "heat_load": "heat load (W m$^{-2}$)"}
    labels |= {"Te": "$T_e$ (eV)", "Ti": "$T_i$ (eV)"}
    for axes, (name, label) in zip(all_axes, labels.items(), strict=True):
        for side in ("outer", "inner", "second_outer", "second_inner"):
            if f"{side}_position" in fields:
                profile = fields[f"{side}_position"], fields[f"{side}_{name}"]
                axes.plot(*profile, ".-", label=side.replace("_", " "))
        axes.set(xlabel="from the separatrix (m)", ylabel=label, ylim=(0, None))
    all_axes[0].legend()
    return Plot("targets", "Profiles along the targets.", figure)


def _balance(case: EdgeCase, history: Plain) -> Plot:
    figure, (left, right) = panels(2)
    last, steps = history.isel(time=-1), history["time"]
    sinks = {label: key for key, label in POWER_SINKS.items() if key != "power_radiated"}
    sinks |= {f"radiated by {one.element}": f"radiated_{one.element}" for one in case.species}
    left.barh(list(sinks), [float(last[key]) for key in sinks.values()])
    left.invert_yaxis()
    left.set(xlabel="power (W)")
    curve(right, steps, history["change"], "change in a step")
    curve(right, steps, abs(history["power_error"]), "error of the power balance")
    logarithmic(right, 14)
    right.set(xlabel="step")
    right.legend()
    return Plot("balance", "Where the power goes, and the way to the steady state.", figure)
