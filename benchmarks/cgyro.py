"""Writes and runs a linear deck of CGYRO."""

import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Deck = Mapping[str, float]


class Outcome(NamedTuple):
    omega: complex
    """In c_s/a, with the ion direction negative."""
    scatter: float
    """Of omega over the end of the run. It is large if no one mode has come to dominate."""
    seconds: float


def write(deck: Deck, folder: Path) -> Path:
    path = folder / "input.cgyro"
    path.write_text("".join(f"{key}={value}\n" for key, value in deck.items()))
    return path


def parse_only(command: str) -> None:
    """Runs the script as far as its input parser, which refuses the deck."""
    with tempfile.TemporaryDirectory() as scratch:
        write({"NO_SUCH_KEY": 0}, Path(scratch))
        subprocess.run([command, "-e", "."], cwd=scratch, check=False, capture_output=True)


def _execute(command: str, deck: Deck) -> tuple[NDArray[np.complex128], bool]:
    """Each printed omega, and whether CGYRO stopped because it had settled."""
    with tempfile.TemporaryDirectory() as scratch:
        write(deck, Path(scratch))
        subprocess.run([command, "-e", "."], cwd=scratch, check=True, capture_output=True)
        omegas = np.loadtxt(Path(scratch, "out.cgyro.freq"), ndmin=2) @ [1, 1j]
        settled = "converged" in Path(scratch, "out.cgyro.info").read_text()
    return omegas.astype(np.complex128), settled


def mean_omega(command: str, deck: Deck, window: float) -> complex:
    """The mean of the omegas printed in the last `window` of time, or else the last one."""
    omegas, _ = _execute(command, deck)
    count = max(round(window / (deck["DELTA_T"] * deck["PRINT_STEP"])), 1)
    return complex(omegas[-count:].mean())


def run(command: str, deck: Deck) -> Outcome:
    """`command` is GACODE's `cgyro` script."""
    start = time.perf_counter()
    omegas, settled = _execute(command, deck)
    seconds = time.perf_counter() - start
    last = omegas[-max(len(omegas) // (10 if settled else 3), 2) :]
    return Outcome(complex(last[-1] if settled else last.mean()), float(last.std()), seconds)
