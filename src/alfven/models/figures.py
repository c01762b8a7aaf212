"""What the models' figures share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

from alfven.array_types import Floats


class Cut(NamedTuple):
    """Values on a line or a plane."""

    places: Sequence[Floats]
    """The coordinates along each of the cut's axes."""
    values: Floats
    """The values, with the first of the cut's axes as the last index."""


def panels(count: int = 1, columns: int = 2, height: float = 3.8) -> tuple[Figure, list[Axes]]:
    """A figure of the report's width, filled row by row. `height` is a row's, in inches."""
    rows, columns = -(-count // columns), min(count, columns)
    figure = Figure(figsize=(7 if count == 1 else 10, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def plain(text: object) -> str:
    """A user's text, escaped so that matplotlib finds no formula in it."""
    return str(text).encode(errors="replace").decode().replace("$", r"\$")


def some(count: int, most: int = 8) -> list[int]:
    """Evenly spread indices below `count`, with the first and the last."""
    return sorted({round(index) for index in np.linspace(0, count - 1, min(count, most))})


def curve(axes: Axes, time: Floats, values: Floats, label: str, style: str = "-") -> None:
    """Plot a history, with markers if it is so short that a line may have no two points to join."""
    marker = "." if len(time) < 10 and style != "." else ""
    axes.plot(time, values, style + marker, label=label, linewidth=1.3)


def logarithmic(axes: Axes, decades: int, floor: float = 0) -> None:
    """Use a log scale of at most `decades` above the floor. With nothing there it stays linear."""
    values = np.concatenate([np.asarray(line.get_ydata()) for line in axes.lines])
    if len(values := values[values > floor]):
        axes.set_yscale("log", nonpositive="mask")
        axes.set_ylim(max(values.min(), values.max() / 10**decades) / 2, values.max() * 2)


def colour_limit(values: Floats) -> float:
    """The top of a colour scale, which a few noisy points do not set."""
    finite = abs(values[np.isfinite(values)])
    return float(np.quantile(finite, 0.998) or finite.max()) if finite.any() else 1.0


def signed_map(axes: Axes, x: Floats, y: Floats, values: Floats, label: str, **style: Any) -> None:
    """A colour map, red above zero and blue below, with its colour bar."""
    norm = CenteredNorm(halfrange=abs(values).max() or 1)
    image = axes.pcolormesh(x, y, values, cmap="RdBu_r", norm=norm, **style)
    axes.figure.colorbar(image, ax=axes, label=label, shrink=0.85)
