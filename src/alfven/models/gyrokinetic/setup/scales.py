"""The scales between which the transfer is found, and the arrays that hold it."""

from itertools import combinations_with_replacement, pairwise

import numpy as np

from alfven.array_types import Flags, Floats
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.responses import larmor_radius
from alfven.output.arrays import Array

END_OF_ION_SCALES = 2.0
"""Over the Larmor radius of the main ions."""
PARTS = {"es": "the E x B drift", "em": "magnetic flutter", "bpar": "the parallel magnetic field"}
"""In the order of a case's fields."""
BALANCE = {
    "drive": "Free energy that the gradients give a mode",
    "collisional_dissipation": "Free energy that collisions give a mode",
    "numerical_dissipation": "Free energy that the damping along z and the ends give a mode",
    "link_transfer": "Free energy that a mode gets from other kx, through the ends of the tube",
}


class TransferLayout:
    def __init__(self, grids: Grids) -> None:
        assert grids.case.output.transfer is not None
        self.grids, self.keys = grids, grids.case.output.transfer
        self.parts = list(PARTS)[: len(grids.case.fields)]
        self.scales = self._scales() if self.keys.scales else {}
        """The modes of each scale that has any, as [ky][kx]. The zonal flows come first."""
        self.pairs = list(combinations_with_replacement(range(len(self.scales)), 2))[1:]
        """The scales of p and q. Two zonal modes do not interact."""
        self.py: Floats = np.concatenate([-grids.ky[:0:-1], grids.ky])

    def _scales(self) -> dict[str, Flags]:
        ky, kx = np.meshgrid(self.grids.ky, self.grids.kx, indexing="ij")
        size = ky if self.keys.wavenumber == "ky" else np.hypot(kx, ky)
        names, boundaries = self._bands()
        band = np.searchsorted(boundaries, size * (1 - 1e-9))  # a boundary belongs to the lower
        bands = {name: (band == index) & (ky > 0) for index, name in enumerate(names)}
        bands = {name: modes for name, modes in bands.items() if modes.any()}
        return {"zonal": ky == 0} | (bands if len(bands) > 1 else {"turbulence": ky > 0})

    def _bands(self) -> tuple[list[str], list[float]]:
        if given := self.keys.boundaries:
            names = [f"{low:g} to {high:g}" for low, high in pairwise([0, *given])]
            return [*names, f"above {given[-1]:g}"], given
        ions = [one for one in self.grids.case.species if one.charge > 0 and one.density > 0]
        if given is not None or not ions:
            return ["turbulence"], []
        main = max(ions, key=lambda one: one.charge * one.density)
        return ["ion", "electron"], [END_OF_ION_SCALES / float(larmor_radius(main, np.ones(())))]

    @property
    def definition(self) -> dict[str, object]:
        """What the arrays mean. Means can be joined only where this is the same."""
        return self.keys.model_dump(exclude={"steps"})

    def arrays(self) -> list[Array]:
        """The rates that a snapshot has the mean of. A mode counts without its conjugate."""
        grids, names = self.grids, list(self.scales)
        species = {"species": len(grids.case.species)}
        by_k = {f"mode_{name}": description for name, description in BALANCE.items()}
        by_p = {}
        for part in self.parts:
            by_k[f"transfer_{part}"] = f"Free energy that a mode gets by {PARTS[part]}"
            for index, mode in enumerate(self.keys.triads):
                by_p[f"triad_{index}_{part}"] = f"Triad transfer into {mode} by {PARTS[part]}"
        for p, q in self.pairs:
            by_k[f"transfer_from_{p}_{q}"] = f"Transfer from the scales {names[p]} and {names[q]}"
        return [
            Array(name, species | axes, np.float64, f"{description}, in n T (rho/R)^2 v0/R")
            for named, axes in (
                (by_k, {"ky": grids.ky, "kx": grids.kx}),
                (by_p, {"py": self.py, "px": grids.kx}),
            )
            for name, description in named.items()
        ]
