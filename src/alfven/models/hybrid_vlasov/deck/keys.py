"""The keys of a Vlasiator deck, read with their types and defaults."""

from collections.abc import Collection
from difflib import get_close_matches

from alfven.case.text import parse_number
from alfven.errors import InputError, suggestion
from alfven.models.hybrid_vlasov.deck.names import (
    LIST,
    POPULATION_SECTIONS,
    known_keys,
    unchecked_sections,
)
from alfven.models.hybrid_vlasov.deck.syntax import Entry, read_entries

MOST_POPULATIONS = 32
_SWITCHES = dict.fromkeys(("0", "false", "no", "off"), False)
_SWITCHES |= dict.fromkeys(("1", "true", "yes", "on"), True)


class Keys:
    """A deck's values by `section.key`. It remembers which were asked for."""

    def __init__(self, text: str) -> None:
        self._entries = read_entries(text)
        self._asked: set[str] = set()
        self.notes: list[str] = []
        self.populations = self.texts("ParticlePopulations")
        if len(self.populations) > MOST_POPULATIONS:
            raise self.error(
                "ParticlePopulations", f"may be given {MOST_POPULATIONS} times at most"
            )
        self._known = known_keys(self.populations)

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def place(self, key: str, index: int = 0) -> str:
        return f"line {self._entries[key][index].line}: {key}" if key in self else key

    def error(self, key: str, problem: str, index: int = 0) -> InputError:
        return InputError(problem, self.place(key, index))

    def check_names(self) -> None:
        """Refuse unknown keys, and repeats of those that are not lists."""
        unchecked = unchecked_sections(self.populations)
        for key, entries in self._entries.items():
            if key.rpartition(".")[0] in unchecked:
                continue
            if key not in self._known:
                raise self.error(key, f"unknown key. {self._cure(key)}")
            if len(entries) > 1 and self._known[key] != LIST:
                raise self.error(key, f"is also given on line {entries[0].line}. Remove one", 1)

    def texts(self, key: str) -> list[str]:
        return [entry.value for entry in self._take(key)]

    def numbers(self, key: str) -> list[float]:
        return [self._number(key, word, index) for index, word in enumerate(self.texts(key))]

    def choices(self, key: str, valid: Collection[str]) -> list[str]:
        return [self._choice(key, word, valid, i) for i, word in enumerate(self.texts(key))]

    def text(self, key: str) -> str:
        if entries := self._take(key):
            return entries[0].value
        if (default := self._known[key]) is None:
            raise self.error(key, "is missing. Add it")
        return default

    def choice(self, key: str, valid: Collection[str]) -> str:
        return self._choice(key, self.text(key), valid)

    def number(self, key: str, default: float | None = None) -> float:
        """`default` takes the place of Vlasiator's own."""
        return self._number(key, self.text(key)) if key in self or default is None else default

    def integer(self, key: str, most: int = 2**32 - 1) -> int:
        """Vlasiator's whole numbers have no sign."""
        value = self.number(key)
        if value != int(value) or not 0 <= value <= most:
            raise self.error(key, f"must be a whole number from 0 to {most}, not {value:g}")
        return int(value)

    def flag(self, key: str) -> bool:
        word = self.text(key)
        if word.lower() in _SWITCHES:
            return _SWITCHES[word.lower()]
        if (value := parse_number(word)) not in (0, 1):
            raise self.error(key, f"must be 0 or 1, not `{word[:40]}`")
        return bool(value)

    def note_unused(self) -> None:
        if idle := [key for key in self._entries if key not in self._asked]:
            self.notes.append(f"These keys have no effect here: {', '.join(idle)}")

    def _take(self, key: str) -> list[Entry]:
        self._asked.add(key)
        return self._entries.get(key, [])

    def _number(self, key: str, word: str, index: int = 0) -> float:
        if (value := parse_number(word)) is None:
            cure = "Write one number, such as 0.5 or 2e6, and # before a comment"
            raise self.error(key, f"`{word[:40]}` is not a finite number. {cure}", index)
        return value

    def _choice(self, key: str, word: str, valid: Collection[str], index: int = 0) -> str:
        if word not in valid:
            raise self.error(key, f"cannot be `{word[:40]}`. {suggestion(word, valid)}", index)
        return word

    def _cure(self, key: str) -> str:
        section, _, name = key[:200].rpartition(".")
        homes: dict[str, list[str]] = {}
        for known in self._known:
            home, _, last = known.rpartition(".")
            homes.setdefault(home, []).append(last)
        if section not in homes:
            population, _, kind = section.rpartition("_")
            if kind in POPULATION_SECTIONS and population not in ("", *self.populations):
                return f"{population} is not among the ParticlePopulations. Add or correct it"
            return f"There is no section [{section}]. {suggestion(section, filter(None, homes))}"
        holders = [home for home, names in homes.items() if name in names]
        if nearest := get_close_matches(section, holders, 1, 0):
            return f"It belongs {f'in [{nearest[0]}]' if nearest[0] else 'above all sections'}"
        return suggestion(name, homes[section])
