"""Every measurement, in a SQLite file of the user's."""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from alfven.bench.study import Study
from alfven.case.schema import Case
from alfven.driver.provenance import provenance
from alfven.errors import AlfvenError, RunError
from alfven.output.summary import as_json
from alfven.parallel import machine

FORMAT = 1
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS studies (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, command TEXT NOT NULL, "commit" TEXT NOT NULL,
    machine TEXT NOT NULL, host TEXT NOT NULL, "case" TEXT NOT NULL, digest TEXT NOT NULL,
    result TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS metrics (
    study INTEGER NOT NULL REFERENCES studies, name TEXT NOT NULL, value REAL NOT NULL,
    noise REAL NOT NULL, unit TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
"""


class Metric(NamedTuple):
    name: str
    value: float
    noise: float = 0.0
    """The standard deviation of its repeats."""
    unit: str = "s"
    """One that ends in "/s" is a rate, which is better the higher it is."""


def location() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")  # noqa: PTH111
    return Path(os.environ.get("ALFVEN_HISTORY") or Path(data, "alfven", "history.sqlite"))


def this_machine() -> str:
    """What must be the same for measurements to be compared. A cluster's nodes share it."""
    lanes = provenance()["vector_width"]
    return f"{machine.cpu_name()}, {machine.usable_cores()} cores, vectors of {lanes}"


def digest_of(case: Case) -> str:
    """Of what decides the time of a step."""
    text = case.model_dump_json(exclude={"title", "last_step", "output", "checkpoint"})
    return hashlib.sha256(text.encode()).hexdigest()[:12]


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    path = location()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=10)) as database, database:
            database.row_factory = sqlite3.Row
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise sqlite3.Error(f"it has format {version}, and this alfven reads {FORMAT}")
            if version < FORMAT:
                database.executescript(_SCHEMA)
            yield database
    except (sqlite3.Error, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        problem = f"{path}: the history cannot be used: {cause}"
        raise RunError(f"{problem}. Set ALFVEN_HISTORY to another file") from None


def record(
    study: Study,
    metrics: Sequence[Metric],
    case: Case | None = None,
    *,
    label: str | None = None,
    place: dict[str, str] | None = None,
) -> None:
    """`place` is that of `here`, where the measurement ran. A failure becomes a warning."""
    label = label or (case and case.origin.label) or ""
    row = {
        **(place or here()),
        "command": study.name,
        "case": label.encode(errors="replace").decode(),
        "digest": digest_of(case) if case else "",
        "result": json.dumps(as_json(study.values)),
    }
    try:
        with _opened() as database:
            columns = ", ".join(f'"{name}"' for name in row)
            query = f"INSERT INTO studies ({columns}) VALUES ({', '.join('?' * len(row))})"
            number = database.execute(query, list(row.values())).lastrowid
            values = [(number, *metric) for metric in metrics]
            database.executemany("INSERT INTO metrics VALUES (?, ?, ?, ?, ?)", values)
    except AlfvenError as error:
        study.warnings.append(str(error))


def here() -> dict[str, str]:
    return {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "commit": provenance()["commit"],
        "machine": this_machine(),
        "host": os.uname().nodename,
    }


def measurements() -> list[dict[str, Any]]:
    """Each metric with the columns of its study, oldest first."""
    columns = 'id, time, command, "commit", machine, host, "case", digest, name, value, noise, unit'
    query = f"SELECT {columns} FROM metrics JOIN studies ON study = id ORDER BY id, metrics.rowid"
    if not location().exists():
        return []
    with _opened() as database:
        return list(map(dict, database.execute(query)))


def newest(*commands: str) -> dict[str, Any] | None:
    """The values of this machine's last study by the first of these commands that has made one."""
    if not location().exists():
        return None
    query = "SELECT result FROM studies WHERE command = ? AND machine = ? ORDER BY id DESC LIMIT 1"
    with _opened() as database:
        rows = (database.execute(query, (name, this_machine())).fetchone() for name in commands)
        return next((dict(json.loads(row[0])) for row in rows if row), None)
