"""`alfven.find_modes` is a run without its files."""

import numpy as np
import pytest

import alfven
from alfven.errors import InputError

TWO = {"grid": {"ky": [0.3, 3.0]}, "linear.modes": 2}


@pytest.mark.usefixtures("no_figures")
def test_it_gives_the_results_of_a_run_and_leaves_no_trace(
    run_example, tmp_path, capfd, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    modes = alfven.find_modes("cyclone-itg", TWO, threads=2)
    assert (list(tmp_path.iterdir()), *capfd.readouterr()) == ([], "", "")
    run = run_example("cyclone-itg", TWO)
    assert list(modes.results) == list(run.results)
    for name, values in modes.results.items():
        np.testing.assert_array_equal(values, np.array(run[name], type(values[0])), name)
    assert modes.warnings == run.warnings
    assert [one is None for one in modes.eigenfunctions] == [n == "stable" for n in modes["mode"]]


@pytest.mark.parametrize(
    ("name", "overrides", "said"),
    [
        ("weibel", {}, 'model: must be "gyrokinetic"'),
        ("cyclone-turbulence", {}, "mode: makes this case take time steps"),
        ("cyclone-itg", {"plasma.shearing_rate": 0.1}, "shearing_rate: makes this case take"),
    ],
)
def test_a_case_without_eigenvalues_is_refused(name, overrides, said):
    with pytest.raises(InputError, match=said):
        alfven.find_modes(name, overrides)
