"""A case's tables while a deck is translated, with the deck's key behind each value."""

from typing import Any

from alfven.case.overrides import assign
from alfven.models.pic.deck.keys import Keys


class Draft:
    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self.tables: dict[str, Any] = {"model": "pic"}
        self.sources: dict[str, str] = {}

    def put(self, key: str, value: Any, theirs: str) -> None:
        assign(self.tables, key, value)
        self.sources[key] = self.keys.place(theirs)

    def copy(self, key: str, theirs: str, default: float | None = None) -> float:
        self.put(key, value := self.keys.number(theirs, default), theirs)
        return value

    def note(self, text: str) -> None:
        self.keys.notes.append(text)
