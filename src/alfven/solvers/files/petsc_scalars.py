"""Tells apart PETSc's scalars of equal size, which its files do not name.

Read as the wrong type, round numbers get many digits, and a mantissa's last bits make an imaginary
part of any size. Each distinct value adds its evidence, as the logarithm of a ratio of likelihoods.
"""

import math

import numpy as np

from alfven.errors import InputError

MOST_VALUES = 200
ENOUGH, DOUBTFUL = 3.0, 2.0
"""Odds of 1000 to 1 overrule double precision, and those of 100 to 1 put it in doubt."""
ROUND_DIGITS = 6
CHANCE_DIGITS = 3
"""The digits by which two readings of one value may differ by chance."""


def is_single_complex(data: bytes) -> bool:
    """Whether the data are single-precision complex, not doubles. False if they are all real."""
    words = np.frombuffer(data, ">u8")
    words = words[words & 0x1FFFFFFF != 0]  # The others may be singles, widened.
    # A double shares its last bits with its multiples by powers of 2, which are no more evidence.
    words = words[np.unique(words & 0x7FFFFFFF, return_index=True)[1]]
    words = words[:: 1 + len(words) // MOST_VALUES].astype(">u8")
    if not np.isfinite(pairs := words.view(">c8")).all():
        return False
    evidence = 0.0
    for double, pair in zip(words.view(">f8"), pairs, strict=True):
        apart = _decades_apart(pair)
        evidence += max(math.log10(30 / (1 + apart) ** 2), 0.3) if apart < 10 else -2
        evidence += _digits_saved(_digits(double), _digits(pair.real) + _digits(pair.imag))
    if DOUBTFUL < evidence <= ENOUGH:
        raise InputError(
            "may hold real doubles or complex singles, and has too few distinct values to tell. "
            "Write it as Matrix Market"
        )
    return evidence > ENOUGH


def is_quadruple(data: bytes) -> bool:
    """Whether the data are quadruple-precision reals and not complex doubles."""
    words = np.unique(np.frombuffer(data, "V16"))
    evidence, all_real = 0.0, not words.view(">c16").imag.any()
    for word in map(bytes, words[:: 1 + len(words) // MOST_VALUES]):
        (pair,), bits = np.frombuffer(word, ">c16"), int.from_bytes(word)
        if pair == 0:
            continue
        exponent, fraction = divmod(bits % 2**127, 2**112)
        if abs(exponent - 16383) > 1000:
            return False
        digits = _digits(np.float64(math.ldexp(1 + fraction / 2**112, exponent - 16383)))
        if pair.imag != 0:
            evidence += -2 if _decades_apart(pair) < 40 else 2
        if digits <= CHANCE_DIGITS:
            evidence += _digits_saved(_digits(pair.real), digits)
        elif all_real:
            evidence -= digits
    return evidence > ENOUGH


def _decades_apart(pair: np.complexfloating) -> float:
    real, imaginary = abs(float(pair.real)), abs(float(pair.imag))
    return abs(math.log10(real) - math.log10(imaginary)) if real and imaginary else 0.0


def _digits(value: np.floating) -> int:
    """The number of digits of the shortest decimal that gives the value."""
    mantissa = np.format_float_scientific(abs(value)).partition("e")[0]
    return len(mantissa.replace(".", "").rstrip("0"))


def _digits_saved(usual: int, other: int) -> int:
    """How many digits fewer the other reading has. It counts only if one of the two is round."""
    is_round = min(usual, other) <= ROUND_DIGITS
    return usual - other if is_round and abs(usual - other) > CHANCE_DIGITS else 0
