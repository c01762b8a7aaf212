"""What the members of an ensemble have given so far. A run without turbulence has one member."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Floats
from alfven.models.full_wave.reflectometry.detector import Detector, Echo
from alfven.models.full_wave.results import heating
from alfven.models.full_wave.setup.subdomain import MEMBERS
from alfven.models.full_wave.step.fields import Fields
from alfven.output.arrays import Array, Chunk, Reader, Unit, chunks_of
from alfven.parallel.grid import ProcessGrid

Records = tuple[list[Array], Iterator[Chunk], dict[str, Any]]
Labelled = dict[str, tuple[Mapping[str, Any], NDArray[Any]]]
"""The axes and the values of arrays, by name."""


class Ensemble:
    """The members' results, the same on all ranks. Its methods are collective."""

    def __init__(self, fields: Fields, detector: Detector, grid: ProcessGrid) -> None:
        self._fields, self._detector, self._grid, self._plan = fields, detector, grid, fields.plan
        self._shape = len(self._plan.case.apertures), len(self._plan.frequencies)
        self._echoes = np.zeros((len(Echo._fields), self._plan.members, *self._shape))
        self._sums = {name: np.zeros(size) for name, size in heating.sizes(self._plan).items()}
        self._done = self._tallied = 0

    def record(self, round_number: int, samples: int, with_maps: bool) -> None:
        """Add the results of a round. Groups beyond the last member have repeated it."""
        plan, fields = self._plan, self._fields
        tally = heating.Heating(fields).tally() if with_maps and plan.maps else {}
        tally = {name: fields.comm.allreduce(values) for name, values in tally.items()}
        outcomes = self._grid.along(MEMBERS).allgather((self._detector.echo(samples), tally))
        members = range(round_number * plan.groups, plan.members)
        for member, (echo, sums) in zip(members, outcomes, strict=False):
            self._echoes[:, member] = echo
            self._done, self._tallied = member + 1, self._tallied + bool(sums)
            for name, values in sums.items():
                self._sums[name] += values

    def findings(self, samples: int) -> Records:
        """The results for a snapshot. During the first member, what it has heard so far."""
        if not samples and not self._done:
            return [], iter(()), {"realisations": 0}
        plan, detector = self._plan, self._detector
        echoes: Floats = self._echoes[:, : self._done]
        if not self._done:
            echoes = np.array(detector.echo(samples))[:, None]
        receivers = np.arange(self._shape[0], dtype=float)
        axes = {"realisation": np.arange(echoes.shape[1], dtype=float), "receiver": receivers}
        axes["frequency"] = plan.frequencies
        values: Labelled = {name: (axes, echoes[n]) for n, name in enumerate(Echo._fields)}
        if samples:
            iq, trace = detector.iq(samples), {"receiver": receivers, "sample": samples}
            values |= {"signal_i": (trace, iq.real), "signal_q": (trace, iq.imag)}
        attributes: dict[str, Any] = {"realisations": self._done, "sample_time": detector.time[0]}
        if self._tallied:
            attributes["power"] = {n: (v / self._tallied).tolist() for n, v in self._sums.items()}
        return (*self._declared(values), attributes)

    def state(self) -> Records:
        echoes = self._echoes[:, : max(self._done, 1)]
        axes = dict(zip(("quantity", "member", "receiver", "frequency"), echoes.shape, strict=True))
        sums = {name: values.tolist() for name, values in self._sums.items()}
        attributes = {"done": self._done, "tallied": self._tallied, "sums": sums}
        return (*self._declared({"echoes": (axes, echoes)}), attributes)

    def restore(self, stored: Reader) -> None:
        saved = stored.attributes
        self._done, self._tallied = saved["done"], saved["tallied"]
        echoes = self._echoes[:, : self._done]
        echoes[:] = stored.read("echoes", [0, 0, 0, 0], echoes.shape)
        for name, values in self._sums.items():
            values[:] = np.reshape(saved["sums"][name], values.shape)

    def _declared(self, values: Labelled) -> tuple[list[Array], Iterator[Chunk]]:
        arrays = [
            Array(name, axes, unit=Unit(dimension={"T": 1} if name.endswith("delay") else {}))
            for name, (axes, _) in values.items()
        ]
        written = values.items() if self._grid.comm.rank == 0 else ()
        return arrays, itertools.chain(*(chunks_of(name, one) for name, (_, one) in written))
