"""From group delays to a density profile, in the WKB limit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.constants import c, e, epsilon_0, m_e
from alfven.errors import InputError
from alfven.models.full_wave.keys.inversion import Inversion

MOST_POINTS = 8192
"""The most frequencies of an inversion. Beyond it, neighbouring ones are averaged."""

_STEPS = 400
"""The fewest steps over the measured band, however few the measurements."""
_ASSUMED_STEPS = 128
_MOST_FOLDS = 15.0
_LATE = 1.05
"""The multiple of the edge's X-mode cut-off above which delays cannot place a curved foot."""
_FITTED = 0.2
"""How far above the first frequency an exponential is fitted, relative to the band below it."""
_CRITICAL = (2 * np.pi / e) ** 2 * epsilon_0 * m_e
"""Density over the square of the plasma frequency."""
_DEEPEST = 100.0
"""The greatest depth at which a first cut-off is looked for, in m."""

Along = Callable[[Floats], Floats | float]


class Recovered(NamedTuple):
    """The cut-off of each frequency, in rising order of frequency."""

    frequency: Floats
    position: Floats
    density: Floats
    warnings: list[str]


@dataclass(frozen=True)
class _Plasma:
    """What is known beforehand, against depth behind the edge. Frequencies are in Hz."""

    edge: float
    field: Along | None
    """|B| against depth; None for the O-mode, whose cut-off is the X-mode's without a field."""
    mass_factor: Along | None

    def mass(self, depth: Floats) -> Floats:
        return np.ones_like(depth) * (
            self.mass_factor(self.edge + depth) if self.mass_factor else 1
        )

    def cyclotron(self, depth: Floats) -> Floats:
        field = np.abs(self.field(self.edge + depth)) if self.field else 0.0
        return np.asarray(e * field / (2 * np.pi * m_e * self.mass(depth)))

    def cut_off_density(self, f: Floats | float, depth: Floats) -> Floats:
        fp2 = f * np.maximum(f - self.cyclotron(depth), 0)
        return np.asarray(fp2 * self.mass(depth) * _CRITICAL)


def invert(
    section: Inversion,
    mode: str,
    frequency: ArrayLike,
    delay: ArrayLike,
    field: Along,
    mass_factor: Along | None = None,
) -> Recovered:
    """The density profile. `field` gives |B| in T against x, and `mass_factor` m*/m."""
    plasma = _Plasma(section.edge, field if mode == "X" else None, mass_factor)
    start = float(plasma.cyclotron(np.zeros(1))[0])
    f, tau, warnings = _usable(np.asarray(frequency, float), np.asarray(delay, float), start)
    tau = tau - 2 * section.edge / c
    if np.median(tau) <= 0 or (section.initial not in ("constant", "stated") and tau[0] <= 0):
        raise InputError(
            f"is at x = {section.edge:g} m, and the echo at {f[np.argmax(tau <= 0)] / 1e9:g} GHz "
            "returns before it could get there. Move it outwards, or check the delays",
            "inversion.edge",
        )
    assumed = start + (f[0] - start) * np.linspace(0, 1, _ASSUMED_STEPS + 1)[:-1] ** 2
    assumed_tau, doubts = _assumed(section, plasma, assumed, f, tau)
    fine, fine_tau = _refined(f, tau)
    g = np.concatenate([assumed, fine])
    delays = np.concatenate([assumed_tau, fine_tau])
    warnings += doubts
    if mode == "X":
        depth, stalled = _march(plasma, g, delays)
        depth, backwards = np.interp(f, g, depth), np.diff(np.interp(f, g, stalled.cumsum())) > 0
    else:
        depth = _abel(f, g, delays)
        backwards = np.diff(depth) < 0
    if backwards.any():
        warnings.append(
            f"The recovered cut-off does not move inwards at {backwards.sum()} of {len(f)} "
            f"frequencies, first at {f[1:][backwards][0] / 1e9:g} GHz. The delays are noisy, or "
            "the density is hollow, or inversion.initial does not fit"
        )
    density = plasma.cut_off_density(f, depth)
    if not density.all():
        warnings.append(
            f"The recovered cut-off of {f[density == 0][0] / 1e9:g} GHz lies beyond its cyclotron "
            "resonance, and its density is put to 0. Check the field and inversion.edge"
        )
    return Recovered(f, section.edge + depth, density, warnings)


def _usable(frequency: Floats, delay: Floats, start: float) -> tuple[Floats, Floats, list[str]]:
    """The data above the edge's cut-off, in rising order, with repeated frequencies averaged."""
    finite, above = np.isfinite(frequency + delay), frequency > start * (1 + 1e-6)
    warnings = []
    if not finite.all():
        warnings.append(f"The inversion leaves out {np.sum(~finite)} delays that are not finite")
    if below := np.sum(finite & ~above):
        warnings.append(
            f"The inversion leaves out {below} of {len(frequency)} frequencies, which are not "
            f"above the edge's cut-off of {start / 1e9:g} GHz"
        )
    frequency, delay = frequency[finite & above], delay[finite & above]
    distinct, group = np.unique(frequency, return_inverse=True)
    if len(distinct) < 2:
        raise InputError(
            f"needs delays at two or more frequencies above the edge's cut-off of {start / 1e9:g} "
            f"GHz, and has {len(distinct)}. Add some, or check the mode and the units",
            "inversion",
        )
    if len(distinct) > MOST_POINTS:
        group //= math.ceil(len(distinct) / MOST_POINTS)
        distinct = np.bincount(group, frequency) / np.bincount(group)
    return distinct, np.bincount(group, delay) / np.bincount(group), warnings


def _refined(f: Floats, tau: Floats) -> tuple[Floats, Floats]:
    from scipy.interpolate import PchipInterpolator

    parts = np.ceil(_STEPS * np.diff(f) / (f[-1] - f[0])).astype(int)
    fine = np.interp(np.arange(parts.sum() + 1), np.append(0, parts.cumsum()), f)
    return fine, PchipInterpolator(f, tau)(fine)


def _assumed(
    section: Inversion, plasma: _Plasma, g: Floats, f: Floats, tau: Floats
) -> tuple[Floats, list[str]]:
    """Delays from the edge at `g`, from its cut-off up to the first of `f`; and warnings."""
    if section.initial == "constant":
        return np.full_like(g, tau[0]), []
    if section.start_delay is not None:
        ends = [section.start_delay - 2 * section.edge / c, tau[0]]
        return np.asarray(np.interp(g, [g[0], f[0]], ends)), []
    ramp = _Foot(plasma, g[0], f[0], folds=0.0).fitted(tau[0])
    second = float(np.clip(f[0] + _FITTED * (f[0] - g[0]), f[1], f[-1]))
    foot, fits = _exponential(ramp, tau[0], second, float(np.interp(second, f, tau)))
    shift, warnings = foot.depth - ramp.depth, []
    # Within a small part of a wavelength the delays are not those of rays, and show no curvature.
    curved = foot.folds > 1 and shift > c / (8 * f[0])
    exponential = section.initial == "exponential" or (section.initial == "auto" and curved)
    if not exponential and foot.folds > 2 and shift > c / (4 * f[0]):
        warnings.append(
            "The first delays do not rise as those of a linear density do, and the recovered "
            f"profile may lie some {1e3 * shift:.0f} mm too far out. Start at a lower frequency, "
            'or set inversion.initial = "exponential"'
        )
    if exponential and not fits:
        warnings.append(
            "No exponential density has the trend of the first delays, so the recovered profile "
            "may be shifted. Start at a lower frequency"
        )
    if not warnings and f[0] > _LATE * g[0] > 0 and foot.folds > 0.5:
        warnings.append(
            f"The delays start at {f[0] / 1e9:g} GHz, far above the edge's cut-off of "
            f"{g[0] / 1e9:g} GHz, and do not fix where the profile lies. Start nearer to it"
        )
    chosen = foot if exponential else ramp
    return np.array([chosen.delay(at) for at in g]), warnings


def _exponential(ramp: "_Foot", first: float, f: float, delay: float) -> tuple["_Foot", bool]:
    """The least curved foot with the `first` delay that has `delay` at `f`; and whether it has."""
    from scipy.optimize import brentq

    def curved(folds: float) -> _Foot:
        return replace(ramp, folds=folds).fitted(first)

    def excess(folds: float) -> float:
        return curved(folds).delay(f) - delay

    if (before := excess(0)) <= 0:
        return ramp, True
    for low, high in pairwise(np.arange(0, _MOST_FOLDS, 0.5)):
        if (after := excess(high)) < 0:
            return curved(brentq(excess, low, high, xtol=1e-3)), True
        if after > before:
            break
        before = after
    return curved(low), False


@dataclass(frozen=True)
class _Foot:
    """A density that goes as exp(folds x / depth) - 1, and cuts `first` off at x = `depth`."""

    plasma: _Plasma
    start: float
    """The edge's cut-off frequency."""
    first: float
    folds: float
    depth: float = 0.0

    def fitted(self, delay: float) -> Self:
        """The foot whose depth gives `first` this delay."""
        from scipy.optimize import brentq

        def excess(depth: float) -> float:
            if not self.plasma.cut_off_density(self.first, np.array([depth]))[0]:
                return delay
            return replace(self, depth=depth).delay(self.first) - delay

        # A wave is slower in a plasma than in vacuum, which bounds the depth.
        for inner, outer in pairwise(min(c * delay / 2, _DEEPEST) * 2.0 ** np.arange(-20, 1, 2)):
            if excess(outer) > 0:
                if excess(inner) < 0:
                    return replace(self, depth=brentq(excess, inner, outer, rtol=1e-8))
                break
        raise InputError(
            f"no such density gives the first delay, {delay:g} s from the edge. "
            'Check its units, or choose "constant"',
            "inversion.initial",
        )

    def delay(self, f: float) -> float:
        step = max(1e-5 * (self.first - self.start), 1e-9 * self.first)
        low = max(f - step, self.start + step)
        return (self._turns(low + step) - self._turns(low)) / step

    def _turns(self, f: float) -> float:
        """The WKB phase over 2 pi."""
        from scipy.special import exprel

        top = self.plasma.cut_off_density(self.first, np.array([self.depth]))

        def density(x: Floats) -> Floats:
            rise = x / self.depth
            return np.asarray(
                top * rise * exprel(np.minimum(self.folds * rise, 100)) / exprel(self.folds)
            )

        low, high = 0.0, self.depth * max(1, (f - self.start) / (self.first - self.start)) ** 2
        for _ in range(3):
            trial = np.linspace(low, high, 65)
            excess = np.maximum.accumulate(density(trial) - self.plasma.cut_off_density(f, trial))
            low, high = trial[np.clip(np.searchsorted(excess, 0), 1, 64) + np.array([-1, 0])]
        x = np.interp(0, excess, trial) * (1 - np.linspace(1, 0, 129) ** 2)
        fp2 = density(x) / (_CRITICAL * self.plasma.mass(x))
        index = _index(f, fp2, self.plasma.cyclotron(x))
        return float(2 * f / c * _path(x, np.append(index[:-1], 0)))


def _abel(f: Floats, g: Floats, tau: Floats) -> Floats:
    """x(f) = (c/pi) integral of tau(g) dg / sqrt(f^2 - g^2), exact for tau linear between the g."""
    slope = np.diff(tau) / np.diff(g)
    offset = tau[:-1] - slope * g[:-1]
    depth = np.empty_like(f)
    for number, end in enumerate(np.searchsorted(g, f)):
        sine = np.minimum(g[: end + 1] / f[number], 1)
        cosine = np.sqrt(1 - sine**2)
        depth[number] = offset[:end] @ np.diff(np.arcsin(sine))
        depth[number] -= f[number] * slope[:end] @ np.diff(cosine)
    return np.asarray(c / np.pi * depth)


def _march(plasma: _Plasma, f: Floats, tau: Floats) -> tuple[Floats, Floats]:
    """Each cut-off's depth from those before it, and whether the phase would have it go back."""
    turns = np.append(0, np.cumsum(np.diff(f) * (tau[1:] + tau[:-1]) / 2))
    depth, fp2, stalled = np.zeros((3, len(f)))
    fc = np.full_like(f, f[0])
    for n in range(1, len(f)):
        index = _index(f[n], fp2[:n], fc[:n])
        rest = c * turns[n] / (2 * f[n]) - _path(depth[:n], index)
        stalled[n] = rest < 0
        depth[n] = depth[n - 1] + max(rest, 0) / (2 / 3 * index[-1])
        fc[n] = plasma.cyclotron(depth[n : n + 1])[0]
        fp2[n] = f[n] * max(f[n] - fc[n], 0)
    return depth, stalled


def _index(f: float, fp2: Floats, fc: Floats) -> Floats:
    """N of the X-mode above its upper cut-off, from the plasma and cyclotron frequencies."""
    x, y = fp2 / f**2, fc / f
    drop = np.divide(x * (1 - x), 1 - x - y**2, out=np.ones_like(x), where=x < 1 - y)
    return np.asarray(np.sqrt(np.maximum(1 - np.where(x > 0, drop, 0), 1e-20)))


def _path(depth: Floats, index: Floats) -> float:
    """The integral of N, with N^2 linear between the points."""
    a, b = index[:-1], index[1:]
    return float(2 / 3 * np.diff(depth) @ (a + b - a * b / (a + b)))
