"""The netCDF output of TRANSP. Its label X is rho_tor, though the file calls it r/a."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from alfven.errors import InputError
from alfven.tokamak.transport.plasma import (
    ELECTRON_MASS,
    ELEMENTS,
    Curve,
    Plasma,
    Population,
    fast_ions,
    first_of,
    nearest_time,
    unit_factor,
)

SIGNATURE = ("TIME3", "X")
_THERMAL = {
    "NH": (1, 1),
    "ND": (1, 2),
    "NT": (1, 3),
    "NHE3": (2, 3),
    "NHE4": (2, 4),
    "NLITH": (3, 7),
}
_FAST = {"H": (1, 1), "P": (1, 1), "D": (1, 2), "T": (1, 3), "3": (2, 3), "4": (2, 4)}
"""Charges and masses, by the name of the density or by its suffix."""
_ROTATIONS = ("OMEG_VTR", "OMEGDATA", "OMEGA")
"""The measured rotation comes before the one that TRANSP predicts."""
_UNITS = {"m^-3": "cm^-3", "keV": "eV", "Pa": "1e6 Pa", "rad/s": "rad/s"}
"""TRANSP's unit for each of ours, if a variable names none."""


class _Slice:
    """The profiles at one time."""

    def __init__(self, variables: Mapping[str, Any], time: float | None) -> None:
        self.variables = variables
        times = np.array(variables["TIME3"][:], np.float64)
        self._index = nearest_time(times, time)
        self.time = float(times[self._index])

    def values(self, name: str) -> Any:
        if name not in self.variables:
            raise InputError(f"is a TRANSP file without the variable {name}")
        return np.array(self.variables[name][self._index], np.float64)

    def curve(self, name: str, wanted: str | None = None, axis: str = "X") -> Curve:
        values = self.values(name)
        if wanted:
            variable = self.variables[name]
            unit = getattr(variable, "attrs", vars(variable)).get("units", "")
            unit = unit.decode() if isinstance(unit, bytes) else str(unit)
            values *= unit_factor(name, unit.strip() or _UNITS[wanted], wanted)
        return Curve(name, "rho_tor", self.values(axis), values)

    def temperature(self, preferred: str) -> Curve:
        names = [preferred] * (preferred in self.variables)
        return first_of(self.curve(name, "keV") for name in names) or self.curve("TI", "keV")


def read_transp(variables: Mapping[str, Any], time: float | None) -> Plasma:
    now = _Slice(variables, time)
    ions = [
        Population(charge, mass, now.curve(name, "m^-3"), now.temperature("TMJ"))
        for name, (charge, mass) in _THERMAL.items()
        if name in variables
    ]
    ions += _impurities(now)
    for source in "BF":  # beams, and fusion products
        for suffix, kind in _FAST.items():
            if (name := f"{source}DENS_{suffix}") in variables:
                across, along = (now.curve(f"U{source}{x}_{suffix}", "Pa") for x in ("PRP", "PAR"))
                pressure = replace(across, values=2 / 3 * (across.values + along.values))
                ions += fast_ions(*kind, now.curve(name, "m^-3"), pressure)
    psi = now.curve("PLFLX", axis="XB") if "PLFLX" in variables else None  # 0 on the axis
    return Plasma(
        Population(-1.0, ELECTRON_MASS, now.curve("NE", "m^-3"), now.curve("TE", "keV")),
        ions,
        rotation=first_of(now.curve(name, "rad/s") for name in _ROTATIONS if name in variables),
        psi_n=replace(psi, values=psi.values / psi.values[-1]) if psi and psi.values[-1] else None,
        time=now.time,
    )


def _impurities(now: _Slice) -> list[Population]:
    """One for each element, at the mean of its charge states; or else TRANSP's mean impurity."""
    states: dict[str, dict[int, Curve]] = {}
    for name in now.variables:
        if match := re.fullmatch(r"NIMP_([A-Z]{1,2})_([0-9]{1,3})", name):
            states.setdefault(match[1], {})[int(match[2])] = now.curve(name, "m^-3")
    if not states or not states.keys() <= ELEMENTS.keys():
        if "NIMP" not in now.variables:
            return []
        zonal = "XZIMPJ" in now.variables
        charge = now.curve("XZIMPJ") if zonal else float(now.values("XZIMP"))
        mass = float(now.values("AIMP"))
        return [Population(charge, mass, now.curve("NIMP", "m^-3"), now.temperature("TX"))]
    found = []
    for element, by_charge in states.items():
        densities = np.array([state.values for state in by_charge.values()])
        total, first = densities.sum(axis=0), next(iter(by_charge.values()))
        weights = densities + 1e-30  # for where the element is absent
        mean = np.array(list(by_charge)) @ weights / weights.sum(axis=0)
        charge, density = (replace(first, values=values) for values in (mean, total))
        found.append(Population(charge, ELEMENTS[element][1], density, now.temperature("TX")))
    return found
