"""`alfven plan`: what a run would cost, without running it."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import brentq

from alfven.bench.ceilings import this_machine
from alfven.bench.formulas import efficiency
from alfven.bench.machine import Machine, load_machine
from alfven.bench.plan_tables import parts
from alfven.bench.prediction import LATENCY, LINK_BANDWIDTH, Job, Prediction, Traffic, predict
from alfven.bench.study import Study, Values, counted, duration, require_counts
from alfven.bench.torus import parse_torus, rank_file
from alfven.case.overrides import Overrides
from alfven.case.schema import Case
from alfven.driver.cost import estimate
from alfven.driver.load import Source, load
from alfven.errors import InputError
from alfven.models.cost import Estimate
from alfven.models.protocol import deferred
from alfven.output.files import format_bytes
from alfven.parallel.mapping import segmented_mapping


@dataclass(frozen=True)
class Plan:
    case: Case
    machine: Machine
    job: Job
    cost: Estimate
    step: Prediction

    @classmethod
    def of(cls, case: Case, machine: Machine, job: Job) -> Plan:
        cost = estimate(case, job.ranks, job.threads, machine.vector_width)
        if job.torus:
            layout = list(cost.layout.values()) or [job.ranks]
            job = replace(job, places=segmented_mapping(layout, job.torus))
        return cls(case, machine, job, cost, predict(cost, machine, job))

    @property
    def seconds(self) -> float:
        return self.step.seconds(self.case.parallel.overlap)

    @property
    def cores(self) -> int:
        """That the job is charged for."""
        return self.job.nodes * self.machine.cores

    def slowed(self, factor: float) -> Plan:
        phases = {name: factor * seconds for name, seconds in self.step.phases.items()}
        return replace(self, step=replace(self.step, phases=phases))


def plan_run(
    case: Source,
    nodes: int | None = None,
    *,
    overrides: Overrides | None = None,
    machine: str | os.PathLike[str] | None = None,
    torus: str | Sequence[int] | None = None,
    ranks: int | None = None,
    threads: int | None = None,
    steps: int | None = None,
    calibrate: str | None = None,
) -> Study:
    """With the options of `alfven plan`. By default the machine is this one, as measured."""
    require_counts(nodes=nodes, ranks=ranks, threads=threads)
    case = load(case, overrides)
    case = case if steps is None else load(case, {"last_step": steps})
    shape = parse_torus(torus) if isinstance(torus, str) else torus or case.parallel.torus
    require_counts(torus=shape)
    nodes = math.prod(shape or [1]) if nodes is None else nodes
    if shape and math.prod(shape) != nodes:
        problem = f"has {math.prod(shape):,} nodes, and --nodes is {nodes:,}"
        raise InputError(problem, "--torus" if torus else "parallel.torus")
    known = _parse_calibration(calibrate) if calibrate is not None else None
    described = this_machine() if machine is None else load_machine(machine)
    plan = Plan.of(case, described, _job(case, described, nodes, ranks, threads, shape))
    values: Values = {}
    if known:
        factor, values["calibration"] = _calibrate(plan, *known)
        plan = plan.slowed(factor)
        reference = values["calibration"]
        values["efficiency"] = efficiency(
            reference["cores"], reference["seconds"], plan.cores, plan.seconds
        )
    values = _values(plan) | values
    files = {}
    if shape:
        values["mapping"] = _mappings(plan)
        files[f"ranks-{'x'.join(map(str, shape))}.txt"] = rank_file(plan.job.node_of, shape)
    draw = partial(deferred("alfven.bench.figures", "plan"), values)
    return Study("plan", values, list(parts(values)), draw, list(_warnings(plan)), files)


def _job(
    case: Case,
    machine: Machine,
    nodes: int,
    ranks: int | None,
    threads: int | None,
    torus: Sequence[int] | None,
) -> Job:
    if ranks is None and case.parallel.ranks:
        ranks = math.prod(case.parallel.ranks.values())
    ranks = ranks or nodes * (max(machine.cores // threads, 1) if threads else machine.ranks)
    if ranks % nodes:
        problem = f"{counted(ranks, 'rank')} cannot fill {nodes:,} nodes evenly"
        raise InputError(f"{problem}. Change --nodes, or --ranks and parallel.ranks")
    return Job(nodes, ranks, threads or max(machine.cores * nodes // ranks, 1), torus)


def _parse_calibration(text: str) -> tuple[list[int], float]:
    nodes, _, seconds = text.partition("=")
    try:
        if 0 < float(seconds) < 1e9:
            return parse_torus(nodes, "--calibrate"), float(seconds)
    except ValueError:
        pass
    cure = "as in 64=0.35, or with a torus 4x4x4=0.35"
    raise InputError(
        f'must be nodes and the seconds of a step there, {cure}, not "{text}"', "--calibrate"
    )


def _calibrate(plan: Plan, shape: list[int], seconds: float) -> tuple[float, Values]:
    """The factor on all computation that gives a measured step. The messages stay as they are."""
    case, nodes = plan.case, math.prod(shape)
    job = Job(
        nodes, nodes * plan.job.ranks_on_a_node, plan.job.threads, shape if shape[1:] else None
    )
    layout = dict(case.parallel.ranks)
    if layout:
        first = next(axis for axis in plan.cost.layout if axis in layout)
        layout[first], left = divmod(layout[first] * job.ranks, plan.job.ranks)
        if left or not layout[first]:
            problem = f"parallel.ranks.{first} cannot be scaled to {nodes:,} nodes"
            raise InputError(
                f"{problem}. Give other nodes, or leave the ranks to alfven", "--calibrate"
            )
    known = Plan.of(
        load(case, {"parallel.ranks": layout, "parallel.torus": None}), plan.machine, job
    )
    if not known.step.computation:
        raise InputError("has no meaning for a case that simulates nothing", "--calibrate")
    if (least := known.slowed(0).seconds) >= seconds:
        problem = f"the messages alone take {duration(least)} on this machine"
        raise InputError(f"{problem}. Check the seconds, and the machine's network", "--calibrate")
    most = 2 * seconds / known.step.computation
    factor = float(brentq(lambda factor: known.slowed(factor).seconds - seconds, 0, most))
    found = {"nodes": nodes, "cores": known.cores, "layout": dict(known.cost.layout)}
    return factor, found | {"seconds": seconds, "factor": factor}


def _message(traffic: Traffic) -> Values:
    busiest = traffic.bytes.argmax()
    return {
        "number": traffic.number.sum(),
        "bytes": traffic.bytes.sum(),
        "busiest_rank": {"number": traffic.number[busiest], "bytes": traffic.bytes[busiest]},
        "sizes": [{"bytes": size, "number": n} for size, n in sorted(traffic.sizes.items())],
        "sizes_follow_the_solution": traffic.typical,
        "reduction_over": traffic.group if traffic.group > 1 else None,
        "overlaps": list(traffic.behind),
        "seconds": traffic.cpu_seconds + traffic.network_seconds,
    }


def _values(plan: Plan) -> Values:
    job, cost, step = plan.job, plan.cost, plan.step
    return {
        "prediction": True,
        "case": plan.case.origin.label or plan.case.model,
        "machine": plan.machine.model_dump(exclude_none=True),
        "nodes": job.nodes,
        "ranks": job.ranks,
        "threads": job.threads,
        "cores": plan.cores,
        "layout": dict(cost.layout),
        "unit": cost.unit,
        "units": cost.units,
        "memory_per_rank_bytes": round(step.rank_bytes),
        "case_memory_per_rank_bytes": round(cost.memory_bytes / job.ranks),
        "assumed_counts": dict(cost.counts),
        "messages": {name: _message(traffic) for name, traffic in step.traffic.items()},
        "phases": step.phases,
        "seconds_per_step": plan.seconds,
        "seconds_per_step_with_overlap": step.overlapped,
        "seconds_per_step_without_overlap": step.sequential,
        "steps": cost.steps,
        "core_hours": cost.steps * plan.seconds * plan.cores / 3600,
    }


def _mappings(plan: Plan) -> Values:
    default = predict(plan.cost, plan.machine, replace(plan.job, places=None))
    found = {}
    for label, step in (
        ("segmented", plan.step),
        ("default", replace(default, phases=plan.step.phases)),
    ):
        links = {name: traffic.links for name, traffic in step.traffic.items() if traffic.links}
        loads = {name: some.loads() for name, some in links.items()}
        every = sum(loads.values(), np.zeros(1))
        found[label] = {
            "messages": {
                name: {
                    "mean_hops": some.mean_hops,
                    "most_hops": some.most_hops,
                    "busiest_link_bytes": loads[name].max(),
                }
                for name, some in links.items()
            },
            "busiest_link_bytes": every.max(),
            "mean_link_bytes": every.mean(),
            "seconds_per_step": replace(plan, step=step).seconds,
        }
    return found


def _warnings(plan: Plan) -> Iterator[str]:
    job, machine = plan.job, plan.machine
    yield from plan.cost.warnings
    if (needed := plan.step.rank_bytes * job.ranks_on_a_node) > machine.memory:
        has = format_bytes(machine.memory)
        yield f"a node needs {format_bytes(needed)} and has {has}. Add nodes"
    if job.ranks_on_a_node * job.threads > machine.cores:
        yield f"a node has only {counted(machine.cores, 'core')}, so threads would share them"
    if job.nodes > 1 and None in (machine.latency, machine.link_bandwidth):
        yield (
            f"the network is not known, and is taken to have {duration(LATENCY)} and "
            f"{format_bytes(LINK_BANDWIDTH)}/s. Describe it with --machine"
        )
    if np.count_nonzero(np.diff(job.node_of)) >= job.nodes:
        yield (
            "alfven numbers a node's ranks in a row, which would undo this rank file. "
            "Set parallel.torus in the case instead"
        )
