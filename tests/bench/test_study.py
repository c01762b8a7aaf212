import json

import pytest
from folders import put, refused_untouched

from alfven.bench.study import Study


def machine(rate):
    return Study("machine", {"rate": rate}, [], None, files={"machine.toml": f"rate = {rate}"})


@pytest.mark.parametrize("name", ["machine.json", "machine.png", "machine.toml"])
def test_a_study_does_not_overwrite_a_users_file(tmp_path, name):
    put(tmp_path / name, "{}")
    with refused_untouched(tmp_path, f"{name}: is not on record"):
        machine(1).save(tmp_path)


def test_a_study_keeps_the_one_before_it(tmp_path):
    for rate in (1, 1, 2):
        machine(rate).save(tmp_path)
    (kept,) = (tmp_path / "earlier").iterdir()
    for folder, rate in ((kept, 1), (tmp_path, 2)):
        assert json.loads((folder / "machine.json").read_text())["rate"] == rate
        assert (folder / "machine.toml").read_text() == f"rate = {rate}"
