"""The keys of a case that an equilibrium file and the species' profiles determine."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from alfven.case.conversion import LABELS
from alfven.constants import eV, mu_0
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase, Stage
from alfven.models.gyrokinetic.keys.geometry import LEAST_TOROIDAL_FLUX
from alfven.models.gyrokinetic.keys.grid import MOST_Z_POINTS
from alfven.models.gyrokinetic.keys.radii import second_label
from alfven.models.gyrokinetic.setup.collisions import (
    default_partners,
    reference_collision_frequency,
)
from alfven.models.gyrokinetic.setup.file_plasma import FilePlasma, profile_on_surface
from alfven.models.gyrokinetic.setup.file_rotation import rotation_keys
from alfven.models.gyrokinetic.setup.geometry.axis_units import rescaling
from alfven.models.gyrokinetic.setup.geometry.file_surface import (
    FileSurface,
    file_surface,
    surface_in_file,
)
from alfven.models.gyrokinetic.setup.geometry.plasma_surface import PlasmaSurface, plasma_surface
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.geometry.stellarator_tube import points_in_a_turn, square_twist
from alfven.models.gyrokinetic.setup.unit_slips import refuse_unit_slips

JOULES_PER_KEV = 1e3 * eV
PROFILE_KEYS = ("density_gradient", "density", "temperature_gradient", "temperature")
PSI_N_RANGE = (1e-3, 0.999)

Keys = Iterator[tuple[str, float | str]]


def references(case: GyrokineticCase, surface: PlasmaSurface) -> tuple[float, float]:
    """The reference density in m^-3 and temperature in keV: the electrons', and the main ions'."""
    if case.profiles:
        plasma = FilePlasma(case, surface)
        return plasma.density, plasma.temperature
    return _references([_local_values(case, i, surface) for i in range(len(case.species))])


def reference_beta(density: float, kev: float, surface: PlasmaSurface) -> float:
    return float(mu_0 * density * kev * JOULES_PER_KEV / surface.field**2)


def _references(local: list[dict[str, Any]]) -> tuple[float, float]:
    electrons = sum(-one["charge"] * one["density"] for one in local if one["charge"] < 0)
    density = electrons or sum(one["charge"] * one["density"] for one in local)
    return density, next((one for one in local if one["charge"] > 0), local[0])["temperature"]


def stages(case: GyrokineticCase) -> list[Stage]:
    radius, shape = (
        (_toroidal_flux, _of_stellarator) if case.in_stellarator else (_radius, _of_tokamak)
    )
    species = [_species_of_the_file] * bool(case.profiles)
    return [radius, *species, shape, *[_of_profiles] * case.has_profiles]


def _surface_keys(case: GyrokineticCase, surface: FileSurface | Stellarator) -> Keys:
    for name, factor in rescaling(case.geometry).keys.items():
        yield f"geometry.{name}", factor * getattr(surface, name)


def _of_stellarator(case: GyrokineticCase, _remarks: list[str]) -> Keys:
    stellarator, turns = Stellarator(case.geometry), case.grid.turns or 1
    yield from _surface_keys(case, stellarator)
    yield "grid.nz", min(turns * points_in_a_turn(stellarator), MOST_Z_POINTS)
    yield (
        "grid.twist",
        square_twist(stellarator, turns) if case.grid.nkx > 1 or case.nonlinear else 1,
    )


def _toroidal_flux(case: GyrokineticCase, _remarks: list[str]) -> Keys:
    if (rho := case.geometry.rho_tor) is None:
        return
    if case.geometry.toroidal_flux is not None:
        raise second_label("toroidal_flux", "rho_tor")
    if rho**2 < LEAST_TOROIDAL_FLUX:
        problem = f"must be at least {LEAST_TOROIDAL_FLUX**0.5:.3f} in a stellarator, not {rho:g}"
        raise InputError(problem, "geometry.rho_tor")
    yield "geometry.toroidal_flux", rho**2


def _radius(case: GyrokineticCase, _remarks: list[str]) -> Keys:
    """psi_n, if the case gives its surface by another label."""
    from scipy.optimize import brentq

    geometry = case.geometry
    label, *more = (name for name in LABELS if getattr(geometry, name) is not None)
    if more:
        raise second_label(label, more[0])
    if label == "psi_n":
        return
    equilibrium = file_surface(str(geometry.file), geometry.cocos, 0.5).equilibrium
    wanted, (least, most) = getattr(geometry, label), equilibrium.label(label, PSI_N_RANGE)
    if not least <= wanted <= most:
        problem = f"must be between {least:.4f} and {most:.4f} in this equilibrium, not {wanted:g}"
        raise InputError(problem, f"geometry.{label}")
    yield "geometry.psi_n", brentq(lambda at: equilibrium.label(label, at) - wanted, *PSI_N_RANGE)


def _species_of_the_file(case: GyrokineticCase, remarks: list[str]) -> Keys:
    plasma = FilePlasma(case, surface := plasma_surface(case.geometry))
    refuse_unit_slips(case, surface, bulk=("electron", plasma.main))
    plasma.refuse_charge()
    remarks += plasma.remarks()
    species, names = plasma.species(), plasma.names
    for index, name in enumerate(names):
        values = {"name": name} | asdict(species[name])
        yield from ((f"species[{index}].{key}", value) for key, value in values.items())
    if "electron" not in names:
        ratio = species[names[0]].temperature / species["electron"].temperature
        yield "plasma.adiabatic_temperature_ratio", ratio
    yield from rotation_keys(case, plasma, remarks)


def _of_tokamak(case: GyrokineticCase, _remarks: list[str]) -> Keys:
    yield from _surface_keys(case, surface_in_file(case.geometry))


def _of_profiles(case: GyrokineticCase, _remarks: list[str]) -> Keys:
    density, temperature = references(case, surface := plasma_surface(case.geometry))
    if case.profiles:
        local = [one.model_dump() for one in case.species]
    else:
        main_ion = next((one for one in case.species if one.charge > 0), None)
        bulk = [one.name for one in case.species if one is main_ion or one.charge < 0]
        refuse_unit_slips(case, surface, bulk)
        local = [_local_values(case, index, surface) for index in range(len(case.species))]
        for index, one in enumerate(local):
            one["density"] /= density
            one["temperature"] /= temperature
            yield from ((f"species[{index}].{name}", one[name]) for name in PROFILE_KEYS)
    yield from _collisions(case, local, (density, surface.major_radius, temperature))
    if case.adiabatic is None:
        yield "plasma.beta", reference_beta(density, temperature, surface)


def _collisions(
    case: GyrokineticCase, local: list[dict[str, Any]], scales: tuple[float, float, float]
) -> Keys:
    by_name = {species.name: one for species, one in zip(case.species, local, strict=True)}
    for index, (species, one) in enumerate(zip(case.species, local, strict=True)):
        partners = {"collision_frequency": one}
        if "collision_frequency" not in species.model_fields_set:
            others = default_partners(case, species)
            partners |= {f"scattering.{other.name}": by_name[other.name] for other in others}
        for name, other in partners.items():
            frequency = reference_collision_frequency(one, other, *scales)
            yield f"species[{index}].{name}", max(frequency, 0.0)


def _local_values(case: GyrokineticCase, index: int, surface: PlasmaSurface) -> dict[str, Any]:
    species = case.species[index]
    values = {"charge": species.charge, "mass": species.mass}
    for name in ("density", "temperature"):
        key, given = f"species[{index}].{name}_profile", getattr(species, f"{name}_profile")
        if given is None:
            raise InputError("is missing. With profiles, every species needs both", key)
        values |= profile_on_surface(given, surface, name, f"species[{index}]")
    return values
