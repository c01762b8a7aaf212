"""The keys of an edge case. Units are SI, but temperatures are in eV."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from alfven.case.profile import (
    Constants,
    ElectronVoltProfile,
    InUnits,
    Profile,
    ShapeProfile,
    check_profile,
)
from alfven.case.schema import Case, Output, Section
from alfven.errors import InputError
from alfven.models.edge.keys.geometry import (
    SLAB_STRETCH,
    Grid,
    SingleNull,
    Slab,
)
from alfven.models.edge.keys.neutrals import Material, Neutrals, Pump, Wall
from alfven.models.edge.keys.quantities import (
    COEFFICIENT_RANGE,
    Coefficient,
    Density,
    Power,
    Temperature,
)
from alfven.models.edge.keys.species import GASES, Species

DIFFUSIVITIES = ("electron_chi", "ion_chi", "diffusion", "viscosity")
"""In the order in which the core holds them."""
Diffusivity = Annotated[Profile, InUnits("m^2/s")]


class Transport(Section):
    """A diffusivity is a number, or a profile against a flux label; in a slab, `x` and `y`."""

    diffusion: Diffusivity = Field(0.3, description="Cross-field particle diffusivity D, in m^2/s")
    viscosity: Diffusivity = Field(1.0, description="Cross-field kinematic viscosity, in m^2/s")
    electron_chi: Diffusivity = Field(
        1.0, description="Cross-field heat diffusivity of the electrons, in m^2/s"
    )
    ion_chi: Diffusivity = Field(
        1.0, description="Cross-field heat diffusivity of the ions, in m^2/s"
    )
    electron_limit: Coefficient = Field(
        0.2,
        description="Flux limit of the electrons' parallel heat conduction, over the "
        "free-streaming flux",
    )
    ion_limit: Coefficient = Field(
        0.2,
        description="Flux limit of the ions' parallel heat conduction, over the free-streaming "
        "flux",
    )
    viscous_limit: Coefficient = Field(
        0.5, description="Flux limit of the parallel viscous stress, over the pressure"
    )
    coulomb_logarithm: float = Field(
        12.0, ge=1, le=30, description="Coulomb logarithm, the same everywhere"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        least, most = COEFFICIENT_RANGE
        for name in DIFFUSIVITIES:
            if isinstance(value := getattr(self, name), float) and not least <= value <= most:
                raise InputError(
                    f"is {value:g} m^2/s, and must be from {least:g} to {most:g}", name
                )
        return self


class Drifts(Section):
    """With this table a tokamak has E x B and diamagnetic drifts, currents and a potential."""

    field: Literal["file", "forward", "reversed"] = Field(
        "file",
        description="Direction of the toroidal field: the equilibrium's own, `forward` with the "
        "ions' grad-B drift towards the active X-point, or `reversed`",
    )
    mobility: float = Field(
        1e-4,
        ge=1e-7,
        le=1,
        description="Anomalous cross-field conductivity over e ne, in m^2/(V s)",
    )


class Sheath(Section):
    electron_factor: float = Field(
        4.0, ge=2.5, le=30, description="Sheath heat transmission coefficient of the electrons"
    )
    ion_factor: float = Field(
        2.5,
        ge=1.5,
        le=30,
        description="Sheath heat transmission coefficient of the ions, without the flow's kinetic"
        " energy",
    )


class Heating(Section):
    electron_power: Power = Field(
        0.0,
        description="Heating power of the electrons, in W: through the core boundary in `[core]`,"
        " and over the volume in `[sources]`",
    )
    ion_power: Power = Field(
        0.0,
        description="Heating power of the ions, in W: through the core boundary in `[core]`, and "
        "over the volume in `[sources]`",
    )


class Core(Heating):
    electron_temperature: ElectronVoltProfile | None = Field(
        None, description="Electron temperature at `single_null.core`, in place of the power"
    )
    ion_temperature: ElectronVoltProfile | None = Field(
        None, description="Ion temperature at `single_null.core`, in place of the power"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        for fluid in ("electron", "ion"):
            if getattr(self, f"{fluid}_power") and getattr(self, f"{fluid}_temperature"):
                raise InputError(f"cannot go with {fluid}_power. Give one", f"{fluid}_temperature")
        return self


class Sources(Heating):
    shape: ShapeProfile = Field(
        1.0,
        description="Shape of the volume sources, against `x` and `y` in a slab, or else `r` "
        "and `z`",
    )


class Initial(Section):
    density: Density = Field(
        1e19, description="Density of the initial guess, which is flat and at rest, in m^-3"
    )
    temperature: Temperature = Field(
        10.0, description="Temperature of electrons and ions in the initial guess, in eV"
    )


class Solver(Section):
    method: Literal["coupled", "simple"] = Field(
        "coupled",
        description="Nonlinear solver: Newton's method, or B2's far slower segregated iteration",
    )
    convection: Literal["second_order", "upwind"] = Field(
        "second_order",
        description="Scheme of convection: with limited slopes, or first-order as in UEDGE",
    )
    tolerance: float = Field(
        1e-8, ge=1e-11, le=1e-2, description="Tolerance on the relative changes in a step"
    )
    impurity_tolerance: float = Field(
        1e-4,
        ge=1e-11,
        le=1e-2,
        description="Tolerance in place of `tolerance`, if there are impurities",
    )
    max_steps: int = Field(1000, ge=1, le=10**6, description="Most steps, counted over all meshes")
    coarse_start: bool = Field(True, description="Whether to solve on halved meshes first")
    simple_step: float = Field(
        1e-5,
        ge=1e-12,
        le=1,
        description="Pseudo-time step of a pass of the segregated (SIMPLE) iteration, in s",
    )


class EdgeOutput(Output):
    default_rows = 10**6
    default_snapshots = 1


class EdgeCase(Case):
    output: EdgeOutput = EdgeOutput()
    constants: Constants = Field(
        {}, description="Named constants for formulas: numbers, or formulas too"
    )
    grid: Grid = Grid()
    slab: Slab | None = None
    single_null: SingleNull | None = None
    species: list[Species] = Field(
        min_length=1, description="One table for each element or isotope, with H, D or T first"
    )
    transport: Transport = Transport()
    drifts: Drifts | None = None
    sheath: Sheath = Sheath()
    core: Core = Core()
    sources: Sources = Sources()
    wall: Wall = Wall()
    pumps: list[Pump] = Field([], description="One table for each pump at a given place")
    neutrals: Neutrals = Neutrals()
    initial: Initial = Initial()
    solver: Solver = Solver()

    @property
    def end_time(self) -> float:
        return float(self.solver.max_steps + 1)

    @property
    def end_key(self) -> str:
        return "solver.max_steps"

    @property
    def hydrogens(self) -> int:
        return sum(one.nuclear_charge == 1 for one in self.species)

    @property
    def impure(self) -> bool:
        return len(self.species) > self.hydrogens

    @property
    def eroded(self) -> list[str]:
        """The species that are sputtered."""
        solids = (self.wall.material, self.wall.target_material) * self.wall.sputtering
        return [one.element for one in self.species if one.element in solids]

    @property
    def fluid_atoms(self) -> bool:
        """Whether diffusing hydrogen atoms have momentum, heat and a flux limit."""
        chosen = self.neutrals.momentum
        return self.species[0].rates != "simple" if chosen is None else chosen

    @property
    def molecular(self) -> list[bool]:
        """Whether each species has molecules."""
        followed = self.neutrals.model == "kinetic" and self.neutrals.molecules
        return [
            followed and one.nuclear_charge == 1 and one.rates == "fits" for one in self.species
        ]

    @property
    def coordinates(self) -> tuple[str, str]:
        return ("x", "y") if self.slab else ("r", "z")

    def dependent_keys(self) -> list[str]:
        return ["grid.stretch", *self._sticking]

    @property
    def _sticking(self) -> list[str]:
        """The recycling coefficients of the elements that stay where they land."""
        solids = (i for i, one in enumerate(self.species) if one.element not in GASES)
        return [f"species[{i}].{key}" for i in solids for key in ("recycling", "wall_recycling")]

    def dependent_defaults(self, _wanted: list[str]) -> Iterator[tuple[str, float]]:
        yield from ((key, 0.0) for key in self._sticking)
        if self.slab:
            yield "grid.stretch", SLAB_STRETCH

    @model_validator(mode="after")
    def _check_geometry(self) -> Self:
        if (self.slab is None) == (self.single_null is None):
            raise InputError("needs exactly one of the tables [slab] and [single_null]")
        if self.single_null and (self.grid.nx < 16 or self.grid.ny < 4):
            raise InputError("needs at least nx = 16 and ny = 4 round an X-point", "grid")
        check_profile("sources.shape", self.sources.shape, self.coordinates, self.constants)
        absent = {"core": self.core != Core(), "wall.pump": self.wall.pump, "drifts": self.drifts}
        for i, one in enumerate(self.species):
            absent |= {f"species[{i}].{k}": getattr(one, k) for k in ("core_flux", "core_density")}
            absent[f"species[{i}].puff_at"] = one.puff_at == "private"
        for key, given in absent.items():
            if given and self.slab:
                raise InputError("has no place in a slab, which has no core or private region", key)
        return self

    @model_validator(mode="after")
    def _check_plasma(self) -> Self:
        names = [one.element for one in self.species]
        for i, one in enumerate(self.species):
            if one.element in names[:i]:
                raise InputError(f"repeats {one.element}. List each once", f"species[{i}].element")
            if i < max(self.hydrogens, 1) and one.nuclear_charge > 1:
                raise InputError("must be H, D or T. List those first", f"species[{i}].element")
            sputtered = one.element in self.eroded
            if not (one.source or one.core_flux or one.core_density or one.puff or sputtered):
                cure = "Give source, core_flux, core_density or puff"
                cure += ", or make it wall.material" * (one.element in get_args(Material))
                raise InputError(f"has no source. {cure}", f"species[{i}]")
            if sputtered and one.radiated_power:
                problem = "cannot be set for a sputtered element. Give wall.sputtering = false"
                raise InputError(problem, f"species[{i}].radiated_power")
            walls = one.wall_recycling == 1 and self.slab and not self.pumps
            if one.recycling == 1 and walls:
                problem = "is 1 on the target and the wall, so nothing leaves. Lower it"
                raise InputError(problem, f"species[{i}].recycling")
        heat = self.core.model_dump() | {
            "volume": self.sources.electron_power + self.sources.ion_power
        }
        if not any(heat.values()):
            raise InputError("nothing heats the plasma. Give a power in [sources] or [core]")
        return self
