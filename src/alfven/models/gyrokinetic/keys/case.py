"""The keys of a gyrokinetic case. Units: R, B0, the proton's mass and charge, v0 = sqrt(T/m)."""

import math
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, model_serializer, model_validator

from alfven.case.overrides import assign, lookup, split_key
from alfven.case.schema import Case
from alfven.errors import InputError, suggestion
from alfven.models.gyrokinetic.keys import own_grid, precision, solver
from alfven.models.gyrokinetic.keys.collisions import Collisions
from alfven.models.gyrokinetic.keys.geometry import FILE_KEYS, Geometry
from alfven.models.gyrokinetic.keys.grid import Grid, Numerics
from alfven.models.gyrokinetic.keys.open_end import open_end_keys
from alfven.models.gyrokinetic.keys.output import GyrokineticOutput
from alfven.models.gyrokinetic.keys.plasma import Plasma, Species
from alfven.models.gyrokinetic.keys.profiles import Profiles
from alfven.models.gyrokinetic.keys.radii import Radii, listed_radii, surfaces
from alfven.models.gyrokinetic.keys.rotation import (
    SHEARING_RATE,
    exb_shear,
    refuse_meaningless_rotation,
)
from alfven.models.gyrokinetic.keys.run import Initial, Linear, Time
from alfven.models.gyrokinetic.keys.sheared_chain import chain_keys
from alfven.models.gyrokinetic.keys.units import Units

ADIABATIC = "adiabatic"
"""The name of adiabatic ions, for the electrons that they scatter."""
SHEAR_PERIODS = 7
"""The periods of flow shear over which a linear growth rate converges."""
NEUTRALITY_TOLERANCE = 1e-3
MOST_FIELD_LINE_POINTS = 2**23
"""The limit on ky times z times species, over which even `alfven check` must loop."""


class GyrokineticCase(Case):
    model: Literal["gyrokinetic"]
    mode: Literal["linear", "nonlinear"] = Field(
        "linear", description="Linear modes, or nonlinear turbulence"
    )
    grid: Grid = Grid()
    geometry: Geometry = Geometry()
    profiles: Profiles | None = Field(None, description="The plasma, from a transport code's file")
    species: list[Species] = Field(
        [],
        max_length=64,
        description="Kinetic species. With `profiles`, changes to the file's species of the same "
        "name, or more species",
    )
    plasma: Plasma = Plasma()
    collisions: Collisions = Collisions()
    numerics: Numerics = Numerics()
    time: Time = Time()
    initial: Initial = Initial()
    linear: Linear = Linear()
    output: GyrokineticOutput = GyrokineticOutput()
    units: Units | None = Field(None, description="Other units to show the results in")

    _derived: dict[str, float | str] = PrivateAttr(default_factory=dict)
    _own_species: int | None = PrivateAttr(None)
    _remarks: list[str] = PrivateAttr(default_factory=list)
    _open_end: list[str] = PrivateAttr(default_factory=list)
    _radii: Radii | None = PrivateAttr(None)
    _surfaces: list[Self] = PrivateAttr(default_factory=list)

    @property
    def radii(self) -> Radii | None:
        """Those of a case that lists them. Its own keys are then those of the first."""
        return self._radii

    @property
    def surfaces(self) -> list[Self]:
        """A case for each radius."""
        return self._surfaces or [self]

    @property
    def derived(self) -> dict[str, float | str]:
        """The keys that the equilibrium file and the profiles have filled in."""
        return self._derived

    @property
    def remarks(self) -> list[str]:
        """Warnings of what was decided in filling in the keys."""
        return self._remarks

    @property
    def has_profiles(self) -> bool:
        given = ((one.density_profile, one.temperature_profile) for one in self.species)
        return bool(self.profiles) or any(profiles != (None, None) for profiles in given)

    @model_validator(mode="wrap")
    @classmethod
    def _resolve(cls, tables: Any, handler: Callable[[Any], Self]) -> Self:
        if not (radii := listed_radii(tables)):
            return cls._fill_in(tables, handler)
        cases = surfaces(radii, tables, lambda own: cls._fill_in(own, handler))
        case = cases[0].model_copy()
        case._radii, case._surfaces = radii._replace(values=list(map(float, radii.values))), cases
        return case

    @classmethod
    def _fill_in(cls, tables: Any, handler: Callable[[Any], Self]) -> Self:
        case = handler(tables)
        if not isinstance(tables, dict):
            return case
        tables = deepcopy(tables)
        fixed_by_file = ["geometry.q", "geometry.epsilon"]
        fixed_by_file += ["geometry.shear", "geometry.pressure_gradient"] * case.in_stellarator

        def fill(defaults: Iterable[tuple[str, float | str]]) -> dict[str, float | str]:
            filled: dict[str, float | str] = {}
            for key, value in defaults:
                if lookup(tables, split_key(key)) is None:
                    assign(tables, key, filled.setdefault(key, value))
                elif key in fixed_by_file:
                    raise InputError("comes from the file. Leave it out", key)
            return filled

        own_species = len(case.species)
        derived: dict[str, float | str] = {}
        remarks: list[str] = []
        case._refuse_missing_tables()
        for stage in case.stages_from_files() if case.geometry.kind in FILE_KEYS else ():
            derived |= fill(stage(case, remarks))
            case = handler(tables)
        refuse_meaningless_rotation(case)
        toroidal = case.pitch * case.plasma.rotation[1] * (SHEARING_RATE not in derived)
        derived |= fill(exb_shear(case, toroidal, remarks))
        case = handler(tables)
        if case._shears_one_kx():
            for key, value in chain_keys(case.grid).items():
                assign(tables, key, value)
            case = handler(tables)
            remarks.append(
                "flow shear moves each mode along kx, so the grid of one kx has become a chain of "
                f"{case.grid.nkx}, on tubes of one turn and {case.z_points(1)} points"
            )
        chosen: dict[str, float | str] = {}
        if own_grid.chooses_grid(case):
            case._refuse_an_impossible_plasma()
            peak = case.linear_peak()
            remarks += own_grid.remarks(peak)
            chosen = fill(own_grid.grid_keys(case, peak, own_species))
            case = handler(tables)
        open_end = fill(open_end_keys(case))
        chosen |= open_end | fill(case._numerical_defaults())
        case = handler(tables)
        solver.refuse_an_unfit_solver(case)
        precision.refuse_unfit_precision(case)
        case._derived, case._origin = derived, replace(case.origin, chosen=list(chosen))
        case._own_species, case._remarks, case._open_end = own_species, remarks, list(open_end)
        return case

    def _refuse_missing_tables(self) -> None:
        if not self.nonlinear and "grid" not in self.model_fields_set:
            raise InputError("is missing. A linear run needs grid.ky, such as [0.2, 0.3]", "grid")
        if not (self.species or self.profiles):
            raise InputError("is missing. Add a [[species]], or name a profiles.file", "species")
        if self.has_profiles and self.geometry.kind not in FILE_KEYS:
            key = "profiles" if self.profiles else "species"
            raise InputError('profiles need geometry.kind = "file" or "vmec"', key)
        if self.has_profiles and self.geometry.units:
            raise InputError("cannot go with profiles. Leave it out", "geometry.units")

    def stages_from_files(self) -> Iterable["Stage"]:
        """The steps in which `geometry.file` and the profiles determine keys."""
        raise NotImplementedError

    def shear_along_x(self) -> float:
        """The shear that twists the tube. It needs the shape of the surface."""
        raise NotImplementedError

    def linear_peak(self) -> own_grid.Peak:
        """That of a rough linear spectrum."""
        raise NotImplementedError

    def _shears_one_kx(self) -> bool:
        """Whether a linear run has flow shear on one kx, and a chain of kx can stand for it."""
        grid, other_kind = self.grid, self.nonlinear or self.zonal_test or self.in_stellarator
        listed = len(grid.ky or ()) > 1 or grid.ballooning_angle
        sheared = self.plasma.shearing_rate and self.twist
        return bool(sheared and grid.nkx == 1 and not (other_kind or listed))

    def _numerical_defaults(self) -> Iterator[tuple[str, float]]:
        # Turbulence gets a square box, as far as the largest kx still reaches the largest ky.
        square = 2 * math.pi * abs(self.shear_along_x()) if self.nonlinear else 0
        twist = min(round(square), math.floor(square * (self.grid.nkx // 2) / self.grid.nky))
        yield "grid.twist", int(math.copysign(min(max(twist, 1), 10000), self.geometry.shear))
        # Growth rates are about as large as ky.
        seeks_modes = not (self.nonlinear or self.zonal_test)
        end = min(max(20 / self.ky_min * seeks_modes, 100.0), 400.0)
        if seeks_modes and (rate := self.plasma.shearing_rate):
            period = math.tau * abs(self.shear_along_x() / rate)
            end = max(end, min(float(math.ceil((SHEAR_PERIODS + 1) * period)), 4000.0))
        yield "time.end", end

    @model_serializer(mode="wrap")
    def _leave_out_derived(self, handler: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        """Leave the derived keys out, so that they follow a change of the surface; those that the
        eigenvalue solver chooses; and those that stand in for `time.end`, which replaces them."""
        tables = handler(self)
        refined = set(solver.VELOCITY_KEYS) - self.grid.model_fields_set
        of_solver = (f"grid.{key}" for key in refined if self.finds_eigenvalues)
        for key in [*self._derived, *self._open_end, *of_solver]:
            *table, name = split_key(key)
            (lookup(tables, table) or {}).pop(name, None)
        if self._radii and "geometry" in tables:
            assign(tables, self._radii.key, list(self._radii.values))
        if self.profiles and "species" in tables:
            tables["species"] = tables["species"][: self._own_species]
            if not tables["species"]:
                del tables["species"]
        return tables

    @property
    def end_time(self) -> float:
        return self.time.end

    @property
    def nonlinear(self) -> bool:
        return self.mode == "nonlinear"

    @property
    def finds_eigenvalues(self) -> bool:
        """Whether this is a linear run that takes no time steps."""
        if self.nonlinear or self.linear.solver:
            return not self.nonlinear and self.linear.solver == "eigenvalue"
        return not (any(solver.physics_in_time(self)) or solver.asks_for_steps(self))

    @property
    def tolerance(self) -> float:
        return self.linear.tolerance or (0.02 if self.finds_eigenvalues else 1e-3)

    @property
    def fixed_grid_keys(self) -> list[str]:
        """The resolutions that the case does not leave to the eigenvalue solver."""
        return solver.fixed_grid_keys(self)

    @property
    def couples_orbits(self) -> bool:
        """Whether more than the fields couples one orbit of a linear mode to another."""
        rotates = self.plasma.centrifugal_frequency or self.plasma.rotation[1]
        return bool(self.coulomb or self.lenard_bernstein or rotates or not self.twist)

    @property
    def compressible(self) -> bool:
        """Whether there is a parallel magnetic perturbation."""
        return self.plasma.b_parallel and self.plasma.beta > 0

    @property
    def fields(self) -> tuple[str, ...]:
        return ("phi", "apar", "bpar")[: 1 + (self.plasma.beta > 0) + self.compressible]

    @property
    def has_rotation(self) -> bool:
        """Whether the case gives a rotation, if only of 0, and so gets the momentum flux."""
        return (self.plasma.rotation_frequency, self.plasma.rotation_gradient) != (None, None)

    @property
    def has_maxwell_stress(self) -> bool:
        return self.has_rotation and self.plasma.beta > 0

    @property
    def fluxes(self) -> tuple[str, ...]:
        return ("particle_flux", "heat_flux", "momentum_flux")[: 2 + self.has_rotation]

    @property
    def pitch(self) -> float:
        """The slope of the poloidal flux along x, which is -dy/dzeta. A slab's flow is along B."""
        return 0.0 if self.geometry.kind == "slab" else self.geometry.epsilon / self.geometry.q

    @property
    def main_species(self) -> Species:
        """The densest ions, or the densest electrons if the ions are adiabatic."""
        present = (one for one in self.species if one.density > 0)
        return max(present, key=lambda one: (one.charge > 0, one.density))

    @property
    def in_stellarator(self) -> bool:
        return self.geometry.kind == "vmec"

    @property
    def coulomb(self) -> bool:
        """Whether there are collisions other than Lenard-Bernstein, split from the rest."""
        collides = any(s.collision_frequency or s.scattering for s in self.species)
        return collides and self.collisions.operator != "lenard-bernstein"

    @property
    def collisions_in_a_step(self) -> int:
        """How often a step applies the split collisions."""
        return self.coulomb * (1 if self.z_scheme == "conservative" else 2)

    @property
    def lenard_bernstein(self) -> bool:
        return any(s.collision_frequency for s in self.species) and not self.coulomb

    @property
    def zonal_test(self) -> bool:
        """Whether this is a linear run of ky = 0 alone."""
        return self.initial.shape == "zonal" and not self.nonlinear

    @property
    def ky_min(self) -> float:
        return self.grid.ky[0] if self.grid.ky else self.grid.ky_min

    @property
    def twist(self) -> int:
        """The twist, always with the sign of the shear, so that k_perp is continuous."""
        if self.in_stellarator:  # where the local shear gives the sign
            return abs(self.grid.twist)
        if self.geometry.kind == "slab" or abs(self.geometry.shear) < 1e-10:
            return 0
        return int(math.copysign(self.grid.twist, self.geometry.shear))

    @property
    def lengthens(self) -> bool:
        """Whether the run itself finds the length of each ky's field line."""
        other_kind = self.nonlinear or self.zonal_test or self.plasma.shearing_rate
        joined = self.in_stellarator and self.grid.nkx > 1  # whose kx depend on the length
        return self.grid.turns is None and self.twist != 0 and not (other_kind or joined)

    @property
    def first_turns(self) -> int:
        """The length of the tube at the start. Several kx already make a line of several tubes."""
        return self.grid.turns or (3 if self.lengthens and self.grid.nkx == 1 else 1)

    def z_points(self, turns: int) -> int:
        if self.grid.nz is None:
            return turns * (24 if self.nonlinear else 32)
        return self.grid.nz if self.grid.turns else turns * self.grid.nz

    @property
    def z_scheme(self) -> str:
        """The scheme in use. The conservative one needs grid points of fixed mu."""
        scheme = self.numerics.z_scheme
        return "centred" if scheme == "conservative" and self.grid.perpendicular != "mu" else scheme

    @property
    def takes_own_steps(self) -> bool:
        """Whether each part of the equation takes the longest step that it can. GKV's schemes keep
        GKV's rule, and linear runs their accuracy."""
        return self.nonlinear and self.z_scheme == "conservative"

    @property
    def single_precision(self) -> bool:
        return precision.is_single(self)

    @property
    def pressure_gradient(self) -> float:
        """The pressure gradient that the geometry takes: -R d/dx of mu0 p / B0^2."""
        given = self.geometry.pressure_gradient
        return self.plasma.beta * self.species_gradient if given is None else given

    @property
    def species_gradient(self) -> float:
        """-R dp/dx of the kinetic species, over the reference n T."""
        return sum(
            s.density * s.temperature * (s.density_gradient + s.temperature_gradient)
            for s in self.species
        )

    @property
    def adiabatic(self) -> Literal["electrons", "ions"] | None:
        """The species that neutralises the kinetic ones, if their charges have one sign."""
        signs = {species.charge > 0 for species in self.species if species.density > 0}
        if len(signs) > 1:
            return None
        return "electrons" if True in signs else "ions"

    @model_validator(mode="after")
    def _check_species(self) -> Self:
        self._refuse_an_impossible_plasma()
        return self

    def _refuse_an_impossible_plasma(self) -> None:
        names = [species.name for species in self.species]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise InputError(f'"{name}" is used twice. Rename one', f"species[{index}].name")
        if not any(species.density > 0 for species in self.species):
            raise InputError("at least one species needs a density above 0", "species[0].density")
        if not any(species.amplitude for species in self.species):
            raise InputError("is 0 for every species: nothing would move", "species[0].amplitude")
        charge = sum(species.charge * species.density for species in self.species)
        if self.adiabatic is None and abs(charge) > NEUTRALITY_TOLERANCE:
            raise InputError(
                f"the plasma is not neutral: charge times density sums to {charge:.4g}. "
                "Make it 0, or leave out the electrons to have them adiabatic",
                "species",
            )
        if self.adiabatic == "electrons" and self.plasma.beta > 0:
            raise InputError(
                "adiabatic electrons carry no current. Add electrons as a species, or use 0",
                "plasma.beta",
            )

    @model_validator(mode="after")
    def _check_scattering(self) -> Self:
        names = [species.name for species in self.species] + [ADIABATIC] * (
            self.adiabatic == "ions"
        )
        for index, species in enumerate(self.species):
            for name in species.scattering or ():
                key = f"species[{index}].scattering.{name}"
                if self.collisions.operator == "lenard-bernstein":
                    raise InputError('needs another collisions.operator, such as "sugama"', key)
                if name == species.name:
                    raise InputError("is the species itself. Use collision_frequency", key)
                if name not in names:
                    raise InputError(f"no such species. {suggestion(name, names)}", key)
        return self

    @model_validator(mode="after")
    def _check_modes(self) -> Self:
        if self.time.tolerance and not self.nonlinear:
            raise InputError("is for nonlinear runs. Use linear.tolerance", "time.tolerance")
        if self.plasma.shearing_rate and self.grid.nkx < 3:
            raise InputError(
                "moves each mode along kx, and there is only one. Set grid.nkx (GKV's 2 nx + 1) "
                "above 2 twist x turns x nky"
                + ", with grid.nky and grid.ky_min in place of grid.ky"
                * bool(self.grid.ky),
                "plasma.shearing_rate",
            )
        if any(self.grid.ballooning_angle or ()) and not self.twist:
            raise InputError(
                "has no meaning on a periodic tube. It needs shear", "grid.ballooning_angle"
            )
        if self.nonlinear and self.grid.ky is not None:
            raise InputError("a nonlinear run needs even spacing. Use nky and ky_min", "grid.ky")
        if self.grid.nkx < 3 and (self.nonlinear or self.initial.shape == "zonal"):
            need = "a nonlinear run" if self.nonlinear else "a zonal perturbation"
            cure = ". Leave it out to have the grid chosen" * self.nonlinear
            raise InputError(f"{need} needs at least 3{cure}", "grid.nkx")
        count = len(self.grid.ky or range(self.grid.nky)) * len(self.species)
        count *= self.z_points(self.first_turns) * len(self.grid.ballooning_angle or [0])
        if count > MOST_FIELD_LINE_POINTS:
            problem = f"nky x nz x species is {count}, and the limit is {MOST_FIELD_LINE_POINTS}"
            raise InputError(f"{problem}. Use a smaller grid", "grid")
        return self

    @model_validator(mode="after")
    def _check_transfer(self) -> Self:
        if self.output.transfer:
            self.output.transfer.check(self.grid, self.nonlinear)
        return self


Stage = Callable[[GyrokineticCase, list[str]], Iterable[tuple[str, float | str]]]
"""Gives keys for a case that holds those of the stages before it, and may add to the remarks."""
