"""Times saturated turbulence with kinetic electrons on one core, beside CGYRO.

alfven's step follows the turbulence, so it first runs into saturation, which takes some minutes.
CGYRO's step is fixed, so a short run gives its cost. Run this on a machine that is doing nothing
else.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import cgyro

import alfven

CASE = Path(__file__).parent / "cases" / "kinetic_turbulence.toml"
ASPECT_RATIO = 1 / 0.36
SATURATED, TIMED = 30.0, 5.0
"""In R / v0."""
DECK = {"N_ENERGY": 6, "N_XI": 16, "N_THETA": 16, "N_RADIAL": 32, "N_TOROIDAL": 8}
DECK |= {"TOROIDALS_PER_PROC": 8, "BOX_SIZE": 4, "N_FIELD": 2, "N_SPECIES": 2}
DECK |= {"NONLINEAR_FLAG": 1, "NL_SINGLE_FLAG": 2, "EQUILIBRIUM_MODEL": 2, "COLLISION_MODEL": 5}
PHYSICS = {"KY": 0.1, "RMIN": 0.5, "RMAJ": ASPECT_RATIO, "Q": 1.4, "S": 0.8, "NU_EE": 0.0}
PHYSICS |= {"BETAE_UNIT": 9.676e-4, "DENS_1": 1, "DENS_2": 1, "Z_2": -1, "MASS_2": 2.724424e-4}
PHYSICS |= {f"DLN{name}DR_{n}": value for name, value in (("N", 0.8), ("T", 2.49)) for n in (1, 2)}
STEP, STEPS = 0.01, 25
"""CGYRO's, in a / c_s. That is 0.9 of its streaming limit."""


def cgyro_seconds(command: str) -> float:
    """For a unit of R / v0, by its own clock and without output."""
    with tempfile.TemporaryDirectory() as scratch:
        clock = {"DELTA_T": STEP, "PRINT_STEP": STEPS, "MAX_TIME": 2 * STEP * STEPS}
        cgyro.write(DECK | PHYSICS | clock, Path(scratch))
        subprocess.run([command, "-e", "."], cwd=scratch, check=True, capture_output=True)
        *_, output, total = Path(scratch, "out.cgyro.timing").read_text().split()
    return (float(total) - float(output)) / (STEP * STEPS) * ASPECT_RATIO


def alfven_seconds(saturated: Path) -> float:
    """Likewise, from the checkpoint of a saturated run."""
    before = alfven.open(saturated).summary
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(saturated, Path(scratch, "run"))
        case = alfven.load(CASE, {"time.end": before["time"] + TIMED})
        after = alfven.run(case, output=copy, restart=True, threads=1).summary
    seconds = after["timing"]["seconds_per_step"] * (after["steps"] - before["steps"])
    return float(seconds / (after["time"] - before["time"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cgyro", metavar="COMMAND", help="GACODE's cgyro script")
    parser.add_argument("--saturated", type=Path, default=Path("runs/kinetic_turbulence"))
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the best counts")
    arguments = parser.parse_args()
    if not arguments.saturated.exists():
        case = alfven.load(CASE, {"time.end": SATURATED, "checkpoint.at_end": True})
        alfven.run(case, output=arguments.saturated)
    ours, theirs = [], []
    for _ in range(arguments.repeats):  # The codes take turns.
        ours.append(alfven_seconds(arguments.saturated))
        theirs += [cgyro_seconds(arguments.cgyro)] if arguments.cgyro else []
    print(f"alfven: {min(ours):.3g} s for a unit of R/v0")
    if theirs:
        print(f"CGYRO: {min(theirs):.3g} s, or {min(theirs) / min(ours):.3g} times as long")


if __name__ == "__main__":
    main()
