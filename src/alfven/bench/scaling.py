"""`alfven bench scaling`: chooses the runs, and makes them here or writes Slurm scripts."""

from __future__ import annotations

import math
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from alfven.bench import points
from alfven.bench.ceilings import doubling
from alfven.bench.machine import guessed_machine
from alfven.bench.points import Listing, Point
from alfven.bench.prediction import MOST_RANKS, Job, predict
from alfven.bench.probe import default_steps, on_ranks, timed_cost
from alfven.bench.roofline import ALONE
from alfven.bench.scaling_results import collect_scaling
from alfven.bench.study import Study, counted, require_counts
from alfven.case.inputs import files_read
from alfven.case.overrides import Overrides
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.cost import estimate
from alfven.driver.load import Source, load
from alfven.driver.screen import Screen
from alfven.errors import AlfvenError, InputError, RunError, suggestion
from alfven.models.registry import find_model
from alfven.output.files import write_atomically
from alfven.parallel import machine

KINDS = ("strong", "weak", "layout")
MOST_CROWDING, MOST_POINTS = 8, 32


def _series(
    cores: Sequence[int], threads: int | None, node_cores: int, fixed: int
) -> dict[str, list[Point]]:
    """With no count of `threads`, one rank has them all."""
    strong = [Point(1, n // (threads or n), threads or n) for n in cores]
    teams = [n for n in range(1, min(fixed, node_cores) + 1) if fixed % n == 0]
    return {
        "strong": strong,
        "weak": [p._replace(size=p.cores // cores[0]) for p in strong if p.cores % cores[0] == 0],
        "layout": [Point(1, fixed // n, n) for n in teams],
    }


def _check(cores: Sequence[int], kinds: Collection[str], threads: int, most: int) -> None:
    if (unknown := next((kind for kind in kinds or [""] if kind not in KINDS), None)) is not None:
        raise InputError(f'no study is called "{unknown}". {suggestion(unknown, KINDS)}', "--only")
    if not 1 <= len(cores) <= MOST_POINTS or cores[0] < 1:
        raise InputError(f"must list from 1 to {MOST_POINTS} counts above 0", "--cores")
    if cores[-1] > most:
        cure = "" if most == MOST_RANKS else ". Write scripts for a cluster with --slurm"
        raise InputError(f"{cores[-1]:,} are too many: the limit is {most:,}{cure}", "--cores")
    if uneven := next((count for count in cores if count % threads), None):
        raise InputError(f"{uneven} cannot be divided into ranks of {threads} threads", "--cores")


def _case_of(case: Case, point: Point) -> Case:
    enlarged = find_model(case.model).enlarged
    if point.size > 1 and enlarged is None:
        raise InputError("this model has no way to make a case larger")
    larger = enlarged(case, point.size) if enlarged and point.size > 1 else {}
    return load(case, {**larger, "parallel.overlap": point.overlap})


class Prepared(NamedTuple):
    case: Case
    seconds: float
    """A guess of a step's."""


def _prepare(
    case: Case, wanted: Sequence[Point], cores: float
) -> tuple[dict[Point, Prepared], dict[str, str]]:
    """The points that can run, and why the others cannot.

    A point that has `cores` enough and messages to overlap gets a twin in which they do not.
    """
    ready, refused, left, node = {}, {}, list(dict.fromkeys(wanted)), guessed_machine()
    for point in left:
        try:
            sized = _case_of(case, point)
            job = Job.filling(node, point.ranks, point.threads)
            step = predict(estimate(sized, point.ranks, point.threads), node, job)
        except InputError as error:
            refused[point.name] = error.problem
            continue
        ready[point] = Prepared(sized, step.sequential)
        hides = any(one.behind for one in step.traffic.values())
        if hides and point.overlap and point.size == 1 and point.cores <= cores:
            left.append(point._replace(overlap=False))
    return ready, refused


def measure_scaling(
    case: Source,
    output: str | os.PathLike[str],
    *,
    overrides: Overrides | None = None,
    cores: Sequence[int] | None = None,
    threads: int | None = None,
    only: Collection[str] = KINDS,
    steps: int | None = None,
    repeats: int = 3,
    slurm: int | None = None,
    force: bool = False,
    quiet: bool = True,
) -> Study:
    """With `slurm`, the cores of a cluster's node, it only writes scripts."""
    require_counts(cores=cores, threads=threads, steps=steps, repeats=repeats, slurm=slurm)
    only = only.replace(",", " ").split() if isinstance(only, str) else only
    case, here = load(load(case, overrides), ALONE), machine.usable_cores()
    node_cores, team = slurm or here, threads or 1
    cores = sorted(set(cores or (team * n for n in doubling(max(node_cores // team, 2)))))
    _check(cores, only, team, MOST_RANKS if slurm else MOST_CROWDING * here)
    cost = timed_cost(case)
    split = bool(cost.layout) or threads is not None
    if slurm and (team if split else cores[-1]) > slurm:
        raise InputError(f"a rank cannot have more threads than a node's {slurm} cores", "--slurm")
    fixed = max((n for n in cores if slurm or n <= here), default=cores[0])
    every = _series(cores, team if split else None, node_cores, fixed)
    series = {kind: every[kind] for kind in KINDS if kind in only}

    wanted = [point for some in series.values() for point in some]
    ready, refused = _prepare(case, wanted, math.inf if slurm else here)
    if not ready:
        raise InputError(next(iter(refused.values())), file=case.origin.label)
    first = min(ready)
    job = Job.filling(guessed_machine(), first.ranks, first.threads)
    steps = steps or default_steps(estimate(case, job.ranks, job.threads), job)
    listing = Listing(
        case=case.origin.label or case.model, series=series, refused=refused, slurm=bool(slurm)
    )
    folder = points.make_room(Path(output), bool(slurm), force, files_read(case))
    points.write_list(folder, listing)
    write_atomically(folder / "case.toml", to_toml(case))
    for point, (sized, seconds) in ready.items():
        write_atomically(folder / f"{point.name}.toml", to_toml(sized))
        if slurm:
            length = repeats * (min(steps, cost.steps) + 1) * seconds
            script = points.slurm_script(
                point, point.arguments(folder, steps, repeats), slurm, length
            )
            write_atomically(folder / f"{point.name}.sh", script)
    if slurm:
        return _scripts_written(Path(output), list(ready), refused)

    for point in ready:
        Screen(not quiet).say(f"timing {point.name}", aside=True)
        try:
            on_ranks(point.ranks, point.arguments(folder, steps, repeats))
        except AlfvenError as error:
            listing.refused[point.name] = str(error).removeprefix(
                f"{folder.absolute() / point.name}.toml: "
            )
            points.write_list(folder, listing)
    if all(point.name in listing.refused for point in ready):
        raise RunError(f"no point could be timed: {listing.refused[first.name]}")
    return collect_scaling(output)


def _scripts_written(output: Path, written: Sequence[Point], refused: dict[str, str]) -> Study:
    write_atomically(submit := output / "submit.sh", points.SUBMIT)
    submit.chmod(0o755)
    rows = [
        ("script", "ranks", "threads"),
        *((f"{p.name}.sh", str(p.ranks), str(p.threads)) for p in written),
    ]
    advice = (
        f"Wrote {counted(len(written), 'script')}. Submit them with {submit}, and when they have "
        f"run: alfven bench scaling --collect {output}"
    )
    warnings = [f"{name} is left out: {reason}" for name, reason in refused.items()]
    return Study("scripts", {"points": [p.name for p in written]}, [rows, advice], None, warnings)
