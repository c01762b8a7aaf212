"""The figures of a run. Each is left out if the run has nothing for it yet."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.results.analysis import analyse, echoes_of
from alfven.models.full_wave.results.plots import maps, results, signals
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.protocol import Plot

if TYPE_CHECKING:
    from alfven.output.run import Run


def figures(case: WaveCase, run: Run) -> Iterator[Plot]:
    values = analyse(case, run).values
    if not case.is_measurement:
        plan, echoes = Plan(case), echoes_of(run)
        if echoes is not None:
            yield maps.field(plan, run, "power" in echoes.attrs)
            yield from signals.ensemble(plan, echoes)
        yield from signals.traces(plan, run, echoes is not None)
    for draw in (results.echo, results.profile, results.rotation, results.deposition, results.beam):
        yield from draw(case, values)
