"""The keys of the density fluctuations, and the file that they may name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from alfven.case.conversion import value_factor
from alfven.case.profile import InUnits, Profile
from alfven.case.schema import FileName, Interval, Positive, Real, Section
from alfven.case.table import Table
from alfven.case.table_file import read_with_factor
from alfven.case.title import Title
from alfven.case.units import parse_unit
from alfven.errors import InputError

MOST_MEMBERS = 100_000

Vector = Annotated[list[Real], Field(min_length=1, max_length=3)]


class Turbulence(Section):
    level: float | None = Field(
        default=None, ge=0, le=10, description="Fluctuation level: the root mean square of dn/n"
    )
    correlation_lengths: Annotated[list[Positive], Field(min_length=1, max_length=3)] | None = (
        Field(
            default=None,
            description="1/e lengths [lx, ly, lz] of the Gaussian correlation function, in m; "
            "without lz nothing varies along z",
        )
    )
    tilt: float = Field(
        default=0.0,
        ge=-180,
        le=180,
        description="Angle by which the axes of lx and ly are turned from x towards y, in degrees",
    )
    wavenumber: Vector | None = Field(
        default=None, description="Centre [kx, ky, kz] of the spectrum, in rad/m; 0 by default"
    )
    envelope: Annotated[Profile, InUnits("1")] = Field(
        default=1.0, description="Factor on dn/n, which may vary in space"
    )
    seed: int = Field(default=0, ge=0, lt=2**63, description="Seed of the random numbers")
    realisations: int | None = Field(
        default=None,
        ge=1,
        le=MOST_MEMBERS,
        description="Number of members of the ensemble; by default 1, or all the frames of the "
        "file",
    )
    velocity: Vector | None = Field(
        default=None,
        description="Velocity [vx, vy, vz] of the turbulence, in m/s; the members are then frames"
        " of one moving pattern",
    )
    frame_interval: Interval | None = Field(
        default=None, le=1e12, description="Time between frames, in s"
    )
    file: FileName | None = Field(
        default=None, description="Table of dn/n over x, y, z and frame, in place of a spectrum"
    )
    variable: str | None = Field(
        default=None, min_length=1, description="Which array or column of the file holds dn/n"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.file:
            for key in ("level", "correlation_lengths", "tilt", "wavenumber", "seed", "velocity"):
                if getattr(self, key) != type(self).model_fields[key].default:
                    cure = "Remove it; the envelope can scale the file's dn/n"
                    raise InputError(f"has no meaning beside a file. {cure}", key)
            if self.members > (frames := _frames(self)):
                problem = f"is {self.members}, and the file has {frames} frame{'s' * (frames > 1)}"
                raise InputError(f"{problem}. Lower it, or remove it to use all", "realisations")
            if self.members > MOST_MEMBERS:
                problem = f"has {frames} frames, and the limit is {MOST_MEMBERS}"
                raise InputError(f"{problem}. Set realisations", "file")
            return self
        for key in ("level", "correlation_lengths"):
            if getattr(self, key) is None:
                raise InputError("is missing. Add it, or give a file of dn/n", key)
        if self.variable:
            raise InputError("has no meaning without a file. Add one, or remove this", "variable")
        if self.velocity and not self.frame_interval:
            raise InputError("is missing. Add it (time between frames, in s)", "frame_interval")
        if self.frame_interval and not self.velocity:
            raise InputError("needs frames. Add a velocity or a file", "frame_interval")
        return self

    @property
    def members(self) -> int:
        return self.realisations or (_frames(self) if self.file else 1)

    @property
    def interval(self) -> float | None:
        """The time between members, or None if they are not a sequence in time."""
        return self.frame_interval


@contextmanager
def file_blamed(section: Turbulence, key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{section.file}: {error.problem}", key) from None


def table_of(section: Turbulence, key: str) -> Table:
    with file_blamed(section, key):
        path, names = Path(section.file or ""), ("frame", "x", "y", "z")
        table, factor = read_with_factor(path, names, section.variable, "m", _relative_factor)
        return table if factor == 1 else Table(table.axes, factor * table.values)


def _relative_factor(title: Title) -> float:
    unit = parse_unit(title.unit)
    if unit and unit.dimension and not title.doubtful:
        problem = f"`{title.text}` is in {title.unit}, and dn/n has no unit"
        raise InputError(f"{problem}. Divide it by the mean density")
    return value_factor(title, "1")


def _frames(section: Turbulence) -> int:
    return len(table_of(section, "file").axes.get("frame", [0]))
