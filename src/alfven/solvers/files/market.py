"""Matrix Market files (Boisvert, Pozo and Remington, NISTIR 5935).

SciPy's reader stops at the first letter that it does not know, and so takes 1.5D+03 for 1.5.
"""

import io
import warnings
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.io import mmwrite

from alfven.array_types import Floats
from alfven.case.text import ENCODING
from alfven.errors import InputError
from alfven.solvers.entries import Vector
from alfven.solvers.files.room import check_room

FIELDS = {"real": 1, "double": 1, "integer": 1, "unsigned-integer": 1, "complex": 2, "pattern": 0}
"""How many numbers a value takes."""
MIRRORS: dict[str, Any] = {
    "general": None,
    "symmetric": np.positive,
    "skew-symmetric": np.negative,
    "hermitian": np.conj,
}
CHUNK = 1 << 22
LONGEST_LINE = 1 << 16
MOST_IDLE_LINES = 100_000
"""The most comments and empty lines that a file may have, beyond two for each entry."""
_SPELLINGS = str.maketrans({"D": "e", "d": "e", "\u2212": "-", "\u00a0": " ", "\x1a": " "})


def read(file: IO[bytes], plain: bool) -> Any:
    """A sparse matrix or an array. With `plain`, a file without a banner is a list of numbers."""
    text = io.TextIOWrapper(file, ENCODING, errors="replace")
    lines = _filled_lines(text)
    heads = (pair for pair in lines if pair[1][0] not in "%#" or "matrixmarket" in pair[1].lower())
    number, banner = next(heads, (0, ""))
    words = banner.lower().split()
    if not words or words[0].lstrip("%") != "matrixmarket":
        if plain and "matrixmarket" not in banner.lower() and "\0" not in banner:
            text.seek(0)
            return read_numbers(text, 0, 1, None)[:, 0]
        raise InputError(
            "is none of Matrix Market (which begins with %%MatrixMarket), PETSc binary and .npz. "
            "If it is an archive, unpack it; if it is UTF-16, save it as UTF-8"
        )
    dense, field, symmetry = _kind(words, number)
    number, line = next((pair for pair in lines if not pair[1].startswith("%")), (number, ""))
    rows, columns, count = _sizes(line, number, dense, symmetry)
    check_room(rows, columns, count * (1 if symmetry == "general" else 2))
    table = read_numbers(text, number, FIELDS[field] + (0 if dense else 2), count)
    values: Vector = table[:, -1] if FIELDS[field] else np.ones(count)
    if field == "complex":
        values = np.ascontiguousarray(table[:, -2:]).view(complex).ravel()
    if dense and symmetry == "general":
        return values.reshape(columns, rows).T
    if dense:
        j, i = np.array(np.triu_indices(rows, symmetry == "skew-symmetric"), np.int32)
    else:
        i, j = _indices(table[:, 0], rows, "row"), _indices(table[:, 1], columns, "column")
    return _expanded(sparse.coo_array((values, (i, j)), (rows, columns)), symmetry)


def write(file: IO[bytes], vector: Vector) -> None:
    mmwrite(file, vector[:, None], symmetry="general", precision=17)


def _filled_lines(text: IO[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
        if number > MOST_IDLE_LINES:
            raise InputError(f"has over {MOST_IDLE_LINES:,} lines before its first number")
        if line := line.strip():
            yield number, line


def _kind(words: list[str], number: int) -> tuple[bool, str, str]:
    choices = ("matrix", "vector"), ("coordinate", "array"), FIELDS, MIRRORS
    for word, valid in zip([*words[1:], "", "", "", ""], choices, strict=False):
        if word not in valid:
            problem = f'the banner has "{word[:30]}" in place of one of {", ".join(valid)}'
            raise InputError(problem, f"line {number}")
    if words[2:4] == ["array", "pattern"]:
        raise InputError("an array cannot be a pattern", f"line {number}")
    return words[2] == "array", words[3], words[4]


def _sizes(line: str, number: int, dense: bool, symmetry: str) -> tuple[int, int, int]:
    words = line.partition("%")[0].split()
    if not line:
        raise InputError("is truncated: it ends before its sizes")
    if dense and len(words) == 1:
        words.append("1")
    if len(words) != 3 - dense or not all(w.isdecimal() and len(w) < 20 for w in words):
        wanted = "rows and columns" if dense else "rows, columns and entries"
        raise InputError(f"must give the {wanted}, but is `{line[:60]}`", f"line {number}")
    rows, columns, *count = map(int, words)
    if symmetry != "general" and rows != columns:
        raise InputError(f"is {symmetry}, but {rows} x {columns}", f"line {number}")
    triangle = rows * (rows + (-1 if symmetry == "skew-symmetric" else 1)) // 2
    return (
        rows,
        columns,
        count[0] if count else rows * columns if symmetry == "general" else triangle,
    )


def read_numbers(text: IO[str], before: int, width: int, count: int | None) -> Floats:
    """The rest of the file, after `before` lines, as `count` lines of `width` numbers."""
    parts: list[Floats] = [np.empty((0, width))]
    found = 0
    while chunk := text.read(CHUNK):
        chunk = (chunk + text.readline(LONGEST_LINE)).translate(_SPELLINGS)
        if (part := _parsed(chunk, width)) is None:
            raise _bad_line(chunk, before, width)
        parts.append(part)
        before, found = before + chunk.count("\n"), found + len(part)
        if before > MOST_IDLE_LINES + 3 * found:
            raise InputError(f"has over {MOST_IDLE_LINES:,} lines without numbers. Remove them")
        if count is not None and found > count:
            raise InputError(f"has more than the {count:,} entries that it declares")
    if count is not None and found < count:
        raise InputError(f"is truncated: it has {found:,} of its {count:,} entries")
    return np.concatenate(parts)


def _parsed(chunk: str, width: int) -> Floats | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            table = np.loadtxt(io.StringIO(chunk.replace("#", "%")), comments="%", ndmin=2)
    except ValueError:
        return None
    return table.reshape(-1, width) if table.size == 0 or table.shape[1] == width else None


def _bad_line(chunk: str, before: int, width: int) -> InputError:
    lines = chunk.split("\n")
    low, high = 0, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        good = _parsed("\n".join(lines[low:middle]), width) is not None
        low, high = (middle, high) if good else (low, middle)
    wanted = f"{width} numbers" if width > 1 else "one number"
    problem = f"must be {wanted}, but is `{lines[low].strip()[:60]}`"
    if low == len(lines) - 1:
        problem += ". The file may be truncated"
    return InputError(problem, f"line {before + low + 1}")


def _indices(numbers: Floats, size: int, name: str) -> NDArray[np.int32]:
    good = (numbers >= 1) & (numbers <= size) & (numbers == np.floor(numbers))
    if not good.all():
        place = int(np.argmin(good))
        problem = f"its {name} is {numbers[place]:.15g}, but they count from 1 to {size}"
        raise InputError(problem, f"entry {place + 1}")
    return numbers.astype(np.int32) - 1


def _expanded(stored: Any, symmetry: str) -> Any:
    if symmetry == "general":
        return stored
    i, j, values = stored.row, stored.col, stored.data
    with np.errstate(all="ignore"):
        wrong = (i == j) & (abs(values - MIRRORS[symmetry](values)) > 1e-12 * abs(values))
    if wrong.any():
        problem = f"is a value on the diagonal that no {symmetry} matrix can have"
        raise InputError(problem, f"entry {np.argmax(wrong) + 1}")
    off = i != j
    if (i < j).any() and (i > j).any():
        pattern = sparse.csr_array((np.ones(off.sum(), bool), (i[off], j[off])), stored.shape)
        if pattern.multiply(pattern.T).nnz:
            raise InputError(f'is {symmetry}, but lists both triangles. Call it "general"')
    places = np.concatenate([i, j[off]]), np.concatenate([j, i[off]])
    mirrored = MIRRORS[symmetry](values[off])
    return sparse.coo_array((np.concatenate([values, mirrored]), places), stored.shape)
