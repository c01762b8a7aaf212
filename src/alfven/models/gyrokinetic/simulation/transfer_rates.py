"""The transfer of free energy and the balance of each mode, at one time."""

from collections.abc import Iterator

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.results import diagnostics
from alfven.models.gyrokinetic.setup.scales import TransferLayout
from alfven.models.gyrokinetic.setup.subdomain import Subdomain
from alfven.native import core


def local_rates(subdomain: Subdomain, layout: TransferLayout) -> Iterator[tuple[str, Floats]]:
    """This rank's share of each of the layout's arrays, with zeros elsewhere. Collective."""
    tube, half = subdomain.tube, len(layout.grids.kx) // 2

    def placed(values: Floats, rows: slice = tube.ky.owned, count: int = tube.ky.total) -> Floats:
        whole = np.zeros((tube.share.species.total, count, tube.nkx))
        whole[tube.share.species.owned, rows] = values
        return whole

    def gain(parts: Floats, of_x: Floats, of_g: Floats) -> Floats:
        advection = core.gyrokinetic.Advection(parts=parts.tolist(), of_x=of_x, of_g=of_g)
        return np.asarray(subdomain.solver.transfer(advection))

    budget = dict(zip(diagnostics.BUDGET, np.moveaxis(subdomain.budgets(), -1, 0), strict=True))
    rest = budget["free_energy_rate"]
    for name in ("drive", "collisional_dissipation", "numerical_dissipation"):
        rest = rest - budget[name]
        yield f"mode_{name}", placed(budget[name])
    yield "mode_link_transfer", placed(rest)

    everything = np.ones((tube.ky.count, tube.nkx))
    for part, alone in zip(layout.parts, np.eye(3), strict=False):
        yield f"transfer_{part}", placed(gain(alone, everything, everything))

    scales = [modes[tube.ky.owned].astype(float) for modes in layout.scales.values()]
    for p, q in layout.pairs:
        orders = [gain(np.ones(3), scales[x], scales[g]) for x, g in sorted({(p, q), (q, p)})]
        yield f"transfer_from_{p}_{q}", placed(np.mean(orders, axis=0))

    if places := [[ky, half + kx] for kx, ky in layout.keys.triads]:
        for index, by_part in enumerate(subdomain.solver.triads(places)):
            for part, values in zip(layout.parts, by_part, strict=False):
                yield f"triad_{index}_{part}", placed(values, slice(None), len(layout.py))
