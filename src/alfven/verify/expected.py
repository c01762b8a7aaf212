"""The TOML files of a verification folder: cases, their known answers and where those come from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, model_validator

from alfven.case.origin import Origin
from alfven.case.schema import Section
from alfven.case.text import parse_toml, read_text
from alfven.case.validate import validate
from alfven.errors import InputError, suggestion
from alfven.models.registry import MODULES, find_model

Speed = Literal["quick", "normal", "long"]

LIBRARIES = ["solvers"]
"""Packages that are verified as models are, by functions in place of runs."""


class Check(Section):
    result: str | None = Field(None, description="A key of the results")
    index: list[int] | None = Field(None, description="The entries of that result to compare")
    history: str | Annotated[list[str], Field(min_length=1)] | None = Field(
        None, description="A column of the history, or several to add up"
    )
    time: list[float] | None = Field(None, description="The times at which the history is compared")
    expected: float | list[float]
    scale: float = Field(1.0, description="Factor by which the obtained value is multiplied")
    phase: bool = Field(False, description="Whether whole turns of 2 pi make no difference")
    relative: NonNegativeFloat = 0.0
    absolute: NonNegativeFloat = 0.0
    label: str | None = None
    source: str | None = None

    @property
    def values(self) -> list[float]:
        return self.expected if isinstance(self.expected, list) else [self.expected]

    @property
    def columns(self) -> list[str]:
        return [self.history] if isinstance(self.history, str) else self.history or []

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.result is None) == (self.history is None):
            raise InputError("give either result or history")
        if (self.history is None) != (self.time is None) or (self.history and self.index):
            raise InputError("time goes with history, and index with result")
        places = self.index if self.time is None else self.time
        if not self.values or (places is not None and len(places) != len(self.values)):
            raise InputError("needs one value for each index or time", "expected")
        if not {"relative", "absolute"} & self.model_fields_set:
            raise InputError("give a tolerance: relative, absolute or both")
        return self


class KnownCase(Section):
    name: str
    file: str | None = Field(None, description="A case to run")
    problem: str | None = Field(
        None, description="A module.function that returns the results, in place of a case to run"
    )
    input: str | None = Field(
        None, description="A third-party file, passed to the function as `path`"
    )
    input_key: str | None = Field(None, description="The key of the case that names that file")
    needs: str | None = Field(None, description="A library that not every install has")
    set: dict[str, Any] = Field({}, description="Overrides of the case's keys")
    speed: Speed = "normal"
    source: str
    check: list[Check] = Field(min_length=1)

    @property
    def overrides(self) -> dict[str, Any]:
        """The overrides by dotted key: `grid.nz = 8` changes that one key, not the whole table."""
        return _flatten(self.set)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.file is None) == (self.problem is None):
            raise InputError("give either file or problem")
        return self

    def lacks(self, inputs: Path | None) -> str | None:
        """Why this case cannot run here, with the cure."""
        from alfven.native import optional_libraries

        if self.needs and not optional_libraries()[self.needs]:
            return f"needs {self.needs}; see docs/cluster.md"
        if self.input and not (inputs and (inputs / self.input).is_file()):
            return "needs a file that does not come with alfven; name its folder with --inputs"
        return None


def _flatten(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        nested = isinstance(value, dict) and value
        flat |= _flatten(value, f"{prefix}{key}.") if nested else {prefix + key: value}
    return flat


class _File(Section):
    case: list[KnownCase]


def folder_of(model: str) -> Path:
    if model in LIBRARIES:
        return Path(__file__).parents[1] / model / "verification"
    if model not in MODULES:
        raise InputError(f"no such model. {suggestion(model, [*MODULES, *LIBRARIES])}", model)
    return find_model(model).folder / "verification"


def package_of(model: str) -> str:
    return f"alfven.{model}" if model in LIBRARIES else MODULES[model]


def known_cases(model: str) -> list[KnownCase]:
    paths = folder_of(model).glob("*.toml" if model in LIBRARIES else "expected.toml")
    return [case for path in sorted(paths) for case in _read(path)]


def _read(path: Path) -> list[KnownCase]:
    origin = Origin(str(path), path)
    with origin.blamed():
        return validate(_File, parse_toml(read_text(path)), origin).case


def select(
    model: str | None, slowest: Speed = "normal", names: Sequence[str] | None = None
) -> tuple[list[tuple[str, KnownCase]], list[tuple[str, KnownCase]]]:
    """The cases to run and those skipped as too slow, each with its model's name."""
    owners = [model] if model else [*MODULES, *LIBRARIES]
    cases = [(owner, case) for owner in owners for case in known_cases(owner)]
    if names:
        valid = [case.name for _, case in cases]
        for name in names:
            if name not in valid:
                raise InputError(f"no such case. {suggestion(name, valid)}", name)
        return [entry for entry in cases if entry[1].name in names], []
    speeds = get_args(Speed)[: get_args(Speed).index(slowest) + 1]
    chosen = [entry for entry in cases if entry[1].speed in speeds]
    return chosen, [entry for entry in cases if entry not in chosen]
