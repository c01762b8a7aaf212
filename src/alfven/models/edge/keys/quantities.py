"""The ranges of the quantities that keys give."""

from typing import Annotated

from pydantic import Field

Share = Annotated[float, Field(ge=0, le=1)]
Point = Annotated[list[Annotated[float, Field(ge=-1e4, le=1e4)]], Field(min_length=2, max_length=2)]
Rate = Annotated[float, Field(ge=0, le=1e30)]
Power = Annotated[float, Field(ge=0, le=1e12)]
Length = Annotated[float, Field(ge=1e-5, le=1e4)]
DENSITY_RANGE, TEMPERATURE_RANGE = (1e10, 1e23), (0.1, 5e4)
Density = Annotated[float, Field(ge=DENSITY_RANGE[0], le=DENSITY_RANGE[1])]
Temperature = Annotated[float, Field(ge=TEMPERATURE_RANGE[0], le=TEMPERATURE_RANGE[1])]
COEFFICIENT_RANGE = (1e-6, 1e6)
Coefficient = Annotated[float, Field(ge=COEFFICIENT_RANGE[0], le=COEFFICIENT_RANGE[1])]
