"""The keys of an equilibrium case. Units are SI, and signs are those of COCOS 1."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from alfven.case.profile import Constants, InUnits, Profile, check_profile
from alfven.case.schema import Case, Cocos, FileName, NonNegative, Output, Positive, Real, Section
from alfven.errors import InputError

MOST_RINGS, FILE_RINGS = 1024, 128
PROBLEMS = ("shape", "polygon", "file", "solovev", "disk")
Pair = Annotated[list[Real], Field(min_length=2, max_length=2)]


class Grid(Section):
    rings: int = Field(
        64,
        ge=4,
        le=MOST_RINGS,
        description="Number of closed rings of the grid; ring k has 6 k nodes. A file without "
        "open rings gets 128",
    )
    open_rings: int = Field(
        0,
        ge=0,
        le=MOST_RINGS // 4,
        description="Number of rings beyond a separatrix, for `file` and `solovev`",
    )
    blend_angle: float = Field(
        0.4,
        ge=0,
        le=3,
        description="Angle round a corner, in radians, within which rings are evenly spaced in "
        "place of following the flux; 0 aligns them exactly",
    )
    area: Literal["third", "voronoi"] = Field(
        "third",
        description="Area of a node's cell: a third of each of its triangles, or its Voronoi cell",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if 4 * self.open_rings > self.rings:
            raise InputError(
                f"can be a quarter of the rings at most: {self.rings // 4}", "open_rings"
            )
        return self


class Cross(Section):
    """A cross-section."""

    major_radius: float = Field(6.2, ge=1e-3, le=1e3, description="Major radius, in m")
    minor_radius: float = Field(
        1.984, ge=1e-4, le=1e3, description="Minor radius, which is half the width, in m"
    )
    elongation: float = Field(1.7, ge=0.3, le=4, description="Elongation kappa of the boundary")
    triangularity: float = Field(
        0.33, ge=-0.9, le=0.9, description="Triangularity delta of the boundary"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0.02 <= self.minor_radius / self.major_radius <= 0.9:
            raise InputError("must be between 0.02 and 0.9 of the major radius", "minor_radius")
        return self


class Shape(Cross):
    x_point: Literal["none", "lower", "upper"] = Field(
        "none",
        description="Whether the boundary has an X-point. It is then the separatrix of the "
        "Solov'ev equilibrium",
    )


class Polygon(Section):
    corners: list[Pair] = Field(
        min_length=3,
        max_length=10000,
        description="Corners of the boundary as [R, Z], in m, in order round it",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if min(r for r, _ in self.corners) <= 0:
            raise InputError("must all have R above 0", "corners")
        return self


class File(Section):
    name: FileName = Field(description="Name of a G-EQDSK file")
    cocos: Cocos = None
    psi_n: float = Field(
        1.0,
        ge=0.05,
        le=1,
        description="Normalised flux of the file's surface that is taken as the boundary",
    )


class Solovev(Cross):
    share: float = Field(
        -0.155,
        ge=-10,
        le=10,
        description="Solov'ev parameter A: the share of the current density at the major radius "
        "that comes from FF'",
    )
    toroidal_field: Real = Field(5.3, description="Toroidal field at the major radius, in T")
    current: Real = Field(15e6, description="Plasma current, in A; not 0")
    psi_n: float = Field(1.0, ge=0.05, le=1, description="Normalised flux of the last closed ring")


class Disk(Section):
    mode: int = Field(
        10, ge=0, le=100, description="Mode number p of the solution r^p (1 - r^2) cos(p theta)"
    )
    polar_rings: int | None = Field(
        None,
        ge=2,
        le=4096,
        description="Number of rings of Lai's polar solver; `grid.rings` by default",
    )
    polar_angles: int | None = Field(
        None,
        ge=4,
        le=32768,
        description="Number of angles of Lai's polar solver; by default 6 for each ring",
    )


class Plasma(Section):
    p_prime: Annotated[Profile, InUnits("Pa/Wb")] | None = Field(
        None,
        description="Pressure gradient dp/dpsi against `psi_n`, with psi in Wb/rad; below 0 for a"
        " current above 0. By default the file's",
    )
    ff_prime: Annotated[Profile, InUnits("T^2 m^2/Wb")] | None = Field(
        None,
        description="Poloidal current term F dF/dpsi against `psi_n`, with psi in Wb/rad. By "
        "default the file's",
    )
    current: Real | None = Field(
        None,
        description="Plasma current, in A. FF' is scaled to give it, and p' too unless the "
        "pressure is given",
    )
    axis_pressure: NonNegative | None = Field(
        None, description="Pressure on the magnetic axis, in Pa. p' is scaled to give it"
    )
    edge_pressure: NonNegative | None = Field(
        None, description="Pressure at the boundary, in Pa. By default the file's, or 0"
    )
    toroidal_field: Real | None = Field(
        None, description="Vacuum toroidal field at `reference_radius`, in T. By default the file's"
    )
    reference_radius: Positive | None = Field(
        None,
        description="Major radius at which `toroidal_field` is given, in m. By default the "
        "boundary's middle",
    )


class Solver(Section):
    tolerance: float = Field(
        1e-10,
        ge=1e-13,
        le=1e-3,
        description="Tolerance on the change of psi in an iteration, over its range",
    )
    grid_tolerance: float = Field(
        1e-3, ge=1e-8, le=1, description="Tolerance on the nodes' move in a step, in ring spacings"
    )
    max_iterations: int = Field(
        200, ge=1, le=10**5, description="Most Picard iterations on one grid"
    )
    max_steps: int = Field(
        60, ge=1, le=10**4, description="Most steps, each of which moves the grid and solves again"
    )


class EquilibriumOutput(Output):
    history_steps: PositiveInt | None = Field(1, description="Steps between history rows")
    snapshot_steps: PositiveInt | None = Field(10**6, description="Steps between snapshots")
    points: list[Annotated[int, Field(ge=9, le=999)]] = Field(
        [129, 129],
        min_length=2,
        max_length=2,
        description="Points of the written flux map, along R and Z",
    )
    exact_flux: bool = Field(
        False,
        description="Whether the G-EQDSK file of `solovev` gets the exact flux, with its "
        "divertor legs",
    )


class EquilibriumCase(Case):
    output: EquilibriumOutput = EquilibriumOutput()
    constants: Constants = Field(
        {}, description="Named constants for formulas: numbers, or formulas too"
    )
    grid: Grid = Grid()
    shape: Shape | None = Field(None, description="Solve within a boundary of this shape")
    polygon: Polygon | None = Field(None, description="Solve within this polygon")
    file: File | None = Field(None, description="Solve the equilibrium of this G-EQDSK file again")
    plasma: Plasma | None = Field(
        None, description="Profiles and totals of the plasma, for `shape`, `polygon` and `file`"
    )
    solovev: Solovev | None = Field(
        None, description="Solve for the analytic Solov'ev single null, on its own grid"
    )
    disk: Disk | None = Field(
        None, description="Solve Poisson's equation on the unit disk, as a test"
    )
    solver: Solver = Solver()

    @property
    def end_time(self) -> float:
        return self.solver.max_steps

    @property
    def end_key(self) -> str:
        return "solver.max_steps"

    def dependent_keys(self) -> list[str]:
        return ["grid.rings"]

    def dependent_defaults(self, _wanted: list[str]) -> Iterator[tuple[str, float]]:
        """More rings for a file, as measured profiles have pedestals; but not with open rings."""
        if self.file and not self.grid.open_rings:
            yield "grid.rings", FILE_RINGS

    @model_validator(mode="after")
    def _check_problem(self) -> Self:
        given = [name for name in PROBLEMS if getattr(self, name) is not None]
        if len(given) != 1:
            tables = ", ".join(f"[{name}]" for name in PROBLEMS)
            raise InputError(
                f"needs exactly one of the tables {tables}", given[-1] if given else None
            )
        if self.plasma and (self.solovev or self.disk):
            raise InputError(f"has no meaning with [{given[0]}]. Leave it out", "plasma")
        if self.output.exact_flux and not self.solovev:
            raise InputError(
                "needs [solovev], the only one that has an exact flux", "output.exact_flux"
            )
        known = self.file or self.solovev
        if self.grid.open_rings and not (known and known.psi_n == 1):
            problem = "need the flux beyond a separatrix: [file] or [solovev], with psi_n = 1"
            raise InputError(problem, "grid.open_rings")
        for table in (self.solovev, self.plasma):
            for key in ("current", "toroidal_field"):
                if table and getattr(table, key) == 0:
                    raise InputError(
                        "cannot be 0", f"{'solovev' if self.solovev else 'plasma'}.{key}"
                    )
        return self

    @model_validator(mode="after")
    def _check_plasma(self) -> Self:
        plasma = self.plasma or Plasma()
        for key in ("p_prime", "ff_prime", "toroidal_field"):
            if (value := getattr(plasma, key)) is not None:
                check_profile(f"plasma.{key}", value, ["psi_n"], self.constants)
            elif self.shape or self.polygon:
                raise InputError(
                    f"is missing. Add it ({Plasma.model_fields[key].description})", f"plasma.{key}"
                )
        return self
