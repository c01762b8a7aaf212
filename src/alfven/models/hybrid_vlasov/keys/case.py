"""The keys of a hybrid-Vlasov case. Units are SI, with temperatures in K."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from alfven.case.profile import Constants, InUnits, Profile, TeslaProfile, check_profile
from alfven.case.schema import (
    BalanceSteps,
    BalanceTolerance,
    Case,
    NonNegative,
    Output,
    Parallel,
    Positive,
    Section,
)
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.keys.dates import unix_time
from alfven.models.hybrid_vlasov.keys.diagnostics import Diagnostics
from alfven.models.hybrid_vlasov.keys.population import FACES, Large, Population, Range, Vector
from alfven.parallel.subdomain import AXES

MOST_CELLS = 2**27
LAYERS = 2
"""The layers of cells inside the box that a face takes up, unless it is periodic."""
NOISE = tuple(f"r{number}" for number in range(1, 9))
"""The names in formulas of each cell's own random numbers, uniform between -1/2 and 1/2."""
ENDLESS = 1e30

Cells = Annotated[int, Field(ge=1, le=MOST_CELLS)]
FaceRule = Literal["periodic", "inflow", "outflow", "frozen"]
Courant = Annotated[list[Annotated[float, Field(ge=1e-6, le=1)]], Field(min_length=2, max_length=2)]


class Grid(Section):
    nx: Cells = Field(1, description="Cells along x. Nothing varies along an axis of one cell")
    ny: Cells = Field(1, description="Cells along y")
    nz: Cells = Field(1, description="Cells along z")
    x: Range = Field([-0.5, 0.5], description="Extent of the box along x, in m")
    y: Range = Field([-0.5, 0.5], description="Extent of the box along y, in m")
    z: Range = Field([-0.5, 0.5], description="Extent of the box along z, in m")

    @property
    def cells(self) -> tuple[int, int, int]:
        return self.nx, self.ny, self.nz

    @property
    def ranges(self) -> tuple[list[float], list[float], list[float]]:
        return self.x, self.y, self.z

    @property
    def spacing(self) -> list[float]:
        return [(high - low) / n for (low, high), n in zip(self.ranges, self.cells, strict=True)]

    @property
    def resolved(self) -> list[int]:
        """The axes of more than one cell."""
        return [axis for axis, count in enumerate(self.cells) if count > 1]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (count := math.prod(self.cells)) > MOST_CELLS:
            raise InputError(f"has {count:,} cells, and the limit is {MOST_CELLS:,}")
        for axis in self.resolved:
            if AXES[axis] not in self.model_fields_set:
                raise InputError("is missing. Add it, as [low, high] in m", AXES[axis])
            if (size := self.spacing[axis]) < 1e-12:
                raise InputError(f"gives cells of {size:.3g} m. Widen the box", AXES[axis])
        return self


class Time(Section):
    start: Large | str | None = Field(
        None,
        description="The time in the inflows' tables at which the run starts: in s, or a date such "
        'as "2015-10-16T12:00". By default 0, or the first row of a dated table',
    )
    end: NonNegative | None = Field(
        None,
        description="End time, in s. The run ends with the first step that reaches it, or at "
        "`last_step`",
    )
    step: Positive | None = Field(None, description="Fixed time step, in s; by default it adapts")
    max_step: Positive | None = Field(
        None, description="Upper bound on the adaptive time step, in s"
    )
    min_step: NonNegative | None = Field(
        None,
        description="Time step below which the run stops. By default 1e-8 of `end`, and 1e-6 s at"
        " most",
    )
    courant: Courant = Field(
        [0.8, 0.99],
        description="Range [least, most] of the ions' Courant number, within which the step "
        "is kept",
    )
    field_courant: Courant = Field(
        [0.4, 0.5], description="Range [least, most] of the field solver's Courant number"
    )
    rotation: float = Field(
        25.0, ge=0.01, le=45, description="Most degrees of gyration in an acceleration subcycle"
    )
    acceleration_subcycles: int = Field(
        1, ge=1, le=10**4, description="Most acceleration subcycles in an adaptive step"
    )
    field_subcycles: int = Field(
        1, ge=1, le=10**5, description="Most subcycles of the field solver in an adaptive step"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, (low, high) in (("courant", self.courant), ("field_courant", self.field_courant)):
            if low > high:
                raise InputError("must be [least, most], in that order", key)
        if isinstance(self.start, str):
            try:
                unix_time(self.start)
            except InputError as error:
                raise InputError(error.problem, "start") from None
        return self


class Numerics(Section):
    scheme: Literal["semi-lagrangian", "leveque"] = Field(
        "semi-lagrangian", description="Scheme for the translation and acceleration of f"
    )
    translate: bool = Field(True, description="Whether the ions move in space")
    accelerate: bool = Field(True, description="Whether the ions are accelerated")
    advance_fields: bool = Field(True, description="Whether the magnetic field evolves")
    upwind: bool = Field(True, description="Keep the field solver's diffusive terms")
    conserve_energy: bool = Field(
        True,
        description="Undo the heating by the velocity remaps, and give the ions what the field "
        "solver dissipates. Vlasiator does neither",
    )
    whistler_speed: Literal["directed", "isotropic"] = Field(
        "directed",
        description="Whether the diffusive terms count the whistler's speed only as far as B lies "
        "along an axis, or always as Vlasiator does",
    )
    max_wave_speed: float | None = Field(
        None,
        gt=0,
        le=1e30,
        description="Limit on the fast wave's speed, in m/s, in the field solver's diffusive "
        "terms and its step limit",
    )


class Electrons(Section):
    temperature: NonNegative = Field(description="Electron temperature at `density`, in K")
    density: float = Field(
        gt=0, le=1e30, description="Reference electron density of the polytropic law, in m^-3"
    )
    index: float = Field(
        5 / 3, ge=0, le=10, description="Polytropic index of the electrons; 1 is isothermal"
    )


class Ohm(Section):
    hall: bool = Field(
        True, description="Whether Faraday's law has the Hall term. Ions always feel it"
    )
    resistivity: NonNegative = Field(
        0.0, description="Resistivity, in units of |B| over the charge density"
    )
    least_density: float | None = Field(
        None,
        gt=0,
        le=1e30,
        description="Floor on the electron density that divides J, in m^-3. By default a "
        "hundredth of the thinnest plasma that the run starts with or lets in",
    )
    velocity: Literal["charge", "mass"] = Field(
        "charge",
        description="Weighting of the ions' mean velocity; by mass is right for one q/m only",
    )
    electrons: Electrons | None = Field(
        None, description="Electron pressure; the electrons are cold by default"
    )


class Magnetic(Section):
    bx: TeslaProfile = Field(0.0, description="Magnetic field along x, in T")
    by: TeslaProfile = Field(0.0, description="Magnetic field along y, in T")
    bz: TeslaProfile = Field(0.0, description="Magnetic field along z, in T")


PotentialProfile = Annotated[Profile, InUnits("T m")]


class Fields(Magnetic):
    ax: PotentialProfile = Field(
        0.0, description="Vector potential along x, in T m. Its curl is added to B"
    )
    ay: PotentialProfile = Field(0.0, description="Vector potential along y, in T m")
    az: PotentialProfile = Field(0.0, description="Vector potential along z, in T m")


class Dipole(Section):
    kind: Literal["point", "line"] = Field(
        "point", description="Kind of dipole. A line dipole lies along y"
    )
    strength: Large = Field(
        1.0,
        description="Dipole strength: northward B r^3 on the equator over 8e15 T m^3, which is "
        "the Earth's; for a line, B r^2 over 1.262e8 T m^2",
    )
    centre: Vector = Field([0.0, 0.0, 0.0], description="Position of the dipole, in m")


class Background(Magnetic):
    dipoles_in_inflow: bool = Field(True, description="Keep the dipoles' field in inflow cells")
    dipoles: list[Dipole] = Field(
        [], max_length=16, description="Dipoles, each of which adds to the background field"
    )


class Body(Section):
    radius: float = Field(
        gt=0,
        le=1e30,
        description="Radius of the body, in m. It holds the cells whose centres lie within it",
    )
    centre: Vector = Field([0.0, 0.0, 0.0], description="Position of the body's centre, in m")
    shape: Literal["sphere", "cylinder", "cube", "diamond"] = Field(
        "sphere", description="Shape of the body. A cylinder lies along y"
    )
    magnetic: Literal["copy", "fixed"] = Field(
        "copy",
        description="Whether B within the body follows the nearest plasma's, or stays as it is",
    )


class Boundaries(Section):
    x_low: FaceRule = Field(
        "periodic",
        description="Boundary condition at low x. An inflow is a Maxwellian; an outflow copies "
        "the plasma next to it; a frozen face keeps its first f",
    )
    x_high: FaceRule = Field(
        "periodic",
        description="Boundary condition at high x: an inflow is a Maxwellian, an outflow "
        "copies the plasma, a frozen face keeps its f",
    )
    y_low: FaceRule = Field(
        "periodic",
        description="Boundary condition at low y: an inflow is a Maxwellian, an outflow "
        "copies the plasma, a frozen face keeps its f",
    )
    y_high: FaceRule = Field(
        "periodic",
        description="Boundary condition at high y: an inflow is a Maxwellian, an outflow "
        "copies the plasma, a frozen face keeps its f",
    )
    z_low: FaceRule = Field(
        "periodic",
        description="Boundary condition at low z: an inflow is a Maxwellian, an outflow "
        "copies the plasma, a frozen face keeps its f",
    )
    z_high: FaceRule = Field(
        "periodic",
        description="Boundary condition at high z: an inflow is a Maxwellian, an outflow "
        "copies the plasma, a frozen face keeps its f",
    )
    precedence: list[Literal["outflow", "inflow", "body"]] = Field(
        ["inflow", "outflow", "body"],
        min_length=3,
        max_length=3,
        description="Precedence of the kinds of boundary where they meet; the first wins. A "
        "frozen face counts as an outflow",
    )
    hold_normal_field: bool = Field(
        False,
        description="Accept an inflow whose B normal to its face differs from the box's, and keep "
        "the box's, as div B = 0 demands",
    )
    body: Body | None = Field(None, description="An inner body that absorbs what hits it")

    @property
    def faces(self) -> list[FaceRule]:
        return [getattr(self, name) for name in FACES]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.precedence)) < 3:
            raise InputError("must name each of the three kinds once", "precedence")
        for face, rule in enumerate(self.faces):
            if rule == "periodic" and self.faces[face ^ 1] != "periodic":
                problem = f"has no boundary condition, while {FACES[face ^ 1]} is not periodic"
                raise InputError(f'{problem}. Make it "inflow", "outflow" or "frozen"', FACES[face])
        return self


class VlasovOutput(Output):
    distribution_points: list[Vector] = Field(
        [],
        max_length=4096,
        description="Positions [x, y, z] of the cells whose f the snapshots hold",
    )
    distribution_stride: int | None = Field(
        None,
        ge=1,
        le=2**62,
        description="Stride of further cells whose f the snapshots hold, counted with x running "
        "fastest",
    )
    distribution_lines: Annotated[list[Cells], Field(min_length=3, max_length=3)] | None = Field(
        None,
        description="Strides along x, y and z: snapshots also hold f of the cells whose "
        "indices are multiples of these",
    )


class VlasovParallel(Parallel):
    communication: Literal["funnelled", "multiple"] = Field(
        "funnelled", description="Whether the master thread or every thread sends and receives"
    )
    schedule: Literal["dynamic", "static"] = Field(
        "dynamic", description="Whether threads take any cells that are ready, or a fixed share"
    )
    partitioner: Literal["curve", "rcb", "rib", "hsfc", "graph", "hypergraph"] = Field(
        "curve", description="Load balancer: a built-in Hilbert curve, or one of Zoltan's methods"
    )
    balance_steps: BalanceSteps = 10
    balance_tolerance: BalanceTolerance = 0.03


class VlasovCase(Case):
    output: VlasovOutput = VlasovOutput()
    parallel: VlasovParallel = VlasovParallel()
    seed: int = Field(
        0, ge=0, le=2**63 - 1, description="Seed of the random numbers `r1` to `r8` in formulas"
    )
    constants: Constants = Field(
        {}, description="Named constants for formulas: numbers, or formulas too"
    )
    grid: Grid = Field(description="The spatial mesh and its box, with the boundary cells")
    time: Time
    populations: list[Population] = Field(
        min_length=1, max_length=32, description="One table for each ion population"
    )
    fields: Fields = Field(Fields(), description="The part of B that evolves, at the start")
    background: Background = Field(
        Background(), description="The fixed part of B, whose current is ignored"
    )
    ohm: Ohm = Field(Ohm(), description="Ohm's law")
    boundaries: Boundaries = Boundaries()
    numerics: Numerics = Numerics()
    diagnostics: Diagnostics = Diagnostics()

    @property
    def end_time(self) -> float:
        if self.time.end is None:
            return ENDLESS
        return max(self.time.end, 1e-90)

    @property
    def min_step(self) -> float:
        return min(1e-8 * self.end_time, 1e-6) if self.time.min_step is None else self.time.min_step

    @property
    def box_names(self) -> dict[str, float]:
        """What a formula may use besides x, y, z, the random numbers and the constants."""
        grid = self.grid
        names: dict[str, float] = {}
        for axis, n, step, (low, _) in zip(
            AXES, grid.cells, grid.spacing, grid.ranges, strict=True
        ):
            names |= {f"n{axis}": n, f"d{axis}": step, f"l{axis}": n * step, f"{axis}_min": low}
        return names

    def profiles(self) -> Iterator[tuple[str, Profile]]:
        """Every profile, with its key."""
        yield from ((f"fields.{name}", value) for name, value in self.fields)
        yield from ((f"background.{n}", getattr(self.background, n)) for n in Magnetic.model_fields)
        for index, population in enumerate(self.populations):
            for number, peak in enumerate(population.peaks):
                for name, value in peak:
                    key = f"populations[{index}].peaks[{number}].{name}"
                    if isinstance(value, list):
                        yield from ((f"{key}[{axis}]", part) for axis, part in enumerate(value))
                    else:
                        yield key, value

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.time.end is None and self.last_step is None:
            raise InputError("is missing. Add it, or last_step", "time.end")
        names = [population.name for population in self.populations]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise InputError(
                    f'"{name}" is used twice. Rename one', f"populations[{index}].name"
                )
        for key, profile in self.profiles():
            check_profile(key, profile, [*AXES, *self.box_names, *NOISE], self.constants)
        return self

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        for face, rule in enumerate(self.boundaries.faces):
            name, cells = FACES[face], self.grid.cells[face // 2]
            if rule != "periodic" and cells <= 2 * LAYERS:
                problem = f"takes up {LAYERS} layers of cells, so grid.n{name[0]} must be above 4"
                raise InputError(problem, f"boundaries.{name}")
            for index, population in enumerate(self.populations):
                if rule == "inflow" and population.inflow_at(name) is None:
                    problem = f"has none for {name}, which is an inflow. Add one; its n may be 0"
                    raise InputError(problem, f"populations[{index}].inflows")
        for index, point in enumerate(self.output.distribution_points):
            if not all(
                low <= x <= high for x, (low, high) in zip(point, self.grid.ranges, strict=True)
            ):
                raise InputError("lies outside the box", f"output.distribution_points[{index}]")
        self.diagnostics.check(self.grid.cells, self.grid.ranges)
        return self
