"""The figures of a run."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from alfven.models.drift_kinetic.dispersion import Eigenmode, fastest_mode
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.results.analysis import linear_rows
from alfven.models.figures import curve, logarithmic, panels, signed_map
from alfven.models.protocol import Plot
from alfven.output.run import Run

TIME, RADIUS = r"$t\,\Omega_i$", r"$r / \rho_s$"


def figures(case: DriftKineticCase, run: Run) -> Iterator[Plot]:
    fields = run.fields if run.snapshot_steps else None
    if fields is not None:
        yield _poloidal_plane(fields)
    yield _growth(case, run.history, fields, fastest_mode(case))
    yield _heat_flux(run.history)
    yield _invariants(run.history)


def _poloidal_plane(fields: xr.Dataset) -> Plot:
    from scipy.signal import resample

    figure, (left, right) = panels(2, height=4.2)
    r, angles = fields["r"].values, max(256, fields.sizes["theta"])
    theta = np.linspace(0, 2 * np.pi, angles + 1)[:, None]
    for axes, name, label in (
        (left, "phi", r"$e\phi / T_e$"),
        (right, "delta_energy", r"$\int (f - f_{eq})\, v^2/2\; dv$"),
    ):
        plane = resample(fields[name].values[0], angles)
        closed = np.vstack([plane, plane[:1]])
        signed_map(axes, r * np.cos(theta), r * np.sin(theta), closed, label, shading="gouraud")
        axes.set(aspect="equal", xlabel=r"$x / \rho_s$", ylabel=r"$y / \rho_s$")
    caption = f"The potential and the ions' energy in the plane z = 0, at t = {fields.time:g}."
    return Plot("potential", caption, figure)


def _growth(
    case: DriftKineticCase, history: xr.Dataset, fields: xr.Dataset | None, mode: Eigenmode | None
) -> Plot:
    figure, (left, right) = panels(2)
    time, size, rows = history["time"].values, history["phi_l2"].values, linear_rows(case, history)
    curve(left, time, size, "run")
    logarithmic(left, 12)
    if mode and rows > 1:
        line = size[rows - 1] * np.exp(mode.growth_rate * (time[:rows] - time[rows - 1]))
        curve(left, time[:rows], line, rf"theory, $\gamma$ = {mode.growth_rate:.4g}", "--")
    left.set(xlabel=TIME, ylabel=r"$\Vert\phi\Vert_2$")
    left.legend()

    m, n = case.perturbation.m, case.perturbation.n
    caption = "Growth of the potential against linear theory, and "
    if rows == len(time) and fields is not None:
        harmonics = np.fft.fft2(fields["phi"].values, axes=(0, 1))
        shape = abs(harmonics[n % case.grid.nz, m % case.grid.ntheta])
        right.plot(fields["r"].values, shape / (shape.max() or 1), ".", label="run")
        if mode:
            right.plot(mode.r, abs(mode.phi), "--", label="theory")
        right.set(xlabel=RADIUS, ylabel=rf"$|\Phi|$ of m = {m}, n = {n}")
        right.legend()
        return Plot("growth", caption + "the radial shape of the mode.", figure)
    spectrum = history["phi_m"].isel(time=time >= time[-1] / 2).mean("time")
    right.plot(spectrum["m"].values, spectrum.values, ".-")
    logarithmic(right, 8)
    right.set(xlabel="$m$", ylabel=r"$|\phi_m|$ at the middle radius")
    return Plot("growth", caption + "its spectrum over the second half of the run.", figure)


def _heat_flux(history: xr.Dataset) -> Plot:
    figure, (left, right) = panels(2)
    time, flux = history["time"].values, history["heat_flux_r"]
    signed_map(left, time, flux["r"].values, flux.values.T, "heat flux", shading="gouraud")
    left.set(xlabel=TIME, ylabel=RADIUS)
    curve(right, time, history["heat_flux"].values, "mean")
    right.set(xlabel=TIME, ylabel="heat flux, mean over the volume")
    return Plot("heat_flux", "The radial heat flux against radius and time, and its mean.", figure)


def _invariants(history: xr.Dataset) -> Plot:
    figure, (left, right) = panels(2)
    time = history["time"].values
    for part in ("kinetic", "field", "total"):
        curve(left, time, history[f"energy_{part}"].values, part)
    left.set(xlabel=TIME, ylabel="energy, above the equilibrium's")
    for name, label in (("mass", "mass"), ("l2_norm", "$L^2$ norm")):
        curve(right, time, abs(history[name].values / history[name].values[0] - 1), label)
    curve(right, time, -history["f_min"].values, "$-f_{min}$")
    logarithmic(right, 16)
    right.set(xlabel=TIME, ylabel="relative change")
    left.legend()
    right.legend()
    return Plot("invariants", "What the equations conserve, and the splines' undershoot.", figure)
