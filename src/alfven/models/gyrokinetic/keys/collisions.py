"""The keys of the collision operator."""

from typing import Literal

from pydantic import Field

from alfven.case.schema import Section


class Collisions(Section):
    operator: Literal["lenard-bernstein", "lorentz", "conserving"] = Field(
        "conserving",
        description="Collision operator. `conserving` scatters electrons on ions, and keeps "
        "particles, momentum and energy within each species. `lorentz` scatters each "
        "species in pitch angle on all",
    )
    finite_larmor_radius: bool = Field(
        True,
        description="Whether collisions act on the non-adiabatic part, with gyro-diffusion; "
        "otherwise they act on f",
    )
