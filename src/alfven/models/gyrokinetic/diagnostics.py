"""Energies, fluxes and the balance of free energy: spectra first, then the history's columns."""

from collections.abc import Iterable, Mapping

import numpy as np

from alfven.models.gyrokinetic.field_line import Floats
from alfven.models.gyrokinetic.grids import Grids
from alfven.models.gyrokinetic.piece import Piece
from alfven.models.gyrokinetic.plasma import adiabatic_response

BUDGET = (
    "entropy",
    "free_energy_rate",
    "collisional_dissipation",
    "numerical_dissipation",
    "particle_flux_es",
    "particle_flux_em",
    "heat_flux_es",
    "heat_flux_em",
)
"""The entries of Budget in cpp/models/gyrokinetic/solver.hpp."""

Spectra = dict[str, Floats]


def multiplicity(ky: Floats) -> Floats:
    """A stored mode with ky > 0 stands for its conjugate too."""
    return np.where(ky > 0, 2.0, 1.0)


def by_axis(name: str, axis: str, labels: Floats, values: Iterable[float]) -> dict[str, float]:
    return {f"{name}[{axis}={k:.10g}]": float(v) for k, v in zip(labels, values, strict=True)}


def local_sums(piece: Piece, with_fields: bool) -> Spectra:
    """This piece's share of each sum, in arrays that the ranks add up."""
    tube, case = piece.tube, piece.tube.grids.case
    nky, rows, weight = tube.ky.total, tube.ky.owned, multiplicity(tube.ky_values)[:, None]
    budgets = np.zeros((len(BUDGET), len(case.species), nky))
    local = np.moveaxis(piece.budgets(), -1, 0) * weight
    budgets[:, tube.share.species.owned, rows] = local.sum(axis=-1)
    sums = dict(zip(BUDGET, budgets, strict=True))

    def averaged(values: Floats) -> Floats:
        return np.asarray(np.einsum("z,zyx->yx", tube.line_weight, values) * weight * with_fields)

    phi2, apar2 = (abs(piece.fields[..., field]) ** 2 for field in range(2))
    for name, values in {
        "phi2": phi2,
        "apar2": apar2,
        "electric_energy": tube.permittivity * phi2 / 2,
        "magnetic_energy": tube.k_perp_squared * apar2 / (2 * case.plasma.beta or 1),
    }.items():
        sums[name] = np.zeros(nky)
        sums[name][rows] = averaged(values).sum(axis=1)
    sums["phi2_kx"] = averaged(phi2).sum(axis=0)
    zonal = tube.line_weight @ piece.fields[:, 0, :, 0] * (with_fields and tube.ky_values[0] == 0)
    sums["zonal_phi"] = np.array([zonal.real, zonal.imag])
    return sums


def columns(grids: Grids, sums: Mapping[str, Floats]) -> dict[str, float]:
    """From the sums over all ranks."""
    case = grids.case
    row = {name: float(sums[name].sum()) for name in ("phi2", "apar2")}
    row["phi2_zonal"] = float(sums["phi2"][grids.ky == 0].sum())
    unshielded = adiabatic_response(case) * (case.adiabatic == "electrons")
    electric = sums["electric_energy"].sum() - unshielded * (sums["zonal_phi"] ** 2).sum() / 2
    row["electric_energy"] = float(electric)
    row["magnetic_energy"] = float(sums["magnetic_energy"].sum())

    drive, spectra = 0.0, by_axis("phi2_ky", "ky", grids.ky, sums["phi2"])
    for index, s in enumerate(case.species):
        total = {}
        for flux in ("particle_flux", "heat_flux"):
            by_ky = sums[f"{flux}_es"][index] + sums[f"{flux}_em"][index]
            total[flux] = row[f"{flux}_{s.name}"] = float(by_ky.sum())
            spectra |= by_axis(f"{flux}_ky_{s.name}", "ky", grids.ky, by_ky)
        for name in BUDGET:
            if name not in ("free_energy_rate", "numerical_dissipation"):
                row[f"{name}_{s.name}"] = float(sums[name][index].sum())
        convected = s.temperature * total["particle_flux"]
        drive += s.density_gradient * convected
        drive += s.temperature_gradient * (total["heat_flux"] - 1.5 * convected)

    rate, collisions, numerical = (float(sums[name].sum()) for name in BUDGET[1:4])
    row["free_energy"] = (
        float(sums["entropy"].sum()) + row["electric_energy"] + row["magnetic_energy"]
    )
    row["free_energy_rate"], row["drive"] = rate, drive
    row["collisional_dissipation"], row["numerical_dissipation"] = collisions, numerical
    row["balance_residual"] = rate - drive - collisions - numerical
    if case.nonlinear:
        half = slice(len(grids.kx) // 2, None)
        both_signs = (sums["phi2_kx"] + sums["phi2_kx"][::-1])[half] * multiplicity(grids.kx[half])
        spectra |= by_axis("phi2_kx", "kx", grids.kx[half], both_signs / 2)
    return row | spectra
