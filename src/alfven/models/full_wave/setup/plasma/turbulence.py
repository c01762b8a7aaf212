"""Frozen density fluctuations dn/n: a seeded Gaussian field, or frames from a turbulence code."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from alfven.array_types import Complexes, Floats
from alfven.case.interpolation import REACH
from alfven.case.table import Table
from alfven.errors import InputError
from alfven.models.full_wave.keys.turbulence import Turbulence, file_blamed, table_of

MOST_MODES = 1 << 24
MOST_MODES_ALONG = 1 << 16

_WIDTH = 4.0
"""Standard deviations of the spectrum that are kept on each side of its mean."""
_GAP = 3.0
"""Correlation lengths between the end of the pattern and the start of its periodic image."""
_CHUNK = 1 << 21
"""Elements of a matrix of plane waves."""

Bounds = Sequence[tuple[float, float]]


class Fluctuations:
    """dn/n before the envelope. To rounding, it does not depend on what other points are asked."""

    def __init__(self, section: Turbulence, bounds: Bounds, periodic: Sequence[bool]) -> None:
        self._source = (_Frames if section.file else _Spectrum)(section, bounds, periodic)

    def __call__(self, member: int, x: Floats, y: Floats, z: Floats) -> Floats:
        """dn/n on the grid of these points, indexed [z, y, x]."""
        return self._source(member, [np.asarray(at, np.float64).ravel() for at in (x, y, z)])


class _Spectrum:
    """Re sum a(k) exp(i k.(r - v t)), with correlation exp(-r.M^-1.r) cos(k0.r).

    M has the squares of the correlation lengths as eigenvalues, and the power of a mode goes as
    exp(-(k - k0).M.(k - k0) / 4).
    """

    def __init__(self, section: Turbulence, bounds: Bounds, periodic: Sequence[bool]) -> None:
        lengths = (section.correlation_lengths or [])[: len(bounds)]
        if len(lengths) < min(len(bounds), 2):
            problem = f"has one entry, and the run has {len(bounds)} dimensions. Give [lx, ly]"
            raise InputError(problem, "turbulence.correlation_lengths")
        angle = math.radians(section.tilt) if len(lengths) > 1 else 0.0
        cos, sin = math.cos(angle), math.sin(angle)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])[: len(lengths), : len(lengths)]
        extent = np.sqrt(turn**2 @ np.square(lengths))
        spread = np.sqrt(2 * turn**2 @ np.power(lengths, -2.0))

        self._section = section
        self._eddy = (turn * lengths).T
        self._mean = _three(section.wavenumber)
        self._shift = _three(section.velocity) * (section.interval or 0.0)
        travel = np.abs(self._shift) * (section.members - 1)
        periods = [
            high - low + (0 if periodic[axis] else travel[axis] + _GAP * extent[axis])
            for axis, (low, high) in enumerate(bounds[: len(lengths)])
        ]
        spacing = 2 * np.pi / np.array(periods)
        centre = self._mean[: len(lengths)]
        first = np.floor((centre - _WIDTH * spread) / spacing)
        counts = np.ceil((centre + _WIDTH * spread) / spacing) - first + 1
        if counts.prod() > MOST_MODES or counts.max() > MOST_MODES_ALONG:
            raise InputError(
                f"need {' x '.join(f'{n:.0f}' for n in counts)} Fourier modes, and the limit is "
                f"{MOST_MODES_ALONG} along an axis and {MOST_MODES} in all. Lengthen them, or "
                "shorten the box or the distance that the frames travel",
                "turbulence.correlation_lengths",
            )
        self._k = [(first[i] + np.arange(n)) * spacing[i] for i, n in enumerate(counts)]
        self._k += [np.zeros(1)] * (3 - len(lengths))
        self._drawn: tuple[int, Complexes] | None = None
        self._kept: dict[int, tuple[Floats, Complexes]] = {}

    def __call__(self, member: int, points: list[Floats]) -> Floats:
        x, y, z = (at - member * shift for at, shift in zip(points, self._shift, strict=True))
        modes = self._amplitudes(0 if self._section.velocity else member)
        result = np.empty((len(z), len(y), len(x)))
        for k, along_z in self._waves(2, z, modes[0].size):
            planes = (along_z @ modes.reshape(len(modes), -1)).reshape(-1, *modes.shape[1:])
            for j, along_y in self._waves(1, y, planes[:, 0].size):
                # Re(a b) is the dot product of conj(a) and b as pairs of real numbers.
                rows = (along_y @ planes).conj().view(np.float64)
                for i, along_x in self._waves(0, x, 1):
                    result[k, j, i] = rows @ along_x.view(np.float64).T
        return result

    def _amplitudes(self, draw: int) -> Complexes:
        if self._drawn is None or self._drawn[0] != draw:
            offsets = np.ix_(*[k - k0 for k, k0 in zip(self._k, self._mean, strict=True)][::-1])
            exponent = np.zeros([len(k) for k in self._k[::-1]])
            for axis in self._eddy:
                exponent += sum(a * k for a, k in zip(axis, offsets[::-1], strict=False)) ** 2 / 4
            power = np.exp(exponent.min() - exponent)
            random = np.random.Generator(np.random.Philox(key=[self._section.seed, draw]))
            modes = random.standard_normal((*power.shape, 2)).view(np.complex128)[..., 0]
            modes *= (self._section.level or 0.0) * np.sqrt(power / power.sum())
            self._drawn = draw, modes
        return self._drawn[1]

    def _waves(self, axis: int, points: Floats, width: int) -> Iterator[tuple[slice, Complexes]]:
        """exp(i k r) as [point, mode], in pieces. Each point yields `width` sums."""
        size = max(1, _CHUNK // max(len(self._k[axis]), width))
        for start in range(0, len(points), size):
            at = points[part := slice(start, start + size)]
            if axis not in self._kept or not np.array_equal(self._kept[axis][0], at):
                self._kept[axis] = at, np.exp(1j * np.outer(at, self._k[axis]))
            yield part, self._kept[axis][1]


class _Frames:
    """A file's frames. Beyond its grid dn/n falls to zero within one spacing, or is periodic."""

    def __init__(self, section: Turbulence, bounds: Bounds, periodic: Sequence[bool]) -> None:
        self._table = table_of(section, "turbulence.file")
        self._box = dict(zip("xyz", zip(bounds, periodic, strict=True), strict=False))
        self._frame: tuple[int, Table] | None = None
        with file_blamed(section, "turbulence.file"):
            if not (axes := {n: at for n, at in self._table.axes.items() if n != "frame"}):
                raise InputError("does not vary in space. Give dn/n over x, y or z")
            for name, at in axes.items():
                (low, high), closed = self._box.get(name, ((0.0, 0.0), False))
                short = at[-1] - at[0] + 1.001 * np.diff(at).max() < high - low
                if at[0] > high or at[-1] < low or (closed and short):
                    raise InputError(
                        f"covers {name} from {at[0]:g} to {at[-1]:g}, and the "
                        f"{'periodic ' * closed}box goes from {low:g} to {high:g}. "
                        "Extend the table, or check its units"
                    )

    def __call__(self, member: int, points: list[Floats]) -> Floats:
        if self._frame is None or self._frame[0] != member:
            self._frame = member, self._extended(member)
        table = self._frame[1]
        places: dict[str, Floats] = {}
        share = np.ones([len(at) for at in points[::-1]])
        for name, at in zip("zyx", np.ix_(*points[::-1]), strict=True):
            if name in table.axes:
                first, last = table.axes[name][[0, -1]]
                lowest, highest = self._table.axes[name][[0, -1]]
                (low, high), closed = self._box.get(name, ((0.0, 0.0), False))
                start = np.clip(low, lowest, max(lowest, highest - (high - low)))
                inside = start + (at - start) % (high - low) if closed else at
                places[name] = np.clip(inside, first, last)
                if not closed:
                    below, above = np.diff(table.axes[name])[[0, -1]]
                    share *= np.interp(at, [first - below, first, last, last + above], [0, 1, 1, 0])
        return share * table(places)

    def _extended(self, member: int) -> Table:
        axes, values = dict(self._table.axes), self._table.values
        if "frame" in axes:
            values = np.moveaxis(values, list(axes).index("frame"), 0)[member]
            del axes["frame"]
        for number, (name, at) in enumerate(axes.items()):
            (low, high), closed = self._box.get(name, ((0.0, 0.0), False))
            if closed and at[-1] < at[0] + (high - low):
                periods, index = np.divmod(np.arange(-REACH, len(at) + REACH + 1), len(at))
                axes[name] = at[index] + periods * (high - low)
                values = values.take(index, number)
        return Table(axes, values)


def _three(vector: list[float] | None) -> Floats:
    return np.array([*(vector or []), 0.0, 0.0, 0.0][:3])
