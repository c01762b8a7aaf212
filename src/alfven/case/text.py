"""From the bytes of a file, however an editor saved them, to text and to TOML tables."""

import codecs
import math
import re
import tomllib
from pathlib import Path
from typing import Any

from alfven.errors import InputError

SIZE_LIMIT = 4 << 20

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

# Strings and comments are matched first, so that nothing inside them is touched.
_QUOTED = r'''"""(?:\\.|[^\\])*?"""|\'\'\'.*?\'\'\'|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|\#[^\n]*'''
_PASTED = re.compile(rf"{_QUOTED}|(?P<sign>\u2212)|(?P<space>[\u00a0\u2009\u202f])", re.DOTALL)
_NUMBER = re.compile(
    rf"""{_QUOTED}|(?<![\w.:+-])(?P<sign>[+-]?)(?=\.?[0-9])(?P<whole>[0-9]*)
    (?P<fraction>\.[0-9]*)?(?:[deDE](?P<power>[+-]?[0-9]+))?(?=[ \t]*(?:[,\]}}\#\n]|\Z))""",
    re.DOTALL | re.VERBOSE,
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


def encoding_of(data: bytes) -> str:
    """From the first four bytes."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data[:4].count(0) == 2:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    return encoding


def decode(data: bytes) -> str:
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError("is not a text file: it has null bytes. Is it compressed, or damaged?")
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def parse_number(word: str) -> float | None:
    """A finite number as C or Fortran writes it, or None."""
    word = word.translate(_SPELLINGS)
    return float(word) if _LONE_NUMBER.fullmatch(word) and math.isfinite(float(word)) else None


def parse_toml(text: str) -> dict[str, Any]:
    """TOML, and also numbers as Fortran writes them: `1.d-3`, `.5`, `2.`."""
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
    if "overwrite" in cause or "twice" in cause:
        cure = "Give each key and table once"
    elif re.search(r"=\s*[+-]?\d+,\d", line):
        cure = "Write decimals with a point, and lists in [brackets]"
    elif re.search(r"=\s*\.?(true|false)\b", line, re.IGNORECASE):
        cure = "Write true or false in lower case"
    else:
        cure = 'Write key = value, with text in straight "quotes" and comments after #'
    shown = "".join(letter if letter.isprintable() else " " for letter in line[:60])
    return InputError(f"not valid TOML ({cause}) in `{shown}`. {cure}", f"line {number}")
