"""The figures of a run."""

from collections.abc import Iterator

from alfven.models.hybrid_vlasov.keys.case import VlasovCase
from alfven.models.hybrid_vlasov.results.analysis import energy_ledger
from alfven.models.hybrid_vlasov.results.plots import histories, meshes, velocity_space, waves
from alfven.models.hybrid_vlasov.results.plots.view import View
from alfven.models.protocol import Plot
from alfven.output.run import Run


def figures(case: VlasovCase, run: Run) -> Iterator[Plot]:
    wanted, view = case.diagnostics, View(case, run)
    if wanted.mode:
        yield waves.mode(wanted.mode, run.plain_history)
    if wanted.spectrum and run.plain_history.sizes["time"] >= waves.FEWEST_ROWS:
        yield waves.dispersion(case, wanted.spectrum, run.plain_history)
    if run.snapshot_steps:
        yield from meshes.figures(view)
        yield from velocity_space.figures(view)
    if wanted.subsolar:
        yield histories.boundaries(run.plain_history)
    yield histories.energies(case, run.plain_history)
    if parts := energy_ledger(run.plain_history):
        yield histories.ledger(run.plain_history, parts)
    yield histories.mass_budget(case, run.plain_history)
