"""Measures alfven's side of the table in docs/performance.md, on one core.

The ratios to other codes come from the scripts beside this one, which time the same cases. Run
`alfven bench machine` first, and all of it on a machine that is doing nothing else. It needs 8 GB.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import drift_kinetic
import edge
import full_wave
import gyrokinetic
import hybrid_vlasov
import pic
from timing import LAYOUTS, SERIAL, parse_arguments, run_alfven

import alfven
from alfven.bench import measure_roofline
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.cost import estimate
from alfven.models.registry import find_model


class Row(NamedTuple):
    source: Callable[[Path], Path | str]
    """Given a folder to write in."""
    tiny: dict[str, Any]
    """Makes the run above which memory is counted."""
    changes: dict[str, Any] = {}  # noqa: RUF012
    steps: int | None = None
    """All of them for a steady state."""


def _sizes(**counts: int) -> dict[str, Any]:
    return {f"grid.{key}": count for key, count in counts.items()}


def _gyrokinetic(kind: str) -> Row:
    return Row(lambda _: gyrokinetic.load(kind)[0], gyrokinetic.TINY, steps=4)


def _pic(name: str) -> Row:
    def deck(folder: Path) -> Path:
        return pic.write_deck(folder, pic.SIZES[name], pic.OUR_STEPS)

    return Row(deck, pic.TINY, steps=6)


def _vlasov(name: str) -> Row:
    def deck(folder: Path) -> Path:
        return hybrid_vlasov.write_deck(folder, hybrid_vlasov.SIZES[name], hybrid_vlasov.STEPS)

    return Row(deck, hybrid_vlasov.TINY, steps=4)


def _wave(name: str, steps: int) -> Row:
    size = full_wave.SIZES[name]
    return Row(lambda folder: full_wave.write_case(folder, size), full_wave.tiny(size), steps=steps)


PINCH = drift_kinetic.TINY
BOX = find_model("equilibrium").folder / "verification" / "nonlinear_box.toml"
ROWS = {
    "gyrokinetic-nonlinear": _gyrokinetic("nonlinear"),
    "gyrokinetic-linear": _gyrokinetic("linear"),
    "pic-2d": _pic("timing_2d"),
    "pic-3d": _pic("timing_3d"),
    "hybrid-vlasov-2d": _vlasov("timing_2d"),
    "hybrid-vlasov-3d": _vlasov("timing_3d"),
    "full-wave-2d": _wave("x_mode", 257),
    "full-wave-3d": _wave("magnetised_3d", 33),
    "drift-kinetic-split": Row(lambda _: "screw-pinch-itg", PINCH, steps=6),
    "drift-kinetic-unsplit": Row(
        lambda _: "screw-pinch-itg", PINCH, {"numerics.scheme": "unsplit"}, steps=3
    ),
    "equilibrium": Row(lambda _: BOX, _sizes(rings=4), _sizes(rings=80)),
    "edge": Row(lambda _: "divertor-slab", _sizes(nx=12, ny=4), _sizes(nx=edge.NX, ny=edge.NY)),
}


def summary_of(case: Case, folder: Path, checkpoint: bool) -> Any:
    (path := folder / "case.toml").write_text(to_toml(case))
    options = *LAYOUTS[SERIAL], f"--set=checkpoint.at_end={checkpoint}"
    return run_alfven(path, *options, env=os.environ | {"ALFVEN_FIGURES": "0"})


def cost(case: Case, summary: Any) -> float:
    """Nanoseconds for each unit, in a step or in a whole solve."""
    timing = summary["timing"]
    if case.last_step is not None:
        return float(timing["ns_per_unit_step"])
    return 1e9 * float(timing["seconds_per_step"] * timing["timed_steps"]) / estimate(case).units


def measure(name: str, folder: Path, repeats: int) -> str:
    row = ROWS[name]
    rarely = {"output.history_steps": 10**6, "output.snapshot_steps": 10**6}
    case = alfven.load(row.source(folder), row.changes | rarely | {"last_step": row.steps})
    enlarged = find_model(case.model).enlarged
    assert enlarged
    large = alfven.load(case, enlarged(case, 10))
    tiny = summary_of(alfven.load(case, row.tiny), folder, checkpoint=True)
    turns = [
        (summary_of(case, folder, True), summary_of(large, folder, False)) for _ in range(repeats)
    ]
    plain, tenfold = (min(cost(c, turn[i]) for turn in turns) for i, c in enumerate((case, large)))
    timing = turns[0][0]["timing"]
    units = timing["units"] if row.steps else estimate(case).units
    memory = (turns[0][0]["peak_memory_bytes"] - tiny["peak_memory_bytes"]) / units
    share = measure_roofline(case, steps=row.steps, repeats=repeats)["cases"][0]["share_of_ceiling"]
    return (
        f"{name:23}{units:10.3g} {timing['unit']:9}{plain:10.3g}{share:10.0%}{memory:10.3g}"
        f"{10 * tenfold / plain:10.1f}"
    )


def main() -> None:
    arguments = parse_arguments(argparse.ArgumentParser(description=__doc__), ROWS)
    print(f"{'':43}{'ns each':>10}{'roofline':>10}{'B each':>10}{'10x costs':>10}")
    for name in arguments.cases:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(name, Path(scratch), arguments.repeats), flush=True)


if __name__ == "__main__":
    main()
