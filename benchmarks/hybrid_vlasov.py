"""Times the hybrid-Vlasov model on threads and ranks, beside Vlasiator if it is named.

Both codes read the same deck: a drifting plasma with a wave, in a periodic box. The peer is
github.com/fmihpc/vlasiator, with f in single precision. Run this on a machine that is doing
nothing else.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import parse_arguments, report, run_alfven, side_by_side

Cells = tuple[int, int, int]

CELL, STEP, STEPS = 250e3, 0.25, 12
SIZES: dict[str, Cells] = {"timing_2d": (20, 20, 1), "timing_3d": (8, 8, 8)}
TINY = {"grid.nx": 2, "grid.ny": 1, "grid.nz": 1}


def write_deck(folder: Path, cells: Cells, steps: int) -> Path:
    """About 900 blocks in each cell, every term of Ohm's law but resistivity, and no output."""
    grid: dict[str, object] = {"dt": STEP, "timestep_max": steps}
    box: dict[str, object] = {}
    peak: dict[str, object] = {"n": 1, "rho": 1e6, "rhoPertAbsAmp": 0}
    field: dict[str, object] = {"dBy": -1e-9, "dBz": 1e-9, "lambda": CELL * cells[0]}
    for axis, count, b, v in zip("xyz", cells, (3e-9, 2.5e-9, 3e-9), (1e5, 5e4, -3e4), strict=True):
        grid |= {f"{axis}_length": count, f"{axis}_min": 0, f"{axis}_max": CELL * count}
        box |= {f"v{axis}_length": 30, f"v{axis}_min": -1.2e6, f"v{axis}_max": 1.2e6}
        peak |= {f"V{axis}": v, f"T{axis}": 5e5}
        field |= {f"B{axis}": b, f"mag{axis.upper()}PertAbsAmp": 0}
    sections: dict[str, dict[str, object]] = {
        "gridbuilder": grid,
        "fieldsolver": {
            "ohmHallTerm": 2,
            "maxSubcycles": 50,
            "ohmGradPeTerm": 1,
            "electronTemperature": 5e5,
            "electronDensity": 1e6,
            "electronPTindex": 1.666667,
        },
        "loadBalance": {"rebalanceInterval": 1000},
        "MultiPeak": field,
        "proton_vspace": box,
        "proton_sparse": {"minValue": 1e-15},
        "proton_MultiPeak": peak,
    }
    lines = ["project = MultiPeak", "ParticlePopulations = proton", "dynamic_timestep = 0"]
    for section, keys in sections.items():
        lines += [f"[{section}]", *(f"{key} = {value}" for key, value in keys.items())]
    path = folder / f"{'x'.join(map(str, cells))}_{steps}.cfg"
    path.write_text("\n".join(lines) + "\n")
    return path


def peer_seconds_per_step(executable: Path, folder: Path, cells: Cells) -> float:
    """By its own clock, which starts after the set-up, less that of a run of one step."""

    def seconds(steps: int) -> float:
        log = folder / "logfile.txt"
        log.write_text("")
        command = [str(executable.resolve()), f"--run_config={write_deck(folder, cells, steps)}"]
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, check=False
        )
        text = log.read_text()
        clock = re.search(r"total run time (\S+) s", text)
        if done.returncode or not clock or f"tstep = {steps} " not in text:
            sys.exit(f"{done.stderr}{executable} did not take {steps} steps")
        return float(clock[1])

    return (seconds(STEPS) - seconds(1)) / (STEPS - 1)


def compare(name: str, folder: Path, executable: Path | None, repeats: int) -> None:
    cells = SIZES[name]
    deck = write_deck(folder, cells, STEPS)
    values = run_alfven(deck)["timing"]["units"]
    peer = partial(peer_seconds_per_step, executable, folder, cells) if executable else None
    best, memory, cpu = side_by_side(deck, peer, repeats, TINY)
    print(f"\n{name}: {values:.3g} stored values, best of {repeats}, {cpu}")
    report(best, memory, values, "value")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, metavar="EXE", help="Vlasiator; it runs as one rank")
    arguments = parse_arguments(parser, SIZES)
    for name in arguments.cases:
        with tempfile.TemporaryDirectory() as scratch:
            compare(name, Path(scratch), arguments.peer, arguments.repeats)


if __name__ == "__main__":
    main()
