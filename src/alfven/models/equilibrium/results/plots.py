"""The figures of a run."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.ticker import MaxNLocator
from matplotlib.tri import Triangulation

from alfven.array_types import Floats
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.results.machine_plot import machine_figure
from alfven.models.equilibrium.setup.grid import Grid, nodes_up_to
from alfven.models.figures import panels
from alfven.models.protocol import Plot
from alfven.output.plain import Plain
from alfven.output.run import Run

MOST_RINGS_DRAWN = 32
CLOSE_UP = 9
"""Half the width of the close-up, in ring spacings."""


def figures(case: EquilibriumCase, run: Run) -> Iterator[Plot]:
    if run.snapshot_steps:
        fields = run.plain_fields
        row = run.plain_history.isel(
            time=int(np.argmax(run.columns["step"] == fields.attrs["step"]))
        )
        if case.free_boundary:
            yield machine_figure(case, fields, row)
        else:
            points = np.array([fields["node_r"], fields["node_z"]])
            grid = Grid(int(row["rings"]), int(fields["node_ring"][-1]), points)
            mesh = _triangles(grid)
            yield _disk(mesh, fields) if case.disk else _surfaces(grid, mesh, fields)
            yield _grid(grid, mesh, ("$x$", "$y$") if case.disk else ("$R$ (m)", "$Z$ (m)"))
        if "q" in fields:
            yield _profiles(fields, float(row["z_axis"]))
    yield _convergence(case, run.plain_history)


def _triangles(grid: Grid) -> Triangulation:
    round_each = grid.neighbours
    own = np.broadcast_to(np.arange(len(round_each))[:, None], round_each.shape)
    triangles = np.stack([own, round_each, np.roll(round_each, -1, axis=1)], axis=-1)
    r, z = grid.points
    return Triangulation(r, z, triangles[(triangles[..., 1:] > own[..., None]).all(axis=-1)])


def _ring(grid: Grid, k: int) -> Floats:
    """The nodes of ring k, with the first again at the end."""
    return grid.points[:, nodes_up_to(k - 1) + np.arange(6 * k + 1) % (6 * k)]


def _frame(axes: Axes, title: str, labels: tuple[str, str]) -> None:
    axes.use_sticky_edges = False
    axes.set(aspect="equal", title=title, xlabel=labels[0], ylabel=labels[1])


def _disk(mesh: Triangulation, fields: Plain) -> Plot:
    figure, both = panels(2, height=4.0)
    for axes, name, title in zip(both, ("psi", "source"), ("$u$", r"$\nabla^2 u$"), strict=True):
        values = fields[f"node_{name}"]
        filled = axes.tripcolor(mesh, values, cmap="RdBu_r", norm=CenteredNorm(), shading="gouraud")
        figure.colorbar(filled)
        _frame(axes, title, ("$x$", "$y$"))
    return Plot("surfaces", "The solution and its source.", figure)


def _surfaces(grid: Grid, mesh: Triangulation, fields: Plain) -> Plot:
    width, height = np.ptp(grid.points, axis=1)
    figure, (flux, current) = panels(2, height=float(np.clip(3.4 * height / width + 0.7, 2.5, 7)))
    psi, density = fields["node_psi"], fields["node_source"] / 1e6
    figure.colorbar(flux.tripcolor(mesh, psi, shading="gouraud"), label=r"$\psi$ (Wb/rad)")
    psi_n = (psi - psi[0]) / (psi[nodes_up_to(grid.closed_rings - 1)] - psi[0])
    flux.tricontour(mesh, psi_n, np.linspace(0.1, 0.9, 9), colors="white", linewidths=0.6)
    flux.plot(*grid.points[:, 0], "w+")
    colours = "magma" if density[0] > 0 else "magma_r"
    filled = current.tripcolor(mesh, density, cmap=colours, shading="gouraud")
    figure.colorbar(filled, label=r"$j_\phi$ (MA/m$^2$)")
    for axes, title in ((flux, "flux surfaces"), (current, "current density")):
        axes.plot(*_ring(grid, grid.closed_rings), color="tab:red", linewidth=1)
        _frame(axes, title, ("$R$ (m)", "$Z$ (m)" if axes is flux else ""))
    caption = "Surfaces at tenths of the flux, and the current. The last closed ring is red."
    return Plot("surfaces", caption, figure)


def _grid(grid: Grid, mesh: Triangulation, labels: tuple[str, str]) -> Plot:
    figure, (whole, centre, edge) = panels(3, 3, 4.2)
    boundary, title = _ring(grid, grid.closed_rings), f"{len(mesh.x):,} nodes"
    if (stride := -(-grid.closed_rings // MOST_RINGS_DRAWN)) == 1:
        whole.triplot(mesh, color="0.3", linewidth=0.2)
    else:
        title += f"; one ring in {stride}"
        for k in np.flatnonzero(np.arange(grid.rings + 1) % stride == grid.closed_rings % stride):
            if k:
                whole.plot(*_ring(grid, int(k)), color="0.3", linewidth=0.4)
    whole.plot(*boundary, color="tab:red", linewidth=1)
    _frame(whole, title, labels)

    half = min(CLOSE_UP, grid.rings / 2) * grid.spacing
    for axes, (r, z), place in (
        (centre, grid.points[:, 0], "round the axis"),
        (edge, boundary[:, 0], "where the rings start"),
    ):
        near = (abs(grid.points.T - [r, z]) < 2 * half).all(axis=1)[mesh.triangles].any(axis=1)
        axes.triplot(mesh.x, mesh.y, mesh.triangles[near], color="0.3", linewidth=0.4)
        axes.plot(*boundary, color="tab:red", linewidth=1)
        axes.set(xlim=(r - half, r + half), ylim=(z - half, z + half))
        _frame(axes, place, labels)
    return Plot("grid", "The grid, with its last closed ring in red, and two close-ups.", figure)


def _profiles(fields: Plain, height: float) -> Plot:
    figure, (q, pressure, current) = panels(3, 3, 3.0)
    q.plot(fields["psi_n"], fields["q"])
    q.set(xlabel=r"$\psi_N$", ylabel="$q$", xlim=(0, 1))
    pressure.plot(fields["psi_n"], fields["pressure"] / 1e3)
    pressure.set(xlabel=r"$\psi_N$", ylabel="pressure (kPa)", xlim=(0, 1))
    midplane = fields.isel(z=int(abs(fields["z"] - height).argmin()))
    current.plot(midplane["r"], midplane["current_density"] / 1e6)
    current.set(xlabel="$R$ (m)", ylabel=r"$j_\phi$ (MA/m$^2$)")
    caption = "The safety factor, the pressure, and the current at the height of the axis."
    return Plot("profiles", caption, figure)


def _convergence(case: EquilibriumCase, history: Plain) -> Plot:
    figure, (axes,) = panels(1, height=3.2)
    if "max_error" in history:
        rings = history["rings"]
        for name, label in (("max_error", "hexagonal"), ("polar_max_error", "polar")):
            if name in history:
                axes.loglog(rings, history[name], "o-", label=label)
        order = 2 if case.disk else case.grid.order
        ideal = history["max_error"][0] * (rings[0] / rings) ** order
        axes.loglog(rings, ideal, "--", color="0.5", label=f"order {order}")
        axes.set(xlabel="rings", ylabel="largest error")
        axes.set_xticks(rings, [f"{count:g}" for count in rings])
        axes.set_xticks([], minor=True)
    else:
        steps, size = history["step"], "cells" if case.free_boundary else "rings"
        rings = history[size]
        if case.grid.order == 2:
            axes.semilogy(steps, history["move"], "o-", label="move of the nodes, in ring spacings")
        for name in ("q0", "q95"):
            change = abs(np.diff(history[name]) / history[name][1:])
            axes.semilogy(steps[1:], change, "^-", label=f"relative change of {name}")
        axes.semilogy(steps, history["residual"], "s-", label="last change of the flux")
        for step in steps[1:][np.diff(rings) > 0]:
            axes.axvline(step - 0.5, color="0.7", linestyle=":")
        axes.set(xlabel="step" + f"; the {size} double at a dotted line" * bool(np.ptp(rings)))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return Plot("convergence", "How the solve converged.", figure)
