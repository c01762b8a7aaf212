"""The keys of a case that an equilibrium file and the species' profiles determine."""

from collections.abc import Iterator
from typing import Any

from scipy.constants import eV, mu_0

from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.grid import MOST_Z_POINTS
from alfven.models.gyrokinetic.setup.collisions import (
    default_partners,
    reference_collision_frequency,
)
from alfven.models.gyrokinetic.setup.geometry.file_surface import FileSurface, file_surface
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.geometry.stellarator_tube import points_in_a_turn, square_twist
from alfven.models.gyrokinetic.setup.unit_slips import refuse_unit_slips
from alfven.tokamak import RadialProfile

JOULES_PER_KEV = 1e3 * eV
SURFACE_KEYS = ("q", "shear", "epsilon", "pressure_gradient")


def references(case: GyrokineticCase, surface: FileSurface) -> tuple[float, float]:
    """The reference density in m^-3 and temperature in keV: the electrons', and the main ions'."""
    return _references([_local_values(case, i, surface) for i in range(len(case.species))])


def reference_beta(density: float, kev: float, surface: FileSurface) -> float:
    return float(mu_0 * density * kev * JOULES_PER_KEV / surface.field**2)


def _references(local: list[dict[str, Any]]) -> tuple[float, float]:
    electrons = sum(-one["charge"] * one["density"] for one in local if one["charge"] < 0)
    density = electrons or sum(one["charge"] * one["density"] for one in local)
    return density, next((one for one in local if one["charge"] > 0), local[0])["temperature"]


def derived_keys(case: GyrokineticCase) -> Iterator[tuple[str, float]]:
    return _of_stellarator(case) if case.in_stellarator else _of_tokamak(case)


def _of_stellarator(case: GyrokineticCase) -> Iterator[tuple[str, float]]:
    stellarator, turns = Stellarator(case.geometry), case.grid.turns or 1
    for name in SURFACE_KEYS:
        yield f"geometry.{name}", getattr(stellarator, name)
    yield "grid.nz", min(turns * points_in_a_turn(stellarator), MOST_Z_POINTS)
    yield "grid.twist", square_twist(stellarator, turns) if case.grid.nkx > 1 else 1


def _of_tokamak(case: GyrokineticCase) -> Iterator[tuple[str, float]]:
    geometry = case.geometry
    surface = file_surface(str(geometry.file), geometry.cocos, geometry.psi_n or 0)
    for name in SURFACE_KEYS:
        yield f"geometry.{name}", getattr(surface, name)
    if not case.has_profiles:
        return
    local = [_local_values(case, index, surface) for index in range(len(case.species))]
    density, temperature = _references(local)
    refuse_unit_slips(case, surface)
    for one in local:
        one |= {
            "density": one["density"] / density,
            "temperature": one["temperature"] / temperature,
        }
    scales = density, surface.major_radius, temperature
    by_name = {species.name: one for species, one in zip(case.species, local, strict=True)}
    for index, (species, one) in enumerate(zip(case.species, local, strict=True)):
        values = {name: value for name, value in one.items() if name not in ("charge", "mass")}
        partners = {"collision_frequency": one}
        if "collision_frequency" not in species.model_fields_set:
            others = default_partners(case, species)
            partners |= {f"scattering.{other.name}": by_name[other.name] for other in others}
        for name, other in partners.items():
            values[name] = max(reference_collision_frequency(one, other, *scales), 0.0)
        yield from ((f"species[{index}].{name}", value) for name, value in values.items())
    if case.adiabatic is None:
        yield "plasma.beta", reference_beta(density, temperature, surface)


def _local_values(case: GyrokineticCase, index: int, surface: FileSurface) -> dict[str, Any]:
    species = case.species[index]
    values = {"charge": species.charge, "mass": species.mass}
    for name in ("density", "temperature"):
        key, given = f"species[{index}].{name}_profile", getattr(species, f"{name}_profile")
        if given is None:
            raise InputError("is missing. With profiles, every species needs both", key)
        profile = RadialProfile(given, surface.equilibrium, key)
        values[f"{name}_gradient"] = -profile.logarithmic_slope(surface.psi_n) * surface.psi_n_by_x
        values[name] = float(profile(surface.psi_n))
    return values
