"""Units as plasma physicists write them: `keV`, `10^19/m^3`, `cm-3`, `km s**-1`, `Pa/(Wb/rad)`.

A temperature is an energy, so K and eV have one dimension. Sizes are exact fractions, so that
keV over eV is 1000 to the last bit.
"""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from functools import lru_cache

LONGEST = 80
"""The most characters that a unit may have."""


@dataclass(frozen=True)
class Unit:
    size: Fraction = Fraction(1)
    """The unit's size in SI."""
    dimension: frozenset[tuple[str, int]] = frozenset()
    """The base units, with their powers."""

    def times(self, other: "Unit", power: int = 1) -> "Unit":
        powers = Counter(dict(self.dimension))
        powers.update({base: n * power for base, n in other.dimension})
        return Unit(self.size * other.size**power, frozenset(p for p in powers.items() if p[1]))


def _unit(size: str | float = "1", **powers: int) -> Unit:
    return Unit(Fraction(size), frozenset(powers.items()))


_PREFIXES = {
    "p": -12,
    "n": -9,
    "u": -6,
    "\u03bc": -6,
    "m": -3,
    "c": -2,
    "k": 3,
    "M": 6,
    "G": 9,
    "T": 12,
}
_PREFIXED = {  # Each symbol, with the prefixes that are used with it.
    "m": (_unit(m=1), "nu\u03bcmck"),
    "s": (_unit(s=1), "pnu\u03bcm"),
    "Hz": (_unit(s=-1), "kMGT"),
    "kg": (_unit(kg=1), ""),
    "J": (_unit(kg=1, m=2, s=-2), ""),
    "eV": (_unit("1.602176634e-19", kg=1, m=2, s=-2), "mkM"),
    "K": (_unit("1.380649e-23", kg=1, m=2, s=-2), "kM"),
    "T": (_unit(kg=1, s=-2, A=-1), "pnu\u03bcm"),
    "G": (_unit("1e-4", kg=1, s=-2, A=-1), "u\u03bcmk"),
    "Wb": (_unit(kg=1, m=2, s=-2, A=-1), "m"),
    "V": (_unit(kg=1, m=2, s=-3, A=-1), "mk"),
    "A": (_unit(A=1), "kM"),
    "Pa": (_unit(kg=1, m=-1, s=-2), "nkM"),
}
_SYMBOLS = {
    **{symbol: unit for symbol, (unit, _) in _PREFIXED.items()},
    **{
        prefix + symbol: unit.times(_unit("10"), _PREFIXES[prefix])
        for symbol, (unit, prefixes) in _PREFIXED.items()
        for prefix in prefixes
    },
    **dict.fromkeys(("RE", "Re"), _unit("6.371e6", m=1)),  # the Earth's radius
    "%": _unit("0.01"),
    "h": _unit("3600", s=1),
}
_WORDS = {  # In lower case. They are read in any case, and in the plural.
    **{symbol.lower(): _SYMBOLS[symbol] for symbol in ("eV", "keV", "cm", "km", "Hz", "nT")},
    **dict.fromkeys(("meter", "metre"), _SYMBOLS["m"]),
    **dict.fromkeys(("centimeter", "centimetre"), _SYMBOLS["cm"]),
    **dict.fromkeys(("millimeter", "millimetre"), _SYMBOLS["mm"]),
    **dict.fromkeys(("kilometer", "kilometre"), _SYMBOLS["km"]),
    **dict.fromkeys(("sec", "second"), _SYMBOLS["s"]),
    **dict.fromkeys(("min", "minute"), _unit("60", s=1)),
    **dict.fromkeys(("hr", "hour"), _SYMBOLS["h"]),
    **dict.fromkeys(("rad", "radian", "particle", "electron", "ion"), _unit()),
    **dict.fromkeys(("deg", "degree", "°"), _unit(math.pi / 180)),
    "electronvolt": _SYMBOLS["eV"],
    "kiloelectronvolt": _SYMBOLS["keV"],
    "kelvin": _SYMBOLS["K"],
    "tesla": _SYMBOLS["T"],
    "nanotesla": _SYMBOLS["nT"],
    "gauss": _SYMBOLS["G"],
    "percent": _SYMBOLS["%"],
    "cc": _unit("1e-6", m=3),
    # The lengths of the models that have no SI units.
    "di": _unit(d_i=1),
    "rhos": _unit(rho_s=1),
}
_FOREIGN = {
    *("arb", "arbitrary", "au", "cgs", "code", "counts", "units", "log", "ln", "rel", "relative"),
    *("atm", "bar", "mbar", "torr", "mtorr", "psi", "pascal", "erg", "joule", "kj", "mj", "gev"),
    *("c", "celsius", "degc", "gamma", "oe", "oersted", "volt", "inch", "ft", "mph", "day", "ppm"),
}
"""Words in lower case that speak of a unit which cannot be converted."""
_NO_DIMENSION = re.compile(r"-*|none|dimensionless|unitless|norm(\.|ali[sz]ed)?", re.IGNORECASE)
_RESPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\\(?:mathrm|text|rm)|[${}]", ""),
        (r"\\times|\\cdot|\\[,; ]|[~\u00d7\u00b7\u22c5]", " "),
        (r"\*\*|\^+", "^"),
        (r"\^ *\(([-+]?\d+)\)", r"^\1"),
        (r"[\u2212\u2013]", "-"),
        (r"^N */ *m\^?2\b", "Pa"),  # Before other powers of a length, N is a count.
        (r"^ *[xX](?= *\d)|^[#nN](?= */)", ""),  # x1e19, and the count in #/m^3
        (r"(?<=\d) *x *(?=10\^|1[eE])", " "),
        (r"(?i)\bper\b", "/"),
        (r"(?i)\bcubic +(\w+)", r"\1^3"),
        (r"(?i)(?:°|\bdeg(?:rees?)?)[ _]*K\b", "K"),
        (r"\bM(?=\^|-?3|/|$)", "m"),  # as in files that are all in capitals
        (r"\b(R|d|rho)_([Eis])\b", r"\1\2"),
        (r"(?<![\w.^-])(?:10\^|[eE])([-+]?\d)", r"1e\1"),
        (r"(?<![\w.^-])10([12]\d)(?!\d)", r"1e\1"),  # 10^19, pasted without its superscript
    )
]
_TOKEN = re.compile(
    r"""[ *.]*(?P<over>/)?\ *
    (?:(?P<number>1(?:\.0*)?[eEdD][-+]?\d\d?|10*(?:\.0*)?|0\.0*1)(?![\d^]|\.\d)
      |(?:(?P<symbol>[^\W\d_]+|[%°])|\((?P<group>[^()]+)\))(?:\^?(?P<power>[-+]?\d))?(?!\d))""",
    re.VERBOSE,
)


@lru_cache(maxsize=1024)
def parse_unit(text: str) -> Unit | None:
    """Parse a unit, or return None. A number in a unit is a power of ten."""
    if len(text) > LONGEST:
        return None
    if _NO_DIMENSION.fullmatch(text := text.strip()):
        return Unit()
    text = unicodedata.normalize("NFKC", re.sub("[⁰¹²³⁴-⁹⁺⁻]+", r"^\g<0>", text))
    for pattern, plain in _RESPELLINGS:
        text = pattern.sub(plain, text)
    return _product(text.strip())


def resembles_a_unit(word: str) -> bool:
    """Whether it is a unit with a dimension, one that is not known here, or a misspelt one."""
    if (unit := parse_unit(word)) is not None:
        return bool(unit.dimension) or unit.size != 1 or bool(_NO_DIMENSION.fullmatch(word))
    word = word.lower()
    known = {name.lower() for name, unit in (_SYMBOLS | _WORDS).items() if unit.dimension}
    known = {name for name in known if len(name) > 1} | _FOREIGN
    jumbled = len(word) > 2 and sorted(word) in map(sorted, known)
    longer = [name for name in known if len(name) > 2]
    return word in known or jumbled or bool(get_close_matches(word, longer, 1, 0.8))


def _product(text: str) -> Unit | None:
    unit, place = Unit(), 0
    while token := _TOKEN.match(text, place):
        if token["number"]:
            factor: Unit | None = _unit(token["number"].lower().replace("d", "e"))
        else:
            factor = _product(token["group"].strip()) if token["group"] else _named(token["symbol"])
        if factor is None:
            return None
        unit = unit.times(factor, int(token["power"] or 1) * (-1 if token["over"] else 1))
        place = token.end()
    return unit if 0 < place == len(text) and 1e-100 < unit.size < 1e100 else None


def _named(symbol: str) -> Unit | None:
    word = symbol.lower()
    singular = word.removesuffix("s") if len(word) > 3 else word
    return _SYMBOLS.get(symbol) or _WORDS.get(word) or _WORDS.get(singular)
