"""Runs that earlier versions left half done open whole, and go on.

`stored/<format>/<model>` came from a build for AVX-512. Never write one again: a new format adds a
folder, with `python tests/contract/test_stored_runs.py`.
"""

import csv
import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

import alfven
from alfven.models.registry import MODULES
from alfven.output.manifest import FORMAT

STORED = Path(__file__).with_name("stored")
RUNS = sorted(str(path.relative_to(STORED)) for path in STORED.glob("*/*"))


@pytest.fixture(params=RUNS)
def directory(request, tmp_path):
    return shutil.copytree(STORED / request.param, tmp_path / "stored")


def test_every_model_has_a_run_of_todays_format():
    assert {f"{FORMAT}/{model}" for model in MODULES} <= set(RUNS)


def test_all_that_was_stored_is_read(directory):
    run = alfven.open(directory)
    assert run.results == json.loads((directory / "summary.json").read_text())["results"]

    with (directory / "history.csv").open() as file:
        names, *rows = csv.reader(file)
    np.testing.assert_array_equal([run.columns[name] for name in names], np.double(rows).T)

    step = run.summary["steps"]
    with h5py.File(directory / "data" / f"snapshot_{step}.h5") as file:
        for name, mesh in file[f"data/{step}/meshes"].items():
            parts = {"": mesh} if isinstance(mesh, h5py.Dataset) else mesh
            for part, values in parts.items():
                np.testing.assert_array_equal(run.fields[f"{name}_{part}".rstrip("_")], values)


@pytest.mark.usefixtures("no_figures")
def test_it_goes_on_as_if_it_had_never_stopped(directory, run_example):
    from agreement import assert_same_to_rounding

    case = alfven.load(directory / "case.toml")
    last = alfven.load(STORED.with_name("cases") / f"{case.model}.toml").last_step
    case = alfven.load(case, {"last_step": last})
    first = alfven.open(directory).summary["steps"]
    run = run_example(case, output=directory, restart=True)
    assert run.summary["timing"]["timed_steps"] < run.summary["steps"] - first
    # The stored case now names the defaults of the version that began the run.
    assert_same_to_rounding(run, run_example(directory / "case.toml"), case.model == "edge")


if __name__ == "__main__":
    os.environ["ALFVEN_FIGURES"] = "0"
    for model in MODULES:
        if not (folder := STORED / str(FORMAT) / model).exists():
            case = alfven.load(STORED.with_name("cases") / f"{model}.toml")
            steps = alfven.run(case, folder, quiet=True).summary["steps"]
            alfven.run(case, folder, steps=steps // 2, force=True, quiet=True)
            (folder / "report.html").unlink()
