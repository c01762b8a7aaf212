"""Fields and moments along a line, or in planes with the field lines."""

from collections.abc import Iterator

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from alfven.constants import Boltzmann
from alfven.models.figures import Cut, colour_limit, panels, some
from alfven.models.hybrid_vlasov.results.plots.view import KM, View
from alfven.models.protocol import Plot
from alfven.output.stored import Stored
from alfven.parallel.subdomain import AXES


def figures(view: View) -> Iterator[Plot]:
    if len(view.axes) == 1:
        yield Plot("profiles", "Profiles of the plasma cells at a few times.", _profiles(view))
        return
    planes = [view.axes] if len(view.axes) == 2 else [[0, 2], [0, 1]]
    where = " Boundary cells are grey."
    if len(planes) > 1:
        where += " Planes pass through the body, or the middle of the box."
    with Stored(view.files[-1]) as stored:
        caption = "The last density, under the lines of B within the plane."
        yield Plot("density", caption + where, _densities(view, stored, planes))
        yield Plot("maps", "The last B and moments." + where, _maps(view, stored, planes[0]))


def _quantities(view: View, stored: Stored, axes: list[int]) -> Iterator[tuple[str, Cut, bool]]:
    """The quantities to draw, with their labels and whether they have a sign, in rows of three."""
    for axis in AXES:
        places, values = view.plasma(stored, f"B/{axis}", axes)
        yield f"$B_{axis}$ (nT)", Cut(places, values * 1e9), True
    for name in (population.name for population in view.populations):
        density, flow, *pressures = (
            view.plasma(stored, f"{name}_{record}", axes).values
            for record in (
                "density",
                f"velocity/{AXES[axes[0]]}",
                *(f"pressure_{a}{a}" for a in AXES),
            )
        )
        temperature = sum(pressures) / (3 * Boltzmann * np.where(density > 0, density, np.nan))
        yield f"{name}: $n$ (cm$^{{-3}}$)", Cut(places, density / 1e6), False
        yield f"{name}: $u_{AXES[axes[0]]}$ (km/s)", Cut(places, flow / KM), True
        yield f"{name}: $T$ (MK)", Cut(places, temperature / 1e6), False


def _profiles(view: View) -> Figure:
    figure, all_axes = panels(3 + 3 * len(view.populations), 3, height=2.7)
    files = [view.files[index] for index in some(len(view.files), 5)]
    for file, shade in zip(files, np.linspace(0, 0.85, len(files))[::-1], strict=True):
        with Stored(file) as stored:
            quantities = _quantities(view, stored, view.axes)
            for axes, (label, ((x,), values), _) in zip(all_axes, quantities, strict=True):
                axes.plot(x, values, "o" if len(x) == 1 else "-", c=colormaps["viridis"](shade))
                axes.set(xlabel=f"${AXES[view.axes[0]]}$ (km)", ylabel=label)
            all_axes[0].lines[-1].set_label(f"t = {stored.time:.4g} s")
    figure.legend(loc="outside upper center", ncols=len(files), fontsize="small")
    return figure


def _shape(view: View, plane: list[int]) -> float:
    """A panel's height over its width: the box's, within reason."""
    width, height = (np.ptp(view.case.grid.ranges[axis]) for axis in plane)
    return float(np.clip(height / width, 0.3, 1.6))


def _draw(view: View, axes: Axes, plane: list[int], label: str, cut: Cut, signed: bool) -> None:
    colours = colormaps["RdBu_r" if signed else "viridis"].with_extremes(bad="0.75")
    (left, right), (bottom, top) = (np.divide(view.case.grid.ranges[a], KM) for a in plane)
    image = axes.imshow(
        cut.values, colours, origin="lower", extent=(left, right, bottom, top), aspect="auto"
    )
    if signed:
        limit = colour_limit(cut.values)
        image.set_clim(-limit, limit)
    axes.set(xlabel=f"${AXES[plane[0]]}$ (km)", ylabel=f"${AXES[plane[1]]}$ (km)", title=label)
    axes.set_box_aspect(_shape(view, plane))
    axes.locator_params(nbins=5)
    axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)))


def _densities(view: View, stored: Stored, planes: list[list[int]]) -> Figure:
    shown = [(one.name, plane) for one in view.populations for plane in planes]
    width = 5.0 if len(shown) == 1 else 3.3
    figure, all_axes = panels(len(shown), height=width * _shape(view, planes[0]) + 1)
    for axes, (name, plane) in zip(all_axes, shown, strict=True):
        places, density = view.plasma(stored, f"{name}_density", plane)
        label = f"{name}: $n$ (cm$^{{-3}}$) at t = {stored.time:.4g} s"
        _draw(view, axes, plane, label, Cut(places, density / 1e6), signed=False)
        across, up = (view.plasma(stored, f"B/{AXES[a]}", plane).values for a in plane)
        normal = view.plasma(stored, f"B/{AXES[3 - sum(plane)]}", plane).values
        # Where B is nearly normal to the plane, what is left in it shows no field lines.
        faint = ~(np.hypot(across, up) > (0.1 if len(planes) == 1 else 1) * abs(normal))
        if not faint.all():
            axes.set_autoscale_on(False)
            x, y = places
            u, v = (np.ma.array(part * 1e9, mask=faint) for part in (across, up))
            axes.streamplot(x, y, u, v, color="w", linewidth=0.6, arrowsize=0.6, density=1.1)
    return figure


def _maps(view: View, stored: Stored, plane: list[int]) -> Figure:
    figure, all_axes = panels(3 + 3 * len(view.populations), 3, 2.2 * _shape(view, plane) + 0.8)
    for axes, quantity in zip(all_axes, _quantities(view, stored, plane), strict=True):
        _draw(view, axes, plane, *quantity)
        axes.label_outer()
    figure.suptitle(f"t = {stored.time:.4g} s")
    return figure
