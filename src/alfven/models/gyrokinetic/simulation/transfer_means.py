"""The means of the transfer from one snapshot to the next, by the trapezoid rule."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.results import diagnostics
from alfven.models.gyrokinetic.setup.scales import TransferLayout
from alfven.models.gyrokinetic.simulation.flux_tube import FluxTube
from alfven.models.gyrokinetic.simulation.transfer_rates import local_rates
from alfven.output.arrays import Array, Dataset, Reader, chunks_of


class TransferMeans:
    """The methods are collective, and only the first rank holds any values."""

    def __init__(self, run: FluxTube) -> None:
        (self._subdomain,), self._comm = run.subdomains, run.comm
        self._reports_fields, self._layout = run.reports_fields, TransferLayout(run.grids)
        self.keys, self._arrays = self._layout.keys, self._layout.arrays()
        self._span: list[float] = []
        """The times of the first sample in the integrals and of the last, if there is any."""
        self._integrals: dict[str, Floats] = {}
        self._last: dict[str, Floats] = {}

    def begin(self, time: float) -> None:
        if not self._span:
            self.sample(time)

    def sample(self, time: float) -> None:
        first, before = self._span or (time, time)
        if self._span and time == before:
            return
        for name, share in local_rates(self._subdomain, self._layout):
            if (rate := self._summed(share)) is not None:
                area = (time - before) / 2 * (self._last.get(name, rate) + rate)
                self._integrals[name], self._last[name] = self._integrals.get(name, 0) + area, rate
        self._span = [first, time]

    def _summed(self, share: Floats) -> Floats | None:
        total = np.empty_like(share) if self._comm.rank == 0 else None
        self._comm.Reduce(share, total)
        return total

    def with_means(self, snapshot: Dataset, time: float) -> Dataset:
        """Add the means since the last snapshot, and begin new ones."""
        self.sample(time)
        since, integrals = self._span[0], self._integrals
        self._span, self._integrals = [time, time], {k: 0 * v for k, v in integrals.items()}
        means = {
            k: v / (time - since) if time > since else self._last[k] for k, v in integrals.items()
        }
        grids = self._layout.grids
        about = "Free energy of a mode at this time, in n T (rho/R)^2"
        energy = Array("mode_free_energy", {"ky": grids.ky, "kx": grids.kx}, np.float64, about)
        if (values := self._free_energy()) is not None:
            means[energy.name] = values
        names = [array.name for array in self._arrays]
        record = {"since": since, "arrays": names, "scales": list(self._layout.scales)}
        return self._joined(snapshot, [*self._arrays, energy], means, record)

    def _free_energy(self) -> Floats | None:
        subdomain, grids = self._subdomain, self._layout.grids
        tube, spectra = subdomain.tube, diagnostics.local_spectra(subdomain, self._reports_fields)
        own = spectra["entropy"].sum(0) + spectra["electric_energy"] + spectra["magnetic_energy"]
        share = np.zeros((tube.ky.total, tube.nkx))
        share[tube.ky.owned] = own / diagnostics.multiplicity(tube.ky_values)[:, None]
        energy = self._summed(share)
        zonal = self._summed(
            diagnostics.local_sums(subdomain, spectra, self._reports_fields)["zonal_phi"]
        )
        if energy is not None and zonal is not None:
            energy[0] -= diagnostics.unshielded_energy(grids, zonal)
        return energy

    def with_state(self, state: Dataset) -> Dataset:
        if not self._span:
            return state
        arrays = [replace(a, name=f"{a.name}_{kind}") for kind in self._held for a in self._arrays]
        values = {f"{k}_{kind}": v for kind, held in self._held.items() for k, v in held.items()}
        return self._joined(state, arrays, values, {"span": self._span})

    def restore(self, stored: Reader) -> None:
        """A checkpoint with other keys, or with no transfer, leaves the means to begin anew."""
        record = stored.attributes.get("transfer", {})
        self._span = record["span"] if record.get("keys") == self._layout.definition else []
        for kind, held in self._held.items():
            held.clear()
            for array in self._arrays if self._span and self._comm.rank == 0 else ():
                held[array.name] = stored.read(f"{array.name}_{kind}", (0, 0, 0), array.shape)

    @property
    def _held(self) -> dict[str, dict[str, Floats]]:
        return {"integral": self._integrals, "last": self._last}

    def _joined(
        self,
        dataset: Dataset,
        arrays: Sequence[Array],
        values: Mapping[str, Floats],
        record: Mapping[str, Any],
    ) -> Dataset:
        return replace(
            dataset,
            arrays=[*dataset.arrays, *arrays],
            chunks=chain(dataset.chunks, *(chunks_of(*named) for named in values.items())),
            attributes={
                **dataset.attributes,
                "transfer": {"keys": self._layout.definition, **record},
            },
        )
