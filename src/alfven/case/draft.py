"""A case's tables while a deck is translated, with the deck's key behind each value."""

from typing import Any, ClassVar, Generic, TypeVar

from alfven.case.deck_keys import DeckKeys
from alfven.case.overrides import assign

KeysT = TypeVar("KeysT", bound=DeckKeys)


class CaseDraft(Generic[KeysT]):
    model: ClassVar[str]

    def __init__(self, keys: KeysT) -> None:
        self.keys = keys
        self.tables: dict[str, Any] = {"model": self.model}
        self.sources: dict[str, str] = {}

    def put(self, key: str, value: Any, theirs: str) -> None:
        self.put_from(key, value, self.keys.place(theirs))

    def put_from(self, key: str, value: Any, source: str) -> None:
        assign(self.tables, key, value)
        self.sources[key] = source

    def copy(self, key: str, theirs: str, default: float | None = None) -> float:
        self.put(key, value := self.keys.number(theirs, default), theirs)
        return value

    def count(self, key: str, theirs: str) -> None:
        self.put(key, self.keys.integer(theirs), theirs)

    def switch(self, key: str, theirs: str) -> None:
        self.put(key, self.keys.flag(theirs), theirs)

    def note(self, text: str) -> None:
        self.keys.notes.append(text)
