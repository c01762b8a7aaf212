import pytest
from code_decks import DECKS, OUR_COLLISIONS

import alfven


@pytest.fixture
def read(tmp_path):
    """`read(code, {old: new})` loads that code's deck with edits."""

    def case(code, edits=None, overrides=OUR_COLLISIONS):
        text = DECKS[code]
        for old, new in (edits or {}).items():
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "deck.in").write_bytes(text.encode())
        return alfven.load(tmp_path / "deck.in", overrides)

    return case
