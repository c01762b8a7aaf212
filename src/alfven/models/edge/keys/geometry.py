"""The keys of the mesh, in a slab or in a tokamak."""

from typing import Self

from pydantic import Field, model_validator

from alfven.case.schema import Cocos, FileName, Section
from alfven.errors import InputError
from alfven.models.edge.keys.quantities import Length

MOST_CELLS = 2**16
SLAB_STRETCH = 8.0
"""A slab's default stretch. It is ten times as long as a leg, and needs as thin a last cell."""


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
