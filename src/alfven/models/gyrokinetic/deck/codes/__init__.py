"""The decks of CGYRO, GS2, GENE, stella and GX.

pyrokinetics splits a deck into its keys (`syntax`). The module of each code audits them, and says
what they mean in that code's own units (`problem`). `conversion` makes a case of that.
"""

import re
from importlib import import_module
from pathlib import Path

from alfven.models.protocol import Deck

_GROUP, _TABLE = r"[&$](?:{})\b", r"\[[ \t]*(?:{})[ \t]*\]"
_SIGNATURES = {
    "stella": [
        _GROUP.format(
            "geo_knobs|millergeo_parameters|vmec_parameters|zgrid_parameters|physics_flags"
            "|parameters_physics|geometry_options|geometry_miller|geometry_vmec|kxky_grid_range"
        )
    ],
    "GS2": [_GROUP.format("theta_grid_parameters|theta_grid_knobs|theta_grid_eik_knobs")],
    "GENE": [_GROUP.format("box"), _GROUP.format("general|geometry|species")],
    "GX": [_TABLE.format("Dimensions"), _TABLE.format("Geometry|Domain|species")],
    # NEO has only the first of these two, and GYRO and TGLF only the second.
    "CGYRO": [
        r"(?-i:N_SPECIES|DLNTDR_1|N_XI|N_ENERGY)[ \t]*=",
        r"(?-i:KY|N_FIELD|N_TOROIDAL|BETAE_UNIT|NU_EE|DELTA_T|MAX_TIME)[ \t]*=",
    ],
}
"""Each code with the patterns that must all begin some line of its deck."""


def code_of(text: str) -> str | None:
    for code, patterns in _SIGNATURES.items():
        if all(re.search(rf"(?im)^[^\S\n]*{pattern}", text) for pattern in patterns):
            return code
    return None


def read_deck(path: Path, text: str) -> Deck | None:
    if (code := code_of(text)) is None:
        return None
    from alfven.models.gyrokinetic.deck.codes.conversion import as_deck
    from alfven.models.gyrokinetic.deck.codes.syntax import read_groups

    problem = import_module(f"{__name__}.{code.lower()}").read(read_groups(code, text))
    return as_deck(problem, path)
