import csv
import json
import signal
import time

import pytest
from pytest import approx

import alfven

TUBE = "cyclone-turbulence"
TINY = {"grid.nkx": 9, "grid.nky": 3, "grid.nz": 8, "grid.nv": 8, "grid.nmu": 4}
TINY |= {"time.step": 0.02, "time.end": 1.0}
SET = [f"--set={key}={value}" for key, value in TINY.items()]


def table(folder):
    with (folder / "scan.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_scan_goes_past_bad_points_and_a_restart_runs_only_new_ones(cli, run_example, tmp_path):
    key, folder = "species[0].amplitude", tmp_path / "out"
    common = "scan", TUBE, *SET, "-o", folder
    done = cli(*common, "--vary", f"{key}=0.7,1e4,1e99")
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("2 of 3 points failed")
    good, blown, refused = table(folder)
    assert [row["status"] for row in (good, blown, refused)] == ["finished", "failed", "refused"]
    assert "not finite" in blown["error"]
    assert "must be at most" in refused["error"]
    assert float(good["heat_flux[0]"]) == run_example(TUBE, TINY | {key: 0.7})["heat_flux"][0]
    assert (folder / "scan.png").read_bytes().startswith(b"\x89PNG")

    with pytest.raises(alfven.InputError, match="already holds a scan"):
        alfven.scan.run(TUBE, {key: [0.7]}, folder, overrides=TINY)
    summary = folder / good["directory"] / "summary.json"
    written = summary.stat().st_mtime_ns
    more = alfven.scan.run(
        TUBE, {key: [0.9, 0.7]}, folder, overrides=TINY, restart=True, quiet=True
    )
    assert (more.status, more["directory"]) == ("finished", ["points/0002", "points/0000"])
    assert summary.stat().st_mtime_ns == written

    (notes := folder / "points" / "0002" / "notes.txt").write_text("mine")
    alfven.scan.run(TUBE, {key: [0.8]}, folder, overrides=TINY, force=True, quiet=True)
    assert sorted(path.name for path in (folder / "points").iterdir()) == [
        "0000",
        "0000.toml",
        "0002",
    ]
    assert notes.read_text() == "mine"


def test_a_scan_with_no_valid_point_writes_nothing(tmp_path):
    with pytest.raises(alfven.InputError, match=r'grid\.nzz: unknown key. Did you mean "nz"'):
        alfven.scan.run(TUBE, "grid.nzz=8,16", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_ranks_share_the_points_of_a_convergence_study(cli, tmp_path):
    done = cli("scan", "disk-poisson", "--vary=grid.rings=16,32", "--set=disk.mode=2", "--ranks=2")
    assert done.returncode == 0, done.stderr
    coarse, fine = (float(row["max_error"]) for row in table(tmp_path / "runs/disk-poisson-scan"))
    assert coarse / fine == approx(4, rel=0.15)


def test_a_signal_stops_the_points_at_checkpoints(start_python, tmp_path):
    endless = "--set=time.end=1e9", "--set=time.step=none"
    job = start_python(
        "-m", "alfven", "scan", TUBE, *SET, *endless, "--vary=initial.seed=1:200:200", "-o", "out"
    )
    summary, deadline = tmp_path / "out/points/0000/summary.json", time.monotonic() + 100
    while not summary.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    job.send_signal(signal.SIGTERM)
    assert job.finish().returncode == 75
    assert json.loads(summary.read_text())["status"] == "stopped"
    assert {row["status"] for row in table(tmp_path / "out")} == {"stopped", "waiting"}


@pytest.mark.slow
def test_the_cyclone_threshold_is_that_of_dimits_et_al(tmp_path):
    """Their linear threshold is R/L_T = 4, where the first wavenumber becomes unstable."""
    vary, ky = {"species[0].temperature_gradient": [3.5, 4.5]}, {"grid.nky": 4, "grid.ky_min": 0.1}
    scan = alfven.scan.run("cyclone-itg", vary, tmp_path, overrides=ky)
    below, above = (max(row[f"growth_rate[{i}]"] for i in range(4)) for row in scan.rows)
    assert below < 0.005 < above
