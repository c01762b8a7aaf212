"""Splits an iPIC3D deck into assignments that know their line."""

from collections.abc import Collection

from alfven.case.deck_keys import Entry
from alfven.case.text import parse_number
from alfven.errors import InputError


def read_assignments(text: str, keys: Collection[str]) -> tuple[dict[str, Entry], list[int]]:
    """The last assignment to each key, and the other lines that belong to none.

    A value goes on over the following lines that have no `=`, until a blank one. iPIC3D drops
    what comes after that; here it is an error if it looks like a value or like one of `keys`.
    """
    assignments: dict[str, Entry] = {}
    prose = []
    current = None
    for number, line in enumerate(text.split("\n"), 1):
        key, equals, value = line.partition("#")[0].partition("=")
        words = key.split()
        if equals and not words:
            current = None
            prose.append(number)
        elif equals:
            current = assignments[" ".join(words)] = Entry(number, value.split())
        elif not words:
            current = current if line.strip() else None
        elif (first := words[0].partition(":")[0]) in keys:
            raise InputError(f"has no =. Write {first} = value", f"line {number}: {first}")
        elif current:
            current.words.extend(words)
        elif parse_number(words[0]) is not None:
            problem = f"{words[0][:40]} belongs to no key. A blank line ends a value; remove it"
            raise InputError(problem, f"line {number}")
        else:
            prose.append(number)
    return assignments, prose
