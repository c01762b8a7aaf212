"""The last f of the chosen cells, summed over the axes that are not shown."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from alfven.array_types import Floats
from alfven.models.figures import panels, some
from alfven.models.hybrid_vlasov.keys.population import BLOCK, Population
from alfven.models.hybrid_vlasov.results.plots.view import KM, View
from alfven.models.protocol import Plot
from alfven.numerics.box import MOST_POINTS
from alfven.output.stored import Stored
from alfven.parallel.subdomain import AXES

VALUES_AT_ONCE = 2**18
MOST_CELLS = 3
DECADES = 4
PAIRS = (0, 1), (0, 2), (1, 2)


def _batches(stored: Stored, ions: Population) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Positions and velocities as [value, axis], and f."""
    prefix = f"particles/{ions.name}/"
    names = [f"{prefix}{record}/{axis}" for record in ("position", "momentum") for axis in AXES]
    (count,) = stored.shapes.get(prefix + "f", (0,))
    for first in range(0, count, VALUES_AT_ONCE):
        block = [first], [min(VALUES_AT_ONCE, count - first)]
        table = np.column_stack([stored.read(name, *block) for name in (*names, prefix + "f")])
        yield table[:, :3], table[:, 3:6] / ions.mass, table[:, 6]


def _places(stored: Stored, ions: Population) -> Floats:
    """The positions of the cells, whose values follow each other."""
    parts = [
        x[np.diff(x, axis=0, prepend=np.inf).any(axis=1)] for x, _, _ in _batches(stored, ions)
    ]
    return np.unique(np.concatenate([np.empty((0, 3)), *parts]), axis=0)


def _edges(ions: Population, axis: int) -> Floats:
    low, high = ions.velocity.ranges[axis]
    return np.linspace(low, high, BLOCK * ions.velocity.blocks[axis] + 1)


def projections(stored: Stored, ions: Population, place: Floats) -> list[Floats]:
    """One cell's integral of f over the third velocity, for each of `PAIRS`."""
    edges = [_edges(ions, axis) for axis in range(3)]
    sums: list[Floats] = [np.zeros((len(edges[a]) - 1, len(edges[b]) - 1)) for a, b in PAIRS]
    for x, v, f in _batches(stored, ions):
        here = (x == place).all(axis=1)
        for index, (a, b) in enumerate(PAIRS):
            weights, bins = f[here] * ions.velocity.spacing[3 - a - b], (edges[a], edges[b])
            sums[index] += np.histogram2d(v[here, a], v[here, b], bins, weights=weights)[0]
    return sums


def _draw(axes: Axes, edges: list[Floats], values: Floats, label: str) -> None:
    """Draw a projection of f, without its empty margins."""
    scale = LogNorm(values.max() / 10**DECADES, values.max())
    shown = np.ma.masked_less(values, values.max() / 10**DECADES)
    x, y = (along / KM for along in edges)
    mesh = axes.pcolormesh(x, y, shown.T, norm=scale, cmap="magma_r")
    i, j = shown.nonzero()
    axes.set(xlim=(x[i.min()], x[i.max() + 1]), ylim=(y[j.min()], y[j.max() + 1]))
    axes.figure.colorbar(mesh, cax=axes.inset_axes((1.03, 0, 0.04, 1)), label=label)


def _distributions(view: View, stored: Stored, cells: list[tuple[Population, Floats]]) -> Plot:
    figure, all_axes = panels(3 * len(cells), 3, height=2.9)
    for row, (ions, place) in enumerate(cells):
        three = all_axes[3 * row : 3 * row + 3]
        for axes, pair, values in zip(three, PAIRS, projections(stored, ions, place), strict=True):
            _draw(axes, [_edges(ions, axis) for axis in pair], values, "")
            across, up = (f"$v_{AXES[axis]}$ (km/s)" for axis in pair)
            axes.set(xlabel=across, ylabel=up, aspect="equal")
        limits = np.array([(axes.get_xlim(), axes.get_ylim()) for axes in three])
        sides = np.ptp(limits, axis=2).max() * np.array([-0.5, 0.5])
        for axes, (x, y) in zip(three, limits.mean(axis=2), strict=True):
            axes.set(xlim=x + sides, ylim=y + sides)
        where = ", ".join(f"{AXES[axis]} = {place[axis] / KM:.5g}" for axis in view.axes)
        three[1].set_title(f"{ions.name} at {where} km", fontsize="medium")
    caption = f"f at t = {stored.time:.4g} s, integrated over the third velocity, in s^2 / m^5."
    return Plot("distributions", caption, figure)


def _phase_space(view: View, stored: Stored, ions: Population, places: Floats) -> Plot:
    (axis,) = view.axes
    x = places[some(len(places), MOST_POINTS), axis]
    along = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
    cells = np.histogram(places[:, axis], along)[0][:, None]
    figure, all_axes = panels(3, 1, height=2.5)
    for component, axes in enumerate(all_axes):
        edges = along, _edges(ions, component)
        total = sum(
            np.histogram2d(position[:, axis], v[:, component], edges, weights=f)[0]
            for position, v, f in _batches(stored, ions)
        )
        area = np.prod(np.delete(ions.velocity.spacing, component))
        _draw(axes, list(edges), total * area / cells, "s / m$^4$")
        axes.set(xlabel=f"${AXES[axis]}$ (km)", ylabel=f"$v_{AXES[component]}$ (km/s)")
    caption = f"f of {ions.name} at t = {stored.time:.4g} s, integrated over the other velocities."
    return Plot("phase_space", caption, figure)


def figures(view: View) -> Iterator[Plot]:
    with Stored(view.files[-1]) as stored:
        found = [(ions, _places(stored, ions)) for ions in view.populations]
        if not (found := [(ions, places) for ions, places in found if len(places)]):
            return
        if len(view.axes) == 1 and len(found[0][1]) > 2 * MOST_CELLS:
            yield _phase_space(view, stored, *found[0])
        most = max(MOST_CELLS // len(found), 1)
        cells = [(ions, places[i]) for ions, places in found for i in some(len(places), most)]
        yield _distributions(view, stored, cells)
