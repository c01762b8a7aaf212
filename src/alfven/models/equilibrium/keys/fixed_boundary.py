"""The keys of a fixed boundary, and of the hexagonal grid within it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from alfven.case.schema import Cocos, FileName, Real, Section
from alfven.errors import InputError

MOST_RINGS = 1024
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
    order: Literal[2, 4] = Field(
        4,
        description="Order of the scheme: 4 for quartic elements, which round the rings up to a "
        "multiple of 4, or 2 for Sadourny's operator alone. A disk has only the second",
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
        description="Area of a node's cell: a third of each of its triangles, or its Voronoi cell"
        ". For order 2",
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
    x_point: Literal["none", "lower", "upper", "both"] = Field(
        "none",
        description="Which X-points the boundary has. With any, it is the separatrix of the "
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
    x_point: Literal["lower", "both"] = Field(
        "lower", description="Which X-points it has: a single or a double null"
    )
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
