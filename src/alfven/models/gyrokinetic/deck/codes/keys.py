"""The keys of a deck's groups, and the refusal of those that ask for physics that alfven lacks."""

import re
from collections.abc import Collection, Mapping
from typing import ClassVar

from alfven.case.deck_keys import DeckKeys, Entry
from alfven.errors import InputError

Switches = Mapping[str, Mapping[str, float | bool]]
"""For each piece of physics, the keys with the values that leave it out."""


class Keys(DeckKeys):
    switches: ClassVar = {"true": True, "t": True, "1": True} | dict.fromkeys(
        ("false", "f", "0"), False
    )
    true_or_false = "true or false"

    def missing(self, key: str, cure: str = "Add it") -> InputError:
        return self.error(key, f"is missing. {cure}")

    def was_asked(self, key: str) -> bool:
        return key in self._asked

    def spelling(self, *keys: str) -> str:
        """The first of these names of one key that the deck uses."""
        return next((key for key in keys if key in self), keys[0])

    def option(self, key: str, default: str) -> str:
        return self.word(key).lower() if key in self else default

    def positive(self, key: str, default: float | None = None) -> float:
        return self.as_positive(key, self.number(key, default))

    def as_positive(self, key: str, value: float) -> float:
        if not 1e-12 <= value <= 1e12:
            raise self.error(key, f"must be from 1e-12 to 1e12, not {value:g}")
        return value

    def count(self, key: str, default: int | None = None, most: int = 16384) -> int:
        if not 1 <= (value := self.integer(key, default)) <= most:
            raise self.error(key, f"must be from 1 to {most}, not {value}")
        return value

    def lacks(self, key: str, physics: str, cure: str) -> InputError:
        return self.error(key, f"asks for {physics}, which alfven lacks. {cure}")

    def supported(self, key: str, default: str, valid: Collection[str], physics: str) -> str:
        if (value := self.option(key, default)) not in valid:
            raise self.lacks(key, f"{physics} `{value[:40]}`", f"It has {', '.join(valid)}")
        return value

    def require(self, table: Switches) -> None:
        for physics, values in table.items():
            for key, neutral in values.items():
                if isinstance(neutral, bool):
                    differs = self.flag(key, neutral) != neutral
                else:
                    differs = any(value != neutral for value in self.numbers(key))
                if differs:
                    cure = f"Set it to {str(neutral).lower()} to go without"
                    raise self.lacks(key, physics, cure)


class Groups:
    """All of a deck. Keys outside any group are in the group with no name."""

    def __init__(self, code: str, groups: dict[str, dict[str, Entry]], lines: list[str]) -> None:
        self.code, self.groups, self.lines = code, groups, lines
        self._given: list[Keys] = []

    def keys(self, *names: str) -> Keys:
        """The keys of these groups together. A later group wins."""
        entries = {k: [entry] for name in names for k, entry in self.groups.get(name, {}).items()}
        self._given.append(keys := Keys(entries, {}))
        return keys

    def all_but(self, pattern: str) -> Keys:
        return self.keys(*(name for name in self.groups if not re.search(pattern, name)))

    def unused(self) -> list[str]:
        names = dict.fromkeys(key for group in self.groups.values() for key in group)
        return [key for key in names if not any(keys.was_asked(key) for keys in self._given)]
