"""What the measurements give, apart from how long things take."""

import json
import math
import os

import pic_cases
import pytest
import vlasov_cases
from wave_cases import busy, known

import alfven
from alfven.bench import ceilings, history, measure_roofline, replay_phase
from alfven.bench.machine import load_machine, measured_machine
from alfven.cli import app
from alfven.errors import InputError
from alfven.models.gyrokinetic.simulation.flux_tube import FluxTube
from alfven.models.protocol import Kernel
from alfven.native import core

PINCH = {"grid.nr": 16, "grid.ntheta": 16, "grid.nz": 8, "grid.nv": 24, "perturbation.m": 2}
TUBE = {"grid.nkx": 9, "grid.nky": 3, "grid.nz": 8}
SMALL = {
    "turbulence": (
        "cyclone-turbulence",
        TUBE | {"collisions.operator": "lenard-bernstein"},
        2,
        "bracket fields linear_terms",
    ),
    "collisions": (
        "cyclone-turbulence",
        TUBE | {"collisions.operator": "conserving"},
        2,
        "bracket collisions fields linear_terms",
    ),
    "linear": (
        "cyclone-itg",
        {"grid.nky": 2, "grid.nz": 8, "linear.solver": "time-stepping"},
        2,
        "fields linear_terms",
    ),
    "pic": (pic_cases.PLASMA, {}, 2, "deposit field_solve field_update migration push"),
    "vlasov": (vlasov_cases.PLASMA, {}, 1, "acceleration adjustment fields moments translation"),
    "split": ("screw-pinch-itg", PINCH, 2, "acceleration density drift field streaming"),
    "unsplit": (
        "screw-pinch-itg",
        PINCH | {"numerics.scheme": "unsplit"},
        2,
        "density field interpolation splines",
    ),
    "full-wave": (known("vacuum"), busy(2), 200, "sweep"),
    "equilibrium": ("iter-single-null", {"grid.rings": 24}, 1, "grid solve"),
    "one solve": ("solovev", {}, 1, "grid solve"),
    "edge": (
        "single-null-divertor",
        {"grid.nx": 24, "grid.ny": 8, "neutrals.histories": 1000},
        9,
        "atoms impurities matrix plasma",
    ),
}


def test_the_machine_is_measured_kept_and_described(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(ceilings, "array_size", lambda: 1 << 20)
    monkeypatch.setattr(ceilings, "ARITHMETIC_TURNS", 1)
    monkeypatch.setattr(ceilings, "FILE_BYTES", 1 << 20)
    cores = os.sched_getaffinity(0)
    app(
        ["bench", "machine", f"-o{tmp_path / 'out'}", f"--directory={tmp_path}"],
        standalone_mode=False,
    )
    assert "STREAM" in capsys.readouterr().out
    assert os.sched_getaffinity(0) == cores
    found = json.loads((tmp_path / "out/machine.json").read_text())
    assert {(row["pinned"], row["first_touch"]) for row in found["stream"]} == {
        (True, "own"),
        (False, "own"),
        (True, "first"),
    }
    rates = [row["triad"] for row in found["stream"]] + [found["files"]["write"]]
    rates += [found["mpi"][0]["bandwidth"], found["arithmetic"][0]["peak"]]
    assert all(0 < rate < math.inf for rate in rates)
    assert load_machine(tmp_path / "out/machine.toml") == measured_machine()
    assert {path.name for path in tmp_path.iterdir()} == {"out", "history.sqlite"}
    assert (tmp_path / "out/machine.png").exists()


@pytest.mark.usefixtures("known_machine")
@pytest.mark.parametrize("name", SMALL)
def test_the_roofline_has_counts_for_each_phase(name, tmp_path):
    case, overrides, _, phases = SMALL[name]
    study = measure_roofline(
        case, overrides=overrides, steps=None if name == "edge" else 2, repeats=1
    )
    (found,) = study["cases"]
    assert sorted(n for n, row in found["phases"].items() if "bound" in row) == phases.split()
    assert history.measurements()[0]["case"] == str(case)
    if name == "vlasov":
        assert study.save(tmp_path)[-1].stat().st_size > 10_000


@pytest.mark.usefixtures("known_machine")
def test_the_full_wave_count_is_that_of_yees_scheme():
    """In 2-D, Ez has two differences and each H one, at three operations apiece. No PML."""
    walls = {"boundaries.x": "metal", "boundaries.y": "periodic"}
    grid = {"grid.y": [0.0, 0.02], "grid.cells": [199, 300], "diagnostics.maps": []}
    study = measure_roofline(known("vacuum"), overrides=walls | grid, steps=8, repeats=1)
    halos = 2 * 9
    assert study["cases"][0]["phases"]["sweep"]["operations"] == 12 * 200 * (300 + halos)


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n == "edge")) for n in SMALL]
)
def test_each_phase_replays_alike_on_any_threads_and_leaves_the_run_alone(name, run_example):
    case, overrides, steps, phases = SMALL[name]
    run = run_example(case, overrides | {"checkpoint.at_end": True}, steps=steps)
    before = {path: path.stat().st_mtime_ns for path in run.directory.rglob("*")}
    studies = [replay_phase(run.directory, p, threads=[1, 3], repeats=1) for p in phases.split()]
    assert all(study["identical"] for study in studies)
    assert all(0 < study["runs"][0]["norm"] < math.inf for study in studies)
    different = len(studies) - ("splines" in phases)  # whose result is seen by interpolating
    assert len({study["runs"][0]["checksum"] for study in studies}) == different
    assert before == {path: path.stat().st_mtime_ns for path in run.directory.rglob("*")}


@pytest.mark.usefixtures("no_figures")
def test_a_result_that_depends_on_the_threads_is_found(run_example, monkeypatch, tmp_path):
    def kernels(self):
        return {"racy": Kernel(lambda: self.subdomains[0].fields.fill(core.max_threads()))}

    monkeypatch.setattr(FluxTube, "kernels", kernels)
    directory = run_example("cyclone-turbulence", TUBE, steps=1).directory
    study = replay_phase(directory, "racy", threads=[1, 2], repeats=1)
    assert [run["identical"] for run in study["runs"]] == [True, False]
    monkeypatch.delenv("ALFVEN_FIGURES")
    assert study.save(tmp_path)[-1].name == "replay.png"
    with pytest.raises(InputError, match=r'--phase: .* Did you mean "racy"'):
        replay_phase(directory, "racey")


@pytest.mark.usefixtures("no_figures")
def test_a_replay_needs_a_checkpoint(tmp_path):
    with pytest.raises(InputError, match="holds no run"):
        replay_phase(tmp_path, "push")
    alfven.run(pic_cases.PLASMA, tmp_path, steps=1, quiet=True)
    with pytest.raises(InputError, match="has no checkpoint"):
        replay_phase(tmp_path, "push")
