"""A deck's keys as pyrokinetics reads them, each with its line.

Only its parsers are used. Its objects for species and geometry need keys that the codes do not,
and pass over switches that change the physics.
"""

import contextlib
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import tomli_w

from alfven.case.deck_keys import Entry
from alfven.case.fusion_extra import pyrokinetics
from alfven.case.text import parse_toml
from alfven.errors import InputError
from alfven.models.gyrokinetic.deck.codes.keys import Groups

SIZE_LIMIT = 100_000
MOST_IN_A_LINE = 4000
_UNCOMMENTED = re.compile(r"""(?:"[^"]*"|'[^']*'|[^!#])*""")
_PASTED = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u2009": " ", "\u202f": " ", "\t": " "})
_OPENING = re.compile(r"^ *(?:[&$](?!end\b)|\[ *)(\w+)", re.IGNORECASE)
_KEY = re.compile(r"\b(\w+) *(?:\([^()]*\) *)?=")
_NAMELIST_TRAPS = {
    r"= *[-+.0-9ed]+ */ *[-+.0-9(]": "has a fraction, whose slash would end the group. Work it out",
    r"[0-9]{4} *\*|\([ ,:0-9-]{0,40}[0-9]{3}|\([^()]*,[^()]*\) *=": "has too large an array",
}


def read_groups(code: str, text: str) -> Groups:
    package = pyrokinetics(f"a deck of {code}")
    lines = text.translate(_PASTED).split("\n")
    if len(text) > SIZE_LIMIT or max(map(len, lines)) > MOST_IN_A_LINE:
        limits = f"{SIZE_LIMIT} characters, and {MOST_IN_A_LINE} in a line"
        raise InputError(f"is too large for a deck of {code}, which may have {limits}")
    bare = [match[0] if (match := _UNCOMMENTED.match(line)) else "" for line in lines]
    _refuse_what_would_be_lost(code, lines, bare)
    # Our TOML reader takes more of what people write, and says where it fails.
    clean = tomli_w.dumps(parse_toml(text)) if code == "GX" else "\n".join(bare) + "\n"
    reader = getattr(package.gk_code, f"GKInput{code.upper()}")()
    # GS2's own method needs groups that GS2 does not.
    parse = (package.gk_code.GKInput if code == "GS2" else type(reader)).read_str
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            parse(reader, clean, detect_norm=False)
    except Exception as error:  # its parsers raise all kinds
        cause = str(error)[:200] or "check its quotes, and that each group ends with /"
        raise InputError(f"cannot be read as a deck of {code}: {cause}") from None
    places = _lines_of_keys(code, bare)
    groups = {
        name: {
            key: Entry(places.get((name.lower(), key.lower()), 1), _words(value))
            for key, value in group.items()
            if value is not None
        }
        for name, group in _named_groups(code, reader.data)
    }
    return Groups(code, groups, lines)


def _refuse_what_would_be_lost(code: str, lines: list[str], bare: list[str]) -> None:
    for number, (whole, line) in enumerate(zip(lines, bare, strict=True), 1):
        place = f"line {number}"
        if code in ("GS2", "stella") and whole.lstrip().startswith("!include "):
            raise InputError("includes another file, which is not read. Paste that in", place)
        if code == "CGYRO" and line.strip() and line.count("=") != 1:
            raise InputError("is not one assignment. Write KEY=value, or # before it", place)
        for pattern, problem in _NAMELIST_TRAPS.items() if code not in ("CGYRO", "GX") else ():
            if re.search(pattern, line, re.IGNORECASE):
                raise InputError(problem, place)


def _name(code: str, group: str, seen: Counter[str]) -> str:
    """GENE repeats &species. Of any other repeated group, Fortran reads the first."""
    seen[group] += 1
    numbered = seen[group] > 1 or (code, group) == ("GENE", "species")
    return f"{group} {seen[group]}" if numbered else group


def _named_groups(code: str, data: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    seen: Counter[str] = Counter()
    yield "", {key: value for key, value in data.items() if not isinstance(value, Mapping)}
    for name, group in data.items():
        if isinstance(group, Mapping):
            yield _name(code, name, seen), group


def _lines_of_keys(code: str, lines: list[str]) -> dict[tuple[str, str], int]:
    places: dict[tuple[str, str], int] = {}
    seen: Counter[str] = Counter()
    group = ""
    for number, line in enumerate(lines, 1):
        if opening := _OPENING.match(line):
            group = _name(code, opening[1].lower(), seen)
        places |= {(group, key.lower()): number for key in _KEY.findall(line)}
    return places


def _words(value: Any) -> list[str]:
    return [str(one).strip() for one in (value if isinstance(value, list | tuple) else [value])]
