"""A run's results, from its last snapshot."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Complexes
from alfven.errors import InputError
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.reflectometry.detector import Echo
from alfven.models.full_wave.reflectometry.doppler import FEWEST_FRAMES, doppler_spectrum
from alfven.models.full_wave.reflectometry.recovery import along_x, recover
from alfven.models.full_wave.results import power_balance
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.protocol import Results

if TYPE_CHECKING:
    from alfven.output.plain import Plain
    from alfven.output.run import Run

SETTLED = 0.02
"""The change of r, relative to the largest at its frequency, above which a run was too short."""
WEAK = 0.5
"""The |r| below which a wave without a cut-off counts as having gone through."""
DELAYS = {"continuous": [], "pulse": ["group_delay"], "sweep": ["group_delay", "beat_delay"]}
MOST_ROWS = 12
COLUMNS = {
    "frequency": ("frequency (GHz)", 1e-9),
    "reflection": ("|r|", 1),
    "phase": ("phase (rad)", 1),
    "group_delay": ("delay (ns)", 1e9),
    "rotation": ("rotation (rad)", 1),
    "transmitted_power": ("transmitted", 1),
    "doppler_shift": ("Doppler shift (kHz)", 1e-3),
    "cutoff_position": ("cut-off (m)", 1),
    "recovered_position": ("recovered (m)", 1),
    "recovered_density": ("density (m^-3)", 1),
}


def echoes_of(run: Run) -> Plain | None:
    """The run's echoes; None before anything has been heard."""
    if not run.snapshot_steps or not run.snapshot_steps[-1]:
        return None
    try:
        return run.plain_snapshot(names=Echo._fields)
    except InputError:
        return None


def reflection(echoes: Plain) -> Complexes:
    """The complex r, as [realisation][receiver][frequency]."""
    return np.asarray(echoes["reflection_real"] + 1j * echoes["reflection_imag"])


def analyse(case: WaveCase, run: Run) -> Results:
    values: dict[str, Any] = {}
    warnings: list[str] = []
    rows: list[list[str]] = []
    if case.is_measurement:
        values = {name: run.plain_fields[name] for name in ("frequency", "group_delay")}
    elif (echoes := echoes_of(run)) is None:
        return Results({}, [["result"], ["none yet"]], ["the run has heard no echo yet"])
    else:
        plan = Plan(case)
        values = _echo(plan, echoes) | _polarimetry(plan, reflection(echoes)) | _energy(plan, run)
        warnings += _doubts(plan, echoes) or _missing_echo(plan, values)
        if "power" in echoes.attrs:
            rows = power_balance.add(plan, echoes.attrs["power"], values, warnings)
    if case.inversion:
        _add_inversion(case, values, warnings)
    return Results(
        values, rows if values.get("absorbed_at_resonance") else _table(values), warnings
    )


def _echo(plan: Plan, echoes: Plain) -> dict[str, Any]:
    """The echo's results. Over an ensemble r is the mean, and power weights the delay."""
    case, line, r = plan.case, plan.sightline, reflection(echoes)
    power = abs(r) ** 2
    mean = r.mean(axis=0)
    by_receiver = {"reflection": abs(mean), "phase": np.angle(mean)}
    for name in DELAYS[case.source.kind]:
        weighted = (echoes[name] * power).sum(axis=0)
        by_receiver[name] = weighted / np.maximum(power.sum(axis=0), 1e-300)
    if plan.members > 1:
        by_receiver |= {"mean_power": power.mean(axis=0), "correlation": _correlation(r)}
    if case.turbulence and (interval := case.turbulence.interval) and len(r) >= FEWEST_FRAMES:
        peaks = [doppler_spectrum(one, interval).peak for one in r.reshape(len(r), -1).T]
        by_receiver["doppler_shift"] = np.reshape(peaks, mean.shape)
    values: dict[str, Any] = {"frequency": plan.frequencies}
    values |= {name: one[0] for name, one in by_receiver.items()}
    if case.receivers:
        values |= {f"receiver_{name}": one[1:] for name, one in by_receiver.items()}
    if case.mode:
        places = [line.cutoff(case.mode, frequency) for frequency in plan.frequencies]
        normal = case.source.axes[0]
        values["cutoff_position"] = [np.nan if s is None else line.place(s)[normal] for s in places]
    return values


def _correlation(r: Complexes) -> Any:
    """The correlation of each echo's fluctuation with that of the antenna's first frequency."""
    varying = r - r.mean(axis=0)
    varying /= np.maximum(np.linalg.norm(varying, axis=0), 1e-300)
    return abs((varying * varying[:, :1, :1].conj()).sum(axis=0))


def _polarimetry(plan: Plan, r: Complexes) -> dict[str, Any]:
    """Polarimetry, if a linear antenna faces the first two receivers, linear and crossed."""
    case, antenna = plan.case, plan.case.source
    if any((one.axes, -one.sign) != (antenna.axes, antenna.sign) for one in case.receivers[:2]):
        return {}
    angles = [one.polarisation for one in case.apertures.values()][:3]
    sent, first, second = [*(a for a in angles if not isinstance(a, str)), *[np.nan] * 3][:3]
    if second - first != 90:
        return {}
    one, other = r[:, 1], r[:, 2]
    power = (abs(one) ** 2 + abs(other) ** 2).mean(axis=0)
    cross = 2 * (one.conj() * other).mean(axis=0)
    angle = np.arctan2(cross.real, (abs(one) ** 2 - abs(other) ** 2).mean(axis=0)) / 2
    angle += np.radians(first - sent)
    # The fields give the angle to within half turns, and ray theory says how many those are.
    handed = np.linalg.det(antenna.frame)
    rays = handed * np.array([plan.sightline.rotation(f) for f in plan.frequencies])
    return {
        "rotation": angle + np.pi * np.round((rays - angle) / np.pi),
        "ellipticity": np.arcsin(np.clip(cross.imag / np.maximum(power, 1e-300), -1, 1)) / 2,
        "transmitted_power": power,
    }


def _energy(plan: Plan, run: Run) -> dict[str, float]:
    """The energy's largest relative change in a closed box, once all has been sent."""
    time, energy = run.columns["time"], run.columns["energy"]
    after = energy[time > plan.waveform.ends + plan.dt]
    if any(any(axis.layers) for axis in plan.mesh.axes) or plan.members > 1 or not after.any():
        return {}
    return {"energy_drift": float(abs(after / after[0] - 1).max())}


def _doubts(plan: Plan, echoes: Plain) -> list[str]:
    if (done := echoes.attrs["realisations"]) < plan.members:
        state = (
            f"only {done} of {plan.members} realisations have ended" if done else "it has not ended"
        )
        return [f"the results are provisional, since {state}"]
    sizes = np.sqrt((abs(reflection(echoes)) ** 2).mean(axis=0)).max(axis=0)
    change = echoes["unsettled"].mean(axis=0).max(axis=0) / np.maximum(sizes, 0.05)
    longer = f"Set time.end above the present {plan.member_time:.3g} s"
    if plan.member_time < plan.waveform.launch + plan.round_trip:
        return [f"the run ended before the echo could return. {longer}"]
    if change.max() > SETTLED:
        where = f"{plan.frequencies[np.argmax(change)] / 1e9:.4g} GHz"
        return [
            f"the echo has not settled: at {where} it still changes by {change.max():.0%}. {longer}"
        ]
    return []


def _missing_echo(plan: Plan, values: dict[str, Any]) -> list[str]:
    """Warn if a reflectometer, a lone antenna that looks at a plasma, hears no echo."""
    if plan.case.receivers or not {"group_delay", "cutoff_position"} <= values.keys():
        return []
    lost = np.isnan(values["cutoff_position"]) & (values["reflection"] < WEAK)
    if not lost.any() or not plan.sightline.sample.density.any():
        return []
    first = np.argmin(np.where(lost, plan.frequencies, np.inf))
    others = f" and {lost.sum() - 1} more" * int(lost.sum() > 1)
    doubt = (
        f"at {plan.frequencies[first] / 1e9:.4g} GHz{others} there is no cut-off in the box, and "
        f"|r| is only {values['reflection'][first]:.2g}. Such a phase and delay place no layer, "
        "and may be the absorber's. Lower the frequency, or lengthen the box"
    )
    return [doubt]


def _add_inversion(case: WaveCase, values: dict[str, Any], warnings: list[str]) -> None:
    frequency = np.asarray(values["frequency"])
    try:
        found = recover(case, frequency, np.asarray(values["group_delay"]))
    except InputError as error:
        warnings.append(f"no profile could be recovered: {error}")
        return
    warnings += found.warnings
    for name in ("position", "density"):
        values[f"recovered_{name}"] = np.interp(
            frequency, found.frequency, getattr(found, name), left=np.nan
        )
    if not case.is_measurement:
        x = np.linspace(*case.grid.ranges[0], 20001)
        true = np.maximum.accumulate(np.broadcast_to(along_x(case, x).density, x.shape))
        reached = x[np.minimum(np.searchsorted(true, found.density), len(x) - 1)]
        values["recovery_error"] = float(abs(found.position - reached).max())


def _table(values: dict[str, Any]) -> list[list[str]]:
    shown = {name: np.asarray(values[name], float) for name in COLUMNS if name in values}
    shown = {name: column for name, column in shown.items() if np.isfinite(column).any()}
    count = len(shown["frequency"])
    picked = sorted({round(i) for i in np.linspace(0, count - 1, min(count, MOST_ROWS))})
    rows = [[f"{shown[name][i] * COLUMNS[name][1]:.5g}" for name in shown] for i in picked]
    return [[COLUMNS[name][0] for name in shown], *rows]
