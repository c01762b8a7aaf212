"""From a deck's units to a case, and the factors that take results back.

The case's references are R, B0, the electrons' density, and the main ions' mass and temperature.
"""

import math
from pathlib import Path
from typing import Any

from alfven.case.origin import Origin
from alfven.case.overrides import assign
from alfven.case.validate import validate
from alfven.errors import InputError
from alfven.models.gyrokinetic.deck.codes.problem import Box, Problem, Species
from alfven.models.gyrokinetic.keys.case import ADIABATIC
from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.setup.geometry.radial_label import dx_dr, mean_grad_r
from alfven.models.protocol import Deck

CONSISTENT = 1e-3
"""How closely a deck's beta' must match its species to count as theirs."""
ROUNDED_DOWN, MOST_TWIST = 0.9, 1e4
"""A box takes the smallest twist that leaves it this part of its given length, as in GENE."""


def as_deck(problem: Problem, path: Path) -> Deck:
    return _Conversion(problem, path).deck()


def _rounded(value: Any) -> Any:
    """Without the conversion's rounding errors, which would show in the case."""
    if isinstance(value, dict):
        return {key: _rounded(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_rounded(entry) for entry in value]
    return float(f"{value:.12g}") + 0.0 if isinstance(value, float) else value


class _Conversion:
    """Its attributes are the case's units, measured in the deck's."""

    def __init__(self, problem: Problem, path: Path) -> None:
        self.problem, surface = problem, problem.surface
        self.tables: dict[str, Any] = {"geometry": surface.geometry}
        self.sources = dict(problem.places)
        try:
            self.geometry = validate(Geometry, surface.geometry, Origin(path=path.absolute()))
            self.c = dx_dr(self.geometry)
        except InputError as error:
            key = f"geometry.{(error.key or '').removeprefix('geometry.')}"
            raise InputError(error.problem, f"the surface at {surface.place} ({key})") from None
        self.length = surface.major_radius or self._aspect_ratio_in_file()
        self.field = surface.field or 1 / self.c
        if not (present := [one for one in problem.species if one.density]):
            raise InputError(
                "must be above 0 for some species", problem.species[0].places["density"]
            )
        self.main = max(present, key=lambda one: (one.charge > 0, one.density))
        self.electrons = sum(-one.charge * one.density for one in present if one.charge < 0)
        self.density = self.electrons or sum(one.charge * one.density for one in present)
        self.mass, self.temperature = self.main.mass, self.main.temperature
        speed = math.sqrt(self.temperature / self.mass / problem.convention.speed_squared)
        self.rate = speed / self.length
        self.rho = self.mass * speed / self.field
        self.ky = 1 / (self.rho * (self.field * self.c if surface.ky_by_flux else 1))
        self.flux = self.density * speed * (self.rho / self.length) ** 2
        self.grad_r = mean_grad_r(self.geometry)

    def _aspect_ratio_in_file(self) -> float:
        from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator

        wout = Stellarator(self.geometry).wout
        return wout.major_radius / wout.minor_radius

    def put(self, key: str, value: Any) -> None:
        assign(self.tables, key, value)

    def deck(self) -> Deck:
        problem = self.problem
        self.grid()
        self.species()
        self.plasma()
        self.rotation()
        self.units()
        for key in problem.choices:
            self.put(key, None)
        if self.geometry.kind == "s-alpha-shift":
            problem.notes.append(
                f"Our s-alpha has B = 1 - epsilon cos z, and that of {problem.groups.code} is "
                "1 / (1 + epsilon cos z). Growth rates differ by some percent, and more at high ky"
            )
        if unused := problem.groups.unused():
            problem.notes.append(f"These keys have no effect here: {', '.join(unused)}")
        return Deck(_rounded(self.tables), problem.notes, self.sources, problem.choices)

    def grid(self) -> None:
        problem = self.problem
        if box := problem.box:
            self.put("mode", "nonlinear")
            self.put("grid", {"nkx": box.nkx, "nky": box.nky, "ky_min": box.ky_min / self.ky})
            self.tube(box)
            if problem.end_time:
                self.put("time.end", problem.end_time * self.rate)
            return
        if not (ky := sorted({abs(ky) / self.ky for ky in problem.ky if ky})):
            cure = 'Give one above 0; a zonal flow needs a case with initial.shape = "zonal"'
            raise InputError(f"gives no ky but 0. {cure}", self.sources.get("grid.ky"))
        self.put("grid.ky", ky)
        if problem.kx:
            self.put("grid.ballooning_angle", [-problem.kx / self.kx_per_angle(problem.ky[0])])
        elif any(problem.angles):
            self.put("grid.ballooning_angle", sorted(set(problem.angles)))

    def tube(self, box: Box) -> None:
        """The length and the ends of a nonlinear run's flux tube."""
        if self.geometry.kind == "vmec":
            from alfven.models.gyrokinetic.deck.codes.stellarator_box import tube_of

            turns, self.grad_r, note = tube_of(box, self.geometry, self.problem.surface.place)
            self.put("grid.turns", turns)
            self.problem.notes.append(note)
            return
        fitted = ROUNDED_DOWN * abs(box.length * self.kx_per_angle(box.ky_min))
        if twist := box.twist or math.ceil(min(fitted, MOST_TWIST)):
            self.put("grid.twist", int(math.copysign(twist, self.geometry.shear)))

    def kx_per_angle(self, ky: float) -> float:
        """n dq/dr of a mode with the deck's `ky`, in the deck's units."""
        return self.geometry.shear * ky / (self.ky * self.rho)

    def species(self) -> None:
        names = _names(self.problem.species)
        for index, (name, one) in enumerate(zip(names, self.problem.species, strict=True)):
            table = {
                "name": name,
                "charge": one.charge,
                "mass": one.mass / self.mass,
                "density": one.density / self.density,
                "temperature": one.temperature / self.temperature,
                "density_gradient": one.density_gradient * self.length / self.c,
                "temperature_gradient": one.temperature_gradient * self.length / self.c,
                "collision_frequency": one.collision_frequency / self.rate,
            }
            if one.charge < 0 < one.collision_frequency and (shares := self.scatterers(names)):
                frequency = one.collision_frequency / self.rate
                table["scattering"] = {other: share * frequency for other, share in shares.items()}
            self.put(f"species[{index}]", table)
            self.sources |= {f"species[{index}].{key}": at for key, at in one.places.items()}
        if self.problem.operator:
            self.put("collisions.operator", self.problem.operator)

    def scatterers(self, names: list[str]) -> dict[str, float]:
        """Each ion's part of the deck's Z_eff, unless that is the ions' own."""
        pairs = zip(names, self.problem.species, strict=True)
        ions = {name: s.density * s.charge**2 for name, s in pairs if s.charge > 0 and s.density}
        ions = ions or {ADIABATIC: self.density}
        wanted, total = self.problem.effective_charge, sum(ions.values())
        if wanted is None or math.isclose(wanted, total / self.density, rel_tol=CONSISTENT):
            return {}
        return {name: wanted * part / total for name, part in ions.items()}

    def plasma(self) -> None:
        problem = self.problem
        to_beta = 1 / (2 * self.field**2)
        self.put("plasma.beta", problem.beta * self.density * self.temperature * to_beta)
        debye = problem.debye_length_squared * self.temperature / (self.density * self.rho**2)
        self.put("plasma.debye_length_squared", debye)
        self.put("plasma.shearing_rate", problem.shearing_rate / (self.c * self.rate))
        if problem.has_adiabatic_species:
            ratio = problem.adiabatic_response * problem.species[0].temperature / self.density
            self.put("plasma.adiabatic_temperature_ratio", ratio)
        self.put("plasma.b_parallel", problem.b_parallel)
        self.put("geometry.grad_b_drift", problem.grad_b_drift)
        own = problem.beta * problem.species_gradient
        if self.geometry.kind in ("miller", "s-alpha-shift") and not math.isclose(
            problem.beta_gradient, own, rel_tol=CONSISTENT
        ):
            gradient = problem.beta_gradient * to_beta * self.length / self.c
            self.put("geometry.pressure_gradient", gradient)
            problem.notes.append(
                f"The equilibrium's -d beta / dr is {problem.beta_gradient + 0:.4g}, where the "
                f"kinetic species and the beta of the fields give {own:.4g}. "
                "geometry.pressure_gradient keeps the deck's"
            )

    def rotation(self) -> None:
        if not (rotation := self.problem.rotation):
            return
        per_x = self.length / self.c
        self.put("plasma.rotation_frequency", rotation.frequency / self.rate)
        self.put("plasma.rotation_gradient", rotation.gradient * per_x / self.rate)
        self.put("plasma.centrifugal", rotation.centrifugal)
        if electrons := rotation.adiabatic:
            for name in ("density_gradient", "temperature_gradient"):
                self.put(f"plasma.adiabatic_{name}", getattr(electrons, name) * per_x)

    def units(self) -> None:
        problem = self.problem
        # A deck that measures in R has a minor radius of 1 only by default.
        if (minor := problem.surface.minor_radius) and minor < self.length:
            self.put("units.minor_radius", minor / self.length)
        area = self.grad_r if problem.convention.flux_per_area else 1
        particles = self.flux / (self.c * area)
        factors = {
            "code": problem.groups.code,
            "ky": self.ky,
            "rate": self.rate,
            "ion_direction": problem.convention.ion_direction,
            "particle_flux": particles,
            "heat_flux": particles * self.temperature,
            "heat_diffusivity": particles * self.length / (self.density * self.c),
        }
        if problem.rotation:
            momentum = problem.rotation.direction * self.mass * self.rate * self.length**2
            factors["momentum_flux"] = particles * momentum
        self.put("units.deck", factors)


def _names(species: list[Species]) -> list[str]:
    """`ion` and `electron`; the second of a kind is `ion2`."""
    kinds = ["ion" if one.charge > 0 else "electron" for one in species]
    counts = [kinds[: index + 1].count(kind) for index, kind in enumerate(kinds)]
    return [f"{kind}{n}" if n > 1 else kind for kind, n in zip(kinds, counts, strict=True)]
