"""summary.json: a run's status, results, timing and provenance."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.errors import InputError
from alfven.output.files import write_atomically

FORMAT = 1


def write_summary(path: Path, summary: Mapping[str, Any]) -> None:
    text = json.dumps(as_json({"format": FORMAT, **summary}), indent=1, allow_nan=False)
    write_atomically(path, text + "\n")


def read_summary(path: Path) -> dict[str, Any]:
    try:
        summary: dict[str, Any] = json.loads(path.read_bytes())
        version = summary["format"]
    except (FileNotFoundError, NotADirectoryError):
        problem = f"holds no run: there is no {path.name}. Give a directory that a run wrote"
        raise InputError(problem, file=str(path.parent)) from None
    except (ValueError, LookupError, TypeError):
        raise InputError("is damaged. --restart writes it again", file=str(path)) from None
    if version != FORMAT:
        problem = f"has format {version}, and this alfven reads format {FORMAT}. Upgrade alfven"
        raise InputError(problem, file=str(path))
    return summary


def as_json(value: Any) -> Any:
    """NumPy values as plain ones, and None for numbers that JSON cannot hold."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): as_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
