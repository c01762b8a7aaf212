"""The keys of the output that only this model has: the transfer of free energy between modes."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from alfven.case.schema import Output, Positive, Section
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.grid import Grid

ModeNumbers = Annotated[list[int], Field(min_length=2, max_length=2)]


class Transfer(Section):
    scales: bool = Field(
        True, description="Also find the transfer between zonal flows, ion and electron scales"
    )
    boundaries: list[Positive] | None = Field(
        None,
        max_length=6,
        description="Rising wavenumbers that part the scales other than zonal flows, in 1 / rho. "
        "By default one, at 2 over the main ions' Larmor radius",
    )
    wavenumber: Literal["ky", "k"] = Field(
        "ky", description="Wavenumber that `boundaries` refers to: ky, or k = sqrt(kx^2 + ky^2)"
    )
    triads: list[ModeNumbers] = Field(
        [],
        max_length=64,
        description="Modes whose transfer is resolved into triads, each as [kx, ky] in whole "
        "spacings of the grid",
    )
    steps: int = Field(
        20, ge=1, le=2**40, description="Steps between the samples of which a snapshot has the mean"
    )

    def check(self, grid: Grid, nonlinear: bool) -> None:
        key = "output.transfer"
        if not nonlinear:
            raise InputError(f'needs mode = "nonlinear". Drop it, as by --set {key}=none', key)
        if any(low >= high for low, high in pairwise(self.boundaries or ())):
            raise InputError("values must rise, with none repeated", f"{key}.boundaries")
        if self.boundaries and not self.scales:
            raise InputError("has no meaning with scales = false. Drop one", f"{key}.boundaries")
        for kx, ky in self.triads:
            if abs(kx) > (half := grid.nkx // 2) or not 0 <= ky <= grid.nky:
                cure = f"Use kx from {-half} to {half}, and ky from 0 to {grid.nky}"
                raise InputError(f"[{kx}, {ky}] is not on the grid. {cure}", f"{key}.triads")


class GyrokineticOutput(Output):
    transfer: Transfer | None = Field(
        None, description="The nonlinear transfer of free energy, with the balance of each mode"
    )
