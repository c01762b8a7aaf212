"""Which process an ADF11 file describes. The format has no field for it, but its numbers tell."""

import re
from pathlib import Path

import numpy as np

from alfven.models.edge.setup.atomic.adf11 import Adf11

PROCESSES = {
    "scd": "ionisation rates",
    "acd": "recombination rates",
    "ccd": "charge-exchange rates",
    "plt": "line radiation",
    "pls": "the radiation of single lines",
    "prb": "recombination radiation and bremsstrahlung",
    "prc": "charge-exchange radiation",
    "ecd": "ionisation energies",
    "zcd": "mean charges",
    "ycd": "mean squared charges",
}
RATES = ("scd", "acd", "ccd")
RYDBERG = 13.6


def other_process(table: Adf11, path: str | Path, wanted: str) -> str | None:
    """What the file holds, in words, if its name or its numbers show it is not `wanted`."""
    largest = max(block.max() for block in table.blocks.values()) / np.log(10)
    is_rate = largest > -25
    named = re.match(rf"({'|'.join(PROCESSES)})[\d_.]", Path(path).name.lower())
    if largest > -6.5:
        return "neither rates nor radiated powers"
    for shown in (named and named[1], _shown_by_numbers(table, is_rate)):
        if shown and shown != wanted:
            return f"{PROCESSES[shown]} ({shown})"
    if is_rate != (wanted in RATES):
        return "rates in cm^3/s" if is_rate else "radiated powers in W cm^3"
    return None


def _shown_by_numbers(table: Adf11, is_rate: bool) -> str | None:
    """The process that the numbers suggest. Ionisation and excitation have a threshold, so they
    vanish in the cold. The others do not, and differ by orders of magnitude. The bounds leave room
    round ADAS's files from H to W."""
    last = table.blocks[max(table.blocks)][:, 0] / np.log(10)
    rise = last.max() - last[0]
    warm = table(min(table.blocks), np.array([1e19]), np.array([30.0, 300.0]))
    size = np.log10(max(warm.max(), 1e-300))
    reaches_cold = table.temperatures[0] < RYDBERG * max(table.blocks) ** 2 / 12
    if rise > 3:
        return "scd" if is_rate else "plt"
    if rise < 1.5 and size < (-17 if is_rate else -34.6):
        return "acd" if is_rate else "prb"
    if reaches_cold and rise > 0.5 and size > (-15.2 if is_rate else -34):
        return "ccd" if is_rate else "prc"
    return None
