"""The distribution over position and velocity along a line, summed in batches of particles."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from alfven.array_types import Floats
from alfven.models.figures import panels, some
from alfven.models.pic.keys.case import Species
from alfven.models.pic.results.plots.labels import length_label, moment
from alfven.models.pic.results.plots.view import View
from alfven.models.protocol import Plot
from alfven.output.stored import Stored
from alfven.parallel.subdomain import AXES

PARTICLES_AT_ONCE = 2**18
BINS = 128, 96
MOST_KINDS = 3


def _batches(stored: Stored, kind: Sequence[Species], axis: int) -> Iterator[list[Floats]]:
    """Positions, velocities and weights."""
    records = f"position/{AXES[axis]}", f"momentum/{AXES[axis]}", "weighting"
    for species in kind:
        names = [f"particles/{species.name}/{record}" for record in records]
        (count,) = stored.shapes.get(names[0], (0,))
        for first in range(0, count, PARTICLES_AT_ONCE):
            size = min(PARTICLES_AT_ONCE, count - first)
            place, momentum, weight = (stored.read(name, [first], [size]) for name in names)
            yield [place, momentum / species.mass, weight]


def _velocity_range(view: View, kind: Sequence[Species], steps: list[int]) -> tuple[float, float]:
    ends: list[float] = []
    for step in steps:
        with view.open(step) as stored:
            for _, velocity, _ in _batches(stored, kind, view.axes[0]):
                ends += [float(velocity.min()), float(velocity.max())]
    low, high = min(ends, default=0.0), max(ends, default=0.0)
    margin = max(0.03 * (high - low), 1e-3 * abs(high)) or 1e-3
    return low - margin, high + margin


def distribution(
    stored: Stored, kind: Sequence[Species], axis: int, ranges: Sequence[tuple[float, float]]
) -> Floats:
    """The real particles in each bin, as [position, velocity]."""
    total = np.zeros(BINS)
    for place, velocity, weight in _batches(stored, kind, axis):
        total += np.histogram2d(place, velocity, BINS, ranges, weights=weight)[0]
    return total


def figures(view: View, particle_steps: list[int]) -> Iterator[Plot]:
    case, (axis,) = view.case, view.axes
    alike: dict[tuple[float, float], list[Species]] = {}
    for species in case.species:
        alike.setdefault((species.charge, species.mass), []).append(species)
    if not (kinds := list(alike.values())[:MOST_KINDS]) or not particle_steps:
        return
    steps = [particle_steps[i] for i in some(len(particle_steps), 6 if len(kinds) == 1 else 4)]
    box = 0.0, case.grid.lengths[axis]
    shown = [(kind, _velocity_range(view, kind, steps)) for kind in kinds]
    count = len(steps) * len(kinds)
    figure, all_axes = panels(count, max(len(kinds), 2), height=2.7 if count > 2 else 3.8)
    for axes, (step, (kind, speeds)) in zip(all_axes, product(steps, shown), strict=True):
        with view.open(step) as stored:
            f, time = distribution(stored, kind, axis, [box, speeds]), moment(case, stored.time)
        image = axes.imshow(
            f.T / (f.max() or 1),
            "magma_r",
            vmin=0,
            vmax=1,
            origin="lower",
            extent=(*box, *speeds),
            aspect="auto",
        )
        names = " + ".join(species.name for species in kind[:2]) + " + ..." * (len(kind) > 2)
        axes.set_title(f"{names}, {time}", fontsize="medium")
        axes.set(xlabel=length_label(case, axis), ylabel=f"$v_{AXES[axis]} / c$")
    figure.colorbar(image, ax=all_axes, label="$f$, over its peak in the panel", aspect=40)
    caption = "Phase space. Species of the same charge and mass are shown together."
    yield Plot("phase_space", caption, figure)
