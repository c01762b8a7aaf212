"""Splits a .cfg file into values that know their line."""

import re

from alfven.case.deck_keys import Entry
from alfven.errors import InputError


def read_entries(text: str) -> dict[str, list[Entry]]:
    """Every value of each `section.key`, in order. Keys above all sections have no prefix."""
    entries: dict[str, list[Entry]] = {}
    prefix = ""
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.partition("#")[0].strip()
        key, equals, value = (part.strip() for part in line.partition("="))
        if heading := re.fullmatch(r"\[([^\[\]=]+)\]", line):
            prefix = f"{heading[1].strip()}."
        elif key and equals and not key.startswith("["):
            entries.setdefault(prefix + key, []).append(Entry(number, [value]))
        elif line:
            cure = "Write key = value or [section] on a line of its own, and # before a comment"
            raise InputError(f"cannot read `{line[:60]}`. {cure}", f"line {number}")
    return entries
