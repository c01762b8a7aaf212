"""The keys of a case's grid, and of the differences on it."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from alfven.case.schema import NonNegative, Positive, Real, Section
from alfven.errors import InputError

MOST_Z_POINTS = 16384


class Grid(Section):
    nkx: int = Field(
        1,
        ge=1,
        le=8191,
        description="Number of radial wavenumbers; odd. Without it or `nky`, a nonlinear run takes "
        "the rest of its grid from the linear spectrum",
    )
    nky: int = Field(1, ge=1, le=4096, description="Number of binormal wavenumbers above zero")
    nz: int | None = Field(
        None,
        ge=4,
        le=MOST_Z_POINTS,
        description="Points along the field line, or in one turn if `turns` is left out; even. "
        "By default the eigenvalue solver refines them; otherwise a turn has 32, or 24 in a "
        "nonlinear run",
    )
    nv: int = Field(
        48,
        ge=4,
        le=2048,
        description="Number of parallel velocities; even. The eigenvalue solver takes half as "
        "many speeds, and by default refines them",
    )
    nmu: int = Field(
        12,
        ge=4,
        le=512,
        description="Number of perpendicular velocities, zero included. The eigenvalue solver "
        "takes as many pitch angles, and by default refines them",
    )
    ky_min: Positive = Field(0.05, description="Smallest ky rho, and the spacing of the others")
    ky: list[Positive] | None = Field(
        None,
        min_length=1,
        max_length=4096,
        description="One or more rising values of ky rho, in place of `nky` and `ky_min`; linear, "
        "`nkx` = 1",
    )
    ballooning_angle: list[Annotated[float, Field(ge=-100, le=100)]] | None = Field(
        None,
        min_length=1,
        max_length=256,
        description="One or more rising values of the ballooning angle, in radians, each run with "
        "every ky: the z at which the radial wavenumber is zero. Linear, `nkx` = 1",
    )
    turns: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Poloidal turns of the flux tube. By default a linear run adds turns until "
        "the mode fits, and any other run has one",
    )
    twist: int = Field(
        1,
        ge=-10000,
        le=10000,
        description="Twist of the twist-and-shift boundary. The kx spacing is 2 pi shear `ky_min`"
        " / `twist`, over dx/dr on a shaped surface;"
        " 0 makes it `ky_min` and the tube periodic. A nonlinear run's "
        "default makes the box square, if `nkx` allows",
    )
    twist_phase: Real = Field(
        0.0,
        description="Phase that a mode of `ky_min` gains over one poloidal turn, in units of 2 "
        "pi. Other ky gain it in proportion",
    )
    v_max: float = Field(
        4.5, ge=1, le=12, description="Largest speed on the velocity grid, in thermal speeds"
    )
    perpendicular: Literal["mu", "speed"] = Field(
        "mu",
        description="Perpendicular velocity coordinate: what a grid point keeps fixed along "
        "the field line",
    )

    @field_validator("ky", "ballooning_angle", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        """One number stands for a list of it, as in a scan."""
        return [given] if isinstance(given, int | float) else given

    @property
    def linear_ky(self) -> list[float]:
        """Those of a search for modes."""
        return self.ky or [round(self.ky_min * (n + 1), 14) for n in range(self.nky)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.nkx % 2 == 0:
            raise InputError(f"must be odd, as kx = 0 is a point. Use {self.nkx + 1}", "nkx")
        for key, count in (("nz", self.nz), ("nv", self.nv)):
            if count and count % 2:
                raise InputError(f"must be even. Use {count + 1}", key)
        for key, values in (("ky", self.ky), ("ballooning_angle", self.ballooning_angle)):
            if values and any(
                high - low < 1e-9 * abs(high) or high == low for low, high in pairwise(values)
            ):
                raise InputError("values must rise, with none repeated", key)
        if self.ballooning_angle and self.nkx != 1:
            raise InputError("needs nkx = 1: a grid of kx has its own angles", "ballooning_angle")
        if self.ky is not None:
            if self.nkx != 1:
                raise InputError("a list needs nkx = 1. Use nky and ky_min for chains", "ky")
            if self.nky != 1:
                raise InputError("cannot go with the list grid.ky. Give one of the two", "nky")
        return self


class Numerics(Section):
    z_scheme: Literal["conservative", "centred", "upwind"] = Field(
        "conservative",
        description="Differences along the field line. `conservative` keeps the free energy; the "
        'other two are GKV\'s. With `grid.perpendicular` = "speed" it gives way to `centred`',
    )
    z_boundary: Literal["outflow", "mixed", "zero"] = Field(
        "mixed", description="Boundary condition at the ends of a field line"
    )
    z_diffusion: NonNegative = Field(
        0.1,
        description="Numerical damping along z, in v0 / R: the coefficient of the undivided "
        "fourth difference, so the shortest wave decays at 16 times this or more."
        " The upwind scheme has none",
    )
    z_filter: bool = Field(False, description="Smooth the whole right-hand side along z")
    precision: Literal["single", "double"] | None = Field(
        None,
        description="Precision of the distribution in a time step; sums, fields and collisions are "
        "always double. Single is the default of a nonlinear run with the conservative scheme",
    )
