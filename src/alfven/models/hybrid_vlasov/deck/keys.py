"""The keys of a Vlasiator deck, read with their types and defaults."""

from difflib import get_close_matches

from alfven.case.deck_keys import DeckKeys
from alfven.case.text import parse_number
from alfven.errors import suggestion
from alfven.models.hybrid_vlasov.deck.names import (
    LIST,
    POPULATION_SECTIONS,
    known_keys,
    unchecked_sections,
)
from alfven.models.hybrid_vlasov.deck.syntax import read_entries

MOST_POPULATIONS = 32


class Keys(DeckKeys):
    """A deck's values by `section.key`."""

    code = "Vlasiator"
    integers = range(2**32)
    switches = dict.fromkeys(("0", "false", "no", "off"), False)
    switches |= dict.fromkeys(("1", "true", "yes", "on"), True)

    def __init__(self, text: str) -> None:
        super().__init__(read_entries(text), {})
        self.populations = self.words("ParticlePopulations")
        if len(self.populations) > MOST_POPULATIONS:
            raise self.error(
                "ParticlePopulations", f"may be given {MOST_POPULATIONS} times at most"
            )
        self.defaults = known_keys(self.populations)

    def word(self, key: str) -> str:
        """The first value, since `check_names` reports a repeated key with both lines."""
        return self.words(key)[0] if key in self else super().word(key)

    def as_flag(self, key: str, word: str) -> bool:
        number = parse_number(word)
        return bool(number) if number in (0, 1) else super().as_flag(key, word)

    def check_names(self) -> None:
        """Refuse unknown keys, and repeats of those that are not lists."""
        unchecked = unchecked_sections(self.populations)
        for key, entries in self.entries.items():
            if key.rpartition(".")[0] in unchecked:
                continue
            if key not in self.defaults:
                raise self.error(key, f"unknown key. {self._cure(key)}")
            if len(entries) > 1 and self.defaults[key] != LIST:
                raise self.error(key, f"is also given on line {entries[0].line}. Remove one", 1)

    def _cure(self, key: str) -> str:
        section, _, name = key[:200].rpartition(".")
        homes: dict[str, list[str]] = {}
        for known in self.defaults:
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
