"""Whether two runs are the same."""

import numpy as np

ROUNDING = {"hybrid-vlasov": 1e-4, "edge": 1e-6}
"""Where it is not that of double precision: f is single, and a solver has its tolerance."""


def assert_same_bits(run, other):
    """Every row of the history, every snapshot and the results."""
    assert (run.status, other.status, run.results) == ("finished", "finished", other.results)
    assert len({(each.directory / "history.csv").read_bytes() for each in (run, other)}) == 1
    assert run.snapshot_steps == other.snapshot_steps
    for step in run.snapshot_steps:
        assert run.snapshot(step).identical(other.snapshot(step)), step


def assert_same_to_rounding(run, other, any_way=False):
    """The last fields that `run` has, each against its own largest value. `owner` is a rank.

    A steady state may be reached in `any_way`, with another count of steps.
    """
    tolerance = ROUNDING.get(run.summary["model"], 1e-9)
    assert run.status == other.status
    assert any_way or run.summary["steps"] == other.summary["steps"]
    assert run.fields
    for name, values in run.fields.drop_vars("owner", errors="ignore").items():
        expected = other.fields[name]
        bound = tolerance * float(abs(expected).max())
        np.testing.assert_allclose(values, expected, rtol=0, atol=bound, err_msg=name)
