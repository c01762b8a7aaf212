"""An equilibrium case as a whole."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, PositiveInt, model_validator

from alfven.case.profile import Constants
from alfven.case.schema import Case, Output, Section
from alfven.errors import InputError
from alfven.models.equilibrium.keys.fixed_boundary import Disk, File, Grid, Polygon, Shape, Solovev
from alfven.models.equilibrium.keys.free_boundary import MOST_COILS, Coil, FreeBoundary, circuits_of
from alfven.models.equilibrium.keys.plasma import Plasma

FILE_RINGS = 128
PROBLEMS = ("shape", "polygon", "file", "free_boundary", "solovev", "disk")


class Solver(Section):
    tolerance: float = Field(
        1e-10,
        ge=1e-13,
        le=1e-3,
        description="Tolerance on the change of psi in an iteration, over its range",
    )
    grid_tolerance: float = Field(
        1e-3,
        ge=1e-8,
        le=1,
        description="Tolerance on the nodes' move in a step, in ring spacings. For order 2",
    )
    max_iterations: int = Field(
        200, ge=1, le=10**5, description="Most iterations of Picard or Newton on one grid"
    )
    max_steps: int = Field(
        60,
        ge=1,
        le=10**4,
        description="Most steps, each of which refines or moves the grid and solves again",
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
    free_boundary: FreeBoundary | None = Field(
        None, description="Solve in the field of coils, and find the boundary"
    )
    coils: list[Coil] | None = Field(
        None, max_length=MOST_COILS, description="The poloidal field coils, for `free_boundary`"
    )
    plasma: Plasma | None = Field(
        None, description="Profiles and totals of the plasma; not for `solovev` or `disk`"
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
                if (value := getattr(table, key, None)) is not None and abs(value) < 1e-9:
                    raise InputError(
                        "cannot be 0", f"{'solovev' if self.solovev else 'plasma'}.{key}"
                    )
        return self

    @model_validator(mode="after")
    def _check_plasma(self) -> Self:
        whole = bool(self.shape or self.polygon or self.free_boundary)
        (self.plasma or Plasma()).check_profiles(self.constants, whole)
        return self

    @model_validator(mode="after")
    def _check_coils(self) -> Self:
        if not self.free_boundary:
            if self.coils:
                raise InputError("need [free_boundary], with the box to solve in", "coils")
            return self
        if not self.coils:
            raise InputError("are missing. Add a [[coils]] with name, r and z for each", "coils")
        if self.grid != Grid():
            raise InputError("is for a fixed boundary. Set free_boundary.cells instead", "grid")
        free = [circuit for circuit in circuits_of(self.coils) if circuit.current is None]
        if free and not self.free_boundary.has_targets:
            cure = "Add it, or give [free_boundary] x_points, isoflux or a shape to find it from"
            raise InputError(f"is missing. {cure}", f"coils[{free[0].members[0]}].current")
        return self
