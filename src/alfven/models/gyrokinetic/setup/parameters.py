"""The physical parameters that a case comes to: their tables, and whether they fit together."""

from collections.abc import Iterator

from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.geometry import WITH_PRESSURE
from alfven.models.gyrokinetic.setup.from_file import reference_beta, references
from alfven.models.gyrokinetic.setup.geometry.axis_units import rescaling
from alfven.models.gyrokinetic.setup.geometry.file_surface import FileSurface

GRADIENT_TOLERANCE = 0.02
"""How far the charges' gradients may fail to cancel. It allows for rounding and interpolation."""
PRESSURE_FACTOR, PRESSURE_GRADIENT_FACTOR = 1.5, 2.0
"""The factors by which the species' pressure and the file's may differ. Profiles often leave out
fast ions, which may hold a third of it, and a reconstruction's local gradient is less certain
still."""


def parameters(case: GyrokineticCase) -> list[list[list[str]]]:
    """Two tables of parameters: the flux surface's, and the species'."""
    geometry, surface = case.geometry, {"beta = mu0 n T / B0^2": case.plasma.beta}
    if geometry.kind != "slab":
        surface = {"q": geometry.q, "shear": geometry.shear, "r/R": geometry.epsilon} | surface
    if geometry.kind in WITH_PRESSURE:
        surface["pressure gradient, -R d/dx of mu0 p / B0^2"] = case.pressure_gradient
    if case.has_rotation:
        names = "rotation frequency (v0/R)", "rotation gradient (v0/R)", "E x B shear (v0/R)"
        surface |= zip(names, (*case.plasma.rotation, case.plasma.shearing_rate), strict=True)
    columns = {
        "charge": "charge",
        "mass": "mass",
        "density": "density",
        "temperature": "temperature",
        "density_gradient": "R/L_n",
        "temperature_gradient": "R/L_T",
        "collision_frequency": "collision frequency (v0/R)",
    }
    species = [[s.name, *(f"{getattr(s, key):.4g}" for key in columns)] for s in case.species]
    return [
        [list(surface), [f"{value:.4g}" for value in surface.values()]],
        [["species", *columns.values()], *species],
    ]


def refuse_charged_gradients(case: GyrokineticCase) -> None:
    """A plasma that is neutral on this surface must be so on the next."""
    slopes = [s.charge * s.density * s.density_gradient for s in case.species]
    if case.adiabatic or abs(sum(slopes)) <= GRADIENT_TOLERANCE * (sum(map(abs, slopes)) + 0.05):
        return
    electrons = sum(-s.charge * s.density for s in case.species if s.charge < 0)
    ions = sum(slope for s, slope in zip(case.species, slopes, strict=True) if s.charge > 0)
    raise InputError(
        "the density gradients break neutrality: charge times density times density_gradient "
        f"sums to {sum(slopes):.3g}. Make it 0; these ions call for the electrons' "
        f"density_gradient = {ions / electrons:.4g}",
        "species",
    )


def contradicted_pressure(case: GyrokineticCase, surface: FileSurface) -> Iterator[str]:
    """Warns if the species do not add up to the pressure that shaped the file's surface."""
    beta, species = case.plasma.beta, case.species
    if case.has_profiles:
        beta = reference_beta(*references(case, surface), surface)
    if not beta:
        return
    pressure = beta * sum(s.density * s.temperature for s in species)
    gradient = beta * case.species_gradient
    if case.adiabatic:  # with the gradients of the others
        density = abs(sum(s.charge * s.density for s in species))
        hot = species[0].temperature / (case.plasma.adiabatic_temperature_ratio or float("inf"))
        factor = 1 + beta * density * hot / pressure
        pressure, gradient = factor * pressure, factor * gradient
    factors = rescaling(case.geometry)
    for name, ours, theirs, most in (
        (
            "pressure gradient, -R d/dx of",
            gradient,
            surface.pressure_gradient * factors.keys["pressure_gradient"],
            PRESSURE_GRADIENT_FACTOR,
        ),
        ("pressure,", pressure, surface.pressure * factors.b**2, PRESSURE_FACTOR),
    ):
        if _differ(ours, theirs, most):
            yield (
                f"the species contradict {case.geometry.file}: their {name} mu0 p / B0^2, is "
                f"{ours:.3g}, and the file's is {theirs:.3g}. The geometry has "
                f"geometry.pressure_gradient = {case.pressure_gradient:.3g}. Check the "
                "profiles, or set that key"
            )
            return


def contradicted_stellarator(case: GyrokineticCase) -> Iterator[str]:
    """Warns if the species at finite beta have not the pressure gradient of the VMEC file."""
    if case.adiabatic or not case.plasma.beta:
        return
    ours, theirs = case.plasma.beta * case.species_gradient, case.pressure_gradient
    if _differ(ours, theirs, PRESSURE_GRADIENT_FACTOR):
        yield (
            f"the species contradict {case.geometry.file}: their pressure gradient, -R d/dx of "
            f"mu0 p / B0^2, is {ours:.3g}, and the file's, which the drifts take, is {theirs:.3g}. "
            "Compute the equilibrium at this beta"
        )


def _differ(first: float, second: float, factor: float) -> bool:
    return abs(first - second) > (1 - 1 / factor) * max(abs(first), abs(second))
