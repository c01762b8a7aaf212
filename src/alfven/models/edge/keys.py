"""The keys of an edge case. Units are SI, but temperatures are in eV."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from alfven.case.profile import (
    Constants,
    DensityProfile,
    ElectronVoltProfile,
    ShapeProfile,
    check_profile,
)
from alfven.case.schema import Case, Cocos, FileName, Output, Section
from alfven.errors import InputError

ELEMENTS = {"H": (1, 1.0), "D": (1, 2.0), "T": (1, 3.0), "He": (2, 4.0), "Be": (4, 9.0)}
ELEMENTS |= {"Ne": (10, 20.2), "W": (74, 183.8)}
"""The nuclear charge, and the mass in proton masses."""
MOST_CELLS = 2**16
SLAB_STRETCH = 8.0
"""A slab's default stretch. It is ten times as long as a leg, and needs as thin a last cell."""

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, le=1e30)]
Power = Annotated[float, Field(ge=0, le=1e12)]
Length = Annotated[float, Field(ge=1e-5, le=1e4)]
DENSITY_RANGE, TEMPERATURE_RANGE = (1e10, 1e23), (0.1, 5e4)
Density = Annotated[float, Field(ge=DENSITY_RANGE[0], le=DENSITY_RANGE[1])]
Temperature = Annotated[float, Field(ge=TEMPERATURE_RANGE[0], le=TEMPERATURE_RANGE[1])]
Coefficient = Annotated[float, Field(ge=1e-6, le=1e6)]


class Grid(Section):
    nx: int = Field(
        96,
        ge=4,
        le=4096,
        description="Number of poloidal cells; each leg of a single null has a quarter",
    )
    ny: int = Field(
        16, ge=1, le=1024, description="Number of radial cells; half lie inside the separatrix"
    )
    stretch: float = Field(
        6.0,
        ge=0,
        le=12,
        description="Poloidal stretching: cells shrink towards a target by exp(stretch) in all. A"
        " slab's default is 8",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.nx * self.ny > MOST_CELLS:
            raise InputError(f"has {self.nx * self.ny} cells, and the limit is {MOST_CELLS}")
        return self


class Slab(Section):
    """A slab 1 m deep, with the target at the end of x and a wall at the end of y."""

    length: Length = Field(3.0, description="Poloidal length of the slab, along x, in m")
    width: Length = Field(0.04, description="Radial width of the slab, along y, in m")
    pitch: float = Field(0.1, ge=1e-4, le=1, description="Pitch of the field, b = B_poloidal / B")


class SingleNull(Section):
    """A single-null equilibrium: from `file`, or analytic with ITER's shape and these sizes."""

    file: FileName | None = Field(None, description="A G-EQDSK file")
    cocos: Cocos = None
    major_radius: float = Field(
        6.2, ge=0.1, le=100, description="Major radius of the analytic equilibrium, in m"
    )
    toroidal_field: float = Field(
        5.3, ge=0.01, le=100, description="Toroidal field of the analytic equilibrium, in T"
    )
    current: float = Field(
        15e6, ge=1e3, le=1e9, description="Plasma current of the analytic equilibrium, in A"
    )
    core: float = Field(
        0.92, ge=0.3, le=0.999, description="Normalised flux psi_n of the core boundary"
    )
    wall: float = Field(
        1.025, ge=1.001, le=1.5, description="Normalised flux psi_n of the outer wall"
    )
    private: float = Field(
        0.99,
        ge=0.5,
        le=0.9999,
        description="Normalised flux psi_n of the wall of the private flux region",
    )
    leg_length: Length | None = Field(
        None,
        description="Length of each leg from the X-point to its target, in m; 0.4 minor radii"
        " by default",
    )


class Adf11(Section):
    """Each ADAS file that is given replaces that part of the shipped data."""

    scd: FileName | None = Field(None, description="ADF11 file of ionisation rates")
    acd: FileName | None = Field(None, description="ADF11 file of recombination rates")
    plt: FileName | None = Field(None, description="ADF11 file of line radiation")
    prb: FileName | None = Field(
        None, description="ADF11 file of recombination radiation and bremsstrahlung"
    )


class Species(Section):
    """An element or isotope, in all its charge states."""

    element: Literal["H", "D", "T", "He", "Be", "Ne", "W"] = Field(
        description="Chemical symbol of the element or isotope"
    )
    recycling: Share = Field(
        0.99,
        description="Recycling coefficient of the targets: the share of the arriving ions and "
        "atoms that return as atoms",
    )
    wall_recycling: Share = Field(
        1.0,
        description="Recycling coefficient of the walls: the share of the arriving ions and atoms"
        " that return as atoms",
    )
    source: Rate = Field(
        0.0, description="Volume source of ions per second, spread as `sources.shape`"
    )
    core_flux: Rate = Field(
        0.0, description="Flux of fully stripped ions from the core, per second"
    )
    core_density: DensityProfile | None = Field(
        None, description="Density of bare ions at `single_null.core`, in place of `core_flux`"
    )
    puff: Rate = Field(0.0, description="Gas puff, in atoms per second")
    puff_at: Literal["wall", "private", "targets"] = Field(
        "wall", description="Surface over which the gas puff is spread, by area"
    )
    radiated_power: Power | None = Field(
        None,
        description="Power that an impurity radiates, in W. Its sources are scaled until it does",
    )
    rates: Literal["fits", "simple"] = Field(
        "fits",
        description="Atomic rates: the shipped fits, or `simple` ones for hydrogen without "
        "recombination",
    )
    radiation: Literal["ions", "coronal"] = Field(
        "ions",
        description="Radiation model: coronal, or by charge state where that is known, which "
        "is for He and Ne",
    )
    adf11: Adf11 = Adf11()

    @property
    def nuclear_charge(self) -> int:
        return ELEMENTS[self.element][0]

    @property
    def mass_number(self) -> float:
        return ELEMENTS[self.element][1]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.core_density and self.core_flux:
            raise InputError("cannot go with core_flux. Give one of them", "core_density")
        if not (self.source or self.core_flux or self.core_density or self.puff):
            raise InputError("has no source. Give source, core_flux, core_density or puff")
        if self.rates == "simple" and self.nuclear_charge > 1:
            raise InputError('is only for H, D and T. Use "fits"', "rates")
        if self.radiated_power is not None and (
            self.nuclear_charge == 1 or self.core_density or not self.radiated_power
        ):
            problem = "must be above 0, and is only for an impurity without core_density"
            raise InputError(problem, "radiated_power")
        return self


class Transport(Section):
    diffusion: Coefficient = Field(0.3, description="Cross-field particle diffusivity D, in m^2/s")
    viscosity: Coefficient = Field(1.0, description="Cross-field kinematic viscosity, in m^2/s")
    electron_chi: Coefficient = Field(
        1.0, description="Cross-field heat diffusivity of the electrons, in m^2/s"
    )
    ion_chi: Coefficient = Field(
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


class Wall(Section):
    density_decay: Length | None = Field(
        None,
        description="Decay length of the density at the walls, in m; by default no ions leave "
        "there",
    )
    temperature_decay: Length | None = Field(
        None,
        description="Decay length of the temperatures at the walls, in m; by default no heat is "
        "conducted there",
    )
    pump: Share = Field(
        0.0,
        description="Pumped share of the atoms that arrive at the wall of the private flux region",
    )
    material: Literal["W", "Be"] = Field(
        "W", description="Wall material, for the reflection of D and T; W also reflects He"
    )


class Neutrals(Section):
    model: Literal["diffusive", "kinetic"] = Field(
        "diffusive",
        description="Model of the neutral atoms: a diffusing fluid, or kinetic by Monte Carlo",
    )
    histories: int = Field(
        50000,
        ge=1000,
        le=10**9,
        description="Number of Monte-Carlo trajectories, for each element and pass",
    )
    batches: int = Field(
        16,
        ge=4,
        le=1024,
        description="Number of batches of trajectories. They give the statistical errors, and are"
        " shared among the cores",
    )
    passes: int = Field(
        4,
        ge=1,
        le=1000,
        description="Number of Monte-Carlo passes that are averaged, once changes are down to "
        "noise",
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of the random numbers")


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
    sheath: Sheath = Sheath()
    core: Core = Core()
    sources: Sources = Sources()
    wall: Wall = Wall()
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
    def coordinates(self) -> tuple[str, str]:
        return ("x", "y") if self.slab else ("r", "z")

    def dependent_keys(self) -> list[str]:
        return ["grid.stretch"]

    def dependent_defaults(self, _wanted: list[str]) -> Iterator[tuple[str, float]]:
        if self.slab:
            yield "grid.stretch", SLAB_STRETCH

    @model_validator(mode="after")
    def _check_geometry(self) -> Self:
        if (self.slab is None) == (self.single_null is None):
            raise InputError("needs exactly one of the tables [slab] and [single_null]")
        if self.single_null and (self.grid.nx < 16 or self.grid.ny < 4):
            raise InputError("needs at least nx = 16 and ny = 4 round an X-point", "grid")
        check_profile("sources.shape", self.sources.shape, self.coordinates, self.constants)
        absent = {"core": self.core != Core(), "wall.pump": self.wall.pump}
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
            walls = one.wall_recycling == 1 and self.slab
            if one.recycling == 1 and walls:
                problem = "is 1 on the target and the wall, so nothing leaves. Lower it"
                raise InputError(problem, f"species[{i}].recycling")
        heat = self.core.model_dump() | {
            "volume": self.sources.electron_power + self.sources.ion_power
        }
        if not any(heat.values()):
            raise InputError("nothing heats the plasma. Give a power in [sources] or [core]")
        return self
