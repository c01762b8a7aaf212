"""`alfven bench roofline`: each phase against the ceilings of arithmetic and of memory.

Williams, Waterman and Patterson, Commun. ACM 52(4), 65 (2009).
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from alfven.bench import history
from alfven.bench.ceilings import this_machine
from alfven.bench.history import Metric
from alfven.bench.machine import Machine
from alfven.bench.prediction import Job, bandwidth, core_flops, memory_traffic
from alfven.bench.probe import default_steps, time_steps
from alfven.bench.study import Rows, Study, Values, counted, duration, require_counts
from alfven.case.overrides import Overrides
from alfven.case.schema import Case
from alfven.driver.cost import estimate
from alfven.driver.load import Source, load
from alfven.errors import InputError
from alfven.models.cost import Work
from alfven.models.protocol import deferred
from alfven.models.registry import all_models
from alfven.output.files import format_bytes
from alfven.parallel.launcher import world

ALONE = {"parallel.ranks": None, "parallel.torus": None}


def against_ceilings(
    work: Work, traffic: float, seconds: float, peak: float, rate: float
) -> Values:
    """`traffic` is the bytes that reach the memory, at `rate`. `peak` is in double precision."""
    least = {"arithmetic": work.operations / (peak * (1 + work.single)), "memory": traffic / rate}
    bound = max(least, key=lambda name: least[name])
    return {
        "operations": work.operations,
        "bytes": work.bytes,
        "memory_bytes": traffic,
        "single_precision": work.single,
        "intensity": work.operations / (traffic or work.bytes),
        "flops": work.operations / seconds,
        "bandwidth": traffic / seconds,
        "bound": bound,
        "share_of_ceiling": least[bound] / seconds,
    }


def _measure(case: Case, machine: Machine, job: Job, steps: int | None, repeats: int) -> Values:
    cost = estimate(case, 1, job.threads)
    timing = time_steps(case, world(), job.threads, steps or default_steps(cost, job), repeats)
    work = cost.work({**cost.expected, **timing["counts"], "units": timing["units"]})
    ceilings = job.threads * core_flops(machine, job), bandwidth(machine, job)
    phases = {}
    for name, spread in timing["phases"].items():
        if seconds := spread["max"]:
            phases[name] = {"seconds": seconds, "noise": timing["phase_noise"][name]}
            if name in work and work[name].bytes:
                traffic = memory_traffic(work[name], machine, job, cost)
                phases[name] |= against_ceilings(work[name], traffic, seconds, *ceilings)
    least = sum(row.get("share_of_ceiling", 0) * row["seconds"] for row in phases.values())
    kept = "unit", "units", "timed_steps", "seconds_per_step", "noise", "counts", "oversubscribed"
    return {
        "case": case.origin.label,
        "model": case.model,
        **{key: timing[key] for key in kept},
        "fits_in_cache": cost.memory_bytes <= machine.cache,
        "share_of_ceiling": least / timing["seconds_per_step"],
        "phases": phases,
    }


def measure_roofline(
    case: Source | None = None,
    *,
    overrides: Overrides | None = None,
    threads: int = 1,
    steps: int | None = None,
    repeats: int = 3,
) -> Study:
    """On one rank. With no case, a typical one of each model."""
    require_counts(threads=threads, steps=steps, repeats=repeats)
    if case is None and overrides:
        raise InputError("needs a case to change. Name one", "--set")
    sources = (
        [(case, overrides)] if case else [m.timing_case for m in all_models() if m.timing_case]
    )
    cases = [load(load(*source), ALONE) for source in sources]
    machine, job = this_machine(), Job(1, 1, threads)
    values: Values = {
        "threads": threads,
        "peak_flops": threads * core_flops(machine, job),
        "bandwidth": bandwidth(machine, job),
        "cases": [_measure(one, machine, job, steps, repeats) for one in cases],
    }
    draw = partial(deferred("alfven.bench.figures", "roofline"), values)
    study = Study("roofline", values, list(_parts(values)), draw)
    if values["cases"][0]["oversubscribed"]:
        study.warnings.append("there are more threads than cores, so the times mean little")
        return study
    for one, found in zip(cases, values["cases"], strict=True):
        where = f"{counted(threads, 'thread')}, {counted(found['timed_steps'], 'step')}"
        metrics = [Metric(f"step, {where}", found["seconds_per_step"], found["noise"])]
        metrics += [
            Metric(f"{name}, {where}", row["seconds"], row["noise"])
            for name, row in found["phases"].items()
            if row["seconds"] > 0.02 * found["seconds_per_step"]
        ]
        history.record(study, metrics, one)
    return study


def _parts(values: Values) -> Iterator[str | Rows]:
    yield (
        f"Ceilings of {counted(values['threads'], 'thread')}: {values['peak_flops'] / 1e9:.3g} "
        f"Gflop/s, or twice that in single precision, and {format_bytes(values['bandwidth'])}/s\n"
    )
    for found in values["cases"]:
        step, cached = (
            found["seconds_per_step"],
            "; it fits in the cache, so only the peak bounds it" * found["fits_in_cache"],
        )
        yield (
            f"{found['case']}: {found['units']:,} {found['unit']}s, {duration(step)} a step, "
            f"{found['share_of_ceiling']:.0%} of its ceilings{cached}"
        )
        rows = [
            [
                "phase",
                "time",
                "of the step",
                "Mflop",
                "MB",
                "from memory",
                "flop/B",
                "Gflop/s",
                "GB/s",
                "bound by",
                "of ceiling",
            ]
        ]
        for name, row in found["phases"].items():
            cells = [name, duration(row["seconds"]), f"{row['seconds'] / step:.0%}"]
            if "bound" in row:
                scales = {
                    "operations": 1e6,
                    "bytes": 1e6,
                    "memory_bytes": 1e6,
                    "intensity": 1,
                    "flops": 1e9,
                    "bandwidth": 1e9,
                }
                cells += [f"{float(f'{row[key] / scale:.3g}'):g}" for key, scale in scales.items()]
                cells += [
                    row["bound"] + " (single)" * row["single_precision"],
                    f"{row['share_of_ceiling']:.0%}",
                ]
            rows += [cells] if "bound" in row or row["seconds"] > 0.005 * step else []
        yield rows
