import pytest

from alfven.driver.screen import Screen, format_seconds


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(2.34, "2.3 s"), (600, "10 min"), (3 * 86400, "3.0 days"), (4420 * 86400, "12 years")],
)
def test_a_time_is_shown_in_a_unit_that_suits_it(seconds, text):
    assert format_seconds(seconds) == text


def test_a_table_wider_than_the_terminal_comes_in_parts_with_whole_numbers(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "40")
    numbers = [f"{n}.234567" for n in range(8)]
    Screen().table([["ky", *"abcdefgh"], ["0.3", *numbers]])
    words = capsys.readouterr().out.split()
    assert set(numbers) <= set(words)
    assert words.count("0.3") == 3
