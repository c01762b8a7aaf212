"""The keys of an ion population: its velocity grid, its sparse store, and its sources."""

import itertools
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from alfven.case.profile import Components, DensityProfile, InUnits, Profile
from alfven.case.schema import FileName, NonNegative, Positive, Real, Section
from alfven.errors import InputError

BLOCK = 4
"""Velocity cells along each edge of a block."""
MOST_BLOCKS_ALONG = 256
FACES = ("x_low", "x_high", "y_low", "y_high", "z_low", "z_high")


def _rising(pair: list[float]) -> list[float]:
    if pair[0] >= pair[1]:
        raise InputError("must be [low, high], with the first below the second")
    return pair


Large = Annotated[float, Field(ge=-1e30, le=1e30)]
Range = Annotated[list[Large], Field(min_length=2, max_length=2), AfterValidator(_rising)]
Vector = Annotated[list[Large], Field(min_length=3, max_length=3)]
Density = Annotated[float, Field(ge=0, le=1e30)]
Threshold = Annotated[float, Field(ge=1e-100, le=1e100)]
FaceName = Literal["x_low", "x_high", "y_low", "y_high", "z_low", "z_high"]
KelvinProfile = Annotated[Profile, InUnits("K")]
VelocityProfile = Annotated[Profile, InUnits("m/s")]
InflowRow = Annotated[list[Large], Field(min_length=9, max_length=9)]


class VelocityGrid(Section):
    blocks: list[Annotated[int, Field(ge=1, le=MOST_BLOCKS_ALONG)]] = Field(
        min_length=3, max_length=3, description="Blocks of 4 cells along vx, vy and vz"
    )
    vx: Range = Field(description="Extent of the velocity grid along vx, in m/s")
    vy: Range = Field(description="Extent of the velocity grid along vy, in m/s")
    vz: Range = Field(description="Extent of the velocity grid along vz, in m/s")
    wall_margin: int = Field(
        1,
        ge=0,
        le=64,
        description="Number of outermost blocks that must stay empty, or the run stops; 0 for"
        " no check",
    )

    @property
    def ranges(self) -> tuple[list[float], list[float], list[float]]:
        return self.vx, self.vy, self.vz

    @property
    def spacing(self) -> list[float]:
        pairs = zip(self.ranges, self.blocks, strict=True)
        return [(high - low) / (BLOCK * count) for (low, high), count in pairs]


class DynamicThreshold(Section):
    by: Literal["density", "blocks"] = Field(
        description="Quantity of a cell that its sparsity threshold follows"
    )
    values: Range = Field(
        description="Two values of that quantity, between which the threshold is interpolated"
    )
    thresholds: list[Threshold] = Field(
        min_length=2,
        max_length=2,
        description="Thresholds at the two `values`, which are also its limits",
    )


class Sparse(Section):
    threshold: Threshold | None = Field(
        None,
        description="Sparsity threshold: a block has content if f reaches this in it, in s^3 / "
        "m^6. By default 1e-15, but between 1e-8 and 1e-5 of the lowest peak of f",
    )
    relative_threshold: float | None = Field(
        None,
        ge=1e-16,
        le=0.1,
        description="Sparsity threshold as a share of the lowest peak of f, if `threshold` is"
        " left out",
    )
    halo: int = Field(1, ge=0, le=8, description="Layers of blocks that are kept round the content")
    conserve_mass: bool = Field(False, description="Rescale a cell for the blocks that it deletes")
    dynamic: DynamicThreshold | None = Field(
        None, description="A sparsity threshold that varies from cell to cell"
    )


class Peak(Section):
    density: DensityProfile = Field(description="Number density, in m^-3")
    velocity: Components[VelocityProfile] = Field(
        [0.0, 0.0, 0.0], description="Drift along x, y and z, in m/s"
    )
    temperature: KelvinProfile | Components[KelvinProfile] = Field(
        description="Temperature in K; one, or one for each of x, y and z"
    )


class Inflow(Section):
    faces: list[FaceName] | None = Field(
        None,
        min_length=1,
        description="Faces through which this wind enters; all inflows by default",
    )
    rows: list[InflowRow] | None = Field(
        None,
        min_length=1,
        max_length=10**6,
        description="Rows [t, n, T, vx, vy, vz, bx, by, bz] of the wind, in s, m^-3, K, m/s and "
        "T, and linear in between. The first population's B counts, and adds to the "
        "background and to the curl of the potential",
    )
    file: FileName | None = Field(
        None, description="A text file in place of `rows`, or an OMNIWeb listing"
    )
    interval: NonNegative = Field(
        0.0, description="Time between updates of the inflow from its rows, in s; 0 for every step"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.rows is None) == (self.file is None):
            raise InputError("give either rows or file")
        if self.rows:
            check_inflow_rows(self.rows, "rows")
        return self


def check_inflow_rows(rows: list[list[float]], key: str) -> None:
    for time, density, temperature, *_ in rows:
        if density < 0 or temperature < 1e-6:
            problem = f"has n = {density:g} and T = {temperature:g} at t = {time:g}"
            raise InputError(f"{problem}. n cannot be negative, and T must be above 1e-6 K", key)
    for earlier, later in itertools.pairwise(rows):
        if later[0] <= earlier[0]:
            raise InputError(f"times must rise, but {later[0]:g} follows {earlier[0]:g}", key)


class BodyPlasma(Section):
    density: Density = Field(
        0.0, description="Density of the Maxwellian in the body's surface, in m^-3"
    )
    temperature: Positive = Field(1e5, description="Temperature of the body's plasma, in K")
    velocity: Vector = Field(
        [0.0, 0.0, 0.0], description="Drift velocity of the body's plasma, in m/s"
    )
    fluffiness: float = Field(
        0.0, ge=0, le=1, description="Share of the nearby plasma that is mixed in, twice a step"
    )


class Population(Section):
    name: str = Field(
        pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$",
        description="Name of the population in the output: letters, digits and underscores",
    )
    mass: Positive = Field(1.0, description="Ion mass, in proton masses")
    charge: Real = Field(1.0, description="Ion charge, in elementary charges; not 0")
    rescale_density: bool = Field(
        False, description="Scale the first f so that its sum is the density exactly"
    )
    velocity: VelocityGrid = Field(description="The velocity grid, the same in every cell")
    sparse: Sparse = Field(Sparse(), description="Which blocks a cell stores")
    peaks: list[Peak] = Field(
        [],
        max_length=64,
        description="Maxwellians whose sum is the initial distribution; none is vacuum",
    )
    inflows: list[Inflow] = Field([], max_length=6, description="What the inflow faces let in")
    body: BodyPlasma = Field(BodyPlasma(), description="The plasma of the inner body")

    def inflow_at(self, face: str) -> tuple[int, Inflow] | None:
        """The first inflow that is for this face, with its number."""
        matches = (pair for pair in enumerate(self.inflows) if face in (pair[1].faces or FACES))
        return next(matches, None)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if abs(self.charge) < 1e-12:
            raise InputError("cannot be 0: neutral particles are not modelled", "charge")
        return self
