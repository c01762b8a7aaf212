"""The keys of the profile inversion."""

from typing import Literal, Self

from pydantic import Field, model_validator

from alfven.case.schema import FileName, Real, Section
from alfven.errors import InputError

Convention = Literal["exp(-iwt)", "exp(+iwt)"]


class Inversion(Section):
    edge: Real = Field(
        default=0.0,
        description="Position x of the plasma edge, in m; delays and phases refer to x = 0",
    )
    initial: Literal["auto", "linear", "exponential", "constant", "stated"] = Field(
        default="auto",
        description="Initialisation below the lowest frequency: a linear density fitted to the "
        "first delay, an exponential one fitted to its trend too, a constant delay, "
        "or a delay that goes linearly from `start_delay` to the first. `auto` is "
        "exponential if the first delays show a curved foot, and else linear",
    )
    start_delay: float | None = Field(
        default=None,
        ge=-1e-3,
        le=1e-3,
        description='Delay at the edge\'s cut-off frequency, in s, for `initial` = "stated"',
    )
    mode: Literal["O", "X"] | None = Field(
        default=None, description="Polarisation of the data; the antenna's by default"
    )
    file: FileName | None = Field(
        default=None,
        description="File of measured delays, phases or I and Q, in place of the simulation's",
    )
    convention: Convention = Field(
        default="exp(-iwt)",
        description="Sign convention: the time factor of the file's phases or I + iQ",
    )
    smoothing: int | None = Field(
        default=None,
        ge=1,
        le=10**6,
        description="Points of the file over which the phase's slope is fitted; "
        "by default chosen from its noise",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.initial == "stated" and self.start_delay is None:
            raise InputError("is missing. Add it (in s), or leave initial out", "start_delay")
        if self.initial != "stated" and self.start_delay is not None:
            raise InputError('has no meaning here. Add initial = "stated"', "start_delay")
        return self
