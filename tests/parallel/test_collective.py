import pytest

import alfven

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.mark.parametrize(
    ("kind", "ranks", "message"),
    [
        ("non-finite", [], "f went non-finite in step 8"),
        ("alone", [1, 2], "rank 1: out of luck"),
        ("bug", [1], "rank 1: ValueError: out of luck"),
    ],
)
def test_an_error_on_any_rank_ends_all_with_one_message(toy_cli, tmp_path, kind, ranks, message):
    fault = f'--set=fault={{kind="{kind}", step=7, ranks={ranks}}}'
    ended = toy_cli("run", "waves", "-o", "out", "--quiet", fault, ranks=3, timeout=60)
    assert ended.returncode == 1
    lines = ended.stderr.splitlines()
    assert lines[-1] == message
    assert ended.stderr.count("Traceback") == 1 if kind == "bug" else len(lines) == 1
    assert alfven.open(tmp_path / "out").status == "failed"
