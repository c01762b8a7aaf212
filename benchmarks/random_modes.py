"""How often the eigenvalue solver misses the fastest mode, and how often its error bar holds.

python benchmarks/random_modes.py FOLDER [--count N] [--cgyro COMMAND]

The cases are seeded decks of CGYRO, so this needs the extra `fusion`. FOLDER keeps the references:
time stepping takes about 25 s a case, and CGYRO minutes.
"""

import argparse
import json
import math
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cgyro
import numpy as np
import stepped_modes

import alfven
from alfven.models.gyrokinetic.keys.case import GyrokineticCase

FIRST_SEED = 1000
"""The solver's error estimate was calibrated on lower ones."""
OTHER_MODE = 0.2
"""Eigenvalues that are further apart than this share of their modulus are different modes."""


def drawn(seed: int) -> dict[str, float]:
    """One in five has adiabatic electrons, one in five an electron scale, and a quarter no
    collisions. Each number has three digits."""
    uniform = np.random.default_rng(seed).uniform

    def logarithmic(low: float, high: float) -> float:
        return math.exp(uniform(math.log(low), math.log(high)))

    radius, elongation, triangularity = uniform(0.3, 0.85), uniform(1, 1.8), uniform(-0.15, 0.4)
    numbers = {
        "KY": logarithmic(2, 25) if seed % 5 == 1 else logarithmic(0.15, 1),
        "RMIN": radius,
        "RMAJ": uniform(2.5, 3.5),
        "Q": uniform(1.1, 4),
        "S": uniform(0.3, 2.5) if uniform() > 0.1 else uniform(-0.8, -0.3),
        "KAPPA": elongation,
        "S_KAPPA": uniform(0, 0.2),
        "DELTA": triangularity,
        "S_DELTA": triangularity,
        "SHIFT": -uniform(0, 0.3) * radius,
        "DLNNDR_1": uniform(0, 2),
        "DLNTDR_1": uniform(1.5, 4.5),
        "DLNTDR_2": uniform(1.5, 4.5),
        "TEMP_1": logarithmic(0.6, 1.6),
        "BETAE_UNIT": logarithmic(1e-4, 0.008),
        "NU_EE": logarithmic(0.01, 1) * (seed % 4 > 0),
    }
    deck = {key: float(f"{value:.3g}") for key, value in numbers.items()}
    deck |= {"EQUILIBRIUM_MODEL": 2, "COLLISION_MODEL": 4, "Z_1": 1, "MASS_1": 1, "DENS_1": 1}
    if seed % 5 == 0:
        del deck["DLNTDR_2"]
        return deck | {"AE_FLAG": 1, "N_SPECIES": 1, "N_FIELD": 1, "BETAE_UNIT": 0.0}
    electrons = {"Z_2": -1, "MASS_2": 2.7244e-4, "DENS_2": 1, "TEMP_2": 1}
    return deck | electrons | {"N_SPECIES": 2, "N_FIELD": 3, "DLNNDR_2": deck["DLNNDR_1"]}


def _by_cgyro(command: str, deck: cgyro.Deck) -> list[float]:
    """On a usual grid, which is good to a few percent."""
    ky, adiabatic = deck["KY"], "AE_FLAG" in deck
    period = 1 / max(ky, 0.3) if ky < 1 else min(ky**-0.5, 2 / ky)
    step = 0.05 if adiabatic else min(0.01, 0.02 / ky)
    grid = {"N_RADIAL": 8, "N_THETA": 24, "N_XI": 16, "N_ENERGY": 8, "E_MAX": 9.0}
    numerics = {
        "DELTA_T_METHOD": 1,
        "DELTA_T": round(step, 5),
        "FREQ_TOL": 0.002,
        "PRINT_STEP": round(0.3 * period / step),
        "MAX_TIME": round((60 if adiabatic else 24) * period, 1),
        "RESTART_STEP": 100000,
    }
    omega, scatter, _ = cgyro.run(command, {**deck, **grid, **numerics})
    return [omega.imag, omega.real, scatter]


def _by_steps(case: GyrokineticCase) -> list[float] | None:
    mode = stepped_modes.fastest(case)
    return [mode.omega.imag, mode.omega.real, mode.error] if mode else None


def _kept(path: Path, compute: Callable[[], object]) -> Any:
    if not path.exists():
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


class Comparison(NamedTuple):
    missed: bool
    covered: bool
    """By the two errors together, in the growth rate and the frequency."""
    distance: float
    """Of the growth rates, over the reference's; NaN unless both have the same mode."""

    @classmethod
    def of(cls, results: dict[str, Any], unit: str, reference: list[float] | None) -> "Comparison":
        names = "growth_rate", "frequency", "growth_rate_error", "frequency_error"
        ours = np.array([results[name + unit][0] for name in names])
        *theirs, error = reference or [0.0, 0.0, 0.0]
        within = abs(ours[:2] - theirs) <= np.hypot(ours[2:], error)
        both = reference is not None and ours[0] > 0
        same = both and math.dist(ours[:2], theirs) < OTHER_MODE * math.hypot(*theirs)
        return cls(
            missed=bool(theirs[0] > ours[0] and not (same or within[0])),
            covered=bool(within.all() if both else within[0]),
            distance=abs(ours[0] / theirs[0] - 1) if same else math.nan,
        )


def _report(title: str, comparisons: dict[int, Comparison]) -> None:
    missed = [seed for seed, one in comparisons.items() if one.missed]
    uncovered = [seed for seed, one in comparisons.items() if not one.covered]
    distances = np.nanpercentile([one.distance for one in comparisons.values()], [50, 90])
    print(f"{title}: {len(comparisons)} cases")
    print(f"  fastest mode missed in {len(missed)}: seeds {missed}")
    print(f"  error bars cover {len(comparisons) - len(uncovered)}; not seeds {uncovered}")
    print("  growth rates differ by {:.1%} in the median, and 90% by {:.1%}".format(*distances))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, help="of the references, which are made if missing")
    parser.add_argument("--count", type=int, default=200, help="number of cases")
    parser.add_argument("--cgyro", metavar="COMMAND", help="GACODE's script, to run CGYRO too")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    by_steps: dict[int, Comparison] = {}
    by_cgyro: dict[int, Comparison] = {}
    seconds: list[float] = []
    converged = 0
    for seed in range(FIRST_SEED, FIRST_SEED + arguments.count):
        with tempfile.TemporaryDirectory() as scratch:
            case = alfven.load(cgyro.write(deck := drawn(seed), Path(scratch)))
        assert isinstance(case, GyrokineticCase)
        start = time.process_time()
        results = alfven.find_modes(case).results
        seconds.append(time.process_time() - start)
        converged += results["converged"][0]
        stepped = _kept(arguments.folder / f"{seed}_steps.json", partial(_by_steps, case))
        by_steps[seed] = Comparison.of(results, "", stepped)
        # Without collisions CGYRO's kinetic electrons do not converge on such a grid.
        path, comparable = arguments.folder / f"{seed}_cgyro.json", deck["NU_EE"] or seed % 5 == 0
        if path.exists() or (arguments.cgyro and comparable and stepped):
            theirs = _kept(path, partial(_by_cgyro, arguments.cgyro, deck))
            by_cgyro[seed] = Comparison.of(results, "_deck", theirs)
    median, most = np.percentile(seconds, [50, 90])
    print(f"{converged} converged; CPU seconds: median {median:.2f}, 90% {most:.1f}", end="")
    print(f", mean {np.mean(seconds):.1f}, longest {max(seconds):.0f}")
    _report("Time stepping", by_steps)
    if by_cgyro:
        _report("CGYRO, whose errors leave out its grid", by_cgyro)


if __name__ == "__main__":
    main()
