"""The IDS core_profiles of IMAS, from its HDF5 backend or from the netCDF file of IMAS-Python.

The two hold the same arrays. The HDF5 backend's profiles_1d[]&ion[]&density, as names are written
here, is profiles_1d.ion.density in netCDF, within a group for each occurrence of the IDS.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from alfven.errors import InputError
from alfven.tokamak.transport.plasma import (
    ELECTRON_MASS,
    LARGEST,
    Curve,
    Plasma,
    Population,
    fast_ions,
    first_of,
    nearest_time,
)

SIGNATURE = "core_profiles"
_PROFILES = "profiles_1d[]&"
_ROTATIONS = ("ion[]&rotation_frequency_tor", "ion[]&rotation_frequency_phi")
_VELOCITIES = ("ion[]&velocity&toroidal", "ion[]&velocity_tor")
_NO_INTEGER = -999_999_999
"""The HDF5 backend marks a missing integer by this, and netCDF by a lower one."""


def _occurrence(group: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The first or only one of a netCDF file; None for the HDF5 backend."""
    if not (numbers := [name for name in group if name.isdigit()]):
        return None
    if "0" not in numbers and len(numbers) > 1:
        raise InputError(
            f"has the occurrences {', '.join(numbers)} of {SIGNATURE}, and not 0. "
            "Put the one to use in a file of its own"
        )
    occurrence: Mapping[str, Any] = group["0" if "0" in numbers else numbers[0]]
    return occurrence


class _Slice:
    """The profiles at one time. An array of structures is an axis, padded to its longest."""

    def __init__(self, group: Mapping[str, Any], time: float | None) -> None:
        occurrence = _occurrence(group)
        self._netcdf = occurrence is not None
        self._ids = ids = group if occurrence is None else occurrence
        clocks = (np.array(ids[name][:]) for name in (self.stored("time"), "time") if name in ids)
        times = next((t for t in clocks if t.size and (abs(t) < LARGEST).all()), np.zeros(1))
        self._index = nearest_time(times, time)
        self.time = float(times[self._index])
        toroidal = self.values("grid&rho_tor_norm")
        self._label = "rho_pol" if toroidal is None else "rho_tor"
        self._radii = self.needed("grid&rho_pol_norm") if toroidal is None else toroidal
        self._points = abs(self._radii) < LARGEST

    def stored(self, name: str) -> str:
        """The file's own name for a profile."""
        path = _PROFILES + name
        return path.replace("[]", "").replace("&", ".") if self._netcdf else path

    def values(self, name: str, *ion: int) -> Any:
        """None if the entry is absent or was never filled."""
        if self.stored(name) not in self._ids:
            return None
        values = np.array(self._ids[self.stored(name)][(self._index, *ion)])
        if values.dtype.kind == "i":
            values = np.where(values > _NO_INTEGER, values, np.inf)
        values = values.astype(np.float64)
        return values if (abs(values) < LARGEST).any() else None

    def needed(self, name: str, *ion: int) -> Any:
        if (values := self.values(name, *ion)) is None:
            raise InputError(f"is an IMAS file without {self.stored(name)}")
        return values

    def curve(self, name: str, *ion: int, factor: float = 1.0) -> Curve:
        values = factor * self.needed(name, *ion)[self._points]
        return Curve(self.stored(name), self._label, self._radii[self._points], values)

    def optional(self, names: tuple[str, ...], *ion: int) -> Curve | None:
        return first_of(self.curve(n, *ion) for n in names if self.values(n, *ion) is not None)

    def thermal(self, kind: str, charge: float | Curve, mass: float, *ion: int) -> list[Population]:
        """`density` includes the fast particles."""
        density = self.optional((f"{kind}&density_thermal",), *ion)
        if not density and (density := self.optional((f"{kind}&density",), *ion)):
            fast = self.optional((f"{kind}&density_fast",), *ion)
            density = replace(density, values=density.values - (fast.values if fast else 0))
        if not density:
            return []
        return [
            Population(charge, mass, density, self.curve(f"{kind}&temperature", *ion, factor=1e-3))
        ]


def read_imas(group: Mapping[str, Any], time: float | None, major_radius: float) -> Plasma:
    now = _Slice(group, time)
    masses = now.needed("ion[]&element[]&a")[:, 0]
    ions = []
    for ion in map(int, np.flatnonzero((masses > 0) & (masses < LARGEST))):
        stated = now.values("ion[]&z_ion", ion) or now.needed("ion[]&element[]&z_n", ion)[0]
        kind = now.optional(("ion[]&z_ion_1d",), ion) or float(stated), float(masses[ion])
        ions += now.thermal("ion[]", *kind, ion)
        if fast := now.optional(("ion[]&density_fast",), ion):
            along = now.curve("ion[]&pressure_fast_parallel", ion)
            across = now.curve("ion[]&pressure_fast_perpendicular", ion)
            pressure = replace(along, values=(along.values + 2 * across.values) / 3)
            ions += fast_ions(*kind, fast, pressure)
    if not (electrons := now.thermal("electrons", -1.0, ELECTRON_MASS)):
        raise InputError(f"is an IMAS file without {now.stored('electrons&density')}")

    def of_any_ion(names: tuple[str, ...]) -> Curve | None:
        return first_of(filter(None, (now.optional(names, i) for i in range(len(masses)))))

    rotation = of_any_ion(_ROTATIONS)
    if not rotation and (speed := of_any_ion(_VELOCITIES)):
        rotation = replace(speed, values=speed.values / major_radius)
    sonic, rho_pol = (
        now.optional(("rotation_frequency_tor_sonic",)),
        now.optional(("grid&rho_pol_norm",)),
    )
    psi_n = replace(rho_pol, values=rho_pol.values**2) if rho_pol else None
    return Plasma(electrons[0], ions, rotation, sonic, psi_n, now.time, "anticlockwise")
