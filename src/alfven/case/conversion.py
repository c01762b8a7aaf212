"""The factors that take a table from the units of its file to those of the key that names it."""

import math
import re
from dataclasses import dataclass
from typing import Literal, get_args

from alfven.case.title import Title
from alfven.case.units import Unit, parse_unit
from alfven.errors import InputError

Label = Literal["psi_n", "rho_pol", "rho_tor", "r_over_a"]
LABELS: tuple[str, ...] = get_args(Label)
"""The coordinates that are flux labels of a tokamak."""
LENGTHS = frozenset("xyzrRZ")
"""The coordinates that are lengths. Flux labels and angles have no dimension."""
_POWER_OF_TEN = re.compile(r"10|(?<![A-Za-z])[eEdD][-+]?\d")
_EXAMPLES = "keV, 1e19 m^-3, cm^-3, nT or km/s"


@dataclass(frozen=True)
class Units:
    value: str | None
    """The unit of the key's values: "1" in normalised units, and None if any unit will do."""
    length: str = "m"
    """The unit of the coordinates that are lengths."""


def coordinate_factor(title: Title, name: str, length: str | None) -> float:
    """The factor that converts a coordinate to the unit `length`; 1 if there is none."""
    unit = title.unit or (title.label if name in LENGTHS else "")  # No range guards a length.
    if length is None or not unit or name == "frame":  # Frames are counted, whatever their unit.
        return 1.0
    if name not in (*LENGTHS, "theta") and parse_unit(unit) is None and "Wb" not in unit:
        return 1.0  # A flux label is normalised, so `a.u.` or `NA` says nothing new.
    wanted = length if name in LENGTHS else "1"
    if (factor := _ratio(parse_unit(unit), wanted)) is None:
        has = "has no unit" if wanted == "1" else f"is in {wanted}"
        problem = f'cannot convert the unit "{unit}" of `{title.text}`: {name} {has} here'
        raise InputError(f"{problem}. Correct the unit, or convert the numbers and remove it")
    return factor


def value_factor(
    title: Title, wanted: str | None, unit: str | None = None, scale: float | None = None
) -> float:
    """The factor that converts a table's values to the unit `wanted`, given `unit` and `scale`."""
    plain = 1.0 if scale is None else scale
    if wanted is None:
        return plain
    stated = parse_unit(title.unit) if title.unit else None
    fits = _ratio(stated, wanted) is not None
    if (title.doubtful and (unit or not fits)) or (unit and not (fits or title.certain)):
        title, stated = Title(title.text), None
    if unit is not None:
        return plain * _by_key(title, stated, unit, wanted)
    if not title.unit or (stated is None and wanted == "1"):  # as in `n [n0]`
        return plain
    if (factor := _ratio(stated, wanted)) is not None:
        return factor if scale is None else _with_scale(title, factor, scale, wanted)
    if scale is not None and (wanted == "1" or not 0.1 < abs(scale) < 10):
        return scale  # The case does what no unit can, as from kg/m^3 to m^-3.
    if stated is None:
        problem = f'cannot understand the unit "{title.unit}" of `{title.text}`'
        raise InputError(f'{problem}. Say what the values are in, as in unit = "{wanted}"')
    raise _wrong_dimension(f'the unit "{title.unit}" of `{title.text}`', wanted)


def _ratio(unit: Unit | None, wanted: str) -> float | None:
    """The factor between two units, or None. A bare power of ten, as in `ne [1e19]`, multiplies."""
    target = parse_unit(wanted)
    if unit is None or target is None:
        return None
    if unit.dimension == target.dimension:
        return float(unit.size / target.size)
    return float(unit.size) if not unit.dimension and unit.size >= 1000 else None


def _by_key(title: Title, stated: Unit | None, unit: str, wanted: str) -> float:
    if (given := parse_unit(unit)) is None:
        raise InputError(f'cannot understand unit = "{unit}". Write it like {_EXAMPLES}')
    if stated is not None and stated.dimension and stated != given:
        problem = f'`{title.text}` is in {title.unit}, and the case says unit = "{unit}"'
        raise InputError(f"{problem}. Remove that key, or correct the file")
    if stated is not None and not stated.dimension and not _POWER_OF_TEN.search(unit):
        given = given if given == stated else given.times(stated)  # `ne [1e13]` in cm^-3
    if (factor := _ratio(given, wanted)) is None:
        raise _wrong_dimension(f'unit = "{unit}"', wanted)
    return factor


def _with_scale(title: Title, factor: float, scale: float, wanted: str) -> float:
    """A scale near the unit's own factor is that conversion; one near 1 comes on top of it.

    Near means within a third of the way from one to the other, on a logarithmic axis.
    """
    if factor == 1 or scale == 0:
        return scale
    needed, given = math.log(factor), math.log(abs(scale))
    if abs(given - needed) < abs(needed) / 3:
        return scale
    if abs(given) < abs(needed) / 3:
        return scale * factor
    raise InputError(
        f"`{title.text}` needs a factor of {factor:g} from {title.unit} to {wanted}, and it is "
        f'unclear whether scale = {scale:g} includes that. Add unit = "{title.unit}", and the '
        "scale multiplies the converted values"
    )


def _wrong_dimension(what: str, wanted: str) -> InputError:
    if wanted == "1":
        problem = f"cannot convert {what}, since this key has no SI unit"
        return InputError(f"{problem}. Give normalised values, or a scale that normalises them")
    return InputError(f"cannot convert {what} to {wanted}. Choose another column, or correct it")
