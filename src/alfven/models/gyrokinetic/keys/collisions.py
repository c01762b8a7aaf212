"""The keys of the collision operator."""

from typing import Literal

from pydantic import Field

from alfven.case.schema import Section


class Collisions(Section):
    operator: Literal["sugama", "conserving", "lorentz", "lenard-bernstein"] = Field(
        "sugama",
        description="Collision operator. `sugama` acts between all species, and keeps particles, "
        "momentum and energy. `conserving` does so within each species, and scatters electrons on "
        "ions. `lorentz` scatters each species in pitch angle on all",
    )
    finite_larmor_radius: bool = Field(
        True,
        description="Whether collisions act on the non-adiabatic part, with gyro-diffusion; "
        "otherwise they act on f",
    )
