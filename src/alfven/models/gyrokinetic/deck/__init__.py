"""Reads the input of another gyrokinetic code as a case."""

from pathlib import Path

from alfven.models.gyrokinetic.deck import codes, translate
from alfven.models.protocol import Deck


def read_deck(path: Path, text: str) -> Deck | None:
    """The case of a deck, or None if the text is something else."""
    return translate.read_deck(path, text) or codes.read_deck(path, text)
