"""The figures of a run."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.tri import Triangulation

from alfven.models.equilibrium.case import EquilibriumCase
from alfven.models.equilibrium.grid import Grid
from alfven.models.equilibrium.sadourny import Operator
from alfven.models.figures import panels
from alfven.models.protocol import Plot
from alfven.output.run import Run

MOST_RINGS_DRAWN = 72


def figures(case: EquilibriumCase, run: Run) -> Iterator[Plot]:
    if run.snapshot_steps:
        yield _cross_sections(
            case, run.fields, int(run.columns["rings"][run.columns["step"] == run.fields.step][0])
        )
        if "q" in run.fields:
            yield _profiles(run.fields)
    yield _convergence(run.history)


def _cross_sections(case: EquilibriumCase, fields: xr.Dataset, closed: int) -> Plot:
    ring, r, z, psi = (fields[f"node_{name}"].values for name in ("ring", "r", "z", "psi"))
    rings = int(ring[-1])
    round_each = Operator(Grid(closed, rings, np.array([r, z])), False, False).neighbours
    own = np.broadcast_to(np.arange(len(r))[:, None], round_each.shape)
    triangles = np.stack([own, round_each, np.roll(round_each, -1, axis=1)], axis=-1)
    mesh = Triangulation(r, z, triangles[(triangles[..., 1:] > own[..., None]).all(axis=-1)])
    figure, (grid, flux, source) = panels(
        3, 3, float(np.clip(2.6 * np.ptp(z) / np.ptp(r) + 1, 2.5, 7))
    )

    if rings <= MOST_RINGS_DRAWN:
        grid.triplot(mesh, color="0.3", linewidth=0.15)
    else:
        for k in range(rings, 0, -(rings // 24)):
            _draw_ring(grid, r[ring == k], z[ring == k], color="0.3", linewidth=0.4)
    grid.set_title(f"grid: {len(r):,} nodes")
    filled = flux.tricontourf(mesh, psi, 40, cmap="viridis")
    if not case.disk:
        levels = np.sort(psi[0] + (psi[ring == closed][0] - psi[0]) * np.linspace(0.1, 0.9, 9))
        flux.tricontour(mesh, psi, levels, colors="white", linewidths=0.6, linestyles="solid")
        for axes in (grid, flux):
            _draw_ring(axes, r[ring == closed], z[ring == closed], color="tab:red", linewidth=1)
        flux.plot(r[0], z[0], "w+")
    figure.colorbar(
        filled, label="$u$" if case.disk else r"$\psi$ (Wb/rad)", shrink=0.7, format="%.3g"
    )
    filled = source.tripcolor(mesh, fields["node_source"].values, cmap="magma", shading="gouraud")
    figure.colorbar(
        filled, label=r"$\nabla^2 u$" if case.disk else r"$j_\phi$ (A/m$^2$)", shrink=0.7
    )
    flux.set_title("solution" if case.disk else "flux surfaces")
    source.set_title("source" if case.disk else "current density")
    for axes in (grid, flux, source):
        axes.use_sticky_edges = False
        axes.set(aspect="equal", xlabel="$x$" if case.disk else "$R$ (m)")
    grid.set_ylabel("$y$" if case.disk else "$Z$ (m)")
    caption = "The grid, the solution and its source."
    if not case.disk:
        caption = "The grid with its last closed ring in red, flux surfaces, and the current."
    return Plot("surfaces", caption, figure)


def _draw_ring(axes: Axes, r: np.ndarray, z: np.ndarray, color: str, linewidth: float) -> None:
    axes.plot(np.append(r, r[0]), np.append(z, z[0]), color=color, linewidth=linewidth)


def _profiles(fields: xr.Dataset) -> Plot:
    figure, all_axes = panels(3, 3, 3.0)
    for axes, name, label in zip(
        all_axes, ("q", "pressure"), ("$q$", "pressure (Pa)"), strict=False
    ):
        axes.plot(fields["psi_n"], fields[name])
        axes.set(xlabel=r"$\psi_N$", ylabel=label, xlim=(0, 1))
    midplane = fields["current_density"].sel(z=float(fields["node_z"][0]), method="nearest")
    all_axes[2].plot(midplane["r"], midplane)
    all_axes[2].set(xlabel="$R$ (m)", ylabel=r"$j_\phi$ (A/m$^2$)")
    return Plot(
        "profiles", "The safety factor, the pressure, and the current through the axis.", figure
    )


def _convergence(history: xr.Dataset) -> Plot:
    figure, (axes,) = panels(1, height=3.2)
    if "max_error" in history:
        for name, label in (("max_error", "hexagonal"), ("polar_max_error", "polar")):
            if name in history:
                axes.loglog(history["rings"], history[name], "o-", label=label)
        axes.set(xlabel="rings", ylabel="largest error")
    else:
        axes.semilogy(
            history["step"], history["move"], "o-", label="move of the nodes, in ring spacings"
        )
        axes.semilogy(history["step"], history["residual"], "s-", label="last change of the flux")
        axes.set(xlabel="step")
    axes.legend()
    return Plot("convergence", "How the solve converged.", figure)
