"""j = -R p' - FF' / (mu0 R), from the profiles and the totals that a case gives.

In place of FF' a case may give the current density J = <j/R> / <1/R> = dI/dA. Then

    FF' = -mu0 (J <1/R> + p') / <1/R^2>.

Or it gives q, from which the current inside a surface follows as I = F K / q. K depends on the
surface's shape alone, so the iteration is as stable as with J.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from alfven.array_types import Floats
from alfven.case.profile import evaluate
from alfven.constants import mu_0
from alfven.errors import InputError, RunError
from alfven.models.equilibrium.keys.case import EquilibriumCase
from alfven.models.equilibrium.keys.plasma import OF_CURRENT, OF_PRESSURE, Plasma
from alfven.models.equilibrium.setup.averages import PSI_N, Averages, to_edge
from alfven.tokamak import Equilibrium, RadialProfile
from alfven.tokamak.equilibrium import OfFlux

FIRM_Q, LAST_Q = 0.95, 0.99
"""Beside a separatrix, where q must become infinite, it is held up to the first psi_n; and up to
the second as far as that takes no more current than a bootstrap peak has."""
HEADROOM = 1.25
"""The factor on that limit, so that it does not cut the ripples of a table on one side alone."""
LARGEST_BETA = 5
"""The poloidal beta, times a / R, beyond which an input is taken for a slip."""
MOST_PASSES = 40
_AXIS_PRESSURE = "plasma.axis_pressure"


class Column(NamedTuple):
    """The plasma as a solver has it, on the points of its quadrature."""

    psi_n: Floats
    r: Floats
    areas: Floats
    depth: float
    """psi on the boundary less that on the axis."""
    middle: float
    """The major radius of the boundary's middle."""
    averages: Averages


class _Lookup:
    """Linear interpolation in tables over `PSI_N`."""

    def __init__(self, psi_n: Floats) -> None:
        self._share = np.clip(psi_n, 0, 1) * (len(PSI_N) - 1)
        self._below = np.minimum(self._share.astype(np.intp), len(PSI_N) - 2)
        self._share -= self._below

    def __call__(self, table: Floats) -> Floats:
        return np.asarray(table[self._below] + self._share * np.diff(table)[self._below])


@dataclass(frozen=True)
class Source:
    """The current in one column."""

    column: Column
    density: Floats
    """j on the column's points."""
    tables: Floats
    """p' and FF' over `PSI_N`."""
    edge_pressure: float
    edge_f: float
    radius: float
    """The reference radius."""
    q_scale: float | None
    """The factor that the case's q has been given."""

    @property
    def current(self) -> float:
        return float(self.density @ self.column.areas)

    @cached_property
    def pressure(self) -> Floats:
        return self.edge_pressure - self.column.depth * to_edge(self.tables[0])

    @cached_property
    def f_squared(self) -> Floats:
        return self.edge_f**2 - 2 * self.column.depth * to_edge(self.tables[1])

    def on_column(self, table: Floats) -> Floats:
        return _Lookup(self.column.psi_n)(table)

    def profiles(self) -> tuple[OfFlux, OfFlux, OfFlux, OfFlux]:
        """F, the pressure, p' and FF'."""
        if self.f_squared.min() <= 0:
            raise RunError("F^2 falls below 0: the toroidal field is too weak for these profiles")

        def function(table: Floats) -> OfFlux:
            return lambda psi_n: np.interp(np.asarray(psi_n), PSI_N, table)

        f, (p_prime, ff_prime) = np.copysign(np.sqrt(self.f_squared), self.edge_f), self.tables
        return function(f), function(self.pressure), function(p_prime), function(ff_prime)


class _Labels:
    """The flux labels of a column in which |F| is known. Without one, all are as rho_pol."""

    def __init__(self, averages: Averages | None, f: Floats | float) -> None:
        self._averages, self._f, self.asked = averages, f, False

    def label(self, name: str, psi_n: ArrayLike) -> Floats:
        if name in ("psi_n", "rho_pol"):
            return np.asarray(psi_n if name == "psi_n" else np.sqrt(psi_n))
        self.asked = True
        if self._averages is None:
            return np.asarray(np.sqrt(psi_n))
        return self._averages.rho_tor(self._f) if name == "rho_tor" else self._averages.r_over_a


class _Tables(NamedTuple):
    of_pressure: Floats
    """p', or the slope of the pressure over psi_n."""
    of_current: Floats
    """FF', J or q."""
    edge_pressure: float
    axis_pressure: float | None


class Currents:
    """What the case leaves out comes from the surfaces of `known` up to psi_n = `last`.

    Its current is held too, unless the case changes the profiles that carry it.
    """

    def __init__(
        self,
        case: EquilibriumCase,
        known: Equilibrium | None = None,
        last: float = 1,
    ) -> None:
        plasma = self._plasma = case.plasma or Plasma()
        self._known, self._last, self._constants = known, last, case.constants
        self.kind = (plasma.chosen(OF_CURRENT) or ["ff_prime"])[0]
        self._pressure_key = (
            plasma.chosen(OF_PRESSURE) or ["p_prime" if self.kind == "ff_prime" else "pressure"]
        )[0]
        self.current = plasma.current
        if known and not plasma.chosen((*OF_PRESSURE, *OF_CURRENT, "axis_pressure", "current")):
            self.current = known.current_within(last)
        self._sign = np.sign(known.psi_boundary - known.psi_axis) if known else 1.0
        self._tables = self._tabulate(labels := _Labels(None, 1.0))
        self._follow_labels = labels.asked
        self._check()

    def _profile(self, key: str, labels: _Labels) -> Floats:
        if (given := getattr(self._plasma, key)) is None:
            return np.asarray(getattr(self._known, key)(self._last * PSI_N))
        if key not in self._relabelled:
            values = evaluate(f"plasma.{key}", given, {"psi_n": PSI_N}, self._constants)
            return np.array(np.broadcast_to(values, PSI_N.shape))
        return RadialProfile(given, labels, f"plasma.{key}", self._constants)(PSI_N)

    @cached_property
    def _relabelled(self) -> list[str]:
        keys = self._plasma.chosen((*OF_PRESSURE, *OF_CURRENT))
        return [key for key in keys if not self._plasma.is_against_psi_n(key, self._constants)]

    def _tabulate(self, labels: _Labels) -> _Tables:
        first, plasma = self._profile(self._pressure_key, labels), self._plasma
        edge = float(self._known.pressure(self._last)) if self._known else 0.0
        if self._pressure_key == "pressure":
            if plasma.axis_pressure is not None and plasma.pressure is not None:
                if not first[0]:
                    raise InputError("cannot be met while pressure is 0 there", _AXIS_PRESSURE)
                first = first * (plasma.axis_pressure / first[0])
            edge, first = float(first[-1]), np.gradient(first, PSI_N[1], edge_order=2)
        edge = edge if plasma.edge_pressure is None else plasma.edge_pressure
        on_axis = plasma.axis_pressure if plasma.pressure is None else None
        return _Tables(first, self._profile(self.kind, labels), edge, on_axis)

    def _check(self) -> None:
        (first, second, _, on_axis), key = self._tables, f"plasma.{self.kind}"
        if self.kind == "q" and not ((second > 0).all() or (second < 0).all()):
            raise InputError(f"passes 0 at psi_n = {PSI_N[np.argmin(abs(second))]:.3g}", key)
        if self.kind == "current_density" and not second.any():
            raise InputError("is zero, so no current flows", key)
        if not (first.any() or second.any()):
            problem = "p' and FF' are both zero, so no current flows. Give them"
            raise InputError(problem, f"plasma.{self._pressure_key}")
        if on_axis is not None and abs(to_edge(first)[0]) <= 5e-10 * abs(first).mean():
            raise InputError("cannot be met while the mean of p' is zero", _AXIS_PRESSURE)
        if self.current is not None and self._holds_pressure and not second.any():
            raise InputError("cannot be met with this pressure while FF' is zero", "plasma.current")

    @property
    def _holds_pressure(self) -> bool:
        return self._pressure_key == "pressure" or self._tables.axis_pressure is not None

    def _edge_f(self, middle: float) -> float:
        if (field := self._plasma.toroidal_field) is not None:
            return field * (self._plasma.reference_radius or middle)
        assert self._known
        return float(self._known.f(self._last))

    def check_pressure(self, major_radius: float, minor_radius: float, area: float) -> None:
        """Refuse a pressure that is far beyond what the current can hold in a plasma so large."""
        if not (self.current and self._holds_pressure):
            return
        slope, _, edge, on_axis = self._tables
        rise = -to_edge(slope)
        mean = rise.mean() * (1 if on_axis is None else (on_axis - edge) / rise[0])
        beta = 8 * np.pi * mean * area / (mu_0 * self.current**2)
        if beta * minor_radius / major_radius > LARGEST_BETA:
            problem = f"is far too small for the pressure: the poloidal beta would be {beta:.2g}"
            raise InputError(f"{problem}. Give it in A, and the pressure in Pa", "plasma.current")

    def first_current(self, psi_n: Floats, r: Floats, areas: Floats) -> float:
        """About the current that flows in a column of this shape, for a first guess."""
        if self.current:
            return self.current
        at, (first, second, *_) = _Lookup(psi_n), self._tables
        if self.kind == "q":
            edge = np.interp(FIRM_Q, PSI_N, second) * self._sign
            return float(2 * abs(self._edge_f(r.mean())) * (areas @ r**-2) / (mu_0 * edge))
        if self.kind == "current_density":
            return float(areas @ at(second))
        of_pressure = r * at(first) * (self._pressure_key == "p_prime")
        return float(areas @ (-of_pressure - at(second) / (mu_0 * r))) or 1.0

    def in_column(self, column: Column) -> Source:
        """With q or rho_tor the current depends on F, which a few passes settle."""
        edge_f = abs(self._edge_f(column.middle))
        at, f, tables = _Lookup(column.psi_n), np.array(edge_f), self._tables
        for _ in range(MOST_PASSES):
            if self._follow_labels:
                tables = self._tabulate(_Labels(column.averages, f))
            source = self._scaled(tables, column, at, f)
            if self.kind != "q" and not self._follow_labels:
                break
            f, before = np.sqrt(np.maximum(source.f_squared, 0.01 * edge_f**2)), f
            if abs(f - before).max() < 1e-13 * edge_f:
                break
        return source

    def _scaled(
        self, tables: _Tables, column: Column, at: Callable[[Floats], Floats], f: Floats
    ) -> Source:
        (p_prime, held, edge, on_axis), r = tables, column.r
        first = second = 1.0
        if on_axis is not None:
            first = (edge - on_axis) / (column.depth * to_edge(p_prime)[0])
        elif self._pressure_key == "pressure":
            first = 1 / column.depth

        ff_prime, of_pressure = held, -r * at(p_prime)
        balancing: Floats | float = 0.0
        """The FF' that takes away the current of p', where J or q is held."""
        if self.kind != "ff_prime":
            averages = column.averages
            if self.kind == "q":
                held = self._of_q(held, averages, f, abs(first * p_prime) * column.middle)
            ff_prime = -mu_0 * held * averages.inverse_r / averages.inverse_r_squared
            balancing = -mu_0 * p_prime / averages.inverse_r_squared
            of_pressure -= at(balancing) / (mu_0 * r)
        of_current = at(ff_prime) / (-mu_0 * r)

        if self.current is not None:
            carried = np.array([of_pressure, of_current]) @ column.areas
            if self._holds_pressure or self.kind != "ff_prime":
                second = (self.current - first * carried[0]) / carried[1]
            else:
                first = second = self.current / sum(carried)
        return Source(
            column,
            first * of_pressure + second * of_current,
            np.array([first * p_prime, first * balancing + second * ff_prime]),
            edge,
            self._edge_f(column.middle),
            self._plasma.reference_radius or column.middle,
            1 / abs(second) if self.kind == "q" else None,
        )

    def _of_q(self, q: Floats, averages: Averages, f: Floats, bootstrap: Floats) -> Floats:
        """J. `bootstrap` is about the most that the pressure gradient drives."""
        density = np.gradient(f * averages.current_at_unit_q / abs(q), PSI_N[1], edge_order=2)
        density /= averages.area_slope
        if averages.may_divert:
            firm, last = np.searchsorted(PSI_N, [FIRM_Q, LAST_Q])
            most = max(density[firm] - bootstrap[firm], 0) + bootstrap[firm:]
            trend = np.polyfit(PSI_N[firm:last], density[firm:last], 1)
            density[last:] = np.polyval(trend, PSI_N[last:])
            density[firm:] = density[firm:].clip(0, HEADROOM * most)
        return np.asarray(self._sign * np.sign(q[0]) * density)
