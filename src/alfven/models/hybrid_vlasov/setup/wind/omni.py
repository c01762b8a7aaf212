"""The archives' tables, in cm^-3, K, km/s and nT: OMNIWeb's listings, and CDAWeb's or SWPC's."""

import itertools
import re
from pathlib import Path

import numpy as np

from alfven.array_types import Floats
from alfven.case.rows import table_text
from alfven.case.text import parse_number
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.keys.dates import unix_time
from alfven.models.hybrid_vlasov.setup.wind.spacecraft import TO_SI, fill_values, is_in_their_units

_ROW = re.compile(r"\s*(?:19|20)\d\d\s+\d{1,3}\s+\d{1,2}(?:\s+[-+.\d]+)+\s*")
_ITEM = re.compile(r"\s*\d{1,2} +([A-Za-z#%].*)")
_CLOCK = re.compile(r"(?i)(year|day|doy|hour|minute)\b")
_ARCHIVE = re.compile(r"epoch_time|time_tag")
_COMMAS = re.compile(r"\S*?,")
_DAY_FIRST = re.compile(r"^(\d\d)-(\d\d)-(\d{4}) ")
_PARAMETERS = {
    "density": r"density",
    "temperature": r"temperature",
    "vx": r"(?<![a-z])vx",
    "vy": r"(?<![a-z])vy",
    "vz": r"(?<![a-z])vz",
    "bx": r"^bx",
    "by": r"^by",
    "bz": r"^bz",
    "speed": r"speed",
    "longitude": r"flow long",
    "latitude": r"flow lat",
}
_NO_ANGLE = 999.9
_USUAL = ["bx", "by", "bz", "vx", "vy", "vz", "density", "temperature"]
"""The order in which OMNIWeb lists these quantities, however they were chosen."""
_WHOLE_RECORD = [*[""] * 10, "bx", "", "", "by", "bz", "", "", "", *_USUAL[3:]]
"""The columns in OMNI's 1- and 5-minute files, of 46 and 49 columns. By and Bz are in GSM."""
_KEEP = "Keep the listing's .fmt file beside it under the same name, or its own heading above it"


def read_listing(path: Path, text: str) -> tuple[Floats, list[int]] | None:
    """An OMNIWeb listing in SI and Unix time, with each row's line. None for other text."""
    lines = text.split("\n")
    numbered = {n: line.split() for n, line in enumerate(lines, 1) if _ROW.fullmatch(line)}
    if not numbered:
        return None
    first, width = min(numbered), len(numbered[min(numbered)])
    items = _items(lines[: first - 1])
    if not items and (described := path.with_suffix(".fmt")).is_file():
        items = _items(table_text(described).split("\n"))
    if not items and (width == len(TO_SI) or any(map(str.strip, lines[: first - 1]))):
        return None  # a plain table, or one with a header of its own
    for number, line in enumerate(lines[first:], first + 1):
        words = line.split()
        whole = len(words) == width and None not in map(parse_number, words)
        if words and words[0][0].isdigit() and not (whole and number in numbered):
            raise InputError(f"line {number}: is not a row of {width} numbers, as line {first} is")
    values = np.array([[parse_number(word) for word in row] for row in numbered.values()], float)
    clock, names = _layout(items, values)
    columns = {name: values[:, clock + names.index(name)] for name in set(names) - {""}}
    return _table(_seconds(values[:, :clock]), columns), list(numbered)


def read_archive_table(text: str) -> tuple[Floats, list[int]] | None:
    """As `read_listing`, for a table with the archive's column names and a date in each row."""
    lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line[:1] not in ("", "#")]
    if not lines or not _ARCHIVE.match(heading := lines[0][1].lower()) or "[" in heading:
        return None
    mark = "," if _COMMAS.match(heading) else None
    names, rows, numbers = _named([name.strip() for name in heading.split(mark)[1:]]), [], []
    for number, line in lines[1:]:
        if not line[0].isdigit():  # the row of units
            continue
        date, *cells = _DAY_FIRST.sub(r"\3-\2-\1T", line).split(mark)
        values = [
            np.nan if cell.strip().lower() in ("", "nan") else parse_number(cell.strip())
            for cell in cells
        ]
        if len(cells) != len(names) or None in values:
            raise InputError(f"line {number}: is not a date and {len(names)} numbers")
        rows.append([unix_time(date), *values])
        numbers.append(number)
    if not rows:
        return None
    given = np.array(rows, float)
    time, *columns = np.where(given < -1e30, np.nan, given).T
    table = _table(time, dict(zip(names, columns, strict=True)))
    if not is_in_their_units(np.where(fill_values(table), np.nan, table / TO_SI)):
        raise InputError("is not in cm^-3, K, km/s and nT. Name its columns and units, as in T[eV]")
    return table, numbers


def _items(lines: list[str]) -> list[str]:
    """The numbered parameters of a heading or a .fmt file, without the clock's."""
    found = (item[1].lower() for line in lines if (item := _ITEM.fullmatch(line)))
    return list(itertools.dropwhile(_CLOCK.match, found))


def _layout(items: list[str], values: Floats) -> tuple[int, list[str]]:
    """How many columns the clock has, and what the others are."""
    width = values.shape[1]
    if items:
        if (clock := width - len(items)) not in (3, 4):
            raise InputError(f"has {width} columns, which do not fit its {len(items)} parameters")
        return clock, _named(items)
    if width in (46, 49):
        return 4, _WHOLE_RECORD
    vx, vy, vz, _, temperature = values[:, -5:].T if width == 12 else np.zeros((5, 1))
    measured = vx < 9999
    is_wind = (-vx > np.maximum(np.hypot(vy, vz), 100)) & (temperature > 1e3)
    if not (measured.any() and is_wind[measured].all()):
        raise InputError(f"is an OMNIWeb listing that does not say what its columns are. {_KEEP}")
    return 4, _USUAL


def _named(items: list[str]) -> list[str]:
    """The quantities that the items name. GSM comes before GSE, as the dipole lies along z."""
    names = [""] * len(items)
    for name, pattern in _PARAMETERS.items():
        places = [
            place
            for place, item in enumerate(items)
            if re.search(pattern, item) and not re.search(r"sigma|rms|alpha|electron", item)
        ]
        if places:
            names[min(places, key=lambda place: "gsm" not in items[place])] = name
    return names


def _seconds(clock: Floats) -> Floats:
    years = (clock[:, 0].astype(np.int64) - 1970).astype("datetime64[Y]")
    within = (clock[:, 1:] - np.eye(clock.shape[1] - 1)[0]) @ [86400, 3600, 60][
        : clock.shape[1] - 1
    ]
    seconds: Floats = years.astype("datetime64[s]").astype(np.int64) + within
    return seconds


def _table(time: Floats, columns: dict[str, Floats]) -> Floats:
    if "vx" not in columns and "speed" in columns:
        columns |= _components(columns)
    wanted = [*_USUAL[6:], *_USUAL[3:6], *_USUAL[:3]]
    if missing := [name for name in wanted if name not in columns]:
        raise InputError(
            f"lists no {', '.join(missing)}. On OMNIWeb choose Bx, By and Bz, the velocity or "
            "the speed, and the protons' density and temperature"
        )
    table: Floats = np.column_stack([time, *(columns[name] for name in wanted)]) * TO_SI
    return table


def _components(columns: dict[str, Floats]) -> dict[str, Floats]:
    """The velocity's components. The Sun is at +x; OMNI's angles are positive towards +y and +z."""
    speed = columns["speed"]
    probe = np.outer(speed, TO_SI)
    speed = np.where(fill_values(probe)[:, 3], np.nan, speed)
    given = (columns.get(name, 0 * speed) for name in ("longitude", "latitude"))
    east, north = (np.radians(np.where(angle == _NO_ANGLE, np.nan, angle)) for angle in given)
    along = speed * np.cos(np.nan_to_num(north))
    return {
        "vx": -along * np.cos(np.nan_to_num(east)),
        "vy": along * np.sin(east),
        "vz": speed * np.sin(north),
    }
