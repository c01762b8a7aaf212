"""A run that began before a default changed keeps the value that it began with."""

from collections.abc import Mapping
from typing import Any

from alfven.case.overrides import flattened
from alfven.case.schema import Case, has_default
from alfven.driver.changes import earlier_keys
from alfven.driver.load import load
from alfven.models.registry import find_model
from alfven.output.record import Record


def earlier_defaults(case: Case, record: Record) -> dict[str, Any]:
    """The defaults that the run in this directory began with, where they differ from today's.

    A summary has them under this name, unless version 0.1.0 wrote it.
    """
    if record.summary.get("model") != case.model:
        return {}
    if "earlier_defaults" in record.summary:
        return dict(record.summary["earlier_defaults"])
    return dict(find_model(case.model).earlier_defaults(case, earlier_keys(record)))


def ignores_units(record: Record) -> bool:
    """Whether version 0.1.0 began the run, and so took its tables as they are written."""
    summary = record.summary
    return bool(summary.get("tables_as_written", summary and "earlier_defaults" not in summary))


def with_defaults(case: Case, values: Mapping[str, Any]) -> Case:
    """The case with these values for the keys that it leaves to their defaults."""
    given = flattened(case.model_dump(exclude_none=True)).keys() - set(case.origin.chosen)
    left = {key: x for key, x in values.items() if key not in given or has_default(case, key)}
    return load(case, left) if left else case
