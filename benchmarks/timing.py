"""What the comparisons with other codes share."""

import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

SERIAL = "alfven, 1 thread"
LAYOUTS = {
    SERIAL: ("--threads=1",),
    "alfven, 2 threads": ("--threads=2",),
    "alfven, 2 ranks": ("--threads=1", "--ranks=2"),
}
PEER = "peer, 1 core"


def parse_arguments(parser: argparse.ArgumentParser, cases: Collection[str]) -> argparse.Namespace:
    """Adds `--only` and `--repeats`. The result's `cases` are those to time."""
    parser.add_argument("--only", choices=cases, help="time one case")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each; the best counts")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    arguments.cases = [arguments.only] if arguments.only else list(cases)
    return arguments


def cpu_of_children() -> float:
    """The CPU seconds of all processes that this one has waited for."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_alfven(path: Path, *options: str, env: dict[str, str] | None = None) -> Any:
    """The summary of a run."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "alfven", "run", str(path), "-o", scratch]
        done = subprocess.run(
            [*command, *options], capture_output=True, text=True, check=False, env=env
        )
        if done.returncode:
            sys.exit(done.stderr)
        return json.loads(Path(scratch, "summary.json").read_text())


def side_by_side(
    path: Path,
    peer: Callable[[], float] | None,
    repeats: int,
    tiny: Mapping[str, object],
    *options: str,
) -> tuple[dict[str, float], int, str]:
    """The best seconds per step of the peer and of each layout, one thread's memory, and the CPU.

    Memory is the peak with a checkpoint, above that of the same run with the `tiny` keys set.
    """
    options = (*options, "--set=checkpoint.at_end=true")
    keys = (f"--set={key}={value}" for key, value in tiny.items())
    least = run_alfven(path, *LAYOUTS[SERIAL], *options, *keys)
    best: dict[str, float] = {}
    peak_memory = 0
    for _ in range(repeats):  # The codes take turns, so that a slow spell of the machine hits both.
        seconds = {PEER: peer()} if peer else {}
        for label, layout in LAYOUTS.items():
            summary = run_alfven(path, *layout, *options)
            seconds[label] = summary["timing"]["seconds_per_step"]
            if label == SERIAL:
                peak_memory = max(peak_memory, summary["peak_memory_bytes"])
        best = {label: min(time, best.get(label, math.inf)) for label, time in seconds.items()}
    return best, peak_memory - least["peak_memory_bytes"], least["provenance"]["cpu"]


def report(best: Mapping[str, float], memory: int, count: int, unit: str) -> None:
    print(f"{'':18}{'s/step':>9}{f'ns/{unit}':>13}{'vs 1 thread':>13}{'vs peer':>9}")
    for label, time in best.items():
        row = f"{label:18}{time:9.4f}{1e9 * time / count:13.2f}{best[SERIAL] / time:13.2f}"
        print(row + (f"{best[PEER] / time:9.2f}" if PEER in best else ""))
    print(f"alfven's peak memory above a tiny run: {memory / count:.1f} bytes per {unit}")
