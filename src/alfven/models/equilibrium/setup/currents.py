"""j = -R p' - FF' / (mu0 R), with the two profiles scaled to the current and pressure asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.case.profile import evaluate
from alfven.constants import mu_0
from alfven.errors import InputError, RunError
from alfven.models.equilibrium.keys import EquilibriumCase, Plasma
from alfven.tokamak import Equilibrium
from alfven.tokamak.equilibrium import OfFlux

PSI_N = np.linspace(0, 1, 4097)


@dataclass(frozen=True)
class Currents:
    tables: Floats
    """p' and FF' over `PSI_N`."""
    edge_pressure: float
    edge_f: float
    current: float | None = None
    axis_pressure: float | None = None

    @classmethod
    def of(
        cls, case: EquilibriumCase, source: Equilibrium | None, last: float, radius: float
    ) -> "Currents":
        """What the case leaves out comes from the surfaces of `source` up to psi_n = `last`.

        Its current is held too, unless the case changes the profiles that carry it.
        """
        plasma, tables = case.plasma or Plasma(), np.zeros((2, len(PSI_N)))
        for table, name in zip(tables, ("p_prime", "ff_prime"), strict=True):
            if (given := getattr(plasma, name)) is not None:
                table[:] = evaluate(f"plasma.{name}", given, {"psi_n": PSI_N}, case.constants)
            else:
                table[:] = getattr(source, name)(last * PSI_N)
        if not tables.any():
            raise InputError(
                "p' and FF' are both zero, so no current flows. Give them", "plasma.p_prime"
            )
        rises = abs(tables[0, 1:].sum() + tables[0, :-1].sum()) > 1e-9 * abs(tables[0]).sum()
        if plasma.axis_pressure is not None and not rises:
            raise InputError("cannot be met while the mean of p' is zero", "plasma.axis_pressure")
        if None not in (plasma.current, plasma.axis_pressure) and not tables[1].any():
            raise InputError("cannot be met with axis_pressure while FF' is zero", "plasma.current")
        pressure, f = (
            (float(source.pressure(last)), float(source.f(last))) if source else (0.0, 0.0)
        )
        if plasma.toroidal_field is not None:
            f = plasma.toroidal_field * radius
        if plasma.edge_pressure is not None:
            pressure = plasma.edge_pressure
        current, given = plasma.current, (plasma.p_prime, plasma.ff_prime, plasma.axis_pressure)
        if source and current is None and given == (None, None, None):
            current = source.current_within(last)
        return cls(tables, pressure, f, current, plasma.axis_pressure)

    @cached_property
    def _to_edge(self) -> Floats:
        """The tables' integrals from each psi_n to 1."""
        steps = (self.tables[:, 1:] + self.tables[:, :-1]) / (2 * (len(PSI_N) - 1))
        return np.pad(np.cumsum(steps[:, ::-1], axis=1)[:, ::-1], [(0, 0), (0, 1)])

    def parts(self, psi_n: Floats, r: Floats) -> Floats:
        """The two terms of j, unscaled."""
        place = np.clip(psi_n, 0, 1) * (len(PSI_N) - 1)
        below = np.minimum(place.astype(np.intp), len(PSI_N) - 2)
        place -= below
        p_prime, ff_prime = (table[below] + place * np.diff(table)[below] for table in self.tables)
        return np.array([-r * p_prime, -ff_prime / (mu_0 * r)])

    def scales(self, carried: Floats, depth: float) -> Floats:
        """The two terms' factors, from the current of each and psi_boundary - psi_axis."""
        if self.axis_pressure is None:
            return np.full(2, 1.0 if self.current is None else self.current / carried.sum())
        first = (self.edge_pressure - self.axis_pressure) / (depth * self._to_edge[0, 0])
        second = 1.0 if self.current is None else (self.current - first * carried[0]) / carried[1]
        return np.array([first, second])

    def profiles(self, scales: Floats, depth: float) -> tuple[OfFlux, OfFlux, OfFlux, OfFlux]:
        """F, the pressure, p' and FF'."""
        rises = -depth * scales[:, None] * self._to_edge
        squared = self.edge_f**2 + 2 * rises[1]
        if squared.min() <= 0:
            raise RunError("the toroidal field is too weak for this FF': F^2 falls below 0")
        f, pressure = np.copysign(np.sqrt(squared), self.edge_f), self.edge_pressure + rises[0]

        def function(table: Floats) -> OfFlux:
            return lambda psi_n: np.interp(np.asarray(psi_n), PSI_N, table)

        p_prime, ff_prime = scales[:, None] * self.tables
        return function(f), function(pressure), function(p_prime), function(ff_prime)
