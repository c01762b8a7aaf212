"""A linear run's results: each ky's growth rate, frequency and parity, and what spoils them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.results.eigenfunction import Eigenfunction
from alfven.models.gyrokinetic.results.flux_ratios import flux_ratios, ratio_name
from alfven.models.gyrokinetic.results.snapshot import row_values
from alfven.models.gyrokinetic.setup.grids import Grids, Tubes
from alfven.models.gyrokinetic.setup.lengthening import (
    LEAST_E_FOLDINGS,
    MOST_AT_ENDS,
    NEGLIGIBLE_CHANGE,
    ROUGH_WANDER,
)
from alfven.models.gyrokinetic.setup.tube import DAMPING_LENGTH
from alfven.models.protocol import Results

if TYPE_CHECKING:
    from alfven.output.plain import Plain
    from alfven.output.run import Run

LEAST_DRIVEN_SHARE = 0.5
"""The least share of a real mode's growth that the gradients drive; in theory it is all."""
LEAST_POINTS_IN_A_TURN = 12
MOST_ROUGHNESS = 0.1
MOST_DAMPED_SHARE = 0.04
"""The largest share of the growth rate that the damping along z may take from the potential."""


def eigenfunctions(case: GyrokineticCase, run: Run) -> list[Eigenfunction]:
    """The eigenfunction of each ky, from the last snapshot."""
    fields = run.plain_fields
    turns, moves = row_values(fields, "turns", case.first_turns), row_values(fields, "kx_moves", 0)
    tubes = Tubes(Grids(case)).of_rows(map(int, turns))
    return [
        Eigenfunction(tubes[row], row, phi_k, int(moves[row]))
        for row, phi_k in enumerate(np.moveaxis(fields["phi_k"], 1, 0))
    ]


def history_of_row(history: Plain, row: int) -> Plain:
    if "ballooning_angle" not in history.sizes:
        return history.isel(ky=row)
    ky, angle = divmod(row, history.sizes["ballooning_angle"])
    return history.isel(ky=ky, ballooning_angle=angle)


def spectrum(case: GyrokineticCase, run: Run) -> Results:
    last, modes = run.plain_history.isel(time=-1), eigenfunctions(case, run)
    changes = row_values(run.plain_fields, "length_change", 1.0)
    values: dict[str, list[Any]] = defaultdict(list)
    spoiled = defaultdict(list)
    header = ["ky rho", "growth rate (v0/R)", "frequency (v0/R)", "direction", "parity", "turns"]
    grids, has_angles = Grids(case), bool(case.grid.ballooning_angle)
    header[1:1] = ["ballooning angle"] * has_angles
    shows_momentum = case.has_rotation and not case.plasma.shearing_rate
    header += ["momentum / heat flux"] * shows_momentum
    table = [[*header, "converged"]]
    for row, (ky, mode) in enumerate(zip(grids.ky.tolist(), modes, strict=True)):
        record, angle = history_of_row(last, row), float(grids.angles[row])
        gamma, omega = float(record["growth_rate"]), float(record["frequency"])
        problems = list(_problems(case, record, mode, changes[row] < NEGLIGIBLE_CHANGE))
        for problem in problems:
            spoiled[problem].append(f"{ky:g}" + f" at angle {angle:g}" * has_angles)
        found = {"ky": ky, "growth_rate": gamma, "frequency": omega, "converged": not problems}
        found |= {"ballooning_angle": angle} if has_angles else {}
        ratios = flux_ratios(case, record)
        for name, value in (found | {"parity": mode.parity, "turns": mode.turns} | ratios).items():
            values[name].append(value)
        direction = "ion" if omega < 0 else "electron" if omega > 0 else "none"
        numbers = [f"({value:.3f})" if problems else f"{value:.5f}" for value in (gamma, omega)]
        words = [direction, mode.parity, str(mode.turns), "no" if problems else "yes"]
        if shows_momentum:
            ratio = sum(ratios[ratio_name("momentum_flux", one.name)] for one in case.species)
            words.insert(-1, f"({ratio:.2g})" if problems else f"{ratio:.4g}")
        table.append([f"{ky:g}", *[f"{angle:g}"] * has_angles, *numbers, *words])
    warnings = [f"ky = {', '.join(which)} {problem}" for problem, which in spoiled.items()]
    return Results(dict(values), table, warnings)


def _problems(
    case: GyrokineticCase, record: Plain, mode: Eigenfunction, length_tested: bool
) -> Iterator[str]:
    per_turn = case.z_points(case.first_turns) / case.first_turns
    finer = "Raise grid.nz" + ", which counts the points of all turns" * (
        case.first_turns > 1 and not case.lengthens
    )
    if coarse := per_turn < LEAST_POINTS_IN_A_TURN:
        yield (
            f"has not converged: a turn has {per_turn:.3g} points, and needs at least "
            f"{LEAST_POINTS_IN_A_TURN}. {finer}"
        )
    if not record["converged"] > 0:
        grows = record["growth_rate"] * record["time"] > LEAST_E_FOLDINGS
        if grows and record["wander"] < ROUGH_WANDER:
            yield "has not converged: it grows, but has not settled. Restart to a later time.end"
        else:
            yield "has not converged: it is stable or marginal, or needs a later time.end"
        return
    if case.plasma.shearing_rate:  # the state of one instant says nothing of a period's mean
        return
    if record["driven_growth_rate"] < LEAST_DRIVEN_SHARE * record["growth_rate"]:
        yield (
            "grows faster than the gradients can drive it, so the mode is numerical. Use "
            'numerics.z_scheme = "conservative" and grid.perpendicular = "mu", or a shorter step'
        )
        return
    rise = math.hypot(1, record["ky"] * DAMPING_LENGTH * (case.z_scheme == "conservative"))
    damped = mode.roughness * case.numerics.z_diffusion * rise * (case.z_scheme != "upwind")
    rough = mode.roughness > MOST_ROUGHNESS or damped > MOST_DAMPED_SHARE * record["growth_rate"]
    if rough and not coarse:
        yield f"has not converged: the mode is too narrow for the points in a turn. {finer}"
    if mode.at_ends > MOST_AT_ENDS and not length_tested:
        cure = "Leave grid.turns out, and give grid.nz for one turn"
        if case.lengthens and case.time.step:
            cure = "Leave time.step out: a longer line needs a shorter step"
        elif case.lengthens:
            cure = "A later time.end lets the line grow further; or set a large grid.turns"
        yield f"has not converged: the mode reaches the ends of the field line. {cure}"
