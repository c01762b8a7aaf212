"""The parts of a case that mean the same in every model."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

from alfven.case.origin import Origin
from alfven.case.overrides import assign, lookup, split_key
from alfven.errors import InputError


def _absolute(name: str, info: ValidationInfo) -> str:
    origin = info.context if isinstance(info.context, Origin) else Origin()
    return str(origin.locate(name))


FileName = Annotated[str, Field(min_length=1), AfterValidator(_absolute)]
"""A file or folder, given relative to the case file and kept as an absolute path."""

Cocos = Annotated[
    int | None,
    Field(
        ge=1, le=18, description="COCOS sign convention of the G-EQDSK file; detected by default"
    ),
]
"""The key that gives a G-EQDSK file's coordinate convention."""

Interval = Annotated[float, Field(ge=1e-100)]

# Bounds far outside any plasma, which keep every product of these values finite.
Positive = Annotated[float, Field(ge=1e-12, le=1e12)]
NonNegative = Annotated[float, Field(ge=0, le=1e12)]
Real = Annotated[float, Field(ge=-1e12, le=1e12)]


class Section(BaseModel):
    """A table of a case. A validator raises `InputError` with a key relative to its table."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Files(Section):
    format: Literal["hdf5", "adios2"] = Field(
        default="hdf5", description="Format of the openPMD files"
    )
    aggregators: int | None = Field(
        default=None,
        ge=1,
        le=2**20,
        description="Number of ADIOS2 subfiles written in parallel; one for each node by default",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.aggregators and self.format != "adios2":
            raise InputError('has no meaning for HDF5. Add format = "adios2"', "aggregators")
        return self


class Output(Files):
    default_rows: ClassVar[int] = 500
    default_snapshots: ClassVar[int] = 20
    """The number of snapshots over the whole run, if no cadence is given."""

    history_interval: Interval | None = Field(
        default=None,
        description="Time between history rows; 1/500 of the end time if no cadence is given",
    )
    history_steps: PositiveInt | None = Field(
        default=None, description="Steps between history rows"
    )
    snapshot_interval: Interval | None = Field(
        default=None,
        description="Time between snapshots; 1/20 of the end time if no cadence is given",
    )
    snapshot_steps: PositiveInt | None = Field(default=None, description="Steps between snapshots")

    @property
    def snapshot_periods(self) -> tuple[int, ...]:
        """Further step counts at whose multiples a model wants a snapshot, beside the cadence."""
        return ()


class Checkpoint(Files):
    steps: PositiveInt | None = Field(default=None, description="Steps between checkpoints")
    seconds: Interval = Field(
        default=1800.0, description="Wall time between checkpoints, in seconds"
    )
    at_end: bool = Field(
        default=True, description="Write a checkpoint at the end, so that the run can be extended"
    )
    staging: FileName | None = Field(
        default=None,
        description="Fast local folder in which checkpoints are written first, and then copied to"
        " the run directory in the background",
    )


BalanceSteps = Annotated[
    int, Field(ge=0, le=2**40, description="Steps between checks of the load balance; 0 for never")
]
BalanceTolerance = Annotated[
    float,
    Field(
        ge=0,
        le=100,
        description="Least relative gain of the busiest rank for which the load is rebalanced",
    ),
]


class Parallel(Section):
    ranks: dict[str, PositiveInt] = Field(
        default={}, description="Number of MPI ranks along each axis of the domain decomposition"
    )
    overlap: bool = Field(default=True, description="Overlap communication with computation")
    torus: list[PositiveInt] | None = Field(
        default=None, description="Shape of the network's torus, in nodes along each axis"
    )


class Case(Section):
    model: str = Field(description="Which model runs the case")
    title: str = Field(default="", description="One line about the case")
    last_step: int | None = Field(
        default=None,
        ge=0,
        description="Step to end at, if it comes before the end time; set by `--steps`",
    )
    output: Output = Output()
    checkpoint: Checkpoint = Checkpoint()
    parallel: Parallel = Parallel()

    _origin: Origin = PrivateAttr(default_factory=Origin)

    def model_post_init(self, context: object) -> None:
        if isinstance(context, Origin):
            self._origin = context

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        """Validate, fill in the dependent defaults, and validate again.

        A model validator here would run before those of the subclasses, on an unchecked case.
        """
        case = super().model_validate(obj, **options)
        chosen = [key for key in case.dependent_keys() if lookup(obj, split_key(key)) is None]
        if not chosen:
            return case
        tables = deepcopy(obj)
        for key, value in dict(case.dependent_defaults(chosen)).items():
            if key in chosen:
                assign(tables, key, value)
        case = super().model_validate(tables, **options)
        return case.with_origin(replace(case.origin, chosen=chosen))

    def dependent_keys(self) -> Sequence[str]:
        """The keys whose defaults follow from the rest of the case, and change when it does."""
        return ()

    def dependent_defaults(self, _wanted: list[str]) -> Iterable[tuple[str, Any]]:
        """Values for those of `dependent_keys` that are left out. Others are ignored."""
        return ()

    @property
    def origin(self) -> Origin:
        return self._origin

    def with_origin(self, origin: Origin) -> Self:
        case = self.model_copy()
        case._origin = origin
        return case

    @property
    def end_time(self) -> float:
        raise NotImplementedError

    @property
    def end_key(self) -> str | None:
        """The key that sets the end time. Raising it extends a run, and changes no parameter."""
        return "time.end"


def has_default(case: Case, key: str) -> bool:
    """Whether this is a key of the schema, and the case leaves it at its default."""
    *parents, name = split_key(key)
    table: Any = case
    for part in parents:
        if isinstance(part, int):
            table = table[part] if isinstance(table, list) and part < len(table) else None
        else:
            table = getattr(table, part, None)
    field = type(table).model_fields.get(str(name)) if isinstance(table, Section) else None
    return field is not None and bool(getattr(table, str(name)) == field.default)
