"""The results of an eigenvalue run: each mode with its errors, kind and quasilinear weights."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.modes.columns import (
    EIGENVALUE,
    KINDS,
    PARITIES,
    TRACER,
    column_names,
    weight_names,
)
from alfven.models.gyrokinetic.results.flux_ratios import ratio_name, whole_heat_flux
from alfven.models.gyrokinetic.results.other_units import with_other_units
from alfven.models.gyrokinetic.results.radii import together
from alfven.models.protocol import Results
from alfven.numerics.timeseries import with_error

if TYPE_CHECKING:
    from alfven.output.run import Run

Record = dict[str, float]
LABELS = {"ky": "ky rho", "ballooning_angle": "ballooning angle", "mode_number": "mode number"}
UNSOLVED = "unsolved"


def last_records(case: GyrokineticCase, run: Run) -> list[Record]:
    """The history's last row, by mode."""
    last = run.plain_history.isel(time=-1)
    axes = last.axes("branch")
    labels = np.meshgrid(*(last[axis] for axis in axes), indexing="ij")
    columns = dict(zip(axes, labels, strict=True))
    columns |= {name: last[name] for name in (*column_names(case), "branch")}
    rows = zip(*(column.ravel().tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _values(case: GyrokineticCase, record: Record) -> dict[str, Any]:
    solved = not math.isnan(record["kind"])
    values: dict[str, Any] = {
        name: record[name] for name in ("radius", *LABELS, *EIGENVALUE) if name in record
    }
    values |= {
        "converged": record["converged"] > 0,
        "mode": KINDS[int(record["kind"])] if solved else UNSOLVED,
        "parity": PARITIES[int(record["parity"]) if solved else 0],
    }
    for name in filter(record.__contains__, ("mode_number", "branch", "turns")):
        values[name] = int(np.nan_to_num(record[name]))
    if values["mode"] == KINDS[0]:
        values["frequency_error"] = math.nan
    heat = whole_heat_flux(case, record)
    for name, (_, species, *_) in weight_names(case).items():
        weight = record[name] / (1 if case.species[species].density else TRACER)
        values[name.replace("_ky", "_weight", 1)] = weight
        values[name.replace("_ky", "_ratio", 1)] = weight / heat
    return values


def _cells(case: GyrokineticCase, mode: dict[str, Any]) -> dict[str, str]:
    cells = {title: f"{mode[name]:g}" for name, title in LABELS.items() if name in mode}
    grows = mode["mode"] not in (KINDS[0], UNSOLVED)
    cells["growth rate (v0/R)"] = with_error(mode["growth_rate"], mode["growth_rate_error"])
    if mode["mode"] == KINDS[0]:
        cells["growth rate (v0/R)"] = f"< {mode['growth_rate_error']:.2g}"
    details = {
        "frequency (v0/R)": with_error(mode["frequency"], mode["frequency_error"]),
        "mode": mode["mode"],
        "direction": "ion" if mode["frequency"] < 0 else "electron",
        "parity": mode["parity"],
        "turns": str(mode["turns"]),
    }
    if case.has_rotation:
        ratio = sum(
            mode[ratio_name("momentum_flux", one.name)] for one in case.species if one.density
        )
        details["momentum / heat flux"] = f"{ratio:.3g}"
    cells |= {title: text if grows or title == "mode" else "" for title, text in details.items()}
    return cells | {"converged": "yes" if mode["converged"] else "no"}


def mode_results(case: GyrokineticCase, records: list[Record]) -> Results:
    count = len(records) // len(case.surfaces)
    parts = [
        with_other_units(surface, _of_a_surface(surface, records[place * count :][:count]))
        for place, surface in enumerate(case.surfaces)
    ]
    return together(case.radii, parts) if case.radii else parts[0]


def _of_a_surface(case: GyrokineticCase, records: list[Record]) -> Results:
    modes = [_values(case, record) for record in records]
    values = {name: [mode[name] for mode in modes] for name in modes[0]}
    rows = [_cells(case, mode) for mode in modes]
    table = [list(rows[0]), *(list(row.values()) for row in rows)]
    return Results(values, table, list(_warnings(case, records)))


def _place(record: Record) -> str:
    place = f"{record['ky']:g}"
    if "ballooning_angle" in record:
        place += f" at angle {record['ballooning_angle']:g}"
    return place + (f" (mode {record['mode_number']:g})" if "mode_number" in record else "")


def _warnings(case: GyrokineticCase, records: list[Record]) -> Iterator[str]:
    unsolved, spoiled, costly = [], [], []
    for record in (record for record in records if not record["converged"] > 0):
        own = complex(record["frequency"], record["growth_rate"])
        if math.isnan(record["kind"]):
            unsolved.append(record)
        elif case.fixed_grid_keys and _is_spoiled(record, own):
            spoiled.append(record)
        else:
            costly.append(record)
    if unsolved:
        yield f"{len(unsolved)} of {len(records)} modes are not solved yet. Go on with --restart"
    if spoiled:
        refined = (
            f"{one['refined_growth_rate']:.3g} and {one['refined_frequency']:.3g}"
            for one in spoiled
        )
        yield (
            f"ky = {', '.join(map(_place, spoiled))} has not converged on the case's own grid. A "
            f"refined one has the growth rate and frequency {'; '.join(refined)}. "
            f"Leave out {', '.join(case.fixed_grid_keys)}"
        )
    if costly:
        yield (
            f"at ky = {', '.join(map(_place, costly))} the mode has not converged to "
            f"{case.tolerance:.2%} within the limits on its grid and work, so see its errors. "
            "A lower linear.tolerance, down to 0.005, allows more work but no larger grid"
        )


def _is_spoiled(record: Record, own: complex) -> bool:
    """Whether most of an error is the distance from the refined mode."""
    return (
        abs(own.imag - record["refined_growth_rate"]) > record["growth_rate_error"] / 2
        or abs(own.real - record["refined_frequency"]) > record["frequency_error"] / 2
    )
