"""The keys of a particle-in-cell case.

Units: c, and the charge, mass and density of a reference ion. So times are in 1 / omega_pi and
lengths in d_i, and a species' gyrofrequency is charge B / mass.
"""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from alfven.case.profile import Components, Constants, InUnits, Profile, check_profile
from alfven.case.schema import (
    BalanceSteps,
    BalanceTolerance,
    Case,
    NonNegative,
    Output,
    Parallel,
    Positive,
    Real,
    Section,
)
from alfven.errors import InputError
from alfven.models.pic.keys.boundaries import LAYERS, Boundaries, Rules
from alfven.parallel.subdomain import AXES

MOST_CELLS_ALONG = 2**24
MOST_PARTICLES_PER_CELL = 2**24
MOST_STEPS = 2**40
CHOSEN = ("plasma.background", "smoothing.passes", "gauss.strength")
"""Keys whose defaults follow from the rest of the case."""

Count = Annotated[int, Field(ge=1, le=MOST_PARTICLES_PER_CELL)]
Component = Literal["ex", "ey", "ez", "bx", "by", "bz"]
Quantity = Literal["E", "B", "rho", "J", "density", "current", "pressure", "energy_flux"]

Normalised = Annotated[Profile, InUnits("1", length="d_i")]


class Grid(Section):
    nx: int = Field(ge=1, le=MOST_CELLS_ALONG, description="Cells along x")
    ny: int = Field(1, ge=1, le=MOST_CELLS_ALONG, description="Cells along y; 1 in 1-D")
    nz: int = Field(1, ge=1, le=MOST_CELLS_ALONG, description="Cells along z; 1 in 1-D and 2-D")
    lx: Positive = Field(description="Length of the box along x, in d_i")
    ly: Positive = Field(
        1.0, description="Length of the box along y, in d_i; energies scale with it in 1-D too"
    )
    lz: Positive = Field(
        1.0, description="Length of the box along z, in d_i; energies scale with it in 2-D too"
    )

    @property
    def cells(self) -> tuple[int, int, int]:
        return self.nx, self.ny, self.nz

    @property
    def lengths(self) -> tuple[float, float, float]:
        return self.lx, self.ly, self.lz

    @property
    def spacing(self) -> tuple[float, float, float]:
        return self.lx / self.nx, self.ly / self.ny, self.lz / self.nz

    @property
    def dimensions(self) -> int:
        return 3 if self.nz > 1 else 2 if self.ny > 1 else 1


class Time(Section):
    step: Positive = Field(description="Time step, in 1 / omega_pi")
    end: NonNegative = Field(description="End time, in 1 / omega_pi")

    @property
    def steps(self) -> int:
        return math.ceil(self.end / self.step * (1 - 1e-14) - 1e-6)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.steps > MOST_STEPS:
            raise InputError(f"takes {self.steps:.3g} steps, and the limit is 2^40", "end")
        return self


class Species(Section):
    name: str = Field(
        pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$",
        description="Name of the species in the output: letters, digits and underscores",
    )
    charge: Real = Field(1.0, description="Charge, in units of the reference ion's; not 0")
    mass: Positive = Field(1.0, description="Mass, in units of the reference ion's")
    density: Normalised = Field(
        1.0,
        description="Number density, in units of the reference density; it sets the particles' "
        "weights",
    )
    drift: Components[Normalised] = Field(
        [0.0, 0.0, 0.0], description="Mean velocity along x, y and z, in c"
    )
    temperature: Normalised | Components[Normalised] | None = Field(
        None,
        description="Temperature, in m_i c^2: one value, or one for each of x, y and z. Cold "
        "by default",
    )
    thermal_speed: Normalised | Components[Normalised] | None = Field(
        None, description="Thermal speed sqrt(temperature / mass), in c, in place of `temperature`"
    )
    particles_per_cell: Count | Annotated[list[Count], Field(min_length=1, max_length=3)] = Field(
        64, description="Particles per cell: a number, or a lattice of so many along x, y and z"
    )
    loading: Literal["lattice", "random", "quiet"] = Field(
        "lattice",
        description="Particle loading: even positions with random velocities; both random; or "
        "both even",
    )
    density_sampling: Literal["particles", "corners"] = Field(
        "particles",
        description="Take the density at each particle, or its mean over the corners of the cell",
    )
    injected_density: Normalised | None = Field(
        None,
        description="Density that injecting faces let in; `density` by default. With 0 those "
        "faces act as thermal walls for this species",
    )

    @property
    def count(self) -> int:
        """Particles loaded into a cell."""
        per_cell = self.particles_per_cell
        return per_cell if isinstance(per_cell, int) else math.prod(per_cell)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(self.charge) < 1e-12:
            raise InputError("cannot be 0: neutral particles are not modelled", "charge")
        if self.temperature is not None and self.thermal_speed is not None:
            raise InputError("cannot go with temperature. Give one of the two", "thermal_speed")
        if self.count > MOST_PARTICLES_PER_CELL:
            problem = f"gives {self.count:,}, and the limit is {MOST_PARTICLES_PER_CELL:,}"
            raise InputError(problem, "particles_per_cell")
        return self


class Plasma(Section):
    background: Literal["none", "uniform", "local"] = Field(
        "none",
        description="A fixed charge that neutralises the plasma on average, or that makes "
        "Gauss's law hold in every cell at the start. If left out, `uniform` where the charges "
        "need not cancel and no electric flux can leave the box",
    )
    seed: int = Field(0, ge=0, le=2**32 - 1, description="Seed of the random numbers")
    ids: bool = Field(False, description="Give each particle an identifier, at 8 bytes each")


class Electromagnetic(Section):
    ex: Normalised = Field(0.0, description="Electric field along x, in m_i c omega_pi / e")
    ey: Normalised = Field(0.0, description="Electric field along y, in m_i c omega_pi / e")
    ez: Normalised = Field(0.0, description="Electric field along z, in m_i c omega_pi / e")
    bx: Normalised = Field(
        0.0,
        description="Magnetic field along x, in m_i c omega_pi / e, so that it equals v_A / c at "
        "density 1",
    )
    by: Normalised = Field(0.0, description="Magnetic field along y, in m_i c omega_pi / e")
    bz: Normalised = Field(0.0, description="Magnetic field along z, in m_i c omega_pi / e")


class Turbulence(Section):
    amplitude: NonNegative = Field(
        description="Rms amplitude of the random B along each axis of the plane"
    )
    lowest: NonNegative = Field(1.0, description="Smallest modulus of the mode numbers")
    highest: float = Field(8.0, ge=1, le=1024, description="Largest modulus of the mode numbers")
    plane: Literal["xy", "yz", "zx"] = Field("xy", description="Plane of the modes and of B")
    index: float = Field(
        5 / 3,
        ge=0,
        le=20,
        description="Spectral index: the energy spectrum is k^-index; 0 for random amplitudes",
    )
    seed: int = Field(0, ge=0, le=2**32 - 1, description="Seed of the random phases")


class Fields(Electromagnetic):
    ax: Normalised = Field(
        0.0, description="Vector potential along x, in units of B times d_i. Its curl is added to B"
    )
    ay: Normalised = Field(0.0, description="Vector potential along y, in units of B times d_i")
    az: Normalised = Field(
        0.0,
        description="Vector potential along z, in units of B times d_i: the flux function in 2-D",
    )
    b_sampling: Literal["centres", "nodes"] = Field(
        "centres",
        description="Where `bx`, `by` and `bz` are taken. Nodal values are averaged to the "
        "centres, and particles see them as they are in the first step",
    )
    allow_divergence: bool = Field(
        False, description="Run with `bx`, `by` and `bz` even if they have a divergence"
    )
    motional: bool = Field(
        True, description="If no E is given, start a plasma that flows at u with E = -u x B"
    )
    turbulence: Turbulence | None = Field(None, description="Random modes, added to B")
    external: Electromagnetic = Field(
        Electromagnetic(), description="Fixed fields that act on the particles alone"
    )


class Solver(Section):
    theta: float = Field(
        0.5,
        ge=0.5,
        le=1,
        description="Time centring of the implicit scheme; only 0.5 keeps the energy",
    )
    tolerance: float = Field(
        1e-10, gt=0, le=0.1, description="Reduction of the field equation's residual in each step"
    )
    max_iterations: int = Field(
        2000,
        ge=1,
        le=10**7,
        description="Most iterations of the field solver; the run stops if a step needs more",
    )
    restart: int = Field(30, ge=2, le=500, description="Most Krylov vectors that GMRES keeps")
    centred_b: bool = Field(
        True,
        description="Turn the particles about B at the time of the E that kicks them. With false "
        "it is B at the start of the step, as in iPIC3D, which slows a moving plasma",
    )


class Smoothing(Section):
    passes: int = Field(
        0,
        ge=0,
        le=100,
        description="Passes of the smoothing filter. If left out, as many as the plasma's flow "
        "needs",
    )
    weight: float = Field(
        0.25, gt=0, le=0.25, description="Weight w of each neighbour in the filter (w, 1 - 2 w, w)"
    )
    every: int = Field(1, ge=1, le=MOST_STEPS, description="Steps from one smoothing to the next")


class Gauss(Section):
    strength: float = Field(
        0.01,
        ge=0,
        le=1,
        description="Strength of the correction of Gauss's law, which nudges the positions; 0 "
        "turns it off. If left out, 0 in a plasma that flows through the mesh",
    )
    charge_rate: float = Field(
        0.01,
        ge=0,
        le=1,
        description="Weight of the newest step in the running mean of the charge density",
    )
    field_rate: float = Field(
        1.0, ge=0, le=1, description="Weight of the newest step in the running mean of div E"
    )


class Mode(Section):
    field: Component = Field(description="Field component whose Fourier mode is followed")
    number: list[Annotated[int, Field(ge=-MOST_CELLS_ALONG, le=MOST_CELLS_ALONG)]] = Field(
        [1],
        min_length=1,
        max_length=3,
        description="Mode numbers: the wavelengths in the box along x, y and z",
    )
    window: list[NonNegative] | None = Field(
        None, min_length=2, max_length=2, description="First and last time of the fit"
    )
    oscillates: bool = Field(
        False,
        description="Whether the mode oscillates. Then its maxima are fitted, which gives the "
        "frequency too",
    )


class Diagnostics(Section):
    sheets: list[Real] = Field(
        [],
        max_length=16,
        description="Values of y, in d_i, at which to follow the reconnected flux",
    )
    reference_field: Positive | None = Field(
        None,
        description="Field that, times d_i, is the unit of the reconnected flux; the largest "
        "|Bx| by default",
    )
    mode: Mode | None = Field(None, description="A Fourier mode, whose growth rate is fitted")


class Units(Section):
    density: float = Field(1e6, ge=1e-6, le=1e40, description="The reference density, in m^-3")
    mass: Positive = Field(1.0, description="The reference ion's mass, in proton masses")


class PicOutput(Output):
    fields: list[Quantity] = Field(
        ["E", "B", "density", "current", "pressure"],
        description="What a snapshot holds. `rho` and `J` are totals; the rest are by species",
    )
    particle_steps: PositiveInt | None = Field(
        None, description="Steps between snapshots with particles; none by default"
    )
    thinning: int = Field(
        1,
        ge=1,
        le=2**31,
        description="Thinning of the particle output: one particle in so many is written",
    )
    precision: Literal["double", "single"] = Field(
        "double", description="Floating-point precision of the snapshots"
    )

    @property
    def snapshot_periods(self) -> tuple[int, ...]:
        return (self.particle_steps,) if self.particle_steps else ()


class PicParallel(Parallel):
    balance_steps: BalanceSteps = 20
    balance_tolerance: BalanceTolerance = 0.05


class PicCase(Case):
    output: PicOutput = PicOutput()
    parallel: PicParallel = PicParallel()
    constants: Constants = Field(
        {}, description="Named constants for formulas: numbers, or formulas too"
    )
    grid: Grid = Field(description="The mesh and its box, which begins at the origin")
    time: Time
    species: list[Species] = Field([], max_length=64, description="One table for each species")
    plasma: Plasma = Plasma()
    fields: Fields = Field(Fields(), description="The fields at the start")
    boundaries: Boundaries = Boundaries()
    solver: Solver = Field(Solver(), description="The solver of the implicit field equation")
    smoothing: Smoothing = Field(
        Smoothing(),
        description="Smoothing of the current, and of the field that acts on the particles",
    )
    gauss: Gauss = Field(Gauss(), description="The correction of Gauss's law")
    diagnostics: Diagnostics = Diagnostics()
    units: Units = Field(
        Units(), description="Reference quantities, which set only the SI factors of the output"
    )

    @property
    def end_time(self) -> float:
        return max(self.time.steps, 1) * self.time.step

    @property
    def box_names(self) -> dict[str, float]:
        """What a formula may use besides x, y, z and the constants."""
        grid = self.grid
        sizes = zip("nld", (grid.cells, grid.lengths, grid.spacing), strict=True)
        return {
            letter + axis: float(value)
            for letter, values in sizes
            for axis, value in zip(AXES, values, strict=True)
        }

    @property
    def faces(self) -> list[Rules]:
        """The rules of the faces: low, then high, across each axis."""
        return [self.boundaries.rules(axis, side) for axis in range(3) for side in (0, 1)]

    @property
    def ids(self) -> bool:
        """Whether particles have identifiers, by which a thermal wall draws new velocities."""
        rules = {face.particles for face in self.faces}
        idle = any(species.injected_density == 0 for species in self.species)
        return self.plasma.ids or "thermal" in rules or ("injecting" in rules and idle)

    def profiles(self) -> Iterator[tuple[str, Profile]]:
        """Every profile, with its key."""
        for name in (*Electromagnetic.model_fields, "ax", "ay", "az"):
            yield f"fields.{name}", getattr(self.fields, name)
        for name in Electromagnetic.model_fields:
            yield f"fields.external.{name}", getattr(self.fields.external, name)
        for index, species in enumerate(self.species):
            for name in ("density", "injected_density", "drift", "temperature", "thermal_speed"):
                key, value = f"species[{index}].{name}", getattr(species, name)
                if isinstance(value, list):
                    yield from ((f"{key}[{axis}]", part) for axis, part in enumerate(value))
                elif value is not None:
                    yield key, value

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        names = [species.name for species in self.species]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise InputError(f'"{name}" is used twice. Rename one', f"species[{index}].name")
        for key, profile in self.profiles():
            check_profile(key, profile, [*AXES, *self.box_names], self.constants)
        return self

    @model_validator(mode="after")
    def _check_faces(self) -> Self:
        for axis, cells in enumerate(self.grid.cells[: self.grid.dimensions]):
            faces = [self.boundaries.rules(axis, side) for side in (0, 1)]
            layered = sum(face.particles in ("injecting", "open") for face in faces)
            if cells < (fewest := 2 * LAYERS * layered):
                problem = f"must be at least {fewest}, for the layers of injecting and open faces"
                raise InputError(problem, f"grid.n{AXES[axis]}")
        for axis in range(self.grid.dimensions, 3):
            face = self.boundaries.rules(axis, 0)
            if (face.fields, face.particles) != ("periodic", "periodic"):
                problem = f"has no meaning with one cell along {AXES[axis]}. Leave it out"
                raise InputError(problem, f"boundaries.{face.key}")
        return self

    @model_validator(mode="after")
    def _check_diagnostics(self) -> Self:
        grid, mode = self.grid, self.diagnostics.mode
        if self.diagnostics.sheets and grid.dimensions == 1:
            raise InputError("needs more than one cell along y", "diagnostics.sheets")
        if not all(0 <= y <= grid.ly for y in self.diagnostics.sheets):
            raise InputError(f"must lie between 0 and ly = {grid.ly:g}", "diagnostics.sheets")
        if mode and any(
            2 * abs(n) > cells for n, cells in zip(mode.number, grid.cells, strict=False)
        ):
            raise InputError("needs two cells for each wavelength", "diagnostics.mode.number")
        if mode and mode.window and mode.window[0] >= mode.window[1]:
            raise InputError("the first time must come before the last", "diagnostics.mode.window")
        return self
