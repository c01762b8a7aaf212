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
        "b", description="By + i Bz for the axis x, and cyclically; or the density of all ions"
    )
    axis: Literal["x", "y", "z"] = Field("x", description="The direction of k")


class Mode(Wave):
    number: int = Field(1, description="Wavelengths in the box, with the sign of k")
    waves: int = Field(
        2, ge=1, le=4, description="Terms exp(-i omega t + gamma t) to fit. A standing wave has 2"
    )
    window: Range | None = Field(None, description="The times to fit, in s; all by default")


class Spectrum(Wave):
    modes: int = Field(8, ge=1, le=512, description="Keep the mode numbers from -modes to modes")


class Region(Section):
    x: Range | None = Field(None, description="Holds the cells' centres; the whole box by default")
    y: Range | None = Field(None, description="The same along y")
    z: Range | None = Field(None, description="The same along z")
    window: Range | None = Field(
        None, description="The results are means over these times; the last values by default"
    )

    @property
    def ranges(self) -> tuple[list[float] | None, ...]:
        return self.x, self.y, self.z


class Subsolar(Section):
    magnetopause_field: Positive = Field(
        description="The magnetopause is the outermost point where |Bz| reaches this, in T"
    )
    shock_density: Positive = Field(
        description="The bow shock is the outermost where the ions' density reaches this, in m^-3"
    )


class Diagnostics(Section):
    mode: Mode | None = Field(None, description="A Fourier coefficient, and its omega and gamma")
    spectrum: Spectrum | None = Field(None, description="Many of them, for an omega-k diagram")
    probes: list[Vector] = Field(
        [], max_length=256, description="Record the moments and B of the cells at these [x, y, z]"
    )
    region: Region | None = Field(None, description="Record their means over a box's plasma cells")
    densest: bool = Field(False, description="Record each population's top density, and its place")
    subsolar: Subsolar | None = Field(
        None, description="Record the boundaries along +x from the body's centre, or the origin"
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
