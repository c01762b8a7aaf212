"""The keys of the neutrals, and of the walls that they come from."""

from typing import Literal, Self

from pydantic import Field, model_validator

from alfven.case.schema import Section
from alfven.errors import InputError
from alfven.models.edge.keys.quantities import Coefficient, Length, Point, Share

Material = Literal["W", "Mo", "Be", "C"]


class Wall(Section):
    density_decay: Length | None = Field(
        None,
        description="Decay length of the density at the walls, in m; by default no ions leave "
        "there",
    )
    temperature_decay: Length | None = Field(
        None,
        description="Decay length of the temperatures at the walls, in m; by default no heat is "
        "conducted there",
    )
    pump: Share = Field(
        0.0,
        description="Pumped share of the atoms that arrive at the wall of the private flux region",
    )
    temperature: float = Field(
        0.026,
        ge=1e-3,
        le=1,
        description="Temperature of the walls and targets, in eV, and so of the molecules that "
        "leave them. The default is 300 K",
    )
    material: Material = Field(
        "W", description="Material of the walls, for the reflection of atoms and for sputtering"
    )
    target_material: Material | None = Field(
        None, description="Material of the targets, if it is not that of the walls"
    )
    sputtering: bool = Field(
        True,
        description="Whether ions sputter those materials that are listed among the species",
    )


class Pump(Section):
    """A stretch of the wall that takes up neutrals of every element."""

    ends: list[Point] = Field(
        min_length=2,
        max_length=2,
        description="Ends of the pump's opening, as two points [R, Z] on the wall, in m. It lies "
        "on the shorter way between them",
    )
    absorbed: Share | None = Field(
        None, description="Share of the arriving atoms and molecules that the pump takes"
    )
    speed: float | None = Field(
        None,
        ge=0,
        le=1e9,
        description="Pumping speed in m^3/s, in place of `absorbed`, for molecules of the first "
        "species at `wall.temperature`",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.absorbed is None) == (self.speed is None):
            raise InputError("needs exactly one of the keys absorbed and speed")
        return self


class Neutrals(Section):
    model: Literal["diffusive", "kinetic"] = Field(
        "diffusive",
        description="Model of the neutral atoms: a diffusing fluid, or kinetic by Monte Carlo",
    )
    molecules: bool = Field(
        True,
        description="Whether kinetic hydrogen leaves surfaces and puffs as molecules, unless it is "
        "reflected. A species with `simple` rates has none",
    )
    momentum: bool | None = Field(
        None,
        description="Whether diffusing hydrogen atoms carry parallel momentum and heat, and are "
        "flux-limited. By default they do, unless the first species has `simple` rates",
    )
    flux_limit: Coefficient = Field(
        1.0,
        description="Flux limit of diffusing hydrogen atoms, over their density times a quarter of "
        "their mean speed",
    )
    histories: int = Field(
        50000,
        ge=1000,
        le=10**9,
        description="Number of Monte-Carlo trajectories, for each element and pass",
    )
    batches: int = Field(
        16,
        ge=4,
        le=1024,
        description="Number of batches of trajectories. They give the statistical errors, and are"
        " shared among the cores",
    )
    passes: int = Field(
        4,
        ge=1,
        le=1000,
        description="Number of Monte-Carlo passes that are averaged, once changes are down to "
        "noise",
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Seed of the random numbers")
