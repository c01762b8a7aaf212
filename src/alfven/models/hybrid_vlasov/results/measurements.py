"""The history's columns that `[diagnostics]` asks for."""

from collections.abc import Iterator, Sequence

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.keys.diagnostics import Diagnostics, Region, Subsolar, Wave
from alfven.models.hybrid_vlasov.setup.geometry import PLASMA
from alfven.models.hybrid_vlasov.setup.sampling import Cells
from alfven.models.hybrid_vlasov.setup.subdomain import Subdomain
from alfven.parallel.subdomain import AXES

MOMENTS = ("density", "vx", "vy", "vz", "pxx", "pxy", "pxz", "pyy", "pyz", "pzz")
Columns = Iterator[tuple[str, float]]


def measurements(subdomain: Subdomain, fields: dict[str, Floats] | None) -> dict[str, float]:
    """The values of the diagnostics' columns, from `subdomain.fields()`. Collective."""
    wanted = subdomain.case.diagnostics
    if wanted == Diagnostics():
        return {}
    mesh = _Mesh(subdomain, fields)
    row: dict[str, float] = {}
    if mode := wanted.mode:
        (value,) = mesh.coefficients(mode, [mode.number])
        row |= {"mode_real": value.real, "mode_imag": value.imag}
    if spectrum := wanted.spectrum:
        numbers = range(-spectrum.modes, spectrum.modes + 1)
        for number, value in zip(numbers, mesh.coefficients(spectrum, numbers), strict=True):
            row[f"spectrum_real[mode={number}]"] = value.real
            row[f"spectrum_imag[mode={number}]"] = value.imag
    if wanted.probes:
        row.update(mesh.probes(wanted.probes))
    if wanted.region:
        row.update(mesh.means(wanted.region))
    if wanted.densest:
        row.update(mesh.densest())
    if wanted.subsolar:
        row.update(mesh.subsolar(wanted.subsolar))
    return row


def wavenumber(case: VlasovCase, wave: Wave) -> float:
    """The wavenumber of mode number 1, in rad/m."""
    low, high = case.grid.ranges[AXES.index(wave.axis)]
    return 2 * np.pi / (high - low)


def subsolar_origin(case: VlasovCase) -> Floats:
    """The body's centre or the origin, or the nearest point of the box."""
    body = case.boundaries.body
    low, high = np.transpose(case.grid.ranges)
    origin: Floats = np.clip(body.centre if body else np.zeros(3), low, high)
    return origin


def outermost(x: Floats, values: Floats, level: float, otherwise: float) -> float:
    """The last point at which the line through the values is at or above the level."""
    if not len(above := np.flatnonzero(values >= level)):
        return otherwise
    pair = slice(above[-1], above[-1] + 2)
    return float(np.interp(level, values[pair][::-1], x[pair][::-1]))


class _Mesh:
    """B and the moments of this rank's box of the fields, which may be empty, as [name, cell]."""

    def __init__(self, subdomain: Subdomain, fields: dict[str, Floats] | None) -> None:
        self._case, self._comm, box = subdomain.case, subdomain.comm, subdomain.box
        self._names = [f"b{axis}" for axis in AXES]
        parts = [fields["B"]] if fields else []
        for index in subdomain.populations:
            self._names += [f"{name}_{index}" for name in MOMENTS]
            if moments := subdomain.moments(index):
                parts += [moments[name] for name in ("density", "velocity", "pressure")]
        count = len(self._names)
        self._values = np.concatenate(parts).reshape(count, -1) if box else np.empty((count, 0))
        self._densities = self._values[3 :: len(MOMENTS)]
        self._places = box.cells.places if box else np.empty((0, 3), np.int64)
        self._positions = Cells(subdomain.case, self._places).positions()
        self._plasma = box.kinds == PLASMA if box else np.empty(0, np.bool_)

    def _along(self, axis: int, values: Floats) -> Floats:
        """Sums over the other two axes, and over the ranks."""
        own = np.bincount(self._places[:, axis], values, self._case.grid.cells[axis])
        total: Floats = self._comm.allreduce(own.astype(np.float64))
        return total

    def coefficients(self, wave: Wave, numbers: Sequence[int]) -> Complexes:
        """The mean over the box of the field times exp(-i k x)."""
        grid, axis = self._case.grid, AXES.index(wave.axis)
        if wave.field == "b":
            real, imaginary = (self._along(axis, self._values[(axis + i) % 3]) for i in (1, 2))
            line = real + 1j * imaginary
        else:
            line = self._along(axis, self._densities.sum(axis=0)) + 0j
        first = grid.ranges[axis][0] + grid.spacing[axis] / 2
        phase = np.exp(-1j * wavenumber(self._case, wave) * first * np.array(numbers))
        return np.asarray(np.fft.fft(line)[list(numbers)] * phase / np.prod(grid.cells))

    def probes(self, points: list[list[float]]) -> Columns:
        grid, own = self._case.grid, np.zeros((len(points), len(self._names)))
        places = (np.array(points) - np.array(grid.ranges)[:, 0]) // grid.spacing
        places = np.minimum(places, np.subtract(grid.cells, 1)).astype(np.int64)
        if len(self._places):
            first, last = self._places[0], self._places[-1]
            here = ((places >= first) & (places <= last)).all(axis=1)
            cells = np.ravel_multi_index(
                tuple((places[here] - first).T), last - first + 1, order="F"
            )
            own[here] = self._values[:, cells].T
        for index, values in enumerate(self._comm.allreduce(own)):
            for name, value in zip(self._names, values, strict=True):
                yield f"probe_{name}[probe={index}]", value

    def means(self, region: Region) -> Columns:
        inside = self._plasma.copy()
        for x, limits in zip(self._positions.T, region.ranges, strict=True):
            if limits:
                inside &= (x >= limits[0]) & (x <= limits[1])
        own = np.append(self._values.sum(axis=1, where=inside), inside.sum())
        *sums, count = self._comm.allreduce(own)
        for name, value in zip(self._names, sums, strict=True):
            yield f"region_{name}", value / max(count, 1)

    def densest(self) -> Columns:
        """The largest density and its place; of equal cells, the first with x running fastest."""
        positions = self._positions[self._plasma]
        for index, density in enumerate(self._densities[:, self._plasma]):
            own = (
                (-density.max(), *positions[density.argmax(), ::-1]) if len(density) else (np.inf,)
            )
            lack, *place = min(self._comm.allgather(own))
            yield f"densest_density_{index}", -lack
            yield from ((f"densest_{a}_{index}", x) for a, x in zip(AXES, place[::-1], strict=True))

    def subsolar(self, levels: Subsolar) -> Columns:
        """The boundaries' places, linear between cell centres. An absent one lies at the origin."""
        grid, origin = self._case.grid, subsolar_origin(self._case)
        nearness = np.maximum(1 - abs(self._positions - origin) / grid.spacing, 0)
        weights = nearness[:, 1] * nearness[:, 2] * self._plasma
        weights *= self._positions[:, 0] >= origin[0]
        total, bz, density = (
            self._along(0, weights * values)
            for values in (1, self._values[2], self._densities.sum(axis=0))
        )
        kept = np.flatnonzero(total)
        x = grid.x[0] + (kept + 0.5) * grid.spacing[0]
        bz, density = abs(bz[kept]) / total[kept], density[kept] / total[kept]
        magnetopause = outermost(x, bz, levels.magnetopause_field, origin[0])
        yield "magnetopause_x", magnetopause
        yield "bow_shock_x", outermost(x, density, levels.shock_density, origin[0])
        yield "sheath_density", density[x > magnetopause - grid.spacing[0]].max(initial=0)
