"""The keys of another code's deck, read as numbers, flags and choices.

A model's reader splits the deck into entries, and adds that code's defaults and spellings.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from alfven.case.text import parse_number
from alfven.errors import InputError, suggestion


class Entry(NamedTuple):
    """One assignment to a key: its line, and its values as they are written."""

    line: int
    words: list[str]


class DeckKeys:
    """A deck's values by key. It remembers which were asked for, and what to tell the user."""

    code: ClassVar[str]
    """The name of the code that the deck was written for."""
    comment: ClassVar[str] = "#"
    integers: ClassVar[range] = range(1 - 2**31, 2**31)
    switches: ClassVar[Mapping[str, bool]]
    """The spellings of true and false, in lower case."""
    true_or_false: ClassVar[str] = "0 or 1"
    """The spellings that messages suggest."""

    def __init__(
        self, entries: Mapping[str, Sequence[Entry]], defaults: Mapping[str, str | None]
    ) -> None:
        self.entries, self.defaults = entries, defaults
        self.notes: list[str] = []
        self._asked: set[str] = set()

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def place(self, key: str, index: int = 0) -> str:
        """Where the user finds a key's value of this index."""
        if key not in self:
            return key
        return f"line {self.entries[key][: index + 1][-1].line}: {key}"

    def error(self, key: str, problem: str, index: int = 0) -> InputError:
        return InputError(problem, self.place(key, index))

    def missing(self, key: str, cure: str = "Add it") -> InputError:
        return self.error(key, f"is missing, and {self.code} has no default for it. {cure}")

    def words(self, key: str) -> list[str]:
        """All values of a key; none if it is left out."""
        self._asked.add(key)
        return [word for entry in self.entries.get(key, ()) for word in entry.words]

    def word(self, key: str) -> str:
        """The one value of a key, or else the code's default."""
        if key not in self:
            if (default := self.defaults.get(key)) is None:
                raise self.missing(key)
            return default
        if len(words := self.words(key)) != 1:
            cure = f"Decimals need a point, and a comment needs {self.comment} before it"
            found = f"{len(words)}: {' '.join(words)[:60]}. {cure}" if words else "none"
            raise self.error(key, f"takes one value, and has {found}")
        return words[0]

    def number(self, key: str, default: float | None = None) -> float:
        """The key's number. A `default` takes the place of the code's own."""
        return self.as_number(key, self.word(key)) if key in self or default is None else default

    def numbers(self, key: str, most: int | None = None) -> list[float]:
        return [self.as_number(key, word, i) for i, word in enumerate(self.words(key)[:most])]

    def integer(self, key: str, default: int | None = None, most: int | None = None) -> int:
        return self.as_integer(key, self.number(key, default), most)

    def flag(self, key: str, default: bool | None = None) -> bool:
        return self.as_flag(key, self.word(key)) if key in self or default is None else default

    def choice(self, key: str, valid: Collection[str]) -> str:
        return self.as_choice(key, self.word(key), valid)

    def choices(self, key: str, valid: Collection[str]) -> list[str]:
        return [self.as_choice(key, word, valid, i) for i, word in enumerate(self.words(key))]

    def as_number(self, key: str, word: str, index: int = 0) -> float:
        if (value := parse_number(word)) is None:
            cure = f"Write numbers like 0.5 or 1e-3, and {self.comment} before a comment"
            raise self.error(key, f"`{word[:40]}` is not a finite number. {cure}", index)
        return value

    def as_integer(self, key: str, value: float, most: int | None = None) -> int:
        least, most = self.integers[0], self.integers[-1] if most is None else most
        if value != int(value):
            raise self.error(key, f"must be a whole number, not {value}")
        if not least <= value <= most:
            raise self.error(key, f"must be a whole number from {least} to {most}, not {value:g}")
        return int(value)

    def as_flag(self, key: str, word: str) -> bool:
        if word.lower() not in self.switches:
            raise self.error(key, f"must be {self.true_or_false}, not `{word[:40]}`")
        return self.switches[word.lower()]

    def as_choice(self, key: str, word: str, valid: Collection[str], index: int = 0) -> str:
        if word not in valid:
            raise self.error(key, f"cannot be `{word[:40]}`. {suggestion(word, valid)}", index)
        return word

    def note_unused(self, keys: Iterable[str] | None = None) -> None:
        """List those of these keys, or of all, that were never asked for."""
        if idle := [k for k in (self.entries if keys is None else keys) if k not in self._asked]:
            self.notes.append(f"These keys have no effect here: {', '.join(idle)}")
