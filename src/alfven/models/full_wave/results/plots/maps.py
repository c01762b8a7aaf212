"""The wave's field, with the cut-offs and resonances drawn on it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from alfven.array_types import Floats
from alfven.models.figures import panels
from alfven.models.full_wave.antenna.metal import is_metal
from alfven.models.full_wave.setup.plasma.background import Coordinates
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.protocol import Plot

if TYPE_CHECKING:
    from alfven.output.run import Run

MOST_PIXELS = 1500
STYLES = {
    "O cut-off": ("tab:cyan", "-"),
    "upper X cut-off": ("tab:green", "-"),
    "lower X cut-off": ("tab:green", "--"),
    "upper hybrid": ("tab:pink", "--"),
    "cyclotron resonance": ("tab:red", "-."),
    "second harmonic": ("tab:red", ":"),
}


class _Picture:
    """A cut through the snapshot, on the nodes `indices` of the box."""

    def __init__(self, plan: Plan, frequency: float, density: Floats, indices: list[Any]) -> None:
        self.plan, self.indices = plan, indices
        self.nodes = [axis.first + i for axis, i in zip(plan.mesh.axes, indices, strict=True)]
        self.places = plan.mesh.places(self.nodes)
        calm = plan.plasma(*self.places)
        x, y = calm.stix(frequency)
        ratio = self.cut(density, squeeze=False) / np.where(calm.density > 0, calm.density, np.inf)
        self._x, self._y = np.squeeze(x * ratio), np.squeeze(y + 0 * ratio)
        self._bare_y = np.squeeze(calm.stix(frequency, shifted=False)[1] + 0 * ratio)

    def cut(self, values: Floats, squeeze: bool = True) -> Floats:
        picked = values[(None,) * (3 - values.ndim)][np.ix_(*self.indices[::-1])]
        return np.squeeze(picked) if squeeze else picked

    def layers(self) -> dict[str, Floats]:
        """Cut-off and resonance layers. Each lies where its values are 0."""
        x, y = self._x, self._y
        plasma = np.where(x > 0, 0, np.nan)
        layers = {"O cut-off": x - 1} if self.plan.case.waves != "X" else {}
        if y.any() and self.plan.case.waves != "O":
            layers |= {"upper X cut-off": x + y - 1 + plasma, "lower X cut-off": x - y - 1}
            layers["upper hybrid"] = x + y**2 - 1 + plasma
        layers |= {"cyclotron resonance": self._bare_y - 1, "second harmonic": 2 * self._bare_y - 1}
        return {name: one for name, one in layers.items() if (one > 0).any() and (one < 0).any()}


def field(plan: Plan, run: Run, has_map: bool) -> Plot:
    frequency = plan.maps[0] if plan.maps else plan.waveform.high
    has_map = has_map and run.summary["steps"] % plan.member_steps == 0
    stored = run.plain_snapshot(names=["E_real_0", "E_imag_0"] if has_map else "E")
    squares: dict[str, Any] = {}
    for name, one in stored.items():
        squares[name[-1]] = squares.get(name[-1], 0) + one**2
    size = np.sqrt(sum(squares.values()))
    density, label = run.plain_snapshot(names="density")["density"], "|E| (V/m)"
    mesh, centre = plan.mesh, plan.case.source.centre
    whole = [np.arange(0, a.inner, -(-a.inner // MOST_PIXELS)) for a in mesh.axes]
    if mesh.dimensions == 1:
        figure, (axes,) = panels()
        everything = [np.arange(axis.inner) for axis in mesh.axes]
        _line(axes, _Picture(plan, frequency, density, everything), squares, label)
    else:
        sides = [1, 2][: mesh.dimensions - 1]
        figure, all_axes = panels(len(sides), height=5.2 if len(sides) == 1 else 4)
        for axes, side in zip(all_axes, sides, strict=True):
            indices, fixed = list(whole), mesh.axes[3 - side]
            through = min(fixed.nearest(centre[3 - side]) - fixed.first, fixed.inner - 1)
            indices[3 - side] = np.array([through])
            _plane(axes, _Picture(plan, frequency, density, indices), size, side, label)
    when = f"Amplitude of E at {frequency / 1e9:.4g} GHz" if has_map else "E at the last step"
    which = ", in the last realisation" * (plan.members > 1)
    return Plot("field", f"{when}{which}, with cut-offs and resonances.", figure)


def _line(axes: Axes, picture: _Picture, squares: dict[str, Floats], label: str) -> None:
    x = picture.places[0].ravel()
    for axis, square in squares.items():
        colour = {"x": "0.6", "y": "black", "z": "tab:blue"}[axis]
        if square.any():
            axes.plot(x, np.sqrt(square), color=colour, linewidth=0.8, label=f"$E_{axis}$")
    for name, values in picture.layers().items():
        for number, i in enumerate(np.flatnonzero(values[:-1] * values[1:] < 0)[:8]):
            colour, style = STYLES[name]
            axes.axvline(x[i], color=colour, linestyle=style, label=None if number else name)
    axes.set(xlabel="x (m)", ylabel=label)
    if axes.lines:
        axes.legend(fontsize="small")


def _plane(axes: Axes, picture: _Picture, size: Floats, side: int, label: str) -> None:
    plan, values = picture.plan, picture.cut(size)
    x, y = picture.places[0].ravel(), picture.places[side].ravel()
    norm = PowerNorm(0.6, 0, max(float(np.quantile(values, 0.9995)), 1e-30))
    ends = x[0], x[-1], y[0], y[-1]
    shape = 1.0 if 0.25 < np.ptp(y) / np.ptp(x) < 3 else float(0.7 * np.ptp(x) / np.ptp(y))
    image = axes.imshow(values, "magma", norm, aspect=shape, origin="lower", extent=ends)
    axes.figure.colorbar(image, ax=axes, label=label, shrink=0.8)
    if plan.case.equilibrium:
        psi_n = Coordinates(plan.plasma, picture.places)["psi_n"]
        levels = np.linspace(0.2, 0.999, 5) ** 2
        axes.contour(x, y, np.squeeze(psi_n), levels, colors="0.6", linewidths=0.5)
    if (metal := np.squeeze(is_metal(plan, picture.nodes, 3 - side)))[1:, 1:].any():
        axes.contourf(x, y, metal, [0.5, 1.5], colors="silver")
    for name, layer in picture.layers().items():
        colour, style = STYLES[name]
        axes.contour(x, y, layer, [0], colors=colour, linestyles=style, linewidths=1.1)
        axes.plot([], [], color=colour, linestyle=style, label=name)
    axes.set(xlabel="x (m)", ylabel=f"{'xyz'[side]} (m)")
    if axes.lines:
        axes.legend(fontsize="small", loc="upper left")
