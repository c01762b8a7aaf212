"""An inflow's side file: rows of `t n T vx vy vz bx by bz`, with comments after #."""

from pathlib import Path

from alfven.case.text import parse_number, read_text
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.population import check_inflow_rows

COLUMNS = ("t", "n", "T", "vx", "vy", "vz", "bx", "by", "bz")
LARGEST = 1e30


def read_rows(path: Path, key: str) -> list[list[float]]:
    """At least one row. Errors are blamed on `key`, and name the file and the line."""
    try:
        lines = read_text(path).split("\n")
    except InputError as error:
        raise InputError(f"{path}: {error.problem}", key) from None
    rows: list[list[float]] = []
    for number, line in enumerate(lines, 1):
        if words := line.partition("#")[0].split():
            try:
                rows.append(_row(words))
                check_inflow_rows(rows[-2:], key)
            except InputError as error:
                raise InputError(f"{path}: line {number}: {error.problem}", key) from None
    if not rows:
        raise InputError(f"{path}: has no rows. Write one or more of {' '.join(COLUMNS)}", key)
    return rows


def _row(words: list[str]) -> list[float]:
    row = []
    for word in words:
        if (value := parse_number(word)) is None or abs(value) > LARGEST:
            cure = "Write numbers like 1.5e6, with blanks between them and # before a comment"
            raise InputError(f"`{word[:40]}` is not a number within {LARGEST:g}. {cure}")
        row.append(value)
    if len(row) != len(COLUMNS):
        raise InputError(f"has {len(row)} values, and needs {len(COLUMNS)}: {' '.join(COLUMNS)}")
    return row
