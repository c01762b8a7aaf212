"""The figures of a run."""

from collections.abc import Iterator

from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.results.plots import histories, maps, phase_space, profiles
from alfven.models.pic.results.plots.view import View
from alfven.models.protocol import Plot
from alfven.output.run import Run


def figures(case: PicCase, run: Run) -> Iterator[Plot]:
    view = View(case, run)
    if case.diagnostics.mode:
        yield histories.mode_amplitude(case, case.diagnostics.mode, run.plain_history)
    if case.diagnostics.sheets:
        yield histories.reconnected_flux(case, run.plain_history)
    if run.snapshot_steps and len(view.axes) == 1:
        yield from phase_space.figures(view, run.particle_steps)
        yield from profiles.figures(view)
    elif run.snapshot_steps:
        yield from maps.figures(view)
    yield histories.energies(case, run.plain_history)
    yield histories.energy_balance(case, run.plain_history)
