"""What the runs of a scaling study say, once some or all of them have ended."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from alfven.bench import history
from alfven.bench.formulas import amdahl_fraction, efficiency, masking_rate
from alfven.bench.history import Metric
from alfven.bench.points import Point, Timing, read_list
from alfven.bench.study import Rows, Study, Values, counted, duration
from alfven.driver.load import load
from alfven.errors import AlfvenError
from alfven.models.protocol import deferred
from alfven.output.files import write_atomically

WORTHWHILE = 0.7
"""The parallel efficiency down to which more cores are recommended."""
TITLES = {"strong": "Strong scaling", "weak": "Weak scaling", "layout": "Ranks against threads"}


def _result(folder: Path, point: Point) -> Values | None:
    with suppress(OSError, ValueError):
        return Timing.model_validate_json((folder / f"{point.name}.json").read_bytes()).model_dump()
    return None


def _row(folder: Path, point: Point, refused: dict[str, str]) -> Values:
    row: Values = {"name": point.name, **point._asdict(), "cores": point.cores}
    del row["overlap"]
    if (timing := _result(folder, point)) is None:
        damaged = (folder / f"{point.name}.json").exists()
        reason = "its result is damaged. Remove it" if damaged else "it has no result yet"
        return row | {"missing": refused.get(point.name, reason)}
    seconds = timing["seconds_per_step"]
    kept = "layout", "unit", "units", "timed_steps", "seconds_per_step", "noise", "load_imbalance"
    row |= {key: timing[key] for key in (*kept, "oversubscribed", "messages", "place")}
    row |= {
        "throughput": timing["units"] / seconds,
        "mpi_share": timing["mpi_seconds"]["mean"] / seconds,
    }
    row |= {"masking_rate": None, "masking_noise": None}
    twin = _result(folder, point._replace(overlap=False))
    if twin and (waiting := twin["mpi_seconds"]["mean"]) and not row["oversubscribed"]:
        row["masking_rate"] = masking_rate(twin["seconds_per_step"] - waiting, waiting, seconds)
        row["masking_noise"] = math.hypot(timing["noise"], twin["noise"]) / waiting
    return row


def _fair(rows: Sequence[Values]) -> list[Values]:
    return [row for row in rows if "missing" not in row and not row["oversubscribed"]]


def _add_efficiencies(rows: Sequence[Values]) -> None:
    """Throughput for each core, over that of the fastest of the smallest runs. For the same work
    this is equation 8."""
    if fair := _fair(rows):
        first = min(fair, key=lambda row: (row["cores"], -row["throughput"]))
        for row in fair:
            cost = row["seconds_per_step"] * first["units"] / row["units"]
            row["efficiency"] = efficiency(
                first["cores"], first["seconds_per_step"], row["cores"], cost
            )


def recommend(strong: Sequence[Values], layout: Sequence[Values]) -> Values | None:
    """The fastest layout, or one of fewer ranks that is as fast within the noise. It gives way to
    the largest worthwhile point of the strong scaling if its own cores are not worth having."""
    strong, layout = _fair(strong), _fair(layout)
    choice = None
    if layout:
        best = min(layout, key=lambda row: row["seconds_per_step"])
        alike = (
            row
            for row in layout
            if row["seconds_per_step"] - best["seconds_per_step"]
            <= math.hypot(row["noise"], best["noise"])
        )
        choice = min(alike, key=lambda row: row["ranks"])
    if strong:
        least = WORTHWHILE * strong[0]["throughput"] / strong[0]["cores"]
        if choice is None or choice["throughput"] / choice["cores"] < least:
            choice = [row for row in strong if row["throughput"] / row["cores"] >= least][-1]
    return choice and {
        key: choice[key] for key in ("ranks", "threads", "layout", "seconds_per_step")
    }


def collect_scaling(output: str | os.PathLike[str]) -> Study:
    """From the folder of a study. Results that the history lacks are added to it."""
    folder = Path(output, "points")
    listing = read_list(folder)
    series = {
        kind: [_row(folder, point, listing.refused) for point in some]
        for kind, some in listing.series.items()
    }
    for kinds in (["weak"], ["strong", "layout"]):
        _add_efficiencies([row for kind in kinds for row in series.get(kind, ())])
    strong = _fair(series.get("strong", ()))
    values = {
        "case": listing.case,
        **series,
        "amdahl_fraction": amdahl_fraction(
            [r["cores"] for r in strong], [r["seconds_per_step"] for r in strong]
        ),
        "recommended": recommend(series.get("strong", ()), series.get("layout", ())),
    }
    every = {row["name"]: row for rows in series.values() for row in rows}
    warnings = [
        f"{name} is left out: {row['missing']}" for name, row in every.items() if "missing" in row
    ]
    draw = partial(deferred("alfven.bench.figures", "scaling"), values)
    study = Study("scaling", values, list(_parts(values)), draw, warnings)
    try:
        _record(study, folder, _fair(list(every.values())))
    except AlfvenError as error:
        study.warnings.append(f"the history has not been brought up to date: {error}")
    return study


def _record(study: Study, folder: Path, rows: Sequence[Values]) -> None:
    done = (folder / "recorded").read_text().split() if (folder / "recorded").exists() else []
    if new := [row for row in rows if row["name"] not in done]:
        metrics = [
            Metric(
                f"step, {row['name']}, {counted(row['timed_steps'], 'step')}",
                row["seconds_per_step"],
                row["noise"],
            )
            for row in new
        ]
        widest = max(new, key=lambda row: row["threads"])["place"]
        history.record(
            study, metrics, load(folder / "case.toml"), label=study["case"], place=widest
        )
        write_atomically(folder / "recorded", "\n".join([*done, *(row["name"] for row in new)]))


def _cells(row: Values) -> list[str]:
    cells = [f"{row['cores']:,}", f"{row['ranks']:,} x {row['threads']}"]
    if "missing" in row:
        return [*cells, "", "no result"]
    masked = ""
    if row["masking_rate"] is not None:
        known = row["masking_noise"] < 0.25 and row["noise"] > 0
        masked = (
            f"{row['masking_rate']:.0%} +- {row['masking_noise']:.0%}" if known else "within noise"
        )
    return [
        *cells,
        f"{row['units']:,}",
        duration(row["seconds_per_step"])
        + f" +- {row['noise'] / row['seconds_per_step']:.0%}" * (row["noise"] > 0),
        f"{row['throughput'] / 1e6:.4g}",
        f"{row['mpi_share']:.1%}",
        f"{row['load_imbalance']:.3f}",
        "oversubscribed" if row["oversubscribed"] else f"{row['efficiency']:.1%}",
        masked,
    ]


def _parts(values: Values) -> Iterator[str | Rows]:
    for kind in (kind for kind in TITLES if kind in values):
        unit = next((row["unit"] for row in values[kind] if "unit" in row), "unit")
        header = "cores", "ranks x threads", f"{unit}s", "step", f"million {unit}s/s", "in MPI"
        yield f"{TITLES[kind]}: {values['case']}"
        yield [(*header, "imbalance", "efficiency", "masked"), *map(_cells, values[kind])]
    if (fraction := values["amdahl_fraction"]) is not None:
        digits = max(1, math.ceil(-math.log10(abs(1 - fraction) or 1)) - 2)
        above = ", which is better than ideal: caches, or noise" * (fraction > 1)
        above += ": more cores were slower" * (fraction < 0)
        yield f"Amdahl's parallel fraction: {fraction:.{digits}%}{above}"
    if best := values["recommended"]:
        yield f"Recommended: --ranks {best['ranks']} --threads {best['threads']}"
