"""Energies, fluxes and the balance of free energy: spectra first, then the history's columns."""

from collections.abc import Iterable, Mapping

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.responses import adiabatic_response, inverse
from alfven.models.gyrokinetic.setup.subdomain import Subdomain

BUDGET = (
    "entropy",
    "free_energy_rate",
    "collisional_dissipation",
    "numerical_dissipation",
    "particle_flux_es",
    "particle_flux_em",
    "heat_flux_es",
    "heat_flux_em",
    "drive",
    "particle_flux_bpar",
    "heat_flux_bpar",
)
"""The entries of Budget in cpp/models/gyrokinetic/simulation.hpp."""
MOMENTUM = tuple(f"momentum_flux_{part}" for part in ("es", "em", "bpar", "perpendicular"))
"""The entries of MomentumFlux in step/momentum_flux.hpp."""

Spectra = dict[str, Floats]


def multiplicity(ky: Floats) -> Floats:
    """How many modes each stored ky stands for: one with ky > 0 counts for its conjugate too."""
    return np.where(ky > 0, 2.0, 1.0)


def by_axis(name: str, axis: str, labels: Floats, values: Iterable[float]) -> dict[str, float]:
    return {f"{name}[{axis}={k:.10g}]": float(v) for k, v in zip(labels, values, strict=True)}


def row_labels(grids: Grids) -> list[str]:
    """By ky, and by ballooning angle if the case has a list of them."""
    form = "ky={:.10g}" + ",ballooning_angle={:.10g}" * bool(grids.case.grid.ballooning_angle)
    return list(map(form.format, grids.ky, grids.angles))


def by_row(name: str, grids: Grids, values: Iterable[float]) -> dict[str, float]:
    rows = zip(row_labels(grids), values, strict=True)
    return {f"{name}[{label}]": float(value) for label, value in rows}


def _maxwell_stress(subdomain: Subdomain, apar2: Floats, bpar2: Floats) -> Floats:
    """The flux of toroidal momentum in the perturbed magnetic field, as [z][ky][kx]."""
    tube, solver = subdomain.tube, subdomain.solver
    line, ky = tube.grids.line, tube.ky_values[:, None]
    kx = tube.grids.kx + np.array(solver.kx_offsets)[:, None]
    gxx, gxy = (table[tube.z.owned, None, None] for table in (line.gxx, line.gxy))
    squared = apar2 + bpar2 * inverse(solver.k_perp_squared())
    return np.asarray(-tube.grids.case.pitch * ky * (gxx * kx + gxy * ky) * squared / tube.beta)


def local_spectra(subdomain: Subdomain, with_fields: bool) -> Spectra:
    """This subdomain's share of each quantity, as [ky][kx] or [local species][ky][kx]."""
    tube, weight = subdomain.tube, multiplicity(subdomain.tube.ky_values)[:, None]
    spectra = dict(zip(BUDGET, np.moveaxis(subdomain.budgets(), -1, 0) * weight, strict=True))
    if tube.grids.case.has_rotation:
        fluxes = np.moveaxis(np.asarray(subdomain.solver.momentum_flux()), -1, 0)
        spectra |= zip(MOMENTUM, fluxes * weight, strict=True)
    phi2, apar2 = (abs(subdomain.fields[..., field]) ** 2 for field in range(2))
    bpar2 = abs(subdomain.by_name["bpar"]) ** 2 if "bpar" in subdomain.by_name else 0 * phi2
    bending = subdomain.solver.k_perp_squared() * apar2
    of_fields = {
        "phi2": phi2,
        "apar2": apar2,
        "bpar2": bpar2,
        "electric_energy": subdomain.solver.permittivity() * phi2 / 2,
        "magnetic_energy": (bending + bpar2) / (2 * tube.beta or 1),
    }
    if tube.grids.case.has_maxwell_stress:
        of_fields["maxwell_stress"] = _maxwell_stress(subdomain, apar2, bpar2)
    for name, values in of_fields.items():
        spectra[name] = np.einsum("z,zyx->yx", tube.line_weight, values) * weight * with_fields
    return spectra


def _mean_density(grids: Grids) -> float:
    """The adiabatic species' density on the surface, over that at z = 0."""
    return float(np.average(grids.adiabatic_density, weights=grids.line.weights))


def local_sums(subdomain: Subdomain, spectra: Spectra, with_fields: bool) -> Spectra:
    """The spectra summed over kx, in arrays over all ky and species that the ranks can add up."""
    tube = subdomain.tube
    sums: Spectra = {}
    for name, values in spectra.items():
        extents = (tube.share.species, tube.ky) if name in BUDGET + MOMENTUM else (tube.ky,)
        sums[name] = np.zeros([extent.total for extent in extents])
        sums[name][tuple(extent.owned for extent in extents)] = values.sum(axis=-1)
    sums["phi2_kx"] = spectra["phi2"].sum(axis=0)
    weights = (
        tube.line_weight * tube.grids.adiabatic_density[tube.z.owned] / _mean_density(tube.grids)
    )
    zonal = weights @ subdomain.fields[:, 0, :, 0] * (with_fields and tube.ky_values[0] == 0)
    sums["zonal_phi"] = np.array([zonal.real, zonal.imag])
    return sums


def unshielded_energy(grids: Grids, zonal_phi: Floats) -> Floats:
    """By kx, what `electric_energy` has too much: adiabatic electrons do not shield <phi>."""
    unshielded = adiabatic_response(grids.case) * (grids.case.adiabatic == "electrons")
    return np.asarray(unshielded * _mean_density(grids) * (zonal_phi**2).sum(axis=0) / 2)


def columns(grids: Grids, sums: Mapping[str, Floats]) -> dict[str, float]:
    """The history's columns, from the sums over all ranks."""
    case = grids.case
    left_out = ["free_energy_rate", "numerical_dissipation", "drive"]
    left_out += [] if case.compressible else ["bpar2", *(f"{flux}_bpar" for flux in case.fluxes)]
    squares = [name for name in ("phi2", "apar2", "bpar2") if name not in left_out]
    row = {name: float(sums[name].sum()) for name in squares}
    row["phi2_zonal"] = float(sums["phi2"][grids.ky == 0].sum())
    electric = sums["electric_energy"].sum() - unshielded_energy(grids, sums["zonal_phi"]).sum()
    row["electric_energy"] = float(electric)
    for name in ["magnetic_energy", *["maxwell_stress"] * case.has_maxwell_stress]:
        row[name] = float(sums[name].sum())

    drive, spectra = float(sums["drive"].sum()), by_row("phi2_ky", grids, sums["phi2"])
    for index, s in enumerate(case.species):
        for flux in case.fluxes:
            by_ky = np.sum([sums[f"{flux}_{part}"][index] for part in ("es", "em", "bpar")], axis=0)
            row[f"{flux}_{s.name}"] = float(by_ky.sum())
            spectra |= by_row(f"{flux}_ky_{s.name}", grids, by_ky)
        for name in BUDGET + MOMENTUM * case.has_rotation:
            if name not in left_out:
                row[f"{name}_{s.name}"] = float(sums[name][index].sum())
        if case.has_rotation:
            across = row[f"momentum_flux_perpendicular_{s.name}"]
            row[f"momentum_flux_parallel_{s.name}"] = row[f"momentum_flux_{s.name}"] - across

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
