"""Writes and runs a linear deck of stella, for the collisionless plasma of a CGYRO deck."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import f90nml
import numpy as np
from cgyro import Deck

THERMAL_SPEED = math.sqrt(2)  # stella's unit of speed, over c_s


class Numerics(NamedTuple):
    """In stella's own units."""

    nvpa: int
    nmu: int
    nzed: int
    nperiod: int
    step: float
    algorithms: Mapping[str, str | bool]
    upwinding: Mapping[str, float]
    initial_width: float
    vpa_max: float = 2.5
    vperp_max: float = 2.5


def _species(plasma: Deck) -> list[dict[str, Any]]:
    keys = {
        "z": "Z",
        "mass": "MASS",
        "dens": "DENS",
        "temp": "TEMP",
        "fprim": "DLNNDR",
        "tprim": "DLNTDR",
    }
    return [
        {theirs: plasma[f"{key}_{number}"] for theirs, key in keys.items()}
        | {"type": "ion" if plasma[f"Z_{number}"] > 0 else "electron"}
        for number in range(1, int(plasma["N_SPECIES"]) + 1)
    ]


def namelist(
    plasma: Deck, kys: Sequence[float], numerics: Numerics, end: float, window: float
) -> str:
    """For circular surfaces. The kys are CGYRO's and evenly spaced, and the times are in a/c_s."""
    species = _species(plasma)
    # CGYRO's unit field is B0 / sqrt(1 - epsilon^2) on a circle.
    beta = plasma.get("BETAE_UNIT", 0.0) / (1 - (plasma["RMIN"] / plasma["RMAJ"]) ** 2)
    pressure_gradient = sum(s["dens"] * s["temp"] * (s["fprim"] + s["tprim"]) for s in species)
    steps, averaged = (max(round(t * THERMAL_SPEED / numerics.step), 1) for t in (end, window))
    groups: dict[str, Mapping[str, Any]] = {
        "geometry_options": {"geometry_option": "miller"},
        "geometry_miller": {
            "rhoc": plasma["RMIN"],
            "rmaj": plasma["RMAJ"],
            "rgeo": plasma["RMAJ"],
            "qinp": plasma["Q"],
            "shat": plasma["S"],
            "kappa": 1.0,
            "betaprim": beta * pressure_gradient / 2,
        },
        "gyrokinetic_terms": {"include_nonlinear": False, "include_electromagnetic": beta > 0},
        "electromagnetic": {
            "include_apar": plasma["N_FIELD"] > 1,
            "include_bpar": plasma["N_FIELD"] > 2,
            "beta": beta,
        },
        "species_options": {"nspec": len(species)},
        **{f"species_parameters_{number}": one for number, one in enumerate(species, 1)},
        "kxky_grid_option": {"grid_option": "range"},
        "kxky_grid_range": {
            "naky": len(kys),
            "aky_min": kys[0] * THERMAL_SPEED,
            "aky_max": kys[-1] * THERMAL_SPEED,
        },
        "z_grid": {"nzed": numerics.nzed, "nperiod": numerics.nperiod},
        "velocity_grids": {
            "nvgrid": numerics.nvpa // 2,
            "nmu": numerics.nmu,
            "vpa_max": numerics.vpa_max,
            "vperp_max": numerics.vperp_max,
        },
        "diagnostics": {"nwrite": steps, "navg": averaged},
        "diagnostics_omega": {"write_omega_avg_vs_kxky": True},
        "diagnostics_fluxes": {"write_radial_fluxes": False},
        "initialise_distribution": {"phiinit": 0.01},
        "initialise_distribution_maxwellian": {"width0": numerics.initial_width},
        "time_trace_options": {"nstep": steps, "tend": -1.0, "autostop": False},
        # The cushions keep stella from shortening the step.
        "time_step": {"delt": numerics.step, "cfl_cushion_upper": 100, "cfl_cushion_middle": 99},
        "numerical_algorithms": numerics.algorithms,
        "numerical_upwinding_for_derivatives": numerics.upwinding,
        "debug_flags": {"print_extra_info_to_terminal": False},
    }
    return f"{f90nml.Namelist({name: dict(keys) for name, keys in groups.items()})}\n"


def run(executable: Path, deck: str) -> list[complex]:
    """The mean omega of each ky over the window, in c_s/a, with the ion direction negative."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "linear.in").write_text(deck)
        command = [str(executable.resolve()), "linear.in"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
        if done.returncode:
            sys.exit(done.stdout + done.stderr)
        rows = np.loadtxt(Path(scratch, "linear.omega"), ndmin=2)
    return [THERMAL_SPEED * complex(-frequency, growth) for frequency, growth in rows[:, -2:]]
