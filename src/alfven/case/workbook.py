"""The sheets of an .xlsx workbook, as rows of cells."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from alfven.case.packed import check_zip
from alfven.case.rows import Row, trimmed
from alfven.errors import InputError

MOST_WORKBOOK_BYTES = 16 << 20
MOST_CELLS = 4_000_000
"""The most cells in a workbook, counting the empty ones before and between the filled."""

_TOO_LARGE = "Save the table's sheet as CSV"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, SyntaxError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError),
)


def read_sheets(path: Path) -> dict[str, list[Row]]:
    """The sheets that are not empty, by name. A formula gives the value saved with it."""
    from openpyxl import load_workbook

    try:
        check_zip(path, _TOO_LARGE, MOST_WORKBOOK_BYTES)
        with (
            path.open("rb") as file,
            warnings.catch_warnings(action="ignore"),  # about styles and charts
            closing(load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            sheets: dict[str, list[Row]] = {}
            for name, row in _rows(book):
                sheets.setdefault(name, []).append(row)
            return sheets
    except InputError:
        raise
    except _DAMAGE:
        raise InputError("is not a sound .xlsx workbook. Save it again, or as CSV") from None


def _rows(book: Any) -> Iterator[tuple[str, Row]]:
    count = 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if (count := count + len(values) + 1) > MOST_CELLS:
                raise InputError(f"spans over {MOST_CELLS:,} cells. {_TOO_LARGE}")
            if cells := trimmed(["" if value is None else str(value) for value in values]):
                comment = cells[0].startswith(("# ", "%")) or cells[0] == "#"
                cells[0] = cells[0].lstrip("#% ") if comment else cells[0]
                yield sheet.title, Row(number, ",".join(cells), cells, "|", comment)
