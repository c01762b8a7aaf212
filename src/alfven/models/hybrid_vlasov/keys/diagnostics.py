"""The keys that add measurements to the history."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from alfven.case.schema import Positive, Section
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.keys.population import Range, Vector
from alfven.parallel.subdomain import AXES


class Wave(Section):
    field: Literal["b", "density"] = Field(
        "b",
        description="Field that is Fourier analysed: By + i Bz for the axis x, and cyclically; or"
        " the density of all ions",
    )
    axis: Literal["x", "y", "z"] = Field("x", description="Direction of the wave vector")


class Mode(Wave):
    number: int = Field(
        1, description="Mode number: the wavelengths in the box, with the sign of k"
    )
    waves: int = Field(
        2,
        ge=1,
        le=4,
        description="Number of terms exp(-i omega t + gamma t) to fit. A standing wave has 2",
    )
    window: Range | None = Field(
        None, description="First and last time of the fit, in s; all times by default"
    )


class Spectrum(Wave):
    modes: int = Field(
        8, ge=1, le=512, description="Largest mode number; those from -modes to modes are kept"
    )


class Region(Section):
    x: Range | None = Field(
        None,
        description="Extent of the region along x, in m. It holds the cells whose centres lie in "
        "it; the whole box by default",
    )
    y: Range | None = Field(None, description="Extent of the region along y, in m")
    z: Range | None = Field(None, description="Extent of the region along z, in m")
    window: Range | None = Field(
        None,
        description="First and last time over which the results are averaged, in s; the last "
        "values by default",
    )

    @property
    def ranges(self) -> tuple[list[float] | None, ...]:
        return self.x, self.y, self.z


class Subsolar(Section):
    magnetopause_field: Positive = Field(
        description="Field |Bz| whose outermost point marks the magnetopause, in T"
    )
    shock_density: Positive = Field(
        description="Ion density whose outermost point marks the bow shock, in m^-3"
    )


class Diagnostics(Section):
    mode: Mode | None = Field(
        None, description="Record one Fourier coefficient, and fit its frequency and growth rate"
    )
    spectrum: Spectrum | None = Field(
        None, description="Record many Fourier coefficients, for an omega-k diagram"
    )
    probes: list[Vector] = Field(
        [], max_length=256, description="Record the moments and B of the cells at these [x, y, z]"
    )
    region: Region | None = Field(
        None, description="Record the means of the moments and B over the plasma cells of a region"
    )
    densest: bool = Field(False, description="Record each population's top density, and its place")
    subsolar: Subsolar | None = Field(
        None,
        description="Record the magnetopause and bow shock along +x from the body's centre, "
        "or the origin",
    )

    def check(self, cells: Sequence[int], ranges: Sequence[Sequence[float]]) -> None:
        """Refuse what does not fit the grid."""
        if self.mode:
            _check_number("mode.number", self.mode.number, self.mode.axis, cells)
        if self.spectrum:
            _check_number("spectrum.modes", self.spectrum.modes, self.spectrum.axis, cells)
        for index, point in enumerate(self.probes):
            if not all(low <= x <= high for x, (low, high) in zip(point, ranges, strict=True)):
                raise InputError("lies outside the box", f"diagnostics.probes[{index}]")
        for axis, wanted in enumerate(self.region.ranges if self.region else ()):
            low, high = ranges[axis]
            step = (high - low) / cells[axis]
            if wanted:
                first = max(-((low + step / 2 - wanted[0]) // step), 0)
                if first >= cells[axis] or low + (first + 0.5) * step > wanted[1]:
                    key = f"diagnostics.region.{AXES[axis]}"
                    raise InputError("holds no cell's centre. Widen or move it", key)
        if self.subsolar and cells[0] == 1:
            raise InputError("needs more than one cell along x", "diagnostics.subsolar")


def _check_number(key: str, number: int, axis: str, cells: Sequence[int]) -> None:
    if abs(number) > (most := cells[AXES.index(axis)] // 2):
        problem = f"is beyond the {most} wavelengths that grid.n{axis} can hold"
        raise InputError(f"{problem}. Lower it, or choose another axis", f"diagnostics.{key}")
