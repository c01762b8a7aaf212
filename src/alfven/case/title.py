"""The title of a column or an array: a name, and perhaps a unit, as in `Te [keV]` or `x_cm`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from alfven.case.units import LONGEST, parse_unit

_BRACKETED = (re.compile(r"\[([^\[\]]*)\]"), re.compile(r"\(((?:[^()]|\([^()]*\))*)\)(?!.*\()"))
_BREAK = re.compile(r"(?:[\s_/,]|-(?!\d)|(?<!\d)\.|\.(?!\d))+(?:in[\s_]+)?")
_SUFFIX_RESPELLINGS = (  # A name has no room for a slash or a minus sign.
    (r"(?:^|_)per_", "/"),
    (r"(?:^|_|(?<=\d))(c?m)(?:_?3|m3)$", r"/\1^3"),
    (r"(?:^|_)cc$", "/cc"),
    (r"^([ck]?m)[_p]?s$", r"\1/s"),
    (r"_Wb$", "/Wb"),
    (r"_", " "),
)
_SUBSCRIPT = re.compile(r"[A-Za-z]|R[Ee]|[Dd]i|rho ?s|(?i:ions?|electrons?|rad|sec|second)")
"""Units that are also subscripts, as in `n_T` for tritium and `n_RE` for runaway electrons."""
_ARGUMENTS = re.compile(r"(?i)(?:[xyzr]|psi\w*|rho\w*|theta)(?:, *(?:[xyzr]|theta))*")


@dataclass(frozen=True)
class Title:
    text: str = ""
    """As the file has it."""
    name: str = ""
    unit: str = ""
    """Empty if the file gives none."""
    doubtful: bool = False
    """The unit may be a subscript, as in `B_T` and `n_T`. It counts only where it fits the key."""

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(text: str, unit: str = "") -> "Title":
        """`unit` is what a units row or an attribute adds."""
        title = _split(text) if len(text) <= 2 * LONGEST else Title(text, text)
        unit = unit.strip()
        if re.fullmatch(r"\[.*\]|\([^()]*\)", unit):
            unit = unit[1:-1].strip()
        return _with_unit(text, title, unit) if unit else title

    def coordinate(self, names: Collection[str]) -> str | None:
        """Which of these it is. `psiN`, `Psi N` and `psi_n` are one name, but `z` is not `Z`."""
        subscript = self.doubtful and self.unit not in ("m", "RE", "Re", "di", "rhos")  # as `r_s`
        for written in (self.text,) if subscript else (self.text, self.name):
            if written in names:
                return written
            if alike := [name for name in names if _plain(name) == _plain(written)]:
                return min(alike)
        return None


def called(variable: str, titles: Sequence[Title]) -> list[int]:
    """The places of the titles that match best: in full or without the unit, then in any case."""
    for spelling in (str, _plain):
        for written in ([t.text for t in titles], [t.name for t in titles]):
            if found := [i for i, one in enumerate(written) if spelling(one) == spelling(variable)]:
                return found
    return []


def _plain(name: str) -> str:
    return re.sub(r"[\s_]", "", name.lower())


def _split(text: str) -> Title:
    for pattern in _BRACKETED:
        if (found := pattern.search(text)) and not (
            pattern is _BRACKETED[1] and _ARGUMENTS.fullmatch(found[1]) and not parse_unit(found[1])
        ):
            rest = f"{text[: found.start()].rstrip(' _/,')} {text[found.end() :].strip()}".strip()
            return _with_unit(text, _split(rest), found[1].strip())
    breaks = [found for found in _BREAK.finditer(text) if found.start()][:8]
    for number, start in enumerate(breaks):
        for end in [len(text), *(later.start() for later in breaks[:number:-1])]:
            if unit := _suffix(text[start.end() : end], last=end == len(text)):
                name = text[: start.start()] + text[end:].rstrip(".")
                return Title(text, name, unit, doubtful=bool(_SUBSCRIPT.fullmatch(unit)))
    return Title(text, text)


def _suffix(words: str, last: bool) -> str | None:
    """The unit that these words of a name spell. `ne_1` and `ne_norm` have none."""
    for pattern, plain in _SUFFIX_RESPELLINGS:
        words = re.sub(pattern, plain, words)
    if (unit := parse_unit(words)) is None or (not last and _SUBSCRIPT.fullmatch(words)):
        return None
    counted = words.isdigit() or words.startswith(("rad", "ion", "electron "))
    return words if not counted and (unit.dimension or unit.size != 1) else None


def _with_unit(text: str, inner: Title, unit: str) -> Title:
    """A title may have two units, as `ne/1e19 [m^-3]` and `Te_keV` with an attribute do."""
    first, second = parse_unit(inner.unit), parse_unit(unit)
    if not inner.unit or first == second:
        return Title(text, inner.name, unit)
    if inner.doubtful or first is None:  # It was a part of the name, as in `n_T [m^-3]`.
        return Title(text, inner.text, unit)
    if not first.dimension and not re.search(r"\d\d", unit):
        return Title(text, inner.name, f"{inner.unit} {unit}")
    return Title(text, inner.name, unit if not first.dimension else f"{inner.unit} or {unit}")
