"""The figure of a free boundary: coils, wall, surfaces and targets, and the coils' currents."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from alfven.array_types import Floats
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.setup.machine import Machine
from alfven.models.equilibrium.setup.targets import Targets
from alfven.models.figures import panels, plain
from alfven.models.protocol import Plot
from alfven.output.plain import Plain

MOST_NAMES = 40
"""With more coils than this, they are drawn without their names."""


def machine_figure(case: EquilibriumCase, fields: Plain, row: Plain) -> Plot:
    """`row` is that of the history at the snapshot's step."""
    assert case.free_boundary
    machine, targets = Machine(case), Targets.of(case.free_boundary)
    figure, (section, bars) = panels(2, height=7.0)
    currents = row["coil_current"] * [coil.turns for coil in machine.coils]
    colours = ["tab:red" if current > 0 else "tab:blue" for current in currents]
    _surfaces(section, fields, row)
    _coils(section, machine, colours)
    if machine.wall is not None:
        section.plot(*machine.wall.T, color="black", linewidth=1.8, label="wall")
    section.plot(*machine.edge.T, color="0.6", linestyle=":", linewidth=0.8, label="box")
    for points, mark, label in (
        (targets.nulls, "x", "X-points"),
        (targets.pairs, ".", "equal flux"),
    ):
        if len(points):
            section.plot(*points.reshape(-1, 2).T, mark, color="tab:green", label=f"{label} asked")
    section.use_sticky_edges = False
    section.set(
        aspect="equal", xlabel="$R$ (m)", ylabel="$Z$ (m)", title="coils, wall and surfaces"
    )
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    _currents(bars, machine, currents, colours)
    caption = (
        "Surfaces at tenths of the plasma's flux, and on outwards in steps of a fifth. "
        "Red coils carry their current along phi, and blue ones against it."
    )
    return Plot("surfaces", caption, figure)


def _surfaces(axes: Axes, fields: Plain, row: Plain) -> None:
    r, z = fields["r"], fields["z"]
    psi_n = (fields["psi"] - row["psi_axis"]) / (row["psi_boundary"] - row["psi_axis"])
    axes.fill(fields["boundary_r"], fields["boundary_z"], color="moccasin", label="plasma")
    levels = np.concatenate([np.arange(-10, 0, 2), np.arange(1, 10), np.arange(12, 42, 2)]) / 10
    axes.contour(r, z, psi_n, levels, colors="0.5", linewidths=0.5, linestyles="solid")
    axes.contour(r, z, psi_n, [1], colors="darkorange", linewidths=1.3)
    axes.plot(row["r_axis"], row["z_axis"], "k+")


def _coils(axes: Axes, machine: Machine, colours: list[str]) -> None:
    least = 0.01 * np.ptp(np.vstack([machine.edge, machine.middles]), axis=0).max()
    sizes, middle = np.maximum(machine.sizes, least), machine.room[:, 0].mean()
    for coil, size, colour in zip(machine.coils, sizes, colours, strict=True):
        corner = coil.r - size[0] / 2, coil.z - size[1] / 2
        axes.add_patch(Rectangle(corner, *size, facecolor=colour, edgecolor="black", zorder=3))
        if len(machine.coils) <= MOST_NAMES:
            side = 1 if coil.r > middle else -1
            place = coil.r + side * (size[0] + least) / 2, coil.z
            align, halo = "left" if side > 0 else "right", [withStroke(linewidth=2, foreground="w")]
            name = plain(coil.name)
            axes.text(*place, name, size=8, va="center", ha=align, zorder=4, path_effects=halo)
    axes.margins(0.14, 0.04)


def _currents(axes: Axes, machine: Machine, currents: Floats, colours: list[str]) -> None:
    places = np.arange(len(currents))
    axes.barh(places, currents / 1e3, color=colours)
    for circuit in machine.circuits:
        for index in circuit.members:
            limits = np.array([circuit.least, circuit.most]) * machine.coils[index].turns
            near = limits[abs(limits) < 1.5 * abs(currents).max()]
            axes.plot(near / 1e3, [index] * len(near), "k|", markersize=14)
    if len(places) <= MOST_NAMES:
        axes.set_yticks(places, [plain(coil.name) for coil in machine.coils])
    axes.invert_yaxis()
    axes.set(xlabel="current times turns (kA); a stroke is a limit", title="coil currents")
