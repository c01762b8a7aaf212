"""The transfer of free energy, averaged over the snapshots of the saturated window."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results.diagnostics import multiplicity
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.scales import BALANCE, TransferLayout
from alfven.models.protocol import Results
from alfven.numerics import timeseries

if TYPE_CHECKING:
    from alfven.output.plain import Plain
    from alfven.output.run import Run

LISTED_PARTNERS = 6


def _intervals(run: Run, since: float) -> Iterator[tuple[float, Plain]]:
    """From the last snapshot back, each with the time at which its mean begins.

    Those that overlap a later one, as after a finished run was extended, are passed over.
    """
    last, reached = None, np.inf
    for step in reversed(run.snapshot_steps):
        header = run.plain_snapshot(step, ()).attrs
        if not (record := header.get("transfer")):
            return
        if last and (record["keys"] != last["keys"] or record["since"] < since):
            return
        if header["time"] <= reached and not (last and record["since"] == header["time"]):
            last, reached = record, record["since"]
            yield reached, run.plain_snapshot(step, record["arrays"])


class MeanTransfer:
    """The mean over the snapshots that begin after a time, or the last snapshot if none does."""

    def __init__(self, case: GyrokineticCase, run: Run, since: float) -> None:
        self.layout = TransferLayout(Grids(case))
        self.window: list[float] = []
        """Empty if the last snapshot has not the transfer that the case asks for."""
        self.maps: dict[str, Floats] = {}
        """The snapshots' arrays, by name."""
        by_scale, total = [], 0.0
        for start, snapshot in _intervals(run, since):
            if snapshot.attrs["transfer"]["keys"] != self.layout.definition:
                break
            self.window = [start, self.window[1] if self.window else snapshot.attrs["time"]]
            total += (weight := snapshot.attrs["time"] - start or 1.0)
            for name, values in snapshot.items():
                self.maps[name] = self.maps.get(name, 0) + weight * values
            by_scale.append(self.between_scales(snapshot))
        self.maps = {name: values / total for name, values in self.maps.items()}
        self._by_scale = np.array(by_scale)

    def by_ky(self, values: Floats) -> Floats:
        """Summed over kx, with the conjugate modes."""
        return np.asarray(values.sum(axis=-1) * multiplicity(self.layout.grids.ky))

    def between_scales(self, maps: Mapping[str, Floats]) -> Floats:
        """J_K^PQ, as [species][K][P][Q]."""
        scales, species = self.layout.scales.values(), self.layout.grids.case.species
        transfer = np.zeros((len(species), *[len(scales)] * 3))
        for p, q in self.layout.pairs:
            for k, modes in enumerate(scales):
                gain = self.by_ky(maps[f"transfer_from_{p}_{q}"] * modes).sum(axis=-1)
                transfer[:, k, p, q] = transfer[:, k, q, p] = gain
        return transfer

    @property
    def scale_errors(self) -> Floats:
        """One standard error of `between_scales`, from the scatter of the snapshots."""
        return np.apply_along_axis(lambda one: timeseries.average(one).error, 0, self._by_scale)

    def total(self, name: str) -> Floats:
        """The sum over the fields of `transfer` or of a triad's array."""
        return np.asarray(sum(self.maps[f"{name}_{part}"] for part in self.layout.parts))


def with_transfer(case: GyrokineticCase, run: Run, results: Results) -> Results:
    mean = MeanTransfer(case, run, results.values["window"][0])
    if not mean.window:
        return results
    layout = mean.layout
    values: dict[str, Any] = {"window": mean.window, "ky": layout.grids.ky.tolist()}
    values["total"] = mean.by_ky(mean.total("transfer")).tolist()
    values |= {part: mean.by_ky(mean.maps[f"transfer_{part}"]).tolist() for part in layout.parts}
    values |= {name: mean.by_ky(mean.maps[f"mode_{name}"]).tolist() for name in BALANCE}
    if layout.scales:
        values["scales"] = list(layout.scales)
        values["between_scales"] = mean.between_scales(mean.maps).tolist()
        values["between_scales_error"] = mean.scale_errors.tolist()
    if layout.keys.triads:
        values["triads"] = [_triad(mean, index) for index in range(len(layout.keys.triads))]
    warnings = list(results.warnings)
    if layout.keys.boundaries and len(layout.scales) < len(layout.keys.boundaries) + 2:
        warnings.append(
            "output.transfer.boundaries leaves a scale with no mode of the grid, so the scales are "
            + ", ".join(layout.scales)
        )
    return replace(results, values=results.values | {"transfer": values}, warnings=warnings)


def _triad(mean: MeanTransfer, index: int) -> dict[str, Any]:
    """A chosen mode's gain by species, and the p of each species' strongest triads."""
    grids, transfer = mean.layout.grids, mean.total(f"triad_{index}")
    kx, ky = mode = mean.layout.keys.triads[index]
    strongest = []
    for values in transfer:
        order = np.argsort(-abs(values), axis=None, kind="stable")[:LISTED_PARTNERS]
        strongest.append(
            [
                {
                    "p": [int(x) - len(grids.kx) // 2, int(y) - grids.case.grid.nky],
                    "transfer": float(values[y, x]),
                }
                for y, x in zip(*np.unravel_index(order, values.shape), strict=True)
            ]
        )
    return {
        "mode": mode,
        "kx": kx * grids.kx_min,
        "ky": float(grids.ky[ky]),
        "total": transfer.sum(axis=(1, 2)).tolist(),
        "strongest": strongest,
    }
