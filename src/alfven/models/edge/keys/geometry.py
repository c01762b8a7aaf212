"""The keys of the mesh, in a slab or in a tokamak."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from alfven.case.schema import Cocos, FileName, Section
from alfven.errors import InputError
from alfven.models.edge.keys.quantities import Length

MOST_CELLS = 2**16
SLAB_STRETCH = 8.0
"""A slab's default stretch. It is ten times as long as a leg, and needs as thin a last cell."""
DOUBLE_NULL_COLUMNS = 144
"""A double null's default nx, with which its legs have as many columns as a single null's."""


class Grid(Section):
    nx: int = Field(
        96,
        ge=4,
        le=4096,
        description="Number of poloidal cells. Each leg of a single null has a quarter. A double"
        " null's default is 144, and each leg has a sixth",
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
    """A tokamak, with one or two X-points or limited: from `file`, or else an analytic single null
    with ITER's shape and these sizes."""

    file: FileName | None = Field(None, description="A G-EQDSK file")
    cocos: Cocos = None
    machine: Literal["iter"] | None = Field(
        None, description="A built-in equilibrium with its wall, in place of `file`"
    )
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
    wall: float | None = Field(
        None,
        ge=1.0001,
        le=1.5,
        description="Normalised flux psi_n of the outermost surface. By default as far as the "
        "vessel and other X-points allow, up to 2 to 4 cm at the outer midplane",
    )
    private: float | None = Field(
        None,
        ge=0.5,
        le=0.9999,
        description="Normalised flux psi_n of the last surface of the private flux region. By "
        "default half as far from 1 as `wall`, if the vessel allows",
    )
    vessel: list[Annotated[list[float], Field(min_length=2, max_length=2)]] | None = Field(
        None,
        min_length=3,
        max_length=5000,
        description="Outline of the wall and the targets as points [R, Z] in m, in place of the "
        "file's limiter",
    )
    leg_length: Length | None = Field(
        None,
        description="Length of each leg from the X-point to a target normal to the flux surfaces, "
        "in m. By default the legs end on the wall, or without one after 0.4 minor radii",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.file and self.machine:
            raise InputError("cannot go with file. Give one", "machine")
        if self.vessel and self.leg_length:
            raise InputError("cannot go with vessel, on which the legs end. Give one", "leg_length")
        return self
