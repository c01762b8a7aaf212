"""The keys that show results in other units. They change nothing in a run."""

from typing import Literal

from pydantic import Field

from alfven.case.schema import Positive, Real, Section


class DeckUnits(Section):
    code: Literal["CGYRO", "GS2", "GENE", "stella", "GX"] = Field(
        description="Code whose deck the case was made from"
    )
    ky: Positive = Field(description="The code's ky at a ky of 1")
    rate: Positive = Field(description="The code's growth rate at a growth rate of 1")
    ion_direction: Literal[-1, 1] = Field(
        description="The code's sign for a frequency in the ion diamagnetic direction"
    )
    particle_flux: Positive = Field(description="The code's particle flux at a particle flux of 1")
    heat_flux: Positive = Field(description="The code's heat flux at a heat flux of 1")
    heat_diffusivity: Positive = Field(
        description="The code's heat flux over n T and its temperature gradient, at a heat "
        "diffusivity of 1"
    )
    momentum_flux: Real | None = Field(
        None, description="The code's flux of toroidal momentum at a momentum flux of 1"
    )


class Units(Section):
    minor_radius: Positive | None = Field(
        None,
        description="Minor radius a of the plasma, in units of R, for results in c_s / a. By "
        "default it is that of `geometry.file`; without one, results are in c_s / R",
    )
    deck: DeckUnits | None = Field(
        None, description="Factors from results to the units of another code. A deck gives them"
    )
