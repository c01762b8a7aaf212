"""Which run each point gets, and what a scan may remove. Points run in this process."""

import pytest
from folders import put, refused_untouched

import alfven
from alfven.output.record import Record
from alfven.scan.directory import ScanDirectory
from alfven.scan.figure import draw
from alfven.scan.matching import has_finished
from alfven.scan.table import Point

pytestmark = pytest.mark.usefixtures("toy")


@pytest.fixture
def enter(tmp_path):
    """Gives each point's number, and whether it had finished before it was run here."""

    def run(key, values, fixed=None, source="waves", restart=True, force=False):
        directory = ScanDirectory(tmp_path)
        cases = [alfven.load(source, {**(fixed or {}), key: value}) for value in values]
        found = []
        for number, case in zip(directory.enter(cases, [key], restart, force), cases, strict=True):
            files = directory.run_of(number)
            found.append((number, has_finished(Record(files), case)))
            if not found[-1][1]:
                alfven.run(directory.case_of(number), files.path, restart=True, quiet=True)
        return found

    return run


@pytest.mark.parametrize(("key", "early", "late"), [("last_step", 2, 4), ("end", 0.02, 0.04)])
def test_a_later_end_continues_the_points_and_an_earlier_one_does_not(enter, key, early, late):
    enter("dt", [0.01, 0.02], {key: early})
    assert enter("dt", [0.005, 0.02], {key: late}) == [(2, False), (1, False)]
    assert enter("dt", [0.02, 0.01], {key: late}) == [(1, True), (0, False)]
    assert enter("dt", [0.02], {key: early}) == [(3, False)]


def test_an_end_that_is_varied_makes_points_of_its_own(enter):
    enter("end", [0.01, 0.02])
    assert enter("end", [0.03, 0.01]) == [(2, False), (0, True)]


def test_a_point_with_no_checkpoint_is_kept_and_run_again_beside(enter):
    enter("dt", [0.01], {"last_step": 1, "checkpoint.at_end": False})
    assert enter("dt", [0.01], {"last_step": 2, "checkpoint.at_end": False}) == [(1, False)]


@pytest.mark.parametrize(
    "name", ["scan.csv", "scan.json", "points/0000.toml", "points/0000/case.toml"]
)
@pytest.mark.parametrize("force", [False, True])
def test_a_users_file_is_not_overwritten(enter, tmp_path, name, force):
    put(tmp_path / name)
    with refused_untouched(tmp_path, "choose"):
        enter("dt", [0.01], restart=not force, force=force)


@pytest.mark.parametrize("name", ["points/0000.toml", "points/0000/case.toml"])
def test_force_does_not_take_the_case_that_it_scans(enter, tmp_path, name):
    enter("last_step", [1])
    with refused_untouched(tmp_path, "is an input"):
        enter("dt", [0.02], source=tmp_path / name, restart=False, force=True)


@pytest.mark.filterwarnings("error")
def test_values_are_drawn_as_text():
    texts = r"$\bad{$", r"\$x^$"
    points = [Point({"title": a, "name": b}, results={"$^$": 1.0}) for a in texts for b in texts]
    assert draw(points, {"$^$": None}, together=False).startswith(b"\x89PNG")


def test_an_edited_table_is_kept(tmp_path):
    def write(text):
        directory = ScanDirectory(tmp_path)
        directory.enter([alfven.load("waves")], ["dt"], True, False)
        return directory.write_table(text)

    assert write("first\n") is write("second\n") is None
    put(tmp_path / "scan.csv", "second\nmine\n")
    assert "earlier/1/scan.csv" in write("third\n")
    assert (tmp_path / "earlier/1/scan.csv").read_text() == "second\nmine\n"
