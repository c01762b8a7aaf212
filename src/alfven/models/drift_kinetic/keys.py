"""The keys of a drift-kinetic case. The defaults are the standard screw pinch.

Lengths are in ion sound gyroradii, time in inverse ion gyrofrequencies, and temperatures in Te.
"""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from alfven.case.profile import Constants, InUnits, Profile, check_profile
from alfven.case.schema import Case, Output, Positive, Real, Section
from alfven.errors import InputError

MOST_POINTS = 4096
MOST_STEPS = 10**9
PROFILES = ("density", "ion_temperature", "electron_temperature")
CHOSEN = ("grid.nr", "grid.ntheta", "grid.nz", "grid.nv", "grid.v_max", "time.step", "time.end")
"""The keys whose defaults follow from the physics. The plain defaults are the standard pinch's."""


def _is_smooth(count: int) -> bool:
    return 30**12 % count == 0


def smooth_count(least: int) -> int:
    """The first count from `least` on that has only the factors 2, 3 and 5."""
    return next(filter(_is_smooth, range(least, 2 * least)))


Normalised = Annotated[Profile, InUnits("1", length="rho_s")]


class Grid(Section):
    nr: int = Field(
        64,
        ge=8,
        le=MOST_POINTS,
        description="Points in r, with both ends. By default enough for the mode",
    )
    ntheta: int = Field(
        64,
        ge=4,
        le=MOST_POINTS,
        description="Points in theta; a product of 2, 3 and 5. By default 8 or more in a wave",
    )
    nz: int = Field(
        16,
        ge=4,
        le=MOST_POINTS,
        description="Planes in z; a product of 2, 3 and 5. By default 16 or more in a wave",
    )
    nv: int = Field(
        64,
        ge=8,
        le=MOST_POINTS,
        description="Points in v, with both ends. By default enough for the coldest ions",
    )
    v_max: float = Field(
        7.32,
        ge=1e-3,
        le=1e3,
        description="Largest parallel velocity, in reference thermal speeds; the grid spans "
        "-v_max to v_max. By default six thermal speeds of the hottest ions",
    )

    @field_validator("ntheta", "nz")
    @classmethod
    def _check_factors(cls, count: int) -> int:
        if not _is_smooth(count):
            below = next(filter(_is_smooth, range(count, 0, -1)))
            above = smooth_count(count)
            raise InputError(f"may have only the factors 2, 3 and 5. Use {below} or {above}")
        return count


class Geometry(Section):
    r_min: float = Field(
        0.1, ge=1e-6, le=1e6, description="Inner radius of the annulus, in gyroradii"
    )
    r_max: float = Field(
        14.5, ge=1e-3, le=1e6, description="Outer radius of the annulus, in gyroradii"
    )
    major_radius: float = Field(
        239.8081535,
        ge=1e-3,
        le=1e9,
        description="Major radius R0, in gyroradii; z has the period 2 pi R0",
    )
    iota: float = Field(0.0, ge=-100, le=100, description="Rotational transform")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.r_max < 1.001 * self.r_min:
            raise InputError(f"must be above r_min = {self.r_min:g}, by 0.1% at least", "r_max")
        return self

    @property
    def middle(self) -> float:
        return (self.r_min + self.r_max) / 2


class Radial(Section):
    """exp(-kappa width tanh((r - r_p) / width)) about the middle radius r_p, or else `profile`."""

    kappa: Real = Field(
        0.27586,
        description="Inverse gradient length at the middle radius, per gyroradius; above 0 if the"
        " profile falls outwards",
    )
    width: Positive = Field(
        1.45, description="Radial width of the region that has the gradient, in gyroradii"
    )
    profile: Normalised | None = Field(
        None,
        description="Radial profile against `r`, in place of the shape that `kappa` and "
        "`width` give",
    )


class Density(Radial):
    kappa: Real = Field(
        0.055,
        description="Inverse gradient length at the middle radius, per gyroradius; above 0 if the"
        " profile falls outwards",
    )
    width: Positive = Field(
        2.9, description="Radial width of the region that has the gradient, in gyroradii"
    )


class Perturbation(Section):
    """f = f_eq (1 + amplitude exp(-(r - r_p)^2 / width) cos(m theta + n z / R0)) at the start."""

    amplitude: float = Field(
        1e-6,
        ge=-1,
        le=1,
        description="Amplitude of the initial perturbation, relative to the equilibrium f",
    )
    m: int = Field(5, ge=-MOST_POINTS, le=MOST_POINTS, description="Poloidal mode number")
    n: int = Field(1, ge=-(10**6), le=10**6, description="Axial mode number")
    width: Positive = Field(
        8.0,
        description="Width of the radial Gaussian. It divides (r - r_p)^2, so it is a length "
        "squared",
    )
    shape: Normalised | None = Field(
        None,
        description="Shape of the perturbation against `r`, `theta` and `z`, in place of the "
        "Gaussian and the cosine; `m` and `n` still name the mode that is followed",
    )


class Numerics(Section):
    scheme: Literal["split", "unsplit"] = Field(
        "split",
        description="Semi-Lagrangian scheme. `split` is field-aligned if iota is not 0; "
        "`unsplit` is a 4-D spline",
    )


class Plasma(Section):
    zonal_flows: bool = Field(
        True,
        description="Whether electrons do not respond to the surface average of phi (chi = "
        "1), which allows zonal flows",
    )


class Time(Section):
    step: Positive = Field(
        8.0,
        description="Time step, in inverse gyrofrequencies; accuracy alone limits it. By default "
        "it follows the mode's frequency",
    )
    end: Positive = Field(
        2000.0,
        description="End time, in inverse gyrofrequencies; the run ends with the first step that "
        "reaches it. By default after about seven e-foldings of the mode",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.end / self.step > MOST_STEPS:
            raise InputError(f"makes over {MOST_STEPS:.0e} steps. Use a longer one", "step")
        return self

    @property
    def steps(self) -> int:
        return max(1, math.ceil(self.end / self.step - 1e-6))


class DriftKineticOutput(Output):
    distribution: bool = Field(
        False, description="Whether snapshots also hold f - f_eq against v, theta and r, at z = 0"
    )


class DriftKineticCase(Case):
    output: DriftKineticOutput = DriftKineticOutput()
    constants: Constants = Field(
        {}, description="Named constants for formulas: numbers, or formulas too"
    )
    grid: Grid = Grid()
    geometry: Geometry = Geometry()
    density: Density = Density()
    ion_temperature: Radial = Field(Radial(), description="Radial profile of the ion temperature")
    electron_temperature: Radial = Field(
        Radial(), description="Radial profile of the electron temperature"
    )
    plasma: Plasma = Plasma()
    perturbation: Perturbation = Perturbation()
    numerics: Numerics = Numerics()
    time: Time = Time()

    @property
    def end_time(self) -> float:
        return self.time.end

    @property
    def aligned(self) -> bool:
        return self.numerics.scheme == "split" and self.geometry.iota != 0

    @property
    def parallel_mode_number(self) -> float:
        return self.perturbation.n + self.geometry.iota * self.perturbation.m

    @property
    def waves_across_planes(self) -> float:
        """The mode's wavelengths along the line on which the scheme interpolates."""
        return abs(self.parallel_mode_number if self.aligned else self.perturbation.n)

    @model_validator(mode="after")
    def _check_profiles(self) -> Self:
        for name in PROFILES:
            if (profile := getattr(self, name).profile) is not None:
                check_profile(f"{name}.profile", profile, ["r"], self.constants)
        if (shape := self.perturbation.shape) is not None:
            check_profile("perturbation.shape", shape, ["r", "theta", "z"], self.constants)
        return self

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        """Refuse too few points, on which the mode would be aliased to another."""
        m = self.perturbation.m
        given = self.grid.model_fields_set
        if "ntheta" in given and 2 * abs(m) >= self.grid.ntheta:
            problem = f"needs more than {2 * abs(m)} points in theta, and about {8 * abs(m)} to be"
            raise InputError(f"{problem} accurate. Raise grid.ntheta", "perturbation.m")
        waves = self.waves_across_planes
        if "nz" in given and 2 * waves >= self.grid.nz:
            cure = "Raise grid.nz"
            if self.geometry.iota and not self.aligned:
                cure += ', or use numerics.scheme = "split", which follows the field'
            along = "the field" if self.aligned else "z"
            problem = f"makes {waves:g} waves along {along}, too many for {self.grid.nz} planes"
            raise InputError(f"{problem}. {cure}", "perturbation.n")
        return self
