"""Field lines, currents, fields and densities in a plane."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from alfven.models.figures import Cut, colour_limit, panels
from alfven.models.pic.results.plots.field_lines import curl, flux_function
from alfven.models.pic.results.plots.labels import length_label, moment, record_label
from alfven.models.pic.results.plots.view import View
from alfven.models.protocol import Plot
from alfven.output.stored import Stored
from alfven.parallel.subdomain import AXES

MOST_TIMES = 4
LINES = 14


def figures(view: View) -> Iterator[Plot]:
    where = " The plane is half way along z." if min(view.case.grid.cells) > 1 else ""
    yield from _field_lines(view, where)
    for name, records in {"fields": view.fields, "densities": view.densities}.items():
        if records:
            yield Plot(name, f"The last {name}.{where}", _last(view, records))


def _shape(view: View) -> float:
    """A panel's height over its width. It is the box's, unless that is very flat or tall."""
    width, height = (view.case.grid.lengths[axis] for axis in view.axes)
    return min(max(height / width, 0.25), 2.0)


def _panels(view: View, count: int, columns: int) -> tuple[Figure, list[Axes]]:
    """A figure's panels, limited by height: limited by width, their labels are clipped."""
    width = 4.8 if count == 1 else 10 / min(count, columns) - 1.5
    figure, all_axes = panels(count, columns, height=width * _shape(view) + 0.6)
    figure.set_layout_engine("compressed")
    return figure, all_axes


def _scale(cuts: list[Cut], signed: bool) -> Normalize:
    limit = max((colour_limit(cut.values) for cut in cuts if cut.values.any()), default=1.0)
    return Normalize(-limit if signed else 0, limit)


def _draw(view: View, axes: Axes, cut: Cut, scale: Normalize, title: str) -> AxesImage:
    x, y = (((3 * p[0] - p[1]) / 2, (3 * p[-1] - p[-2]) / 2) for p in cut.places)
    colours = "RdBu_r" if scale.vmin else "viridis"
    image = axes.imshow(cut.values, colours, scale, origin="lower", extent=(*x, *y), aspect="auto")
    axes.set_box_aspect(_shape(view))
    axes.set_xlabel(length_label(view.case, view.axes[0]))
    axes.set_ylabel(length_label(view.case, view.axes[1]))
    axes.set_title(title, fontsize="medium")
    axes.label_outer()
    return image


def _last(view: View, names: list[str]) -> Figure:
    columns = 3 if len(names) % 3 == 0 and _shape(view) > 0.7 else 2
    if columns == 2 and names == view.fields:
        names = sorted(names, key=lambda name: name[-1])  # E beside B
    figure, all_axes = _panels(view, len(names), columns)
    with view.open(view.steps[-1]) as stored:
        for axes, name in zip(all_axes, names, strict=True):
            cut = view.cut(stored, name)
            scale = _scale([cut], signed=not name.endswith("_density"))
            image = _draw(view, axes, cut, scale, record_label(name))
            figure.colorbar(image, ax=axes, pad=0.02, format="%g", aspect=25 * _shape(view))
        figure.suptitle(moment(view.case, stored.time))
    return figure


def _current_and_flux(view: View, stored: Stored, normal: str) -> tuple[Cut, Cut | None] | None:
    """The current and the flux function. Curl B is less noisy than the particles' own current."""
    if "B/x" in stored.shapes:
        across, up = (view.cut(stored, f"B/{AXES[axis]}") for axis in view.axes)
        places, current = curl(across, up)
        return Cut(places, -current if normal == "y" else current), flux_function(across, up)
    names = [f"{species.name}_current/{normal}" for species in view.case.species]
    names = [f"J/{normal}"] if f"J/{normal}" in stored.shapes else names
    if not names or names[0] not in stored.shapes:
        return None
    places, current = view.cut(stored, names[0])
    for name in names[1:]:
        current += view.cut(stored, name).values
    return Cut(places, current), None


def _field_lines(view: View, where: str) -> Iterator[Plot]:
    normal, frames = AXES[3 - sum(view.axes)], []
    for step in view.some_steps(MOST_TIMES):
        with view.open(step) as stored:
            if found := _current_and_flux(view, stored, normal):
                frames.append((moment(view.case, stored.time), *found))
    if not frames:
        return
    figure, all_axes = _panels(view, len(frames), 2)
    scale = _scale([current for _, current, _ in frames], signed=True)
    for axes, (title, current, flux) in zip(all_axes, frames, strict=True):
        image = _draw(view, axes, current, scale, title)
        if flux and np.ptp(flux.values) > 0:
            levels = np.linspace(flux.values.min(), flux.values.max(), 2 * LINES + 1)[1::2]
            axes.contour(
                *flux.places, flux.values, levels, colors="k", linewidths=0.5, linestyles="-"
            )
    if frames[-1][2]:
        label = rf"$J_{normal} = (\nabla \times B)_{normal}$"
        caption = "Magnetic field lines, over the current out of the plane."
    else:
        label, caption = f"$J_{normal}$", "The current out of the plane. Field lines need B."
    figure.colorbar(image, ax=all_axes, label=label, pad=0.02, aspect=30)
    yield Plot("field_lines", caption + where, figure)
