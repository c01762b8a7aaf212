"""The initial conditions that a deck's `Case` names."""

import math
from collections.abc import Callable
from functools import partial

from alfven.errors import suggestion
from alfven.models.pic.deck import sheets
from alfven.models.pic.deck.draft import Draft
from alfven.models.pic.deck.keys import Keys
from alfven.models.pic.deck.species import read_species

_PLANES = ("xy", "yz", "zx")


def _turbulence(draft: Draft) -> None:
    seed, amplitude, lowest, highest, plane, index = sheets.custom_parameters(
        draft, "seed", "amplitude", "lowest mode", "highest mode", "plane", "spectral index"
    )
    if plane not in range(len(_PLANES)):
        problem = f"the plane, value 5, must be 0 (xy), 1 (yz) or 2 (zx), not {plane:g}"
        raise draft.keys.error("custom_parameters", problem)
    if amplitude <= 0:
        return
    if int(highest) < int(lowest):
        problem = f"no mode lies from {lowest:g} to {highest:g}. Give the lowest first"
        raise draft.keys.error("custom_parameters", problem)
    turbulence = {
        "amplitude": amplitude * (math.hypot(*draft.tables["fields"].values()) or 1.0),
        "lowest": float(int(lowest)),
        "highest": float(int(highest)),
        "plane": _PLANES[int(plane)],
        "index": max(index, 0.0),
        "seed": int(seed) % 2**32,
    }
    for key, value in turbulence.items():
        draft.put(f"fields.turbulence.{key}", value, "custom_parameters")


# What each adds to uniform species in a uniform field.
SETUPS: dict[str, Callable[[Draft], None] | None] = {
    "Maxwellian": None,
    "Uniform": None,
    "Double_Harris": sheets.double_harris,
    "Double_Harris_Hump": sheets.double_harris_hump,
    "Decay_Turbulence": _turbulence,
    "GEM": sheets.gem,
    "GEMnoPert": partial(sheets.gem, perturbed=False),
}
_UNSUPPORTED = (
    "KHI_FLR", "Maxwell_Juttner", "Relativistic", "Shock1D", "DoubleHarris", "ForceFree", "Dipole",
    "Coils", "TwoCoils", "FluxRope", "HarrisSteps", "KAWTurbulencePert", "Whistler", "BATSRUS",
    "GEMRelativity", "GEMNoVelShear",
)  # fmt: skip
"""How the names of iPIC3D's other cases begin."""


def setup_name(keys: Keys) -> str:
    if "Case" not in keys:
        raise keys.missing("Case")
    name = keys.text("Case")
    if name.startswith(_UNSUPPORTED):
        cure = f"Use one of {', '.join(SETUPS)}, or write the case in TOML with formulas"
        raise keys.error("Case", f"{name[:60]} is not supported. {cure}")
    if name not in SETUPS:
        raise keys.error("Case", f'no case is called "{name[:60]}". {suggestion(name, SETUPS)}')
    return name


def read_setup(draft: Draft, name: str) -> None:
    read_species(draft, cold=name == "Uniform")
    for axis in "xyz":
        draft.copy(f"fields.b{axis}", f"B0{axis}", 0.0)
    if setup := SETUPS[name]:
        setup(draft)
