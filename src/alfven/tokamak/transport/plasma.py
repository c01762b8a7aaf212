"""The plasma that a transport code's file holds, in SI but for temperatures in keV."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.case.units import parse_unit
from alfven.constants import eV, m_e, m_p
from alfven.errors import InputError
from alfven.tokamak.equilibrium import Equilibrium
from alfven.tokamak.labels import FluxLabels

ELECTRON_MASS = m_e / m_p
FEWEST_POINTS = 4
LARGEST = 1e35
"""netCDF and IMAS mark a missing value by a larger one."""
ELEMENTS = {
    "LI": ("lithium", 7),
    "BE": ("beryllium", 9),
    "B": ("boron", 11),
    "C": ("carbon", 12),
    "N": ("nitrogen", 14),
    "O": ("oxygen", 16),
    "NE": ("neon", 20),
    "AR": ("argon", 40),
    "FE": ("iron", 56),
    "NI": ("nickel", 58.7),
    "KR": ("krypton", 84),
    "MO": ("molybdenum", 96),
    "XE": ("xenon", 131),
    "W": ("tungsten", 184),
}
"""The usual impurities, with their mass numbers."""
_LIGHT_IONS = {
    (1, 1): "hydrogen",
    (1, 2): "deuterium",
    (1, 3): "tritium",
    (2, 3): "helium3",
    (2, 4): "helium",
}
_SPELLINGS = {"kpa": "1e3 Pa", "krad/s": "1e3 rad/s", "rad/sec": "rad/s", "jles/cm3": "1e6 Pa"}


Sense = Literal["co-current", "counter-current", "anticlockwise", "clockwise"]
"""The direction of a positive rotation. The last two are as seen from above."""


class Local(NamedTuple):
    value: float
    slope: float
    """The derivative with respect to psi_n."""


@dataclass(frozen=True)
class Curve:
    """A quantity against a flux label. `name` is the file's own."""

    name: str
    label: str
    radii: Floats
    values: Floats

    def __post_init__(self) -> None:
        if self.radii.shape != self.values.shape or self.radii.ndim != 1:
            raise InputError(f"{self.name} has not one value for each radius. Is the file whole?")
        if not (abs(np.array([self.radii, self.values])) < LARGEST).all():
            raise InputError(f"{self.name} has missing values. Fill them in")
        if len(self.radii) < FEWEST_POINTS or (np.diff(self.radii) <= 0).any():
            raise InputError(f"{self.name} needs {FEWEST_POINTS} or more radii, which must rise")

    def covers(self, equilibrium: FluxLabels, psi_n: float) -> bool:
        return bool(self.radii[0] <= equilibrium.label(self.label, psi_n) <= self.radii[-1])

    def at(self, equilibrium: FluxLabels, psi_n: float) -> Local:
        step = 1e-4 * min(psi_n, 1 - psi_n)
        low, here, high = equilibrium.label(self.label, psi_n + step * np.arange(-1, 2))
        if not self.covers(equilibrium, psi_n):
            raise InputError(
                f"{self.name} runs from {self.label} = {self.radii[0]:.3g} to "
                f"{self.radii[-1]:.3g}, and the surface is at {here:.3g}. Take another"
            )
        from scipy.interpolate import CubicSpline

        spline = CubicSpline(self.radii, self.values)
        return Local(float(spline(here)), float(spline(here, 1) * (high - low) / (2 * step)))


@dataclass(frozen=True)
class Population:
    """A species. Fast ions have the temperature of a Maxwellian with their energy."""

    charge: float | Curve
    mass: float
    """Over the proton's."""
    density: Curve
    temperature: Curve
    fast: bool = False

    @property
    def kind(self) -> str:
        charge = self.charge.values.max() if isinstance(self.charge, Curve) else self.charge
        if charge < 0:
            return "electron"
        names = [name for name, mass in ELEMENTS.values() if abs(self.mass / mass - 1) < 0.02]
        if abs(self.mass - round(self.mass)) < 0.1:
            names += filter(None, [_LIGHT_IONS.get((round(charge), round(self.mass)))])
        return next(iter(names), "ion" if charge < 1.5 else "impurity") + "_fast" * self.fast


@dataclass(frozen=True)
class Plasma:
    electrons: Population
    ions: list[Population]
    rotation: Curve | None = None
    """The ions' toroidal angular velocity."""
    exb_rotation: Curve | None = None
    """The derivative of the potential with respect to psi, where the file tells it apart."""
    psi_n: Curve | None = None
    """The file's own poloidal flux, if its profiles are against the toroidal one."""
    time: float | None = None
    sense: Sense = "co-current"

    def along_current(self, equilibrium: Equilibrium) -> float:
        """1 if a positive rotation is along the plasma current, and otherwise -1."""
        current = float(np.sign(equilibrium.psi_boundary - equilibrium.psi_axis))
        signs = {"co-current": 1.0, "counter-current": -1.0}
        return (signs | {"anticlockwise": current, "clockwise": -current})[self.sense]

    @property
    def named(self) -> dict[str, Population]:
        """The thermal and then the fast ions that are anywhere, and then the electrons."""
        seen: Counter[str] = Counter()
        named = {}
        present = (ion for ion in self.ions if ion.density.values.max() > 0)
        for one in (*sorted(present, key=lambda ion: ion.fast), self.electrons):
            seen[one.kind] += 1
            named[one.kind + f"_{seen[one.kind]}" * (seen[one.kind] > 1)] = one
        return named


def fast_ions(
    charge: float | Curve, mass: float, density: Curve, pressure: Curve
) -> list[Population]:
    """One population, or none if it is nowhere. `pressure` is two thirds of the energy density."""
    pascals = np.interp(density.radii, pressure.radii, pressure.values)
    if (there := density.values > 0).sum() < FEWEST_POINTS:
        return []
    kev = pascals[there] / density.values[there] / (1e3 * eV)
    temperature = replace(pressure, radii=density.radii[there], values=kev)
    return [Population(charge, mass, density, temperature, fast=True)]


def unit_factor(name: str, unit: str, wanted: str) -> float:
    given = parse_unit(_SPELLINGS.get(unit.strip().lower(), unit.strip()))
    target = parse_unit(wanted)
    if given is None or target is None or given.dimension != target.dimension:
        raise InputError(f"{name} is in {unit.strip()!r}, which cannot be converted to {wanted}")
    return float(given.size / target.size)


def nearest_time(times: Floats, time: float | None) -> int:
    """The index of a time slice. The last is often the ramp-down, so none is a default."""
    span = f"times from {times.min():g} to {times.max():g} s"
    if len(times) == 1:
        span = f"the time {times[0]:g} s"
    if time is None:
        if len(times) > 1:
            raise InputError(f"holds {span}. Choose that of the equilibrium", "time")
        return 0
    margin = max(np.ptp(times) / len(times), 0.01 * abs(time))
    if not times.min() - margin <= time <= times.max() + margin:
        raise InputError(f"holds {span}, and not {time:g} s", "time")
    return int(np.argmin(abs(times - time)))


def first_of(curves: Iterable[Curve]) -> Curve | None:
    """The first that is not zero throughout, as a quantity that was never computed is."""
    return next((curve for curve in curves if curve.values.any()), None)
