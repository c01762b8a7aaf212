"""Times a GKV executable on an alfven case, as if it ran on one core."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import f90nml

from alfven.models.gyrokinetic.deck import translate
from alfven.models.gyrokinetic.deck.header import COUNTS
from alfven.models.gyrokinetic.deck.species import ARRAYS
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.geometry import Helical
from alfven.models.gyrokinetic.setup.collisions import reference_collision_frequency

FOLDERS = ("log", "hst", "phi", "fxv", "cnt")
REFERENCE_SCALES = {"Nref": 4.5e19, "Lref": 1.7, "Tref": 2.0}
NEVER = 1e9

# GKV allocates its temporaries in every step, and is much faster if they stay in the heap.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40)}
YIELD_WHEN_WAITING = {"OMPI_MCA_mpi_yield_when_idle": "1", "MPIR_CVAR_ENABLE_HEAVY_YIELD": "1"}
LEAVE_PLACEMENT_TO_US = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}


def _their_word(meanings: Mapping[str, str], ours: str) -> str:
    return next(theirs for theirs, meaning in meanings.items() if meaning == ours)


def _species(case: GyrokineticCase) -> dict[str, list[float]]:
    columns: dict[str, list[float]] = {}
    for one in case.species:
        values = one.model_dump()
        row = {theirs: values[ours] for ours, theirs in ARRAYS.items()}
        row["Znum"] = abs(one.charge)
        row["sgn"] = one.charge / abs(one.charge)
        row["fcs"] *= abs(one.charge)
        if row["nu"]:
            row["nu"] /= reference_collision_frequency(values, values, *REFERENCE_SCALES.values())
        for key, value in row.items():
            columns.setdefault(key, []).append(value)
    return columns


def _geometry(case: GyrokineticCase) -> dict[str, float]:
    geometry = case.geometry
    helical = (geometry.helical or Helical()).model_dump()
    keys = {"eps_r": geometry.epsilon, "q_0": geometry.q, "s_hat": geometry.shear}
    keys |= {theirs: helical[ours] for ours, theirs in translate.HELICAL_NUMBERS.items()}
    for ours, names in translate.HELICAL_HARMONICS.items():
        keys |= zip(names, helical[ours], strict=True)
    return keys


def namelist(case: GyrokineticCase) -> str:
    """The namelist of a case with a fixed step, in the order that GKV reads, with no output."""
    grid, numerics, plasma = case.grid, case.numerics, case.plasma
    groups: dict[str, dict[str, Any]] = {
        "cmemo": {"memo": case.title},
        "calct": {
            "calc_type": case.mode,
            "z_bound": _their_word(translate.BOUNDARIES, numerics.z_boundary),
            "z_filt": "on" if numerics.z_filter else "off",
            "z_calc": "up5" if numerics.z_scheme == "upwind" else "cf4",
            "art_diff": numerics.z_diffusion,
            "init_random": case.initial.random_phases,
            "num_triad_diag": 0,
            "vp_coord": int(grid.perpendicular == "speed"),
        },
        "equib": {"equib_type": _their_word(translate.GEOMETRIES, case.geometry.kind)},
        "run_n": {"inum": 1},
        "files": {f"f_{folder}": f"{folder}/" for folder in FOLDERS},
        "runlm": {"e_limit": NEVER},
        "times": {"tend": case.time.end} | {f"dtout_{x}": NEVER for x in ("fxv", "ptn", "eng")},
        "deltt": {"dt_max": case.time.step, "adapt_dt": False, "time_advnc": "rkg4"},
        "physp": {
            **_species(case),
            "tau_ad": plasma.adiabatic_temperature_ratio,
            "lambda_i": plasma.debye_length_squared,
            "beta": plasma.beta,
            "vmax": grid.v_max,
            "nx0": grid.nkx if case.initial.kx_modes is None else case.initial.kx_modes,
        },
        "rotat": {"gamma_e": 0.0},
        "nperi": {
            "n_tht": case.first_turns,
            "kymin": grid.ky_min,
            "m_j": grid.twist,
            "del_c": grid.twist_phase,
        },
        "confp": _geometry(case),
        "nu_ref": {
            **REFERENCE_SCALES,
            "col_type": "LB",
            "iFLR": int(case.collisions.finite_larmor_radius),
        },
    }
    return "".join(f"{f90nml.Namelist({name: keys})}\n" for name, keys in groups.items())


def compiled_sizes(case: GyrokineticCase) -> dict[str, int]:
    """What the executable must have been compiled with."""
    sizes = {
        parameter: (getattr(case.grid, key.removeprefix("grid.")) - extra) // factor
        for key, (parameter, factor, extra) in COUNTS.items()
    }
    return sizes | {"nprocs": len(case.species)}


def default_launcher() -> str:
    """The system's mpirun, and not the one that came with alfven."""
    ours = Path(sys.executable).parent
    path = os.pathsep.join(folder for folder in os.get_exec_path() if Path(folder) != ours)
    return shutil.which("mpirun", path=path) or "mpirun"


def _run(executable: Path, launcher: str, case: GyrokineticCase, cores: list[int]) -> str:
    """Runs one rank a species on these cores, and returns the first rank's log."""
    environment = os.environ | KEEP_FREED_MEMORY | YIELD_WHEN_WAITING | LEAVE_PLACEMENT_TO_US
    environment |= {"fu05": "namelist", "OMP_NUM_THREADS": "1"}
    if os.geteuid() == 0:
        environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    command = [launcher, "-n", str(len(case.species))]
    command += ["taskset", "-c", ",".join(map(str, cores)), str(executable.resolve())]
    with tempfile.TemporaryDirectory() as scratch:
        for folder in FOLDERS:
            Path(scratch, folder).mkdir()
        Path(scratch, "namelist").write_text(namelist(case))
        done = subprocess.run(
            command, cwd=scratch, env=environment, capture_output=True, text=True, check=False
        )
        logs = sorted(Path(scratch, "log").iterdir())
        if done.returncode or not logs:
            sys.exit(f"{done.stderr}{executable} failed. It needs {compiled_sizes(case)}")
        return logs[0].read_text()


def _wall_seconds_per_step(log: str, case: GyrokineticCase) -> float:
    """GKV's own clock around its time loop, less the part that it books as output."""
    logged: dict[str, int] = {}
    for names, values in re.findall(r"^ *#([\w, ]+)=([0-9 ]+)$", log, re.MULTILINE):
        logged |= dict(zip(re.findall(r"\w+", names), map(int, values.split()), strict=False))
    for name, size in compiled_sizes(case).items():
        if logged.get(name) != size:
            sys.exit(f"GKV has {name} = {logged.get(name)}. This case needs {compiled_sizes(case)}")
    clocks = dict(re.findall(r"^ *(timesteploop|output) *=(.*)", log, re.MULTILINE))
    loop_seconds, _ = clocks["timesteploop"].split()
    output_seconds, steps = clocks["output"].split()
    return (float(loop_seconds) - float(output_seconds)) / int(steps)


def seconds_per_step(executable: Path, launcher: str, case: GyrokineticCase) -> float:
    """The time of a step on one core, without set-up and output.

    GKV needs a rank for each species. They can share one core, yielding it while they wait, or
    have one each, with the cores' times added. Waiting can only lengthen either, so GKV is given
    the shorter.
    """
    cores = sorted(os.sched_getaffinity(0))[: len(case.species)]
    return min(
        count * _wall_seconds_per_step(_run(executable, launcher, case, cores[:count]), case)
        for count in {1, len(cores)}
    )
