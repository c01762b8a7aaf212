"""Times the gyrokinetic model on threads and ranks, beside GKV if its executables are named.

GKV (github.com/GKV-developers/gkvp) has its grid compiled in, so each case needs an executable of
its own, built for one rank a species. Run this on a machine that is doing nothing else.
"""

import argparse
import tomllib
from functools import partial
from pathlib import Path

import gkv
from timing import parse_arguments, report, run_alfven, side_by_side

from alfven.models.gyrokinetic import ResolvedGyrokineticCase
from alfven.models.gyrokinetic.keys.case import GyrokineticCase

CASES = Path(__file__).parent / "cases"
KINDS = ("nonlinear", "linear")
TINY = {"grid.nkx": 3, "grid.nky": 1, "grid.nz": 8, "grid.nv": 8, "grid.nmu": 4}


def load(kind: str) -> tuple[Path, GyrokineticCase]:
    path = CASES / f"timing_{kind}.toml"
    return path, ResolvedGyrokineticCase.model_validate(tomllib.loads(path.read_text()))


def points(case: GyrokineticCase) -> int:
    """Complex values of the distribution as GKV counts them, with the row ky = 0."""
    grid, nz = case.grid, case.z_points(case.first_turns)
    return grid.nkx * (grid.nky + 1) * nz * grid.nv * grid.nmu * len(case.species)


def split_cost(path: Path, repeats: int) -> float:
    """The seconds of two ranks that split ky, with their transposes, over those of two that split
    the species and so send nothing for the bracket. Both keep two cores busy."""

    def seconds(axis: str) -> float:
        options = "--threads=1", "--ranks=2", f"--set=parallel.ranks={{{axis}=2}}"
        phases = run_alfven(path, *options)["timing"]["phases"]
        return float(phases["bracket"]["mean"] + phases["transposes"]["mean"])

    pairs = [(seconds("xy"), seconds("species")) for _ in range(repeats)]
    split, whole = map(min, zip(*pairs, strict=True))
    return float(split / whole)


def compare(kind: str, executable: Path | None, launcher: str, repeats: int) -> None:
    path, case = load(kind)
    peer = partial(gkv.seconds_per_step, executable, launcher, case) if executable else None
    best, memory, cpu = side_by_side(path, peer, repeats, TINY)
    count = points(case)
    print(f"\n{path.stem}: {count:.3g} points, best of {repeats}, {cpu}")
    report(best, memory, count, "point")
    if case.nonlinear:
        print(f"The bracket with ky split costs {split_cost(path, repeats):.2f} times as much")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for kind in KINDS:
        sizes = ", ".join(f"{key} = {n}" for key, n in gkv.compiled_sizes(load(kind)[1]).items())
        parser.add_argument(f"--gkv-{kind}", type=Path, metavar="EXE", help=f"built with {sizes}")
    parser.add_argument("--gkv-launcher", default=gkv.default_launcher(), help="GKV's mpirun")
    arguments = parse_arguments(parser, KINDS)
    for kind in arguments.cases:
        executable = getattr(arguments, f"gkv_{kind}")
        compare(kind, executable, arguments.gkv_launcher, arguments.repeats)


if __name__ == "__main__":
    main()
