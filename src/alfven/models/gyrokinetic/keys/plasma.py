"""The keys of the species, and of the plasma as a whole."""

from typing import Self

from pydantic import Field, model_validator

from alfven.case.profile import DensityProfile, KiloElectronVoltProfile
from alfven.case.schema import NonNegative, Positive, Real, Section
from alfven.errors import InputError


class Species(Section):
    name: str = Field(
        pattern=r"^[A-Za-z][A-Za-z0-9_]{0,31}$",
        description="Name of the species, for its history columns: a letter, then letters, digits"
        " or underscores",
    )
    charge: float = Field(
        1.0, ge=-200, le=200, description="Charge, in units of the proton's; -1 for electrons"
    )
    mass: Positive = Field(1.0, description="Mass, in units of the proton's")
    density: NonNegative = Field(
        1.0, description="Density, in units of the electron density; 0 for a tracer"
    )
    temperature: Positive = Field(1.0, description="Temperature, in units of the main ions'")
    density_gradient: Real = Field(0.0, description="Normalised density gradient, R / L_n")
    temperature_gradient: Real = Field(0.0, description="Normalised temperature gradient, R / L_T")
    collision_frequency: NonNegative = Field(
        0.0, description="Collision frequency of the species with itself, in v0 / R"
    )
    scattering: dict[str, NonNegative] | None = Field(
        None,
        description="Collision frequencies with other species, by their names, in place of the "
        "values that follow from `collision_frequency`. Not for the Lenard-Bernstein "
        "operator",
    )
    amplitude: Real = Field(
        1e-3, description="Amplitude of the initial perturbation of f, in units of rho / R"
    )
    density_profile: DensityProfile | None = Field(
        None,
        description="Density in m^-3, against a flux label of `geometry.file`. With "
        "`temperature_profile` it gives the density, temperature, their gradients, "
        "the collision frequencies and `plasma.beta`, where the case does not",
    )
    temperature_profile: KiloElectronVoltProfile | None = Field(
        None, description="Temperature in keV, against a flux label of `geometry.file`"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(self.charge) < 1e-6:
            raise InputError("must not be zero: neutrals do not gyrate", "charge")
        return self

    @property
    def thermal_speed(self) -> float:
        return float((self.temperature / self.mass) ** 0.5)


class Plasma(Section):
    beta: NonNegative = Field(
        0.0, description="Plasma beta, mu0 n T / B0^2: half the beta of GS2 and GENE"
    )
    b_parallel: bool = Field(
        True,
        description="Include the third field, the parallel magnetic perturbation, at finite `beta`",
    )
    debye_length_squared: NonNegative = Field(
        0.0, description="Square of the Debye length, in units of the reference gyroradius"
    )
    adiabatic_temperature_ratio: NonNegative = Field(
        1.0,
        description="Temperature of the first species over that of the adiabatic one, which is "
        "there when all species have charges of one sign",
    )
    shearing_rate: float = Field(
        0.0,
        ge=-1e6,
        le=1e6,
        description="E x B shearing rate gamma_E, in v0 / R: the radial slope of a background "
        "flow along y. In a nonlinear run it is by default that of the toroidal rotation",
    )
    rotation_frequency: float | None = Field(
        None,
        ge=-1e3,
        le=1e3,
        description="Angular velocity Omega of the toroidal rotation, in v0 / R, and positive "
        "along the plasma current. With this key or the next, even at 0, results have the "
        "momentum flux",
    )
    rotation_gradient: float | None = Field(
        None,
        ge=-1e6,
        le=1e6,
        description="Radial gradient of the toroidal rotation, -R dOmega/dx, in v0 / R. In a slab, "
        "that of the flow along B",
    )
    centrifugal: bool = Field(
        True,
        description="Include the centrifugal terms of `rotation_frequency`, with which densities "
        "vary along the field line. A species' `density` is that on the outer side, at z = 0",
    )
    adiabatic_density_gradient: Real | None = Field(
        None,
        description="R / L_n of adiabatic electrons, for the centrifugal terms. By default it "
        "keeps the plasma neutral",
    )
    adiabatic_temperature_gradient: Real | None = Field(
        None,
        description="R / L_T of adiabatic electrons, for the centrifugal terms. By default it is "
        "the first species'",
    )

    @property
    def rotation(self) -> tuple[float, float]:
        """The rotation's frequency and gradient."""
        return self.rotation_frequency or 0.0, self.rotation_gradient or 0.0

    @property
    def centrifugal_frequency(self) -> float:
        return self.rotation[0] if self.centrifugal else 0.0
