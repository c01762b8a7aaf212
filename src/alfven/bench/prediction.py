"""The time and memory of a step on a machine, from a model's counts; see docs/plan.md."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from alfven.bench.machine import Machine
from alfven.bench.torus import Links
from alfven.driver.cost import PROGRAM_BYTES
from alfven.errors import InputError
from alfven.models.cost import Estimate, Work
from alfven.parallel.messages import Messages, Ranks

MOST_RANKS = 1 << 20
LATENCY, LINK_BANDWIDTH = 2e-6, 12.5e9
"""Of a network that the machine's description leaves out."""
UNMASKED = 0.1
"""The share of a network's time that a pipeline leaves in sight; see docs/cluster.md."""
COPIES = 4
"""Packing and unpacking each read and write a message."""


@dataclass(frozen=True)
class Job:
    nodes: int
    ranks: int
    threads: int
    torus: Sequence[int] | None = None
    places: Ranks | None = None
    """Of each rank, if the nodes are not filled in the order of the ranks."""

    def __post_init__(self) -> None:
        if self.ranks > MOST_RANKS:
            raise InputError(f"{self.ranks:,} ranks are too many: the limit is {MOST_RANKS:,}")

    @classmethod
    def filling(cls, machine: Machine, ranks: int, threads: int) -> Job:
        """On as many nodes as give each thread a core."""
        return cls(math.ceil(ranks / max(machine.cores // threads, 1)), ranks, threads)

    @property
    def ranks_on_a_node(self) -> int:
        return math.ceil(self.ranks / self.nodes)

    @property
    def node_of(self) -> Ranks:
        return (
            np.arange(self.ranks) if self.places is None else self.places
        ) // self.ranks_on_a_node


def bandwidth(machine: Machine, job: Job) -> float:
    """Of one rank."""
    whole = machine.node_bandwidth or machine.cores * machine.core_bandwidth
    return min(job.threads * machine.core_bandwidth, whole / job.ranks_on_a_node)


def core_flops(machine: Machine, job: Job) -> float:
    whole = machine.node_flops or machine.cores * machine.core_flops
    return min(machine.core_flops, whole / (job.ranks_on_a_node * job.threads))


def memory_traffic(work: Work, machine: Machine, job: Job, cost: Estimate) -> float:
    """The bytes of a phase that no cache can spare. One holds all of its arrays, or none."""
    cache, once = machine.cache / job.ranks_on_a_node, min(work.footprint or math.inf, work.bytes)
    if cost.memory_bytes / job.ranks <= cache:
        return 0.0
    return once if work.footprint and once <= cache else work.bytes


def _speed(machine: Machine, job: Job) -> float:
    ends = machine.speed, machine.node_speed or machine.speed
    return float(np.interp(job.ranks_on_a_node * job.threads, (1, max(machine.cores, 2)), ends))


def _seconds(work: Work, machine: Machine, job: Job, cost: Estimate) -> float:
    rate = core_flops(machine, job) * (1 + work.single) * work.efficiency * _speed(machine, job)
    arithmetic = work.operations / rate * (work.serial + (1 - work.serial) / job.threads)
    memory = memory_traffic(work, machine, job, cost) / bandwidth(machine, job)
    return math.hypot(arithmetic, memory)  # the two overlap, but not wholly


class Traffic:
    """The messages of one name, added up for each rank."""

    def __init__(self, machine: Machine, job: Job) -> None:
        self._machine, self._job, self._node_of = machine, job, job.node_of
        self.number, self.bytes, self._on_cpu, self._latency = np.zeros((4, job.ranks))
        self._leaving = np.zeros(job.nodes)
        self.links = Links(job.torus) if job.torus else None
        self.sizes: Counter[int] = Counter()
        """How many of each size all ranks send."""
        self.behind: tuple[str, ...] = ()
        self.typical, self.group = False, 1

    def add(self, some: Messages) -> None:
        machine, ranks = self._machine, self._job.ranks
        self.behind, self.typical, self.group = some.behind, some.typical, some.group
        self.number += np.bincount(some.source, some.number, ranks)
        self.bytes += np.bincount(some.source, some.number * some.size, ranks)
        sizes, which = np.unique(some.size.round(), return_inverse=True)
        self.sizes.update(dict(zip(map(int, sizes), np.bincount(which, some.number), strict=True)))

        # A reduction halves its buffer among ever nearer ranks, and gathers it back.
        rounds, volume = some.number, some.number * some.size
        if some.group > 1:
            rounds = rounds * math.ceil(math.log2(some.group)) * np.where(some.size > 2048, 2, 1)
            volume = volume * 2 * (1 - 1 / some.group)
        start, end = self._node_of[some.source], self._node_of[some.target]
        remote = start != end
        shared = rounds * machine.shared_latency + volume / machine.shared_bandwidth
        packing = COPIES * volume / bandwidth(machine, self._job) * (some.group == 1)
        self._on_cpu += np.bincount(some.source, shared * ~remote + packing, ranks)
        latency = LATENCY if machine.latency is None else machine.latency
        self._latency += np.bincount(some.source, rounds * latency * remote, ranks)
        self._leaving += np.bincount(start, volume * remote, self._job.nodes)
        if self.links:
            self.links.add(start, end, volume)

    @property
    def cpu_seconds(self) -> float:
        """Packing, and copying within a node."""
        return float(self._on_cpu.max())

    @property
    def network_seconds(self) -> float:
        size = self._leaving.max() / self._machine.links
        if self.links:
            size = max(size, self.links.loads().max())
        return float(self._latency.max() + size / (self._machine.link_bandwidth or LINK_BANDWIDTH))


@dataclass(frozen=True)
class Prediction:
    phases: dict[str, float]
    """Seconds of computation in a step."""
    traffic: dict[str, Traffic]
    rank_bytes: float
    """With the program's own."""
    exposed: dict[tuple[str, ...], float] = field(default_factory=dict)
    """Seconds on the network, by the phases that they can hide behind."""

    @property
    def computation(self) -> float:
        return sum(self.phases.values())

    @property
    def _on_cpu(self) -> float:
        return sum(traffic.cpu_seconds for traffic in self.traffic.values())

    @property
    def sequential(self) -> float:
        """Seconds of a step without overlap."""
        return self.computation + self._on_cpu + sum(self.exposed.values())

    @property
    def overlapped(self) -> float:
        seconds = self.computation + self._on_cpu
        for behind, network in self.exposed.items():
            cover = sum(self.phases.get(phase, 0) for phase in behind)
            seconds += max(network - cover, UNMASKED * network)
        return seconds

    def seconds(self, overlap: bool) -> float:
        return self.overlapped if overlap else self.sequential


def predict(cost: Estimate, machine: Machine, job: Job) -> Prediction:
    counts = cost.expected
    phases = {name: _seconds(w, machine, job, cost) for name, w in cost.work(counts).items()}
    traffic: dict[str, Traffic] = defaultdict(lambda: Traffic(machine, job))
    for some in cost.messages(counts) if job.ranks > 1 else ():
        if len(some.source):
            traffic[some.name].add(some)
    exposed: dict[tuple[str, ...], float] = defaultdict(float)
    for one in traffic.values():
        exposed[one.behind] += one.network_seconds
    return Prediction(phases, dict(traffic), PROGRAM_BYTES + cost.memory_bytes / job.ranks, exposed)
