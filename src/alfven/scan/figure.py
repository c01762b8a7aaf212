"""scan.png: the chief results against the first key that is varied."""

import io
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from alfven.models.figures import panels, plain, some
from alfven.output.directory import PLOT_MAKER
from alfven.scan.table import Point, entries, shown

MOST_LINES = 10
SETTLED = ("converged", "saturated")
"""Results that say whether the others can be trusted."""

Line = list[tuple[Any, float, bool]]


def draw(points: Sequence[Point], results: Mapping[str, str | None], together: bool) -> bytes:
    """Draw scan.png. `results` maps each result to the one that labels its entries, if any."""
    key, *others = points[0].values
    numeric = all(type(point.values[key]) in (int, float) for point in points)
    figure, all_axes = panels(len(results))
    for axes, (name, labels) in zip(all_axes, results.items(), strict=True):
        lines: dict[str, Line] = defaultdict(list)
        for point in points:
            x = point.values[key] if numeric else plain(shown(point.values[key]))
            fixed = [f"{k} = {shown(point.values[k])}" for k in others if not together]
            for entry, value, settled in _numbers(point, name, labels):
                lines[plain(", ".join(filter(None, [*fixed, entry])))].append((x, value, settled))
        _draw_lines(axes, lines, numeric)
        axes.set(xlabel=plain(key), ylabel=plain(name))
    xs = [point.values[key] for point in points]
    for axes in all_axes if numeric and 0 < 30 * min(xs) < max(xs) else ():
        axes.set_xscale("log")
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=130, metadata={"Software": PLOT_MAKER})
    return image.getvalue()


def _numbers(point: Point, name: str, labels: str | None) -> list[tuple[str, float, bool]]:
    """For each entry of a result: its label, its value, and whether that has converged."""
    found = dict(entries("", point.results))
    numbers: list[tuple[str, float, bool]] = []
    first, *more = (labels or "").split(" ")
    names = [first, *(one for one in more if len(set(point.results.get(one, ()))) > 1)]
    for column, value in found.items():
        if column != name and not column.startswith((f"{name}[", f"{name}.")):
            continue
        index = "[" + column.partition("[")[2] if "[" in column else ""
        label = column if column != name else ""
        if labels and found.get(first + index) is not None:
            label = ", ".join(_label(one, found[one + index]) for one in names)
            if any(label == earlier for earlier, _, _ in numbers):
                label += f" {index}"
        settled = all(found.get(flag + index, found.get(flag, True)) for flag in SETTLED)
        # A 0 without a finite error stands for no value, as for the frequency of a stable ky.
        known = isinstance(value, int | float) and (
            value or found.get(f"{name}_error{index}", 0) is not None
        )
        numbers.append((label, value if known else math.nan, settled))
    return numbers


def _label(name: str, value: object) -> str:
    return f"{name} = {value:g}" if isinstance(value, float) else str(value)


def _draw_lines(axes: Axes, lines: Mapping[str, Line], numeric: bool) -> None:
    labels = list(lines)
    for index in some(len(labels), MOST_LINES) if labels else ():
        line = lines[labels[index]]
        xs, ys, settled = zip(
            *(sorted(line, key=lambda at: at[0]) if numeric else line), strict=True
        )
        (drawn,) = axes.plot(xs, ys, "o-" if numeric else "o", label=labels[index] or None)
        doubtful = [(x, y) for x, y, good in zip(xs, ys, settled, strict=True) if not good]
        if doubtful:
            axes.plot(*zip(*doubtful, strict=True), "o", color=drawn.get_color(), mfc="white")
            axes.set_title("open points have not converged", fontsize="small", loc="right")
    if any(labels):
        title = f"{MOST_LINES} of {len(labels)}" if len(labels) > MOST_LINES else None
        axes.legend(fontsize="x-small", title=title)
