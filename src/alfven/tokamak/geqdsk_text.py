"""The numbers of a G-EQDSK file, by FreeQDSK's names.

They are read as tokens. FreeQDSK reads fixed columns, which files that have passed through other
tools do not keep, and does not say where a short file ends.
"""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.case.text import decode, parse_number
from alfven.errors import InputError

MOST_BYTES = 128 << 20
LARGEST = 1e100
HEADER = (
    "rdim",
    "zdim",
    "rcentr",
    "rleft",
    "zmid",
    "rmagx",
    "zmagx",
    "simagx",
    "sibdry",
    "bcentr",
    "cpasma",
)

# Numbers may touch. Fortran drops the E before an exponent of three digits.
_TOKEN = re.compile(
    r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][+-]?\d{1,3}?(?=\d?\.|\D|$)|[+-]\d{3}(?![.\d]))?|[^\s,]\S*"
)
_BARE_EXPONENT = re.compile(r"(?<=\d)(?=[+-]\d{3}$)")


class _Tokens:
    def __init__(self, text: str, start: int) -> None:
        self._text, self._start = text, start
        self._words, self._next = _TOKEN.findall(text, start), 0

    def _line_of(self, index: int) -> int:
        token = next(islice(_TOKEN.finditer(self._text, self._start), index, None))
        return self._text.count("\n", 0, token.start()) + 1

    @property
    def has_number(self) -> bool:
        return self._next < len(self._words) and parse_number(self._words[self._next]) is not None

    def take(self, block: str, count: int) -> Floats:
        words = self._words[self._next : self._next + count]
        values = [parse_number(_BARE_EXPONENT.sub("e", word)) for word in words]
        values = [value if abs(value or 0) < LARGEST else None for value in values]
        if None in values:
            sound = values.index(None)
            line = self._line_of(self._next + sound)
            problem = f"after {sound} of {count} values, line {line} has `{words[sound][:30]}`"
            raise InputError(f"the block of {block} ends early: {problem}. The file is damaged")
        if len(values) < count:
            problem = f"the block of {block} ends early, after {len(values)} of {count} values"
            raise InputError(f"{problem}. The file is cut short: copy it again")
        self._next += count
        return np.array(values)


def _sizes(line: str) -> tuple[int, int]:
    """The grid's sizes: the last two integers, which touch from 1000 on, or the standard's columns.

    Some codes add a fourth integer: a count of further tables, which is not a size.
    """
    last = re.search(r"(?:^|\D)(\d{1,4})\s+(\d{1,4})\s*$|([ \d]{3}\d)(\d{4})\s*$", line)
    fixed = re.match(r".{48}[ \d-]{3}\d([ \d]{3}\d)([ \d]{3}\d)\s+\S", line)
    before_last = re.search(r"\s\d+\s+(\d{1,4})\s+(\d{1,4})\s+\d+\s*$", line)
    for found in filter(None, (fixed, last, before_last)):
        columns, rows = (int(group.split()[-1]) for group in found.groups() if group)
        if min(columns, rows) >= 4:
            return columns, rows
    problem = "must end with the grid's two sizes, of 4 to 9999. Is it a G-EQDSK file?"
    raise InputError(problem, "line 1")


def read_numbers(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"is over {MOST_BYTES >> 20} MB, too large for a G-EQDSK file")
    if b"\0" not in data[:80]:  # EFIT pads its texts with these; other files begin with them
        data = data.replace(b"\0", b" ")
    try:
        text = decode(data)
    except InputError:
        raise InputError("is not text in UTF-8 or ASCII, as a G-EQDSK file is") from None
    title = next((line for line in text.split("\n", 100) if line.strip()), "")
    if not title:
        raise InputError("is empty")
    (columns, rows), tokens = _sizes(title), _Tokens(text, text.index(title) + len(title))
    stored: dict[str, Any] = {"comment": title[:48].strip(), "nx": columns, "ny": rows}
    stored |= dict(zip(HEADER, tokens.take("the header", 20).tolist(), strict=False))
    for name, block in (("fpol", "F"), ("pres", "pressure"), ("ffprime", "FF'"), ("pprime", "p'")):
        stored[name] = tokens.take(block, columns)
    stored["psi"] = tokens.take("psi", columns * rows).reshape(rows, columns).T
    stored["qpsi"] = tokens.take("q", columns)
    counts = tokens.take("boundary and limiter sizes", 2) if tokens.has_number else np.zeros(2)
    if (counts < 0).any() or (counts % 1).any():
        problem = f"has {counts[0]:g} and {counts[1]:g} where the boundary and limiter sizes belong"
        raise InputError(f"{problem}. The grid's sizes in line 1 do not match the data")
    curves = {"bdry": tokens.take("the boundary", 2 * int(counts[0]))}
    try:
        curves["lim"] = tokens.take("the limiter", 2 * int(counts[1]))
    except InputError as error:
        curves["lim"], stored["limiter_fault"] = np.empty(0), error.problem.partition(". The")[0]
    for name, values in curves.items():
        stored[f"n{name}"] = len(values) // 2
        stored[f"r{name}"], stored[f"z{name}"] = values.reshape(-1, 2).T
    return stored
