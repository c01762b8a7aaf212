"""The keys of an element: its sources, sinks and atomic data."""

from typing import Literal, Self

from pydantic import Field, model_validator

from alfven.case.profile import (
    DensityProfile,
)
from alfven.case.schema import FileName, Section
from alfven.errors import InputError
from alfven.models.edge.keys.quantities import Power, Rate, Share

ELEMENTS = {"H": (1, 1.0), "D": (1, 2.0), "T": (1, 3.0), "He": (2, 4.0), "Be": (4, 9.0)}
ELEMENTS |= {"Ne": (10, 20.2), "W": (74, 183.8)}
"""The nuclear charge, and the mass in proton masses."""


class Adf11(Section):
    """Each ADAS file that is given replaces that part of the shipped data."""

    scd: FileName | None = Field(None, description="ADF11 file of ionisation rates")
    acd: FileName | None = Field(None, description="ADF11 file of recombination rates")
    plt: FileName | None = Field(None, description="ADF11 file of line radiation")
    prb: FileName | None = Field(
        None, description="ADF11 file of recombination radiation and bremsstrahlung"
    )


class Species(Section):
    """An element or isotope, in all its charge states."""

    element: Literal["H", "D", "T", "He", "Be", "Ne", "W"] = Field(
        description="Chemical symbol of the element or isotope"
    )
    recycling: Share = Field(
        0.99,
        description="Recycling coefficient of the targets: the share of the arriving ions and "
        "atoms that return as atoms",
    )
    wall_recycling: Share = Field(
        1.0,
        description="Recycling coefficient of the walls: the share of the arriving ions and atoms"
        " that return as atoms",
    )
    source: Rate = Field(
        0.0, description="Volume source of ions per second, spread as `sources.shape`"
    )
    core_flux: Rate = Field(
        0.0, description="Flux of fully stripped ions from the core, per second"
    )
    core_density: DensityProfile | None = Field(
        None, description="Density of bare ions at `single_null.core`, in place of `core_flux`"
    )
    puff: Rate = Field(0.0, description="Gas puff, in atoms per second")
    puff_at: Literal["wall", "private", "targets"] = Field(
        "wall", description="Surface over which the gas puff is spread, by area"
    )
    radiated_power: Power | None = Field(
        None,
        description="Power that an impurity radiates, in W. Its sources are scaled until it does",
    )
    rates: Literal["fits", "simple"] = Field(
        "fits",
        description="Atomic rates: the shipped fits, or `simple` ones for hydrogen without "
        "recombination",
    )
    radiation: Literal["ions", "coronal"] = Field(
        "ions",
        description="Radiation model: coronal, or by charge state where that is known, which "
        "is for He and Ne",
    )
    adf11: Adf11 = Adf11()

    @property
    def nuclear_charge(self) -> int:
        return ELEMENTS[self.element][0]

    @property
    def mass_number(self) -> float:
        return ELEMENTS[self.element][1]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.core_density and self.core_flux:
            raise InputError("cannot go with core_flux. Give one of them", "core_density")
        if not (self.source or self.core_flux or self.core_density or self.puff):
            raise InputError("has no source. Give source, core_flux, core_density or puff")
        if self.rates == "simple" and self.nuclear_charge > 1:
            raise InputError('is only for H, D and T. Use "fits"', "rates")
        if self.radiated_power is not None and (
            self.nuclear_charge == 1 or self.core_density or not self.radiated_power
        ):
            problem = "must be above 0, and is only for an impurity without core_density"
            raise InputError(problem, "radiated_power")
        return self
