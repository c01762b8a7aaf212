"""What the models' figures share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def panels(count: int = 1, columns: int = 2, height: float = 3.8) -> tuple[Figure, list[Axes]]:
    """A figure of the report's width, filled row by row. `height` is a row's, in inches."""
    rows, columns = -(-count // columns), min(count, columns)
    figure = Figure(figsize=(7 if count == 1 else 10, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def some(count: int, most: int = 8) -> list[int]:
    """Evenly spread indices below `count`, with the first and the last."""
    return sorted({round(index) for index in np.linspace(0, count - 1, min(count, most))})
