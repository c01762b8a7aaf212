"""From the bytes of a UTF-8 file to text, and to TOML tables."""

import math
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.errors import InputError

SIZE_LIMIT = 4 << 20
MOST_LEVELS = 32
"""The deepest nesting of tables and lists, and so the most parts of a dotted key."""
TOO_DEEP = f"is nested more than {MOST_LEVELS} levels deep, as no key of a case is. Check its dots"

ENCODING = "utf-8-sig"

# Strings and comments are matched first, so that nothing inside them is touched.
_QUOTED = r'''"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\#[^\n]*'''
_PASTED = re.compile(rf"{_QUOTED}|(?P<sign>\u2212)|(?P<space>[\u00a0\u2009\u202f])", re.DOTALL)
_NUMBER = re.compile(
    rf"""{_QUOTED}|(?<![\w.:+-])(?P<sign>[+-]?)(?=\.?[0-9])(?P<whole>[0-9]*)
    (?P<fraction>\.[0-9]*)?(?:[deDE](?P<power>[+-]?[0-9]+))?(?=[ \t]*(?:[,\]}}\#\n]|\Z))""",
    re.DOTALL | re.VERBOSE,
)
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){{{MOST_LEVELS}}}"""
)
_LONE_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?")
_SPELLINGS = str.maketrans({"E": "e", "D": "e", "d": "e", "\u2212": "-"})


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(data) > SIZE_LIMIT:
        raise InputError(f"is over {SIZE_LIMIT >> 20} MB, too large for a case. Is it a data file?")
    return decode(data)


def decode(data: bytes) -> str:
    """UTF-8 as text. A bad byte becomes U+FFFD: harmless in a comment, and no part of a number."""
    text = data.decode(ENCODING, errors="replace")
    if "\0" in text:
        cure = "If it is UTF-16, save it as UTF-8; if it is compressed, unpack it"
        raise InputError(f"is not a text file in UTF-8: it has null bytes. {cure}")
    return re.sub(r"\r+\n|\r", "\n", text.rstrip("\x1a"))


def parse_number(word: str) -> float | None:
    """A finite number as C or Fortran writes it, or None."""
    word = word.translate(_SPELLINGS)
    return float(word) if _LONE_NUMBER.fullmatch(word) and math.isfinite(float(word)) else None


def parse_toml(text: str) -> dict[str, Any]:
    """TOML, and also numbers as Fortran writes them: `1.d-3`, `.5`, `2.`."""
    if key := _LONG_KEY.search(text):  # The time that tomllib takes goes as the square of a key.
        raise InputError(TOO_DEEP, _line_at(text, key.start()))
    tables = _load_toml(text)
    check_depth(tables)
    for quoted in re.finditer(_QUOTED, text, re.DOTALL) if "\ufffd" in text else ():
        if "\ufffd" in quoted[0] and not quoted[0].startswith("#"):
            problem = "has a letter that is not UTF-8. Save the file as UTF-8"
            raise InputError(problem, _line_at(text, quoted.start()))
    return tables


def check_depth(tables: Mapping[str, Any]) -> None:
    """Refuse what is so deep that copying or printing it would exhaust Python's stack."""
    for key, value in tables.items():
        level = [value]
        for _ in range(MOST_LEVELS):
            nested = {id(v): v for v in level if isinstance(v, Mapping | list | tuple)}.values()
            level = [part for v in nested for part in (v.values() if isinstance(v, Mapping) else v)]
        if level:
            raise InputError(TOO_DEEP, str(key))


def _line_at(text: str, place: int) -> str:
    return "line " + str(text.count("\n", 0, place) + 1)


def _load_toml(text: str) -> dict[str, Any]:
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            text = _NUMBER.sub(_toml_number, _PASTED.sub(_ascii, text))
            return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(str(error), text) from None
    except (RecursionError, ValueError):
        raise InputError("has a value that is too long or too deeply nested") from None


def _ascii(match: re.Match[str]) -> str:
    return "-" if match["sign"] else " " if match["space"] else match[0]


def _toml_number(match: re.Match[str]) -> str:
    if not (match["fraction"] or match["power"]):
        return match[0]
    fraction = (match["fraction"] or ".")[1:]
    return f"{match['sign']}{match['whole'] or 0}.{fraction or 0}e{match['power'] or 0}"


def _syntax_error(message: str, text: str) -> InputError:
    lines = text.rstrip("\n").split("\n")
    place = re.search(r"\(at line (\d+)", message)
    number = min(int(place[1]), len(lines)) if place else len(lines)
    line = lines[number - 1].strip()
    cause = message.partition(" (at ")[0]
    if "\ufffd" in line.partition("#")[0]:
        cure = "Save the file as UTF-8"
    elif "overwrite" in cause or "twice" in cause:
        cure = "Give each key and table once"
    elif re.search(r"=\s*[+-]?\d+,\d", line):
        cure = "Write decimals with a point, and lists in [brackets]"
    elif re.search(r"=\s*\.?(true|false)\b", line, re.IGNORECASE):
        cure = "Write true or false in lower case"
    else:
        cure = 'Write key = value, with text in straight "quotes" and comments after #'
    shown = "".join(letter if letter.isprintable() else " " for letter in line[:60])
    return InputError(f"not valid TOML ({cause}) in `{shown}`. {cure}", f"line {number}")
