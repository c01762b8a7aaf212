"""Fields and densities along a line, at a few times."""

from collections.abc import Iterator

import numpy as np
from matplotlib import colormaps

from alfven.models.figures import panels
from alfven.models.pic.results.plots.labels import length_label, moment, record_label
from alfven.models.pic.results.plots.view import View
from alfven.models.protocol import Plot

MOST_TIMES = 5


def figures(view: View) -> Iterator[Plot]:
    if not (names := view.fields + view.densities):
        return
    columns = 3 if len(names) > 4 else 2
    figure, all_axes = panels(len(names), columns, height=2.5 if len(names) > 2 else 3.8)
    for index in range(len(view.fields)):
        if index % 3:  # One scale for a vector, so that noise looks like noise.
            all_axes[index].sharey(all_axes[index - index % 3])
    steps = view.some_steps(MOST_TIMES)
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(steps))[::-1])
    for step, colour in zip(steps, colours, strict=True):
        with view.open(step) as stored:
            for axes, name in zip(all_axes, names, strict=True):
                if name in stored.shapes:
                    (places,), values = view.cut(stored, name)
                    label = moment(view.case, stored.time) if name == names[0] else ""
                    marker = "o" if len(places) == 1 else ""
                    axes.plot(places, values, color=colour, marker=marker, label=label)
    for axes, name in zip(all_axes, names, strict=True):
        axes.set(xlabel=length_label(view.case, view.axes[0]), ylabel=record_label(name))
        axes.ticklabel_format(axis="y", scilimits=(-2, 3), useMathText=True)
    figure.legend(loc="outside upper center", ncols=MOST_TIMES, fontsize="small")
    yield Plot("profiles", "Profiles at a few times.", figure)
