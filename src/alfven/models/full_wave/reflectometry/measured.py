"""A reflectometer's group delays from a file of delays, phases, or I and Q."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from alfven.array_types import Floats
from alfven.case.array_file import format_of, open_arrays
from alfven.case.columns import Columns, preamble
from alfven.case.rows import Row, read_rows
from alfven.case.table_file import reading
from alfven.case.workbook import read_sheets
from alfven.errors import InputError
from alfven.models.full_wave.keys.inversion import Convention

_NAMES = {
    "frequency": "frequency|frequencies|freq|f",
    "delay": "(?:group|time)?[ _]?delay|tau(?:_?g)?|\u03c4",
    "phase": "phase|phi|\u03c6",
    "I": "i|in[ _-]?phase|re|real",
    "Q": "q|quadrature|im|imag",
}
_UNITS = {
    "frequency": {"hz": 1.0, "khz": 1e3, "mhz": 1e6, "ghz": 1e9, "thz": 1e12},
    "delay": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "\u03bcs": 1e-6, "ns": 1e-9, "ps": 1e-12},
    "phase": {"rad": 1.0, "radians": 1.0, **dict.fromkeys(("deg", "degrees", "°"), np.pi / 180)},
}
_CURE = "Name a frequency and a delay, a phase, or I and Q, as in frequency_GHz,delay_ns"
_STEEPEST = 0.8 * np.pi
"""A step in phase beyond which the count of turns is in doubt."""
_NOISE = 0.01
"""The noise that smoothing aims to leave, relative to the delay."""


def read_measured(
    path: Path | str, convention: Convention = "exp(-iwt)", smoothing: int | None = None
) -> tuple[Floats, Floats]:
    """Rising frequencies in Hz and their delays in s, which are d arg(I + iQ) / d omega."""
    try:
        with reading(Path(path)):
            data = _read(Path(path))
        order = np.argsort(data["frequency"], kind="stable")
        data = {name: column[order] for name, column in data.items()}
        f = data["frequency"]
        if len(f) < 2:
            raise InputError("has fewer than two frequencies. Add more")
        if f[0] < 0 or not 1e6 <= f[-1] <= 1e14:
            problem = f"has frequencies from {f[0]:g} to {f[-1]:g} Hz"
            raise InputError(f"{problem}. Give their unit in the header, as in frequency_GHz")
        if "delay" not in data:
            sign = 1 if convention == "exp(-iwt)" else -1
            return f, _slope(f, sign * _phase_steps(data), convention, smoothing)
        if not 0 < (typical := np.median(data["delay"])) < 1e-5:
            cure = "Give the unit in the header, as in delay_ns"
            cure = cure if typical > 0 else "Change their sign: the opposite convention gives this"
            raise InputError(f"has delays of about {typical:g} s. {cure}")
    except InputError as error:
        raise InputError(f"{path}: {error.problem}", "inversion.file") from None
    return f, data["delay"]


def _read(path: Path) -> dict[str, Floats]:
    if (kind := format_of(path)) in (None, "xlsx"):
        sheets = read_sheets(path).values() if kind else [read_rows(path)]
        if len(sweeps := [sweep for rows in sheets if (sweep := _from_rows(rows))]) > 1:
            raise InputError(f"has sweeps in {len(sweeps)} sheets. Keep one")
        if not sweeps:
            raise InputError(f"has no header that names its columns. {_CURE}")
        return sweeps[0]
    assert kind is not None
    with open_arrays(path, kind) as arrays:
        stored = list(arrays.values())
        if not (found := _choose([_with_unit(one.title.text, one.unit) for one in stored])):
            raise InputError(f"holds {', '.join(list(arrays)[:20]) or 'nothing'}. {_CURE}")
        data = {name: stored[i].read().squeeze() * unit for name, (i, unit) in found.items()}
    if any(column.shape != (data["frequency"].size,) for column in data.values()):
        raise InputError(f"{' and '.join(data)} must be rows of one length. Give one sweep")
    return data


def _from_rows(rows: list[Row]) -> dict[str, Floats] | None:
    for header in preamble(rows):
        columns = Columns(header, rows)
        if _choose(columns.names) and (
            found := _choose(list(map(_with_unit, columns.names, columns.units)))
        ):
            numbers, _ = columns.read([i for i, _ in found.values()])
            _, firsts = np.unique(numbers, axis=1, return_index=True)  # of rows that are repeated
            with np.errstate(over="ignore"):
                return {
                    n: c * found[n][1]
                    for n, c in zip(found, numbers[:, np.sort(firsts)], strict=True)
                }
    return None


def _with_unit(title: str, unit: str) -> str:
    """The title with the unit of a units row or an attribute, unless it has that already."""
    return (
        title
        if re.split(r"[\s_/(\[]", _bare(title))[-1] == _bare(unit)
        else f"{title} {unit}".strip()
    )


def _bare(unit: str) -> str:
    return unit.strip(" _/()[]").casefold()


def _choose(header: Sequence[str]) -> dict[str, tuple[int, float]] | None:
    """The place and unit of the frequency, and of the delay or else the phase or else I and Q."""
    found: dict[str, list[tuple[int, str]]] = {name: [] for name in _NAMES}
    for place, title in enumerate(header):
        for name, pattern in _NAMES.items():
            if match := re.fullmatch(rf"(?:{pattern})([\s_/(\[].*)?", title, re.IGNORECASE):
                found[name].append((place, _bare(match[1] or "")))
    for names in (("frequency", "delay"), ("frequency", "phase"), ("frequency", "I", "Q")):
        if all(found[name] for name in names):
            return {name: _column(name, found[name], header) for name in names}
    return None


def _column(name: str, found: list[tuple[int, str]], header: Sequence[str]) -> tuple[int, float]:
    units = _UNITS.get(name, {})
    known = [(place, unit) for place, unit in found if not unit or not units or unit in units]
    if not known:
        problem = f"cannot use the unit of `{header[found[0][0]][:40]}`"
        raise InputError(f"{problem}. Choose from {', '.join(units)}")
    if len(known) > 1:
        raise InputError(f"has {len(known)} columns for {name}. Keep one")
    return known[0][0], units.get(known[0][1], 1.0)


def _phase_steps(data: dict[str, Floats]) -> Floats:
    f = data["frequency"]
    if not np.diff(f).all():
        raise InputError(f"repeats {f[np.argmin(np.diff(f))] / 1e9:g} GHz. Give one sweep")
    phase = data["phase"] if "phase" in data else np.arctan2(data["Q"], data["I"])
    steps = np.diff(phase)
    if np.ptp(phase) > 2.001 * np.pi:  # It is unwrapped already.
        if np.ptp(phase) < 360.1 and steps.max() > 0 > steps.min() and abs(steps).max() > 180:
            raise InputError("has phases that wrap at 360. Name their column phase_deg")
        return steps
    steps = np.diff(np.unwrap(phase))
    if np.mean(steep := abs(steps) > _STEEPEST) > 0.01:
        raise InputError(
            f"has a phase that jumps by nearly half a turn after {f[np.argmax(steep)] / 1e9:g} "
            "GHz: it is undersampled or too noisy. Use closer frequencies, or give the delays"
        )
    return steps


def _slope(f: Floats, steps: Floats, convention: Convention, smoothing: int | None) -> Floats:
    from scipy.interpolate import CubicSpline
    from scipy.signal import savgol_filter

    if np.median(steps) <= 0:
        other = "exp(+iwt)" if convention == "exp(-iwt)" else "exp(-iwt)"
        raise InputError(
            "gives negative delays. Its phase has the opposite sign convention: set "
            f'convention = "{other}". Or else it is undersampled, and needs closer frequencies'
        )
    omega, phase = 2 * np.pi * f, np.append(0, steps.cumsum())
    if smoothing is None and len(f) > 20:
        # Third differences of the phase have 20 times the variance of its noise.
        rough = np.diff(steps / np.diff(omega), 2) * np.diff(omega)[1:-1]
        noise = np.median(abs(rough)) / (0.6745 * 20**0.5)
        smoothing = int(
            min((12 * (noise / (_NOISE * np.median(steps))) ** 2) ** (1 / 3), len(f) / 10)
        )
    window = min(smoothing or 1, len(f) - 1) | 1
    if window == 1:  # of high order, since the first delays place the whole profile
        return np.asarray(CubicSpline(omega, phase)(omega, 1))
    if window == 3:
        return np.asarray(np.gradient(phase, omega, edge_order=2))
    rise, run = savgol_filter([phase, omega - omega[0]], window, 1, deriv=1)
    return np.asarray(rise / run)
