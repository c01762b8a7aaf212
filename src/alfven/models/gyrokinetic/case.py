"""The keys of a gyrokinetic case. Units: R, B0, the proton's mass and charge, v0 = sqrt(T/m)."""

from collections.abc import Callable
from copy import deepcopy
from importlib import import_module
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr, model_serializer, model_validator

from alfven.case.overrides import assign, lookup, split_key
from alfven.case.profile import DensityProfile, KiloElectronVoltProfile
from alfven.case.schema import Case, NonNegative, Positive, Real, Section
from alfven.errors import InputError, suggestion
from alfven.models.gyrokinetic.geometry_keys import Geometry

ADIABATIC = "adiabatic"
"""The name of adiabatic ions, for the electrons that they scatter."""
NEUTRALITY_TOLERANCE = 1e-3
MOST_FIELD_LINE_POINTS = 2**23
"""Of ky times z times species, over which even `alfven check` must loop."""


class Grid(Section):
    nkx: int = Field(1, ge=1, le=8191, description="Radial wavenumbers; odd")
    nky: int = Field(1, ge=1, le=4096, description="Binormal wavenumbers above zero")
    nz: int = Field(ge=4, le=16384, description="Points along the field line; even")
    nv: int = Field(ge=4, le=2048, description="Parallel velocities; even")
    nmu: int = Field(ge=4, le=512, description="Perpendicular velocities, zero included")
    ky_min: Positive = Field(0.05, description="Smallest ky rho, and the spacing of the others")
    ky: list[Positive] | None = Field(
        None,
        min_length=1,
        max_length=4096,
        description="Rising values of ky rho, in place of `nky` and `ky_min`; linear, `nkx` = 1",
    )
    turns: int = Field(1, ge=1, le=1000, description="Poloidal turns of the flux tube")
    twist: int = Field(
        1,
        ge=-10000,
        le=10000,
        description="The kx spacing is 2 pi shear `ky_min` / `twist`; "
        "0 makes it `ky_min` and the tube periodic",
    )
    twist_phase: Real = Field(0.0, description="Phase of `ky_min` over one turn, in units of 2 pi")
    v_max: float = Field(4.5, ge=1, le=12, description="Largest speed, in thermal speeds")
    perpendicular: Literal["mu", "speed"] = Field(
        "mu", description="What a perpendicular grid point keeps fixed along the field line"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.nkx % 2 == 0:
            raise InputError(f"must be odd, as kx = 0 is a point. Use {self.nkx + 1}", "nkx")
        for key, count in (("nz", self.nz), ("nv", self.nv)):
            if count % 2:
                raise InputError(f"must be even. Use {count + 1}", key)
        if self.ky is not None:
            if sorted(set(self.ky)) != self.ky:
                raise InputError("values must rise, with none repeated", "ky")
            if self.nkx != 1:
                raise InputError("a list needs nkx = 1. Use nky and ky_min for chains", "ky")
            if self.nky != 1:
                raise InputError("cannot go with the list grid.ky. Give one of the two", "nky")
        return self


class Species(Section):
    name: str = Field(
        pattern=r"^[A-Za-z][A-Za-z0-9_]{0,31}$",
        description="Names its history columns: a letter, then letters, digits or underscores",
    )
    charge: float = Field(1.0, ge=-200, le=200, description="Charge; -1 for electrons")
    mass: Positive = Field(1.0, description="Mass")
    density: NonNegative = Field(1.0, description="Density over the electrons'; 0 for a tracer")
    temperature: Positive = Field(1.0, description="Temperature over the main ions'")
    density_gradient: Real = Field(0.0, description="R / L_n")
    temperature_gradient: Real = Field(0.0, description="R / L_T")
    collision_frequency: NonNegative = Field(0.0, description="nu with itself, in v0 / R")
    scattering: dict[str, NonNegative] | None = Field(
        None,
        description="nu with other species, by their names, in place of the values that follow "
        "from `collision_frequency`. Not for the Lenard-Bernstein operator",
    )
    amplitude: Real = Field(1e-3, description="Size of the initial perturbation")
    density_profile: DensityProfile | None = Field(
        None,
        description="In m^-3 against a flux label of `geometry.file`. With the next it gives the "
        "six keys above `amplitude` and `plasma.beta`, where the case does not",
    )
    temperature_profile: KiloElectronVoltProfile | None = Field(
        None, description="Temperature in keV, against a flux label of `geometry.file`"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(self.charge) < 1e-6:
            raise InputError("must not be zero: neutrals do not gyrate", "charge")
        return self

    @property
    def thermal_speed(self) -> float:
        return float((self.temperature / self.mass) ** 0.5)


class Plasma(Section):
    beta: NonNegative = Field(0.0, description="mu0 n T / B0^2: half the beta of GS2 and GENE")
    debye_length_squared: NonNegative = Field(0.0, description="(Debye length / rho)^2")
    adiabatic_temperature_ratio: NonNegative = Field(
        1.0,
        description="T of the first species over T of the adiabatic one, "
        "which is there when all species have charges of one sign",
    )
    shearing_rate: float = Field(
        0.0,
        ge=-1e6,
        le=1e6,
        description="gamma_E, in v0 / R: the radial slope of a background E x B flow along y",
    )


class Collisions(Section):
    operator: Literal["lenard-bernstein", "lorentz", "conserving"] = Field(
        "lenard-bernstein",
        description="`lorentz` scatters each species in pitch angle on all. `conserving` scatters "
        "electrons on ions, and keeps particles, momentum and energy within each species",
    )
    finite_larmor_radius: bool = Field(
        True, description="Act on the non-adiabatic part, with gyro-diffusion; otherwise on f"
    )


class Numerics(Section):
    z_boundary: Literal["outflow", "mixed", "zero"] = Field(
        "outflow", description="Ghost values where a field line ends"
    )
    z_scheme: Literal["centred", "upwind"] = Field(
        "centred", description="Streaming: fourth-order centred or fifth-order upwind"
    )
    z_diffusion: NonNegative = Field(
        0.1, description="Rate of fourth-order damping along z; the upwind scheme has none"
    )
    z_filter: bool = Field(False, description="Smooth the whole right-hand side along z")


class Time(Section):
    end: NonNegative = Field(100.0, description="End time, in R / v0")
    step: Positive | None = Field(None, description="A fixed step; without it the step adapts")
    max_step: Positive | None = Field(None, description="Upper bound on the adaptive step")
    courant: float = Field(1.0, ge=1e-6, le=2, description="Adaptive step over its limit")
    adapt_interval: NonNegative = Field(
        0.0, description="Time between looks at the nonlinear limit; 0 is every step"
    )


class Initial(Section):
    shape: Literal["ballooning", "zonal"] = Field(
        "ballooning",
        description="A bump about z = 0 on every ky > 0, or a Maxwellian on ky = 0, smallest kx",
    )
    random_phases: bool = Field(True, description="Give each (kx, ky) its own phase")
    seed: int = Field(0, ge=0, lt=2**63, description="Seed of the phases")
    kx_modes: int | None = Field(
        None, ge=0, description="Perturb only this many kx on each side of zero"
    )


class Linear(Section):
    tolerance: float = Field(
        1e-3,
        gt=0,
        le=0.1,
        description="A ky has converged when its complex frequency wanders by less than this "
        "share over the last fifth of the run",
    )
    stop_early: bool = Field(
        True, description="Stop each ky once it is ten times inside the tolerance"
    )


class GyrokineticCase(Case):
    model: Literal["gyrokinetic"]
    mode: Literal["linear", "nonlinear"] = Field("linear", description="Whether modes interact")
    grid: Grid
    geometry: Geometry = Geometry()
    species: list[Species] = Field(min_length=1, max_length=64, description="Kinetic species")
    plasma: Plasma = Plasma()
    collisions: Collisions = Collisions()
    numerics: Numerics = Numerics()
    time: Time = Time()
    initial: Initial = Initial()
    linear: Linear = Linear()

    _derived: dict[str, float] = PrivateAttr(default_factory=dict)

    @property
    def derived(self) -> dict[str, float]:
        """The keys that the equilibrium file and the profiles have filled in."""
        return self._derived

    @property
    def has_profiles(self) -> bool:
        given = ((one.density_profile, one.temperature_profile) for one in self.species)
        return any(profiles != (None, None) for profiles in given)

    @model_validator(mode="wrap")
    @classmethod
    def _fill_in(cls, tables: Any, handler: Callable[[Any], Self]) -> Self:
        case = handler(tables)
        if case.geometry.kind != "file":
            if case.has_profiles:
                raise InputError('profiles need geometry.kind = "file"', "species")
            return case
        tables = deepcopy(tables)
        derived: dict[str, float] = {}
        for key, value in import_module("alfven.models.gyrokinetic.from_file").derived_keys(case):
            if lookup(tables, split_key(key)) is None:
                assign(tables, key, derived.setdefault(key, value))
            elif key in ("geometry.q", "geometry.epsilon"):
                raise InputError("comes from the file. Leave it out", key)
        case = handler(tables)
        case._derived = derived
        return case

    @model_serializer(mode="wrap")
    def _leave_out_derived(self, handler: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        """So that they follow a change of the surface."""
        tables = handler(self)
        for key in self._derived:
            *table, name = split_key(key)
            (lookup(tables, table) or {}).pop(name, None)
        return tables

    @property
    def end_time(self) -> float:
        return self.time.end

    @property
    def nonlinear(self) -> bool:
        return self.mode == "nonlinear"

    @property
    def coulomb(self) -> bool:
        """Whether collisions are taken apart from the other terms, as the realistic ones are."""
        collides = any(s.collision_frequency or s.scattering for s in self.species)
        return collides and self.collisions.operator != "lenard-bernstein"

    @property
    def lenard_bernstein(self) -> bool:
        return any(s.collision_frequency for s in self.species) and not self.coulomb

    @property
    def zonal_test(self) -> bool:
        """Whether this is a linear run of ky = 0 alone."""
        return self.initial.shape == "zonal" and not self.nonlinear

    @property
    def pressure_gradient(self) -> float:
        """-R d/dx of mu0 p / B0^2."""
        return self.plasma.beta * sum(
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
        return self

    @model_validator(mode="after")
    def _check_scattering(self) -> Self:
        names = [species.name for species in self.species] + [ADIABATIC] * (
            self.adiabatic == "ions"
        )
        for index, species in enumerate(self.species):
            for name in species.scattering or ():
                key = f"species[{index}].scattering.{name}"
                if self.collisions.operator == "lenard-bernstein":
                    raise InputError('needs collisions.operator = "lorentz" or "conserving"', key)
                if name == species.name:
                    raise InputError("is the species itself. Use collision_frequency", key)
                if name not in names:
                    raise InputError(f"no such species. {suggestion(name, names)}", key)
        return self

    @model_validator(mode="after")
    def _check_modes(self) -> Self:
        if self.plasma.shearing_rate and self.grid.nkx < 3:
            raise InputError(
                "moves each mode along kx, and there is only one. Set grid.nkx (GKV's 2 nx + 1) "
                "above 2 twist x turns x nky"
                + ", with grid.nky and grid.ky_min in place of grid.ky"
                * bool(self.grid.ky),
                "plasma.shearing_rate",
            )
        if self.nonlinear and self.grid.ky is not None:
            raise InputError("a nonlinear run needs even spacing. Use nky and ky_min", "grid.ky")
        if self.grid.nkx < 3 and (self.nonlinear or self.initial.shape == "zonal"):
            need = "a nonlinear run" if self.nonlinear else "a zonal perturbation"
            raise InputError(f"{need} needs at least 3", "grid.nkx")
        count = len(self.grid.ky or range(self.grid.nky)) * self.grid.nz * len(self.species)
        if count > MOST_FIELD_LINE_POINTS:
            problem = f"nky x nz x species is {count}, and the limit is {MOST_FIELD_LINE_POINTS}"
            raise InputError(f"{problem}. Use a smaller grid", "grid")
        return self
