"""The measures of scaling in Maeyama et al., Parallel Computing 49, 1 (2015)."""

from collections.abc import Sequence

import numpy as np


def efficiency(cores: int, seconds: float, more_cores: int, their_seconds: float) -> float:
    """Of the same work on more cores: equation 8."""
    return cores * seconds / (more_cores * their_seconds)


def amdahl_fraction(cores: Sequence[int], seconds: Sequence[float]) -> float | None:
    """The parallel share a of T(n) = T(1) (1 - a + a / n), with the least relative errors.

    For two counts of cores this is equation 10. It is above 1 if the scaling is better than ideal.
    """
    if len(set(cores)) < 2:
        return None
    terms = np.array([np.ones(len(cores)), min(cores) / np.array(cores)]) / np.array(seconds)
    serial, parallel = np.linalg.lstsq(terms.T, np.ones(len(cores)))[0] * [1, min(cores)]
    return float(parallel / (serial + parallel))


def masking_rate(computation: float, communication: float, overlapped: float) -> float:
    """The share of the communication that the overlap hides: equation 7."""
    return (computation + communication - overlapped) / communication
