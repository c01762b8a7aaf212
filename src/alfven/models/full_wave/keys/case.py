"""The keys of a full-wave case. Units are SI, but for temperatures in eV and angles in degrees."""

import math
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, PositiveInt, model_validator

from alfven.case.conversion import LABELS, Label
from alfven.case.profile import (
    Components,
    Constants,
    DensityProfile,
    ElectronVoltProfile,
    InUnits,
    Profile,
    ShapeProfile,
    TeslaProfile,
    check_profile,
)
from alfven.case.schema import Case, Cocos, FileName, Interval, Output, Positive, Real, Section
from alfven.errors import InputError
from alfven.models.full_wave.keys.aperture import Antenna, Aperture, Frequency, Place
from alfven.models.full_wave.keys.inversion import Inversion
from alfven.models.full_wave.keys.turbulence import Turbulence
from alfven.parallel.subdomain import AXES

FURTHEST_PSI_N = 4
CHOSEN = ("grid.cells_per_wavelength", "boundaries.fade")
FADE_IN_1D = 8.0
PHASE_ERROR, CHEAP_CELLS = 0.05, 8000
"""A 1-D grid is refined to this error in radians, but not beyond so many cells."""

Range = Annotated[list[Real], Field(min_length=2, max_length=2)]
Counts = Annotated[list[PositiveInt], Field(min_length=1, max_length=3)]
Wall = Literal["pml", "metal"]
Faces = (
    Literal["pml", "metal", "periodic"] | Annotated[list[Wall], Field(min_length=2, max_length=2)]
)


class Grid(Section):
    x: Range = Field(
        description="Extent of the box along x, [from, to] in m. Absorbers are added outside it"
    )
    y: Range | None = Field(
        None, description="Extent of the box along y, in m; it makes the run 2-D"
    )
    z: Range | None = Field(
        None, description="Extent of the box along z, in m; it makes the run 3-D"
    )
    cells_per_wavelength: float = Field(
        40.0,
        ge=4,
        le=1e5,
        description="Cells per vacuum wavelength at the highest frequency. In 1-D, more if the "
        "phase needs them",
    )
    cells: Counts | None = Field(
        None, description="Cells across the box along each axis, in place of `cells_per_wavelength`"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.z and not self.y:
            raise InputError("needs `y` too", "z")
        for axis, (low, high) in zip(AXES, self.ranges, strict=False):
            if low >= high:
                raise InputError("must rise, as in [0.0, 0.1]", axis)
        if self.cells and (len(self.cells) != len(self.ranges) or min(self.cells) < 2):
            raise InputError(f"must be {len(self.ranges)} numbers, each 2 or more", "cells")
        return self

    @property
    def ranges(self) -> list[tuple[float, float]]:
        return [(ends[0], ends[1]) for ends in (self.x, self.y, self.z) if ends]


class Boundaries(Section):
    x: Faces = Field(
        "pml", description="Boundary condition across x: one for both faces, or [low, high]"
    )
    y: Faces = Field(
        "pml", description="Boundary condition across y: one for both faces, or [low, high]"
    )
    z: Faces = Field(
        "pml", description="Boundary condition across z: one for both faces, or [low, high]"
    )
    pml_cells: int = Field(
        16, ge=4, le=256, description="Thickness of each perfectly matched layer (PML), in cells"
    )
    fade: float = Field(
        2.0,
        ge=0,
        le=100,
        description="Length over which plasma fades before a PML, in units of the longest "
        "wavelength. Left out, it is 8 in 1-D",
    )
    metal: ShapeProfile = Field(
        0.0,
        description="Shape of metal in the box: it fills the places where this profile is above 0",
    )

    def walls(self, axis: int) -> tuple[str, str]:
        faces = getattr(self, AXES[axis])
        return (faces, faces) if isinstance(faces, str) else (faces[0], faces[1])


class Plasma(Section):
    density: DensityProfile = Field(
        0.0, description="Electron density, in m^-3. What is below 0 counts as 0"
    )
    edge: Real | None = Field(
        None, description="Position x of the plasma's edge, in m; there is vacuum before it"
    )
    field: Components[TeslaProfile] = Field(
        [0.0, 0.0, 0.0], description="Background magnetic field along x, y and z, in T"
    )
    collision_rate: Annotated[Profile, InUnits("1/s")] = Field(
        0.0, description="Collision frequency of the electrons, in 1/s"
    )
    temperature: ElectronVoltProfile = Field(0.0, description="Electron temperature, in eV")
    relativistic: bool = Field(True, description="Whether the temperature shifts the cut-offs")
    absorption: bool = Field(
        True,
        description="Whether the temperature gives electron-cyclotron absorption, at O1 and X2",
    )


class Tokamak(Section):
    file: FileName = Field(description="A G-EQDSK file, which gives the field and the flux labels")
    cocos: Cocos = None
    radius: Positive = Field(
        description="Major radius R at x = 0, in m. x runs inwards, y upwards, z along phi"
    )
    height: Real = Field(0.0, description="Height Z at y = 0, in m")
    last_psi_n: float | None = Field(
        None,
        ge=0.01,
        le=FURTHEST_PSI_N,
        description="Normalised flux beyond which there is vacuum; by default, where the density "
        "ends",
    )
    label: Label = Field(
        "rho_pol", description="Flux label against which the power deposition is given"
    )


class Time(Section):
    end: float | None = Field(
        None,
        ge=1e-18,
        le=1,
        description="End time of each realisation, in s; by default when the echoes end",
    )
    courant: float = Field(
        0.5, ge=1e-3, le=1, description="Courant number: c dt over the shortest side of a cell"
    )


class Numerics(Section):
    current: Literal["leapfrog", "time-centred"] = Field(
        "leapfrog",
        description="Scheme for the plasma current. The time-centred one is stable at any "
        "density, and always has the clustered placement",
    )
    placement: Literal["node", "clustered"] = Field(
        "node",
        description="Placement of the leapfrog's current on the grid. Clustered is of first "
        "order off the axes",
    )
    cell_average: bool = Field(
        True, description="Whether density jumps and thin absorbing layers are averaged over a cell"
    )
    precision: Literal["double", "single"] = Field(
        "double", description="Floating-point precision of the fields and currents"
    )
    depth: int | None = Field(
        None,
        ge=1,
        le=256,
        description="Most time steps in one pass over memory, for cache blocking. It does not"
        " change the result",
    )
    tile: Counts | None = Field(
        None, description="Tile size in cells, for cache blocking. It does not change the result"
    )

    @property
    def on_nodes(self) -> bool:
        return self.current == "leapfrog" and self.placement == "node"


class Diagnostics(Section):
    maps: list[Frequency] | None = Field(
        None,
        max_length=16,
        description="Frequencies of complex field maps; by default the one in the band's middle",
    )
    probes: list[Place] = Field(
        [], max_length=1024, description="Positions at which the first field map is reported, in m"
    )
    deposition_bins: int = Field(
        100, ge=1, le=2000, description="Number of bins of the power deposition profile"
    )


class WaveOutput(Output):
    default_rows: ClassVar[int] = 200
    default_snapshots: ClassVar[int] = 1
    history_interval: Interval | None = Field(
        None, description="Time between history rows; 1/200 of the run if no cadence is given"
    )
    snapshot_interval: Interval | None = Field(
        None, description="Time between snapshots; only first and last if no cadence is given"
    )


class WaveCase(Case):
    constants: Constants = Field(
        {}, description="Named constants for formulas: numbers, or formulas too"
    )
    grid: Grid = Grid(x=[0.0, 1.0])
    boundaries: Boundaries = Boundaries()
    plasma: Plasma = Plasma()
    equilibrium: Tokamak | None = None
    turbulence: Turbulence | None = None
    antenna: Antenna | None = None
    receivers: list[Aperture] = Field(
        [], max_length=64, description="Receivers other than the antenna itself"
    )
    time: Time = Time()
    numerics: Numerics = Numerics()
    diagnostics: Diagnostics = Diagnostics()
    inversion: Inversion | None = None
    output: WaveOutput = WaveOutput()

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_profiles()
        if self.is_measurement:
            return self
        for key in ("grid", "antenna"):
            if key not in self.model_fields_set or getattr(self, key) is None:
                raise InputError("is missing. Only an inversion of a file can do without", key)
        for key, aperture in self.apertures.items():
            self._check_aperture(key, aperture)
        for number, place in enumerate(self.diagnostics.probes):
            self._check_place(f"diagnostics.probes[{number}]", place)
        low, high = self.source.band
        if not all(low <= frequency <= high for frequency in self.diagnostics.maps or ()):
            raise InputError(f"must lie from {low:g} to {high:g} Hz", "diagnostics.maps")
        if self.diagnostics.probes and self.diagnostics.maps == []:
            raise InputError("need a map. Leave `maps` out", "diagnostics.probes")
        if self.inversion and (low == high or self.source.facing != "+x"):
            raise InputError('needs several frequencies, and an antenna facing "+x"', "inversion")
        return self

    def dependent_keys(self) -> list[str]:
        return list(CHOSEN)

    def dependent_defaults(self, _wanted: list[str]) -> Iterator[tuple[str, float]]:
        """More cells in 1-D, where they are cheap: enough for the phase of the latest echo."""
        from alfven.constants import speed_of_light

        grid, key = self.grid, "grid.cells_per_wavelength"
        if self.is_measurement or self.dimensions > 1:
            return
        yield "boundaries.fade", FADE_IN_1D
        if grid.cells:
            return
        wavelengths = (grid.x[1] - grid.x[0]) * self.source.band[1] / speed_of_light
        # In vacuum the grid's wavenumber is too large by (k dx)^2 (1 - courant^2) / 24.
        lag = 4 * math.pi * wavelengths * (1 - self.time.courant**2) / 24
        wanted = min(2 * math.pi * math.sqrt(lag / PHASE_ERROR), CHEAP_CELLS / max(wavelengths, 1))
        yield key, float(math.ceil(max(wanted, grid.cells_per_wavelength)))

    def _check_profiles(self) -> None:
        plasma, names = self.plasma, [*AXES, *(("R", "Z", *LABELS) if self.equilibrium else ())]
        profiles = {f"plasma.field[{c}]": profile for c, profile in enumerate(plasma.field)}
        for key in ("density", "collision_rate", "temperature"):
            profiles[f"plasma.{key}"] = getattr(plasma, key)
        if self.turbulence:
            profiles["turbulence.envelope"] = self.turbulence.envelope
        for key, profile in profiles.items():
            check_profile(key, profile, names, self.constants)
        check_profile("boundaries.metal", self.boundaries.metal, names, self.constants)
        if self.equilibrium and any(plasma.field):
            raise InputError("comes from the equilibrium. Leave it out", "plasma.field")

    def _check_aperture(self, key: str, aperture: Aperture) -> None:
        dimensions = self.dimensions
        self._check_place(f"{key}.position", aperture.position)
        needs = {"facing": 2 * aperture.axes[0], "pattern": 2 * (aperture.pattern != "plane")}
        needs |= {"angle": 2 * bool(aperture.angle)}
        needs |= {"toroidal_angle": 3 * bool(aperture.toroidal_angle)}
        for name, least in needs.items():
            if dimensions < least:
                cure = f"Add grid.{AXES[least - 1]}"
                raise InputError(f"needs a run in {least}-D. {cure}", f"{key}.{name}")
        normal = aperture.axes[0]
        if aperture.centre[normal] == self.grid.ranges[normal][aperture.sign > 0]:
            raise InputError(
                "is on the face that it looks out of. Change `facing`", f"{key}.position"
            )
        for name in ("guide", "mouth"):
            if (sides := getattr(aperture, name)) and len(sides) != dimensions - 1:
                raise InputError(f"must list {dimensions - 1} in {dimensions}-D", f"{key}.{name}")

    def _check_place(self, key: str, place: list[float]) -> None:
        for axis, at, (low, high) in zip(AXES, [*place, 0, 0], self.grid.ranges, strict=False):
            if not low <= at <= high:
                raise InputError(f"has {axis} = {at:g}, outside the box: {low:g} to {high:g}", key)

    @property
    def is_measurement(self) -> bool:
        """Whether the delays come from a file, so that there is nothing to simulate."""
        return bool(self.inversion and self.inversion.file)

    @property
    def source(self) -> Antenna:
        assert self.antenna is not None
        return self.antenna

    @property
    def apertures(self) -> dict[str, Aperture]:
        """The antenna and the receivers, by key."""
        others = {f"receivers[{number}]": one for number, one in enumerate(self.receivers)}
        return {"antenna": self.source, **others}

    @property
    def dimensions(self) -> int:
        return len(self.grid.ranges)

    @property
    def mode(self) -> str | None:
        """The mode that the antenna launches; None for a mixture."""
        polarisation = self.source.polarisation
        if isinstance(polarisation, str):
            return polarisation
        return {0.0: "X", 90.0: "O"}.get(polarisation % 180) if self._field_along_z else None

    @property
    def waves(self) -> str:
        """The modes that the solver has to carry."""
        return self.mode if self.mode and self._field_along_z and self.dimensions < 3 else "both"

    @property
    def _field_along_z(self) -> bool:
        return not (self.equilibrium or any(self.plasma.field[:2]))

    @property
    def end_key(self) -> str | None:
        """The key that extends a run. An ensemble has none, as its members run in turn."""
        return None if self.turbulence and self.turbulence.members > 1 else "time.end"
