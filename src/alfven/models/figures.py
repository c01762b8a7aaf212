"""What the models' figures share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

Values = NDArray[np.float64]


def panels(count: int = 1, columns: int = 2, height: float = 3.8) -> tuple[Figure, list[Axes]]:
    """A figure of the report's width, filled row by row. `height` is a row's, in inches."""
    rows, columns = -(-count // columns), min(count, columns)
    figure = Figure(figsize=(7 if count == 1 else 10, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def some(count: int, most: int = 8) -> list[int]:
    """Evenly spread indices below `count`, with the first and the last."""
    return sorted({round(index) for index in np.linspace(0, count - 1, min(count, most))})


def curve(axes: Axes, time: Values, values: Values, label: str, style: str = "-") -> None:
    """Markers show a short history, where a line may have no two points to join."""
    marker = "." if len(time) < 10 and style != "." else ""
    axes.plot(time, values, style + marker, label=label, linewidth=1.3)


def logarithmic(axes: Axes, decades: int, floor: float = 0) -> None:
    """Shows at most so many decades, above the floor. With nothing there it stays linear."""
    values = np.concatenate([np.asarray(line.get_ydata()) for line in axes.lines])
    if len(values := values[values > floor]):
        axes.set_yscale("log", nonpositive="mask")
        axes.set_ylim(max(values.min(), values.max() / 10**decades) / 2, values.max() * 2)
