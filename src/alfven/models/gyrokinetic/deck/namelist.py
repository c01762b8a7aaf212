"""Splits a Fortran namelist into assignments that know their line.

f90nml would silently drop what it cannot read: a typographic minus sign, a group with no end,
whatever follows the slash of a fraction.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from alfven.errors import InputError

_TOKEN = re.compile(
    r"""(?P<newline>\n) | (?P<blank>[^\S\n]+ | [!\#].*)
      | (?P<end>/ | [&$]end\b) | (?<!\w)[&$](?P<group>\w+)
      | (?P<key>[a-z]\w* (?:[^\S\n]*\([^()\n]*\))?) [^\S\n]*=
      | (?P<value>(?:[0-9]+\*)? (?:"(?:[^"\n]|"")*" | '(?:[^'\n]|'')*') | [^\s,/!\#&$]+ | .)""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = r"[+-]?(?:[0-9]{1,30}\.?[0-9]*|\.[0-9]+)(?:[de][+-]?[0-9]+)?"
_LITERAL = re.compile(
    rf""", | (?:[0-9]{{1,2}}\*)? (?:{_NUMBER} | \.?(?:t|true|f|false)\.? | ".*" | '.*')""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_SUBSCRIPT = re.compile(r"\(\s*(?:([0-9]{1,2})\s*)?(?::\s*(?:[0-9]{1,2}\s*)?)?\)")


def error_at(line: int, name: str, problem: str) -> InputError:
    return InputError(problem, f"line {line}: {name}")


@dataclass
class Assignment:
    name: str
    line: int
    first_index: int
    """Where the values start in an array. GKV's arrays count from 0."""
    literals: list[str] = field(default_factory=list)

    def words(self) -> list[str]:
        """The values, with `2*0.5` written out. One that is left out between commas is empty."""
        words = []
        for before, literal in pairwise([",", *self.literals]):
            if repeat := re.fullmatch(r"([0-9]+)\*(.*)", literal):
                words += [repeat[2]] * int(repeat[1])
            elif literal != "," or before == ",":
                words.append(literal.removeprefix(","))
        return words


@dataclass
class Group:
    name: str
    line: int
    assignments: list[Assignment] = field(default_factory=list)

    def add_key(self, text: str, line: int) -> None:
        name, bracket, rest = text.partition("(")
        subscript = _SUBSCRIPT.fullmatch(bracket + rest)
        if bracket and not subscript:
            raise error_at(line, text, "cannot read the index. Use one from 0 to 99, or none")
        first = int(subscript[1] or 0) if subscript else 0
        self.assignments.append(Assignment(name.strip(), line, first))

    def add_value(self, text: str, line: int) -> None:
        if not self.assignments:
            if text != ",":
                raise error_at(line, text, "is not an assignment. Write key = value")
        elif _LITERAL.fullmatch(text):
            self.assignments[-1].literals.append(text)
        elif text != "%%%":  # GKV's job script puts the job number here.
            raise error_at(
                line,
                self.assignments[-1].name,
                f"cannot read {text!a}. Write a number, .true., .false. or text in plain quotes",
            )


def _tokens(text: str) -> Iterator[tuple[str, str, int]]:
    line = 1
    for match in _TOKEN.finditer(text):
        kind = str(match.lastgroup)
        if kind == "newline":
            line += 1
        elif kind != "blank":
            yield kind, match[kind], line


def read_groups(text: str) -> list[Group]:
    """The groups in the file's order. Prose between them is skipped, as Fortran skips it."""
    groups: list[Group] = []
    current = None
    for kind, token, line in _tokens(text):
        if current is None:
            if kind == "group":
                groups.append(current := Group(token.lower(), line))
            elif groups and (kind == "key" or re.fullmatch(_NUMBER, token, re.IGNORECASE)):
                raise error_at(
                    line,
                    token,
                    f"comes after the end of &{groups[-1].name}, where GKV would not read it. "
                    "Move it into its group or put ! before it; any slash ends a group",
                )
        elif kind == "group":
            break
        elif kind == "end":
            current = None
        elif kind == "key":
            current.add_key(token, line)
        else:
            current.add_value(token, line)
    if current is not None:
        raise error_at(current.line, f"&{current.name}", "has no end. Close it with / or &end")
    return groups
