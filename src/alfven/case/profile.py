"""A quantity that varies in space: a number, a formula or a table in a file."""

import keyword
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    GetCoreSchemaHandler,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    model_serializer,
)
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from alfven.array_types import Floats
from alfven.case.as_written import is_as_written
from alfven.case.conversion import Units, value_factor
from alfven.case.formula import BUILT_IN, NUMBERS, parse
from alfven.case.schema import FileName, Section
from alfven.case.table import Table
from alfven.case.table_file import read_with_factor
from alfven.case.title import Title
from alfven.case.units import parse_unit
from alfven.errors import InputError, suggestion

MOST_CONSTANTS = 256

Definitions = Mapping[str, float | str]


class ProfileFile(Section):
    file: FileName = Field(description="Table or array file that holds the profile")
    variable: str | None = Field(
        default=None,
        min_length=1,
        description="Name of the array or column of the file that holds the values",
    )
    unit: str | None = Field(
        default=None,
        min_length=1,
        description="Unit of the values, such as keV or 1e19 m^-3, if the file does not give it",
    )
    scale: float | None = Field(
        default=None, ge=-1e50, le=1e50, description="Factor by which the values are multiplied"
    )
    interpolation: Literal["linear"] | None = Field(
        default=None,
        description="Linear interpolation in place of the cubic, for a table with corners",
    )

    _units: Units = PrivateAttr(default=Units(None))
    """The units of the key that holds this table."""

    def in_units(self, units: Units) -> Self:
        copy = self.model_copy()
        copy._units = units
        return copy

    def read(self, names: Collection[str]) -> tuple[Table, float]:
        """The table over some of these coordinates, and the factor that its values need."""
        wanted, length = self._units.value, self._units.length
        factor = partial(value_factor, wanted=wanted, unit=self.unit, scale=self.scale)
        if self.unit and is_as_written():  # No run ignored this key, so it must be sound.
            factor(Title())
        scale = 1.0 if self.scale is None else self.scale
        return read_with_factor(Path(self.file), names, self.variable, length, factor, scale)

    @model_serializer(mode="wrap")
    def _given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Serialise without unset keys, since a restart compares the keys with its checkpoint's."""
        return {key: value for key, value in dump(self).items() if value is not None}


def _check_kind(value: object) -> object:
    if isinstance(value, dict) and "file" in value:
        if unknown := [str(key) for key in value if key not in ProfileFile.model_fields]:
            cure = suggestion(unknown[0], ProfileFile.model_fields)
            raise InputError(f"unknown key. {cure}", unknown[0])
        return value
    if isinstance(value, int | float | str | ProfileFile) and not isinstance(value, bool):
        return value
    raise PydanticCustomError("profile_type", "Input should be a number, a formula or a file")


def _check_constants(constants: dict[str, float | str]) -> dict[str, float | str]:
    if len(constants) > MOST_CONSTANTS:
        raise InputError(f"has {len(constants)} names, and the limit is {MOST_CONSTANTS}")
    for name, value in constants.items():
        if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            cure = "Use ASCII letters, digits and underscores, and begin with a letter"
            raise InputError(f"is not a name. {cure}", name or '""')
        if name in BUILT_IN or keyword.iskeyword(name):
            raise InputError(f"has a meaning in formulas already. Rename it, as in {name}0", name)
        with _blamed(name):
            _uses(value)
    _needed(constants, constants)
    return constants


Profile = Annotated[float | str | ProfileFile, BeforeValidator(_check_kind)]
"""A number, a formula or a table. A case's validator passes each to `check_profile`."""


@dataclass(frozen=True)
class InUnits(Units):
    """The units to which a key's table is converted: `Annotated[Profile, InUnits("eV")]`."""

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._attach, handler(source))

    def _attach(self, profile: Profile) -> Profile:
        return profile.in_units(self) if isinstance(profile, ProfileFile) else profile


DensityProfile = Annotated[Profile, InUnits("m^-3")]
ElectronVoltProfile = Annotated[Profile, InUnits("eV")]
KiloElectronVoltProfile = Annotated[Profile, InUnits("keV")]
TeslaProfile = Annotated[Profile, InUnits("T")]
ShapeProfile = Annotated[Profile, InUnits(None)]
"""A profile of which only the shape or the sign counts, so that any unit will do."""

_Component = TypeVar("_Component")
Components = Annotated[list[_Component], Field(min_length=3, max_length=3)]
"""A vector's profiles, one for each of x, y and z."""

Constants = Annotated[dict[str, float | str], AfterValidator(_check_constants)]
"""Names for numbers and for formulas, which may use each other in any order."""


def check_profile(
    key: str, profile: Profile, names: Collection[str], constants: Definitions
) -> None:
    """Refuse all that is wrong with a profile or the constants, whatever the values of `names`."""
    known = dict.fromkeys([*names, *constants, *NUMBERS])
    for name, value in constants.items():
        if name in names:
            problem = f"is given by the model. Rename it, as in {name}0"
            raise InputError(problem, f"constants.{name}")
        _check_names(f"constants.{name}", value, known)
    if isinstance(profile, ProfileFile):
        with _blamed(key, profile.file):
            profile.read(names)
        return
    _check_names(key, profile, known)
    if all(name in constants for name in _needed(_uses(profile), constants)):
        evaluate(key, profile, {}, constants)


def evaluate(
    key: str, profile: Profile, values: Mapping[str, Floats | float], constants: Definitions
) -> Floats:
    """A checked profile, in the broadcast shape of those `values` that it uses. Always finite."""
    if isinstance(profile, ProfileFile):
        with _blamed(key, profile.file):
            table, factor = profile.read(values)
            with np.errstate(all="ignore"):
                result = factor * table(values, straight=profile.interpolation == "linear")
            if not np.isfinite(result).all():
                raise InputError("has values too large for double precision. Check their exponents")
            return result
    if not isinstance(profile, str):
        return np.array(profile, dtype=np.float64)
    scope: dict[str, Floats | float] = {}
    for name in _needed(_uses(profile), constants):
        value = constants[name] if name in constants else values[name]
        scope[name] = parse(value)(scope) if isinstance(value, str) else value
    result = parse(profile)(scope)
    if not np.isfinite(result).all():
        raise InputError(_why_not_finite(result, {n: values[n] for n in values if n in scope}), key)
    return result


def states_unit(profile: Profile, names: Collection[str]) -> bool:
    """Whether the file or its `unit` key says what the values are in, and no scale changes them.

    Such values are believed where a bare number would be taken for a slip of the unit. So are all
    those of a run that began before there were such checks.
    """
    if is_as_written():
        return True
    if not isinstance(profile, ProfileFile) or profile.scale is not None:
        return False
    title = profile.read(names)[0].title
    unit = parse_unit(profile.unit or title.unit)
    return unit is not None and bool(unit.dimension) and (bool(profile.unit) or not title.doubtful)


def _why_not_finite(result: Floats, used: Mapping[str, Floats | float]) -> str:
    first = np.unravel_index(np.argmin(np.isfinite(result)), result.shape)
    varying = {name: value for name, value in used.items() if np.ndim(value)} or used
    place = ", ".join(
        f"{name} = {np.broadcast_to(value, result.shape)[first]:g}"
        for name, value in varying.items()
    )
    if np.isnan(result[first]):
        what, cause = "undefined", "0/0, or the root, power or logarithm of a negative number"
    else:
        what, cause = "infinite", "a division by zero, log(0) or an overflow"
    return f"is {what}{' at ' * bool(place)}{place}. Look for {cause}"


@contextmanager
def _blamed(key: str, file: str | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error.problem}" if file else error.problem, key) from None


def _uses(value: float | str) -> tuple[str, ...]:
    return parse(value).names if isinstance(value, str) else ()


def _check_names(key: str, value: float | str, known: Collection[str]) -> None:
    with _blamed(key):
        for name in _uses(value):
            if name not in known:
                raise InputError(f'unknown name "{name}". {suggestion(name, known)}')


def _needed(names: Iterable[str], constants: Definitions) -> list[str]:
    """These names and all that they depend on, each after those that it uses."""
    graph: dict[str, tuple[str, ...]] = {}
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in graph:
            graph[name] = _uses(constants.get(name, 0.0))
            pending += graph[name]
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise InputError(f"is defined by itself: {' uses '.join(cycle)}", cycle[0]) from None
