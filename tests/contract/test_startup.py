"""What keeps a small run short. benchmarks/startup.py times it."""

from pathlib import Path

import pytest

from alfven.driver import job
from alfven.models.registry import MODULES

CASES = {model: Path(__file__).with_name("cases") / f"{model}.toml" for model in MODULES}
SPECTRUM = "cyclone-itg", "--set=geometry.kind=miller", "--steps=1"
RUNS = {model: (case,) for model, case in CASES.items()} | {"eigenvalues": SPECTRUM}

SLOW = {"xarray", "pandas", "h5py", "matplotlib"}
SLOW |= {"scipy.constants", "scipy.fft", "scipy.interpolate", "scipy.optimize"}
WITHOUT_SCIPY = {"pic", "hybrid-vlasov", "full-wave"}

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.mark.parametrize("name", RUNS)
def test_a_run_without_figures_imports_no_slow_library(python, name):
    ended = python("-X", "importtime", "-m", "alfven", "run", *RUNS[name], "--threads=1")
    assert ended.returncode == 0
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    # A package that is imported on demand is not listed, but its modules are.
    packages = {".".join(module.split(".")[:depth]) for module in imported for depth in (1, 2)}
    assert "numpy" in packages
    assert not packages & SLOW
    assert name not in WITHOUT_SCIPY or "scipy" not in packages


@pytest.mark.parametrize("model", MODULES)
def test_the_results_and_their_warnings_are_printed_before_the_figures(
    run_example, model, monkeypatch, capsys
):
    seen = []

    def draw(_case, _run, results, _with_figures):
        seen.append((capsys.readouterr(), results))
        return []

    monkeypatch.setattr(job, "draw", draw)
    run_example(CASES[model], threads=1, quiet=False)
    ((printed, results),) = seen
    assert results.table
    assert all(cell in printed.out for row in results.table for cell in row)
    assert all(warning in printed.err for warning in results.warnings)
