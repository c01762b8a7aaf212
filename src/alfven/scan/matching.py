"""Which of a scan's earlier runs each point keeps or continues.

A point is known by its case and the content of its input files, wherever those are now.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from alfven import checkpoint
from alfven.case.as_written import as_written
from alfven.case.inputs import input_digests, named_paths
from alfven.case.overrides import flattened
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.changes import Changes, earlier_keys, ends_sooner, limit_of
from alfven.driver.cost import estimate
from alfven.driver.earlier_defaults import ignores_units
from alfven.driver.load import load
from alfven.errors import InputError
from alfven.output.directory import Directory
from alfven.output.record import Record


class Wanted:
    """A point's case."""

    def __init__(self, case: Case) -> None:
        self.case, digests = case, input_digests(case)
        self.paths = {k: v for k, v in named_paths(case.model_dump()).items() if v in digests}
        self.inputs = {key: digests[path] for key, path in self.paths.items()}

    @cached_property
    def digest(self) -> str:
        """The digest of the case, which is its entry in the scan's index."""
        return _digest(to_toml(self.case), self.inputs)


class Earlier(NamedTuple):
    digest: str
    case_file: Path
    run: Directory


def match(
    wanted: Sequence[Wanted], earlier: Sequence[Earlier], varied: Collection[str]
) -> list[int]:
    """The number of each point's run. Those that are new follow the earlier ones."""
    exact = {one.digest: number for number, one in enumerate(earlier)}
    numbers = {
        one.digest: exact[one.digest]
        for one in wanted
        if one.digest in exact and _means_the_same(one, earlier[exact[one.digest]].run)
    }
    left = {one.digest: one for one in wanted if one.digest not in numbers}
    free = [number for number, one in enumerate(earlier) if numbers.get(one.digest) != number]
    by_inputs = {json.dumps(one.inputs): one for one in left.values()}
    stored: dict[str, dict[int, Case]] = defaultdict(dict)
    for number in free if left else ():
        for like in by_inputs.values():
            if case := _stored_case(earlier[number], like):
                stored[_identity(case, like.inputs)][number] = case
    for must_be_equal in (True, False):
        for digest, one in left.items():
            if digest not in numbers:
                alike = stored[_identity(one.case, one.inputs)]
                fitting = [
                    number
                    for number, case in alike.items()
                    if _limits(case) == _limits(one.case)
                    or (not must_be_equal and _extends(one.case, case, earlier[number].run, varied))
                ]
                if fitting := [n for n in fitting if _means_the_same(one, earlier[n].run)]:
                    ends = {n: list(map(limit_of, _limits(alike[n]).values())) for n in fitting}
                    numbers[digest] = max(fitting, key=ends.__getitem__)
                    del alike[numbers[digest]]
    new = (digest for digest in left if digest not in numbers)
    numbers |= {digest: number for number, digest in enumerate(list(new), len(earlier))}
    return [numbers[one.digest] for one in wanted]


def has_finished(record: Record, case: Case) -> bool:
    """Whether a run has come to this case's end, and not only to an earlier one."""
    if record.summary.get("status") != "finished":
        return False
    ran = earlier_keys(record)
    return not ran or all(ran.get(key) == value for key, value in _limits(case).items())


def _means_the_same(wanted: Wanted, run: Directory) -> bool:
    """Whether a run read its tables as this case would: not if it ignored units that now count."""
    if not wanted.inputs or not ignores_units(Record(run)):
        return True
    try:
        with as_written("continue"):
            estimate(load(wanted.case), 1)
    except InputError:
        return False
    return True


def _digest(text: str, inputs: dict[str, str]) -> str:
    return hashlib.sha256((text + json.dumps(inputs)).encode()).hexdigest()


def _stored_case(earlier: Earlier, like: Wanted) -> Case | None:
    """An earlier run's case, with this point's input files where their content is the same."""
    try:
        if _digest(earlier.case_file.read_text("utf-8"), like.inputs) == earlier.digest:
            return load(earlier.case_file, like.paths)
    except (OSError, UnicodeError, InputError):
        pass
    return None


def _limits(case: Case) -> dict[str, Any]:
    keys = flattened(case.model_dump())
    return {key: keys[key] for key in ("last_step", case.end_key) if key}


def _identity(case: Case, inputs: dict[str, str]) -> str:
    """What identifies a case, apart from where it ends."""
    keys = flattened(case.model_dump()) | inputs | dict.fromkeys(_limits(case))
    return json.dumps(keys, sort_keys=True)


def _extends(case: Case, before: Case, run: Directory, varied: Collection[str]) -> bool:
    """Whether the case continues an earlier run. Not if the scan varies the end itself."""
    old, new = _limits(before), _limits(case)
    changed: Changes = {k: {"from": old[k], "to": new[k]} for k in new if old[k] != new[k]}
    if ends_sooner(changed, case) or changed.keys() & set(varied):
        return False
    record = Record(run)
    is_spent = record.start.had_checkpoint or record.summary.get("status") == "finished"
    return bool(checkpoint.steps(run.checkpoints)) or not is_spent
