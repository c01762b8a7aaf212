"""The keys of the antenna and the receivers. Lengths are in m, and angles in degrees."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from alfven.array_types import Floats
from alfven.case.schema import NonNegative, Positive, Real, Section
from alfven.errors import InputError

MOST_FREQUENCIES = 4096
WIDEST_BAND = 100
PATTERN_KEYS = {
    "gaussian": ["waist", "focus"],
    "waveguide": ["guide", "guide_length", "mouth", "horn_length"],
}
"""The keys that belong to one pattern alone, which needs the first of them."""

Frequency = Annotated[float, Field(ge=1e3, le=1e16)]
Place = Annotated[list[Real], Field(min_length=1, max_length=3)]
Sides = Annotated[list[Positive], Field(min_length=1, max_length=2)]
Angle = Annotated[float, Field(ge=-80, le=80)]


class Aperture(Section):
    position: Place = Field(
        description="Position of the aperture's centre, [x, y, z] in m; what is left out is 0"
    )
    facing: Literal["+x", "-x", "+y", "-y"] = Field(
        "+x",
        description="Direction that the aperture faces. Its first and second axes are y and "
        "z, or x and z",
    )
    polarisation: Literal["O", "X"] | Real = Field(
        "O",
        description="Polarisation: the pure mode for the field at the plasma's edge, or the angle"
        " of a linear E from the first axis towards the second, in degrees",
    )
    pattern: Literal["plane", "gaussian", "waveguide"] = Field(
        "plane",
        description="Field pattern on the aperture. A waveguide has metal walls, and carries "
        "its lowest mode",
    )
    angle: Angle = Field(0.0, description="Tilt of the beam towards the first axis, in degrees")
    toroidal_angle: Angle = Field(
        0.0, description="Tilt of the beam towards the second axis, in degrees; 3-D only"
    )
    waist: Positive | None = Field(
        None, description="Waist radius of a Gaussian beam, where E falls to 1/e, in m"
    )
    focus: Real = Field(0.0, description="Distance along the beam to its waist, in m")
    guide: Sides | None = Field(None, description="Inner size of a waveguide along each axis, in m")
    guide_length: NonNegative = Field(
        0.0, description="Length of the waveguide beyond `position`, in m"
    )
    mouth: Sides | None = Field(
        None, description="Inner size of the mouth of a horn on the guide, in m"
    )
    horn_length: NonNegative = Field(
        0.0, description="Length of the horn from the guide's end to the mouth, in m"
    )

    @model_validator(mode="after")
    def _check_pattern(self) -> Self:
        for pattern, keys in PATTERN_KEYS.items():
            if pattern == self.pattern and getattr(self, keys[0]) is None:
                raise InputError(f'is missing, and the pattern "{pattern}" needs it', keys[0])
            for key in keys:
                if pattern != self.pattern and getattr(self, key):
                    raise InputError(f'has no meaning here. Add pattern = "{pattern}"', key)
        if self.guide and (self.angle or self.toroidal_angle):
            raise InputError("must be 0: a waveguide lies along an axis", "angle")
        if bool(self.mouth) != bool(self.horn_length):
            raise InputError("and `horn_length` go together. Give both or neither", "mouth")
        return self

    @property
    def axes(self) -> tuple[int, int, int]:
        """The aperture's axes: the normal, the first and the second."""
        return (0, 1, 2) if self.facing[1] == "x" else (1, 0, 2)

    @property
    def sign(self) -> int:
        return 1 if self.facing[0] == "+" else -1

    @property
    def centre(self) -> Floats:
        return np.array([*self.position, 0, 0][:3], float)

    @property
    def frame(self) -> Floats:
        """Unit vectors in rows: along the beam, and the two that were its axes before the tilt."""
        tilt, turn = np.radians([self.angle, self.toroidal_angle])
        normal, first, second = np.eye(3)[list(self.axes)] * [[self.sign], [1], [1]]
        level = np.cos(tilt) * normal + np.sin(tilt) * first
        return np.array(
            [
                np.cos(turn) * level + np.sin(turn) * second,
                np.cos(tilt) * first - np.sin(tilt) * normal,
                np.cos(turn) * second - np.sin(turn) * level,
            ]
        )


class Antenna(Aperture):
    frequencies: list[Frequency] = Field(
        min_length=1,
        max_length=MOST_FREQUENCIES,
        description="Frequencies at which there are results, in Hz",
    )
    count: int | None = Field(
        None,
        ge=2,
        le=MOST_FREQUENCIES,
        description="Number of frequencies, evenly spread from the lowest listed to the highest",
    )
    waveform: Literal["continuous", "pulse", "sweep"] | None = Field(
        None,
        description="Waveform of the signal. By default continuous for one frequency, and "
        "else a pulse",
    )
    sweep_time: float | None = Field(
        None,
        ge=1e-18,
        le=1,
        description="Duration of a sweep from the lowest frequency to the highest, in s",
    )
    power: Positive = Field(
        1.0, description="Launched power, in W; per metre in 2-D, and per square metre in 1-D"
    )
    reference: Real = Field(
        0.0, description="Coordinate of the plane to which phases and delays are referred, in m"
    )

    @model_validator(mode="after")
    def _check_waveform(self) -> Self:
        low, high = self.band
        if high > WIDEST_BAND * low:
            problem = f"span a factor of {high / low:.3g}, and the limit is {WIDEST_BAND}"
            raise InputError(f"{problem}. They are in Hz", "frequencies")
        if self.kind == "continuous" and low < high:
            raise InputError('has one frequency. Use "pulse" for several', "waveform")
        if low == high and (self.kind == "sweep" or self.count):
            raise InputError("must give the two ends of the band", "frequencies")
        if (self.kind == "sweep") != (self.sweep_time is not None):
            raise InputError('and waveform = "sweep" go together', "sweep_time")
        return self

    @property
    def band(self) -> tuple[float, float]:
        return min(self.frequencies), max(self.frequencies)

    @property
    def kind(self) -> str:
        return self.waveform or ("continuous" if len(set(self.frequencies)) == 1 else "pulse")

    @property
    def listed(self) -> Floats:
        return np.linspace(*self.band, self.count) if self.count else np.array(self.frequencies)
