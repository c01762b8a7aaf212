"""Times what a run costs outside its steps: the whole process, on a tiny case of each model.

python benchmarks/startup.py [--figures] [--against PYTHON]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import cpu_of_children, parse_arguments

FOLDER = Path(__file__).parents[1] / "tests" / "contract" / "cases"
CASES = {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}
CASES["eigenvalues"] = Path(__file__).with_name("cases") / "unsolved_spectrum.toml"


def outside_steps(python: str, case: Path, environment: dict[str, str]) -> tuple[float, float]:
    """The CPU and the wall seconds of a run on one thread, without those of its timed steps."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [python, "-m", "alfven", "run", str(case), "-o", scratch, "--threads=1"]
        cpu, wall = cpu_of_children(), time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
        cpu, wall = cpu_of_children() - cpu, time.perf_counter() - wall
        if done.returncode:
            sys.exit(done.stderr)
        timing = json.loads(Path(scratch, "summary.json").read_text())["timing"]
    steps = timing["seconds_per_step"] * timing["timed_steps"]
    return cpu - steps, wall - steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--figures", action="store_true", help="draw the figures too")
    parser.add_argument("--against", metavar="PYTHON", help="of another install, to take turns")
    arguments = parse_arguments(parser, CASES)
    pythons = [sys.executable, *filter(None, [arguments.against])]
    header = f"{'CPU (s)':>10}{'wall (s)':>10}"
    print(f"{'':16}{header}" + f"  against:{header}" * bool(arguments.against))
    with tempfile.TemporaryDirectory() as bytecode:  # which an install has, and a checkout may not
        environment = dict(os.environ, PYTHONPYCACHEPREFIX=bytecode, PYTHONDONTWRITEBYTECODE="")
        environment["ALFVEN_FIGURES"] = str(int(arguments.figures))
        for name in arguments.cases:
            turns = [
                [outside_steps(python, CASES[name], environment) for python in pythons]
                for _ in range(1 + arguments.repeats)
            ]
            cells = (
                "".join(f"{min(seconds):10.2f}" for seconds in zip(*runs, strict=True))
                for runs in zip(*turns, strict=True)
            )
            print(f"{name:16}" + (" " * 10).join(cells), flush=True)


if __name__ == "__main__":
    main()
