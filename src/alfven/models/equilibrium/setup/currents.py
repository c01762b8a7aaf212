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

LAST_Q = 0.95
"""The psi_n up to which q is held beside a separatrix, where it must become infinite."""
MOST_PASSES = 40
_AXIS_PRESSURE = "plasma.axis_pressure"


class Column(NamedTuple):
    """The plasma as a solver has it, on the points of its quadrature."""

    psi_n: Floats
    r: Floats
    areas: Floats
    depth: float
    """psi on the boundary less that on the axis."""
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
    scale: float
    """The factor that FF', J or 1 / q has been given."""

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
            raise RunError("the toroidal field is too weak for this FF': F^2 falls below 0")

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
        radius: float,
        known: Equilibrium | None = None,
        last: float = 1,
    ) -> None:
        plasma = self._plasma = case.plasma or Plasma()
        self._known, self._last, self._constants = known, last, case.constants
        self.kind = (plasma.chosen(OF_CURRENT) or ["ff_prime"])[0]
        self._pressure_key = (
            plasma.chosen(OF_PRESSURE) or ["p_prime" if self.kind == "ff_prime" else "pressure"]
        )[0]
        self.edge_f = float(known.f(last)) if known else 0.0
        if plasma.toroidal_field is not None:
            self.edge_f = plasma.toroidal_field * radius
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

    def first_current(self, psi_n: Floats, r: Floats, areas: Floats) -> float:
        """About the current that flows in a column of this shape, for a first guess."""
        if self.current:
            return self.current
        at, (first, second, *_) = _Lookup(psi_n), self._tables
        if self.kind == "q":
            edge = np.interp(LAST_Q, PSI_N, second) * self._sign
            return float(2 * abs(self.edge_f) * (areas @ r**-2) / (mu_0 * edge))
        if self.kind == "current_density":
            return float(areas @ at(second))
        of_pressure = r * at(first) * (self._pressure_key == "p_prime")
        return float(areas @ (-of_pressure - at(second) / (mu_0 * r))) or 1.0

    def in_column(self, column: Column) -> Source:
        """With q or rho_tor the current depends on F, which a few passes settle."""
        at, f, tables = _Lookup(column.psi_n), np.array(abs(self.edge_f)), self._tables
        for _ in range(MOST_PASSES):
            if self._follow_labels:
                tables = self._tabulate(_Labels(column.averages, f))
            source = self._scaled(tables, column, at, f)
            if self.kind != "q" and not self._follow_labels:
                break
            f, before = np.sqrt(np.maximum(source.f_squared, 0.01 * self.edge_f**2)), f
            if abs(f - before).max() < 1e-13 * abs(self.edge_f):
                break
        return source

    def _scaled(
        self, tables: _Tables, column: Column, at: Callable[[Floats], Floats], f: Floats
    ) -> Source:
        (p_prime, ff_prime, edge, on_axis), r = tables, column.r
        of_pressure = -r * at(p_prime)
        balancing: Floats | float = 0.0
        """The FF' that takes away the current of p', where J or q is held."""
        if self.kind != "ff_prime":
            averages = column.averages
            held = ff_prime if self.kind == "current_density" else self._of_q(ff_prime, averages, f)
            ff_prime = -mu_0 * held * averages.inverse_r / averages.inverse_r_squared
            balancing = -mu_0 * p_prime / averages.inverse_r_squared
            of_pressure -= at(balancing) / (mu_0 * r)
        of_current = at(ff_prime) / (-mu_0 * r)
        carried = np.array([of_pressure, of_current]) @ column.areas

        first = second = 1.0
        if on_axis is not None:
            first = (edge - on_axis) / (column.depth * to_edge(p_prime)[0])
        elif self._pressure_key == "pressure":
            first = 1 / column.depth
        if self.current is not None:
            if self._holds_pressure or self.kind != "ff_prime":
                second = (self.current - first * carried[0]) / carried[1]
            else:
                first = second = self.current / sum(carried)
        both = np.array([first * p_prime, first * balancing + second * ff_prime])
        density = first * of_pressure + second * of_current
        return Source(column, density, both, edge, self.edge_f, second)

    def _of_q(self, q: Floats, averages: Averages, f: Floats) -> Floats:
        """J. Beyond the last q that is held it goes on straight, but neither grows nor reverses."""
        inside = self._sign * f * averages.current_at_unit_q / q
        density: Floats = np.gradient(inside, PSI_N[1], edge_order=2) / averages.area_slope
        if averages.may_divert:
            before, last = np.interp([2 * LAST_Q - 1, LAST_Q], PSI_N, density)
            edge = np.median([0, 2 * last - before, last])
            beyond = PSI_N > LAST_Q
            density[beyond] = np.interp(PSI_N[beyond], [LAST_Q, 1], [last, edge])
        return density
