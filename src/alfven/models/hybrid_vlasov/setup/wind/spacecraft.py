"""What sets measured tables apart: dates, gaps, and the units of space physics.

A table has rows of t, n, T, vx, vy, vz, bx, by and bz.
"""

import re

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.errors import InputError

TO_SI = np.array([1, 1e6, 1, 1e3, 1e3, 1e3, 1e-9, 1e-9, 1e-9])
"""The factors to SI from s, cm^-3, K, km/s and nT."""
CALENDAR = 1e6
"""The time, in s, beyond which a table's start is a date. No kinetic run lasts so long."""
MISSING = -1e31
"""The fill value of CDAWeb, in any unit."""
DATE = re.compile(r"\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?")

OTHER_DATE = re.compile(r"[\s\"]*(\d{1,4}([/.])\d\d?\2\d{1,4}|\d\d?[ -][A-Za-z]{3}[ -]\d{4})\b")
"""A date at the start of a line whose day and month may be in either order."""

_FILLS = {
    (1,): (999.9, 999.99, 9999.9),
    (2,): (9999999.0,),
    (3, 4, 5): (9999.0, 9999.9, 99999.9),
    (6, 7, 8): (999.9, 9999.9, 9999.99),
}
"""OMNI's and ACE's fill values by column, in their units. They may have been floats."""


def is_in_their_units(table: Floats) -> bool:
    """Whether a table is in space-physics units. In SI it would be a few ions at several tesla."""
    table = table[np.isfinite(table).all(axis=1)]
    if not len(table):
        return False
    _, density, temperature, *_ = np.median(table, axis=0)
    speed, field = (np.median(abs(table[:, part]).max(axis=1)) for part in (np.s_[3:6], np.s_[6:]))
    has_field = field == 0 or 0.05 < field < 1e4
    return bool(1e-3 < density < 1e3 and temperature > 1e3 and 100 < speed < 1e5 and has_field)


def fill_values(table: Floats) -> Flags:
    """Where a table in SI has no measurement."""
    found = np.zeros(table.shape, np.bool_)
    for columns, fills in _FILLS.items():
        with np.errstate(over="ignore"):
            theirs = (table / TO_SI)[:, columns, None]
        found[:, columns] = np.isclose(abs(theirs), fills, rtol=7e-8, atol=0).any(axis=-1)
    found[:, 2] |= (table[:, 0] >= CALENDAR) & (table[:, 2] == 1e7)  # the fill value, in six digits
    return found


def bridged(table: Floats, names: tuple[str, ...]) -> Floats:
    """The table with straight lines across the gaps of each column, which are NaN."""
    time, whole = table[:, 0], table.copy()
    for name, column in zip(names, whole.T, strict=True):
        if not (known := np.isfinite(column)).any():
            raise InputError(f"has nothing but fill values for {name}. Choose another time")
        column[~known] = np.interp(time[~known], time[known], column[known])
    return whole
