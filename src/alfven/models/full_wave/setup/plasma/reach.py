"""How far beyond the separatrix a profile goes. There all labels but psi_n are its root."""

from contextlib import suppress

import numpy as np

from alfven.case.conversion import LABELS
from alfven.case.profile import Definitions, Profile, ProfileFile, evaluate
from alfven.errors import InputError
from alfven.models.full_wave.keys.case import FURTHEST_PSI_N, WaveCase

FADED = 1e-3
"""The share of the separatrix's density at which a formula's scrape-off layer ends."""


def density_reach(case: WaveCase) -> float:
    """The psi_n where the density ends: a table's last, or where a formula falls to nothing."""
    density = case.plasma.density
    if isinstance(density, ProfileFile):
        return _end_of(density)
    with suppress(InputError, KeyError):  # it is undefined out there, or depends on the place too
        before = on_separatrix = _value(density, case.constants, 1.0)
        for psi_n in (1 + np.geomspace(1e-3, 1, 40)).tolist():
            if on_separatrix <= 0 or (here := _value(density, case.constants, psi_n)) >= before:
                break
            if (before := here) < FADED * on_separatrix:
                return float(psi_n)
    return 1.0


def defined_up_to(profile: Profile, constants: Definitions, last: float) -> float:
    """psi_n = `last`, unless a table ends before that, or a formula holds only in the core."""
    if isinstance(profile, ProfileFile):
        return min(_end_of(profile), last)
    try:
        _value(profile, constants, last)
    except InputError:
        return 1.0
    except KeyError:  # it depends on the place
        pass
    return last


def _end_of(table: ProfileFile) -> float:
    axes = table.read([*"xyzRZ", *LABELS])[0].axes
    ends = [axes[name][-1] ** (1 if name == "psi_n" else 2) for name in LABELS if name in axes]
    return float(np.clip(min(ends, default=FURTHEST_PSI_N), 1, FURTHEST_PSI_N))


def _value(profile: Profile, constants: Definitions, psi_n: float) -> float:
    labels = dict.fromkeys(LABELS, psi_n**0.5) | {"psi_n": psi_n}
    return float(evaluate("", profile, labels, constants))
