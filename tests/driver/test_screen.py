import pytest

from alfven.driver.screen import format_seconds


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(2.34, "2.3 s"), (600, "10 min"), (3 * 86400, "3.0 days"), (4420 * 86400, "12 years")],
)
def test_a_time_is_shown_in_a_unit_that_suits_it(seconds, text):
    assert format_seconds(seconds) == text
