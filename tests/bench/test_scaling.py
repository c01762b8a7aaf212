import json
import os
import subprocess

import pic_cases
import pytest
from pytest import approx

import alfven
from alfven.bench import collect_scaling, history, measure_scaling
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.registry import all_models
from alfven.parallel.launcher import mpiexec


def write_result(folder, name, seconds, mpi=0.0, units=1000, oversubscribed=False):
    timing = {"layout": {}, "unit": "point", "units": units, "timed_steps": 3, "messages": {}}
    timing |= {
        "seconds_per_step": seconds,
        "noise": 1e-3,
        "mpi_seconds": dict.fromkeys(("min", "mean", "max"), mpi),
    }
    timing |= {"load_imbalance": 1.0, "oversubscribed": oversubscribed, "place": history.here()}
    (folder / "points" / f"{name}.json").write_text(json.dumps(timing))


def test_the_published_times_are_collected_into_the_published_figures(tmp_path):
    cores = [73_728, 147_456, 589_824]
    measure_scaling(
        "multiscale-turbulence", tmp_path, cores=cores, threads=8, only=["strong"], slurm=8
    )
    assert "#SBATCH --nodes=73728\n" in (tmp_path / "points/size1-73728x8.sh").read_text()
    write_result(tmp_path, "size1-9216x8", 9.127)
    write_result(tmp_path, "size1-18432x8", 99.0, oversubscribed=True)
    write_result(tmp_path, "size1-73728x8", 1.485, mpi=0.1485)
    write_result(tmp_path, "size1-73728x8-sequential", 1.885, mpi=0.5)
    study = collect_scaling(tmp_path)
    _, crowded, largest = study["strong"]
    assert "efficiency" not in crowded
    assert (largest["mpi_share"], largest["masking_rate"]) == (approx(0.1), approx(0.8))
    assert "76.8%" in study.parts[1][3]
    assert "oversubscribed" in study.parts[1][2]
    assert study.parts[-2].endswith(" 99.99994%")
    assert study.parts[-1].endswith("--ranks 73728 --threads 8")
    collect_scaling(tmp_path)
    assert [row["value"] for row in history.measurements()] == [9.127, 1.485]
    with pytest.raises(InputError, match="holds a study for a cluster"):
        measure_scaling("weibel", tmp_path)


def test_the_fastest_layout_is_recommended_unless_its_cores_are_wasted(tmp_path):
    measure_scaling("double-harris", tmp_path, cores=[1, 2, 4], slurm=4)
    for name, seconds in {"1x1": 8, "2x1": 4.1, "4x1": 2.5, "2x2": 2.2, "1x4": 2.3}.items():
        write_result(tmp_path, f"size1-{name}", seconds)
    write_result(tmp_path, "size2-2x1", 10, units=2000)
    study = collect_scaling(tmp_path)
    assert study.parts[-1].endswith("--ranks 2 --threads 2")
    assert study["weak"][1]["efficiency"] == approx(0.8)
    assert study.warnings == ["size4-4x1 is left out: it has no result yet"]
    assert study.save(tmp_path)[-1].name == "scaling.png"
    for name in ("4x1", "2x2", "1x4"):
        write_result(tmp_path, f"size1-{name}", 3.9)
    assert collect_scaling(tmp_path).parts[-1].endswith("--ranks 2 --threads 1")


@pytest.mark.usefixtures("no_figures")
def test_slurm_scripts_run_from_a_folder_of_any_name(cli, tmp_path):
    folder, tools = tmp_path / "it's $(touch bad) `x` #\n;", tmp_path / "bin"
    options = "--cores=2", "--only=strong", "--steps=2", "--repeats=2", "--slurm=2"
    assert cli("bench", "scaling", pic_cases.PLASMA, "-o", folder, *options).returncode == 0
    tools.mkdir()
    (tools / "sbatch").write_text(
        '#!/bin/sh\n[ "$1" = --partition=p ] || exit 1\n'
        'TASKS=$(sed -n "s/#SBATCH --ntasks=//p" "$2") sh "$2"\n'
    )
    (tools / "srun").write_text(
        f'#!/bin/sh\nshift\nunset OMP_PROC_BIND OMP_PLACES\nexec {mpiexec()} -n $TASKS "$@"\n'
    )
    for tool in tools.iterdir():
        tool.chmod(0o755)
    environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}"}
    subprocess.run(
        [folder / "submit.sh", "--partition=p"], env=environment, check=True, timeout=120
    )
    done = cli("bench", "scaling", "--collect", folder)
    assert (done.returncode, done.stderr) == (0, "")
    (row,) = json.loads((folder / "scaling.json").read_text())["strong"]
    assert (row["ranks"], row["timed_steps"], row["messages"]["particles"]["number"]) == (2, 2, 2)
    assert not list(tmp_path.rglob("bad"))


def test_a_local_study_marks_crowded_points_and_goes_on_past_those_that_do_not_fit(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("alfven.parallel.machine.usable_cores", lambda: 1)
    keys = {"grid.nx": 3, "grid.lx": 0.9, "grid.ny": 1}
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        options = {"cores": [1, 2, 4], "only": ["strong"], "steps": 2, "repeats": 1}
        study = measure_scaling(pic_cases.PLASMA, tmp_path, overrides=keys, **options)
    finally:
        os.sched_setaffinity(0, cores)
    one, two, four = study["strong"]
    assert (one["oversubscribed"], one["mpi_share"], two["oversubscribed"]) == (False, 0, True)
    assert "cannot be split over 4 ranks" in four["missing"]
    assert (study["amdahl_fraction"], study["recommended"]["ranks"]) == (None, 1)


def test_a_study_replaces_only_its_own_files_and_none_if_it_is_refused(tmp_path):
    options = {"cores": [1, 2], "only": "strong", "slurm": 2}
    (script := tmp_path / "submit.sh").write_text("mine")
    with pytest.raises(InputError, match=r"holds submit\.sh"):
        measure_scaling("weibel", tmp_path, **options)
    script.unlink()
    measure_scaling("weibel", tmp_path, **options)
    (notes := tmp_path / "points/size_matrix.csv").write_text("mine")
    write_result(tmp_path, "size1-1x1", 0.0)
    write_result(tmp_path, "size1-2x1", 1.0)
    with pytest.raises(InputError, match="cannot be split"):
        measure_scaling("weibel", tmp_path, **options | {"cores": [128]}, force=True)
    damaged, kept = collect_scaling(tmp_path)["strong"]
    assert ("damaged" in damaged["missing"], kept["efficiency"]) == (True, 1)
    measure_scaling("weibel", tmp_path, **options, force=True)
    assert (notes.exists(), (tmp_path / "points/size1-2x1.json").exists()) == (True, False)


@pytest.mark.parametrize("model", list(all_models()), ids=lambda model: model.name)
def test_every_model_can_be_made_four_times_as_large(model):
    case = alfven.load(model.timing_case[0])
    larger = alfven.load(case, model.enlarged(case, 4))
    assert estimate(larger).units / estimate(case).units == approx(4, rel=0.25)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cores": [10**5]}, "--slurm"),
        ({"cores": [3], "threads": 2}, "cannot be divided"),
        ({"repeats": 0}, "--repeats: must be a whole number"),
        ({"only": []}, "Choose from strong"),
        ({"only": ["week"]}, 'Did you mean "weak"'),
        ({"cores": [16], "threads": 16, "slurm": 8}, "more threads than"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(tmp_path, options, words):
    with pytest.raises(InputError, match=words):
        measure_scaling("weibel", tmp_path / "study", **options)
    assert not (tmp_path / "study").exists()
