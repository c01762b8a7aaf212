"""The title of a column or an array: a name, and perhaps a unit, as in `Te [keV]` or `x_cm`."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from alfven.case.units import LONGEST, parse_unit, resembles_a_unit

_BRACKETED = (re.compile(r"\[([^\[\]]*)\]"), re.compile(r"\(((?:[^()]|\([^()]*\))*)\)(?!.*\()"))
_BREAK = re.compile(r"(?:[\s_/,:|<>(\[]|-(?!\d)|(?<!\d)\.|\.(?!\d))+(?:in[\s_]+)?")
_SUFFIX_RESPELLINGS = (  # A name has no room for a slash or a minus sign.
    (r"(?:^|_)per_", "/"),
    (r"(?:^|_|(?<=\d))(c?m)(?:_?3|m3)$", r"/\1^3"),
    (r"(?:^|_)cc$", "/cc"),
    (r"^([ck]?m)[_p]?s$", r"\1/s"),
    (r"_Wb$", "/Wb"),
    (r"_", " "),
)
_SUBSCRIPT = re.compile(r"[A-Za-z]|R[Ee]|[Dd]i|rho ?s|(?i:ions?|electrons?|rad|sec|second|min|hr)")
"""Units that are also subscripts, as in `n_T` for tritium and `n_RE` for runaway electrons."""
_ARGUMENTS = re.compile(r"(?i)(?:[xyzr]|psi\w*|rho\w*|theta)(?:, *(?:[xyzr]|theta))*")
_CONDITION = re.compile(
    r"(?<![\d^+-])(?<!\d[eE.])\d+(?:[.p]\d+)?[ _]?"
    r"(?:[pnu\u03bcm]?s|sec|min|[kM]?[AW]|[kMG]?Hz|m?T)(?![A-Za-z\d^]|-\d)"
)
"""When or how a profile was taken, as in `ne_100ms` and `ne at 1 MA`."""
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)? ?[A-Za-z]+")
_LABEL = re.compile(r"[A-Z]\w\w.*|.*=.*|(?:fit|meas|exp|raw|smooth|model|sim|run|shot|at ).*")
"""Square brackets are the place of a unit, so only these pass for labels there."""
_FACTOR = re.compile(
    r"\s*([*/\u00d7]|(?<![A-Za-z])x(?=\s*(?:1[eE]|10\^)-))\s*"
    r"(10(?:\^|\*\*)[-+]?\d+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?)(?![\w.^*])"
)
_MANGLED = (  # R and MATLAB put dots or underscores for the signs in `10^19 m^-3`.
    (r"(?<![A-Za-z])(c?[mM])(?:\.\.?|__)3[._]?$", r"\1-3"),
    (r"(?<=[._])10[._]([12]\d)(?=[._]*c?[mM]-3)", r"1e\1"),
    (r"(?<=\d)[._]*(?=c?[mM]-3$)", " "),
)


@dataclass(frozen=True)
class Title:
    text: str = ""
    """The title as the file has it."""
    name: str = ""
    unit: str = ""
    """The unit. Empty if the file gives none."""
    doubtful: bool = False
    """Whether the unit may be a subscript, as in `B_T`. It then counts only if it fits the key."""
    certain: bool = False
    """Whether the unit stands where nothing else would: square brackets, a row or an attribute."""
    label: str = ""
    """What a bracket holds in place of a unit, as in `ne (Thomson)`."""

    @staticmethod
    @lru_cache(maxsize=4096)
    def of(text: str, unit: str = "") -> "Title":
        """Parse a title. `unit` is what a row of units or an attribute adds."""
        title = _with_factor(text) if len(text) <= 2 * LONGEST else Title(text, text)
        unit = unit.strip()
        if re.fullmatch(r"\[.*\]|\([^()]*\)", unit):
            unit = unit[1:-1].strip()
        return replace(_with_unit(text, title, unit), certain=True) if unit else title

    def coordinate(self, names: Collection[str]) -> str | None:
        """The coordinate that it names. `psiN`, `Psi N` and `psi_n` are one; `z` is not `Z`."""
        subscript = self.doubtful and self.unit not in ("m", "RE", "Re", "di", "rhos")  # as `r_s`
        subscript = subscript and bool(_SUBSCRIPT.fullmatch(self.unit))
        for written in (self.text,) if subscript else (self.text, self.name):
            if written in names:
                return written
            if alike := [name for name in names if _plain(name) == _plain(written)]:
                return min(alike)
        return None


def called(variable: str, titles: Sequence[Title]) -> list[int]:
    """The indices of the titles that match best: in full or without the unit, then in any case."""
    for spelling in (str, _plain):
        for written in ([t.text for t in titles], [t.name for t in titles]):
            if found := [i for i, one in enumerate(written) if spelling(one) == spelling(variable)]:
                return found
    return []


def _plain(name: str) -> str:
    return re.sub(r"[\s_]", "", name.lower())


def _with_factor(text: str) -> Title:
    """`Te/1000 [eV]` is in units of 1000 eV.

    People mean either of two things by `Te*1e-3 [eV]`, so that gets a unit that is not understood.
    """
    outside = _BRACKETED[1].sub(_masked, _BRACKETED[0].sub(_masked, text))
    found = _FACTOR.search(outside)
    if not found or not found.start() or text[found.start() - 1] == "*":  # ** is a power
        return _split(text)
    title = replace(_split(text[: found.start()] + text[found.end() :]), text=text)
    divisor = parse_unit(found[2]) if found[1] == "/" else None
    if divisor and title.unit:
        return _with_unit(text, Title(text, title.name, found[2]), title.unit)
    if (divisor and not found[2].isdigit()) or not (title.unit or parse_unit(found[2])):
        return _split(text)
    return Title(text, title.name, f"{title.unit} with {found[0].strip()}".strip())


def _masked(found: re.Match[str]) -> str:
    return "?" * len(found[0])


def _split(text: str) -> Title:
    for pattern in _BRACKETED:
        if (found := pattern.search(text)) and not (
            pattern is _BRACKETED[1] and _ARGUMENTS.fullmatch(found[1]) and not parse_unit(found[1])
        ):
            rest = f"{text[: found.start()].rstrip(' _/,')} {text[found.end() :].strip()}".strip()
            inner, words, square = _split(rest), found[1].strip(), pattern is _BRACKETED[0]
            if _CONDITION.fullmatch(words) and parse_unit(words) and not inner.unit:
                return Title(text, inner.name, words, doubtful=True)
            if _is_label(words, square):
                return replace(inner, text=text, label=words)
            return replace(_with_unit(text, inner, words), certain=square)
    plain = text
    for mangled, mended in _MANGLED:
        plain = re.sub(mangled, mended, plain)
    for visible, doubtful in ((_CONDITION.sub(_masked, plain), False), (plain, True)):
        breaks = [found for found in _BREAK.finditer(visible) if found.start()][:8]
        for number, start in enumerate(breaks):
            for end in [len(plain), *(later.start() for later in breaks[:number:-1])]:
                if unit := _suffix(visible[start.end() : end], last=end == len(plain)):
                    name = plain[: start.start()] + plain[end:].rstrip(".>")
                    is_name = _SUBSCRIPT.fullmatch(unit) or _PLAIN_NUMBER.fullmatch(unit)
                    return Title(text, name, unit, doubtful or bool(is_name))
    return Title(text, text)


def _is_label(words: str, square: bool) -> bool:
    """Whether a bracket holds plain words, none of which could be meant as a unit."""
    rest = _CONDITION.sub("", re.sub(r"^\w+ *= *", "", words))
    if rest == words and (parse_unit(words) or (square and not _LABEL.fullmatch(words))):
        return words.lower() in ("ion", "ions", "electron", "electrons")
    if not re.fullmatch(r"[\w ,#-]*", rest) or re.search(
        r"\d[eE]|\b[A-Za-z]\w?(?:_?0|_?ref)\b", rest
    ):
        return False  # as 1/m3, a.u., 1e19 and n0
    return not any(map(resembles_a_unit, re.findall(r"[^\W\d_]+", rest)))


def _suffix(words: str, last: bool) -> str | None:
    """The unit that these words of a name spell. `ne_1` and `ne_norm` have none."""
    for pattern, plain in _SUFFIX_RESPELLINGS:
        words = re.sub(pattern, plain, words)
    if (unit := parse_unit(words)) is None or (not last and _SUBSCRIPT.fullmatch(words)):
        return None
    if re.search(r"(?i)\b(?:min|hr?)\b", words) and not _SUBSCRIPT.fullmatch(words):
        return None  # as in `Te_min_keV`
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
