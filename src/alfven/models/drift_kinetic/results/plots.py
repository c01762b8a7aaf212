"""The figures of a run."""

from collections.abc import Iterator

import numpy as np

from alfven.array_types import Floats
from alfven.models.drift_kinetic.dispersion import Eigenmode, fastest_mode
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.results.analysis import linear_rows
from alfven.models.figures import curve, logarithmic, panels, signed_map
from alfven.models.protocol import Plot
from alfven.output.plain import Plain
from alfven.output.run import Run

TIME, RADIUS = r"$t\,\Omega_i$", r"$r / \rho_s$"


def figures(case: DriftKineticCase, run: Run) -> Iterator[Plot]:
    fields = run.plain_fields if run.snapshot_steps else None
    if fields is not None:
        yield _poloidal_plane(fields)
    yield _growth(case, run.plain_history, fields, fastest_mode(case))
    yield _heat_flux(run.plain_history)
    yield _invariants(run.plain_history)


def _resampled(values: Floats, count: int) -> Floats:
    """The Fourier series along the first axis, on at least as many points."""
    harmonics = np.fft.rfft(values, axis=0, norm="forward")
    if len(values) % 2 == 0 and count > len(values):  # the highest harmonic gains a conjugate
        harmonics[-1] /= 2
    return np.fft.irfft(harmonics, count, axis=0, norm="forward")


def _poloidal_plane(fields: Plain) -> Plot:
    figure, (left, right) = panels(2, height=4.2)
    r, angles = fields["r"], max(256, fields.sizes["theta"])
    theta = np.linspace(0, 2 * np.pi, angles + 1)[:, None]
    for axes, name, label in (
        (left, "phi", r"$e\phi / T_e$"),
        (right, "delta_energy", r"$\int (f - f_{eq})\, v^2/2\; dv$"),
    ):
        plane = _resampled(fields[name][0], angles)
        closed = np.vstack([plane, plane[:1]])
        signed_map(axes, r * np.cos(theta), r * np.sin(theta), closed, label, shading="gouraud")
        axes.set(aspect="equal", xlabel=r"$x / \rho_s$", ylabel=r"$y / \rho_s$")
    caption = (
        f"The potential and the ions' energy in the plane z = 0, at t = {fields.attrs['time']:g}."
    )
    return Plot("potential", caption, figure)


def _growth(
    case: DriftKineticCase, history: Plain, fields: Plain | None, mode: Eigenmode | None
) -> Plot:
    figure, (left, right) = panels(2)
    time, size, rows = history["time"], history["phi_l2"], linear_rows(case, history)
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
        harmonics = np.fft.fft2(fields["phi"], axes=(0, 1))
        shape = abs(harmonics[n % case.grid.nz, m % case.grid.ntheta])
        right.plot(fields["r"], shape / (shape.max() or 1), ".", label="run")
        if mode:
            right.plot(mode.r, abs(mode.phi), "--", label="theory")
        right.set(xlabel=RADIUS, ylabel=rf"$|\Phi|$ of m = {m}, n = {n}")
        right.legend()
        return Plot("growth", caption + "the radial shape of the mode.", figure)
    spectrum = history["phi_m"][time >= time[-1] / 2].mean(axis=0)
    right.plot(history["m"], spectrum, ".-")
    logarithmic(right, 8)
    right.set(xlabel="$m$", ylabel=r"$|\phi_m|$ at the middle radius")
    return Plot("growth", caption + "its spectrum over the second half of the run.", figure)


def _heat_flux(history: Plain) -> Plot:
    figure, (left, right) = panels(2)
    time, flux = history["time"], history["heat_flux_r"]
    signed_map(left, time, history["r"], flux.T, "heat flux", shading="gouraud")
    left.set(xlabel=TIME, ylabel=RADIUS)
    curve(right, time, history["heat_flux"], "mean")
    right.set(xlabel=TIME, ylabel="heat flux, mean over the volume")
    return Plot("heat_flux", "The radial heat flux against radius and time, and its mean.", figure)


def _invariants(history: Plain) -> Plot:
    figure, (left, right) = panels(2)
    time = history["time"]
    for part in ("kinetic", "field", "total"):
        curve(left, time, history[f"energy_{part}"], part)
    left.set(xlabel=TIME, ylabel="energy, above the equilibrium's")
    for name, label in (("mass", "mass"), ("l2_norm", "$L^2$ norm")):
        curve(right, time, abs(history[name] / history[name][0] - 1), label)
    curve(right, time, -history["f_min"], "$-f_{min}$")
    logarithmic(right, 16)
    right.set(xlabel=TIME, ylabel="relative change")
    left.legend()
    right.legend()
    return Plot("invariants", "What the equations conserve, and the splines' undershoot.", figure)
