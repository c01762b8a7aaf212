"""A case's tables while a deck is translated, with the deck's key behind each value."""

from typing import Any, ClassVar, Generic, Protocol, TypeVar

from alfven.case.overrides import assign


class DeckKeys(Protocol):
    notes: list[str]

    def place(self, key: str) -> str: ...

    def number(self, key: str, default: float | None = None) -> float: ...


KeysT = TypeVar("KeysT", bound=DeckKeys)


class CaseDraft(Generic[KeysT]):
    model: ClassVar[str]

    def __init__(self, keys: KeysT) -> None:
        self.keys = keys
        self.tables: dict[str, Any] = {"model": self.model}
        self.sources: dict[str, str] = {}

    def put(self, key: str, value: Any, theirs: str) -> None:
        assign(self.tables, key, value)
        self.sources[key] = self.keys.place(theirs)

    def copy(self, key: str, theirs: str, default: float | None = None) -> float:
        self.put(key, value := self.keys.number(theirs, default), theirs)
        return value

    def note(self, text: str) -> None:
        self.keys.notes.append(text)
