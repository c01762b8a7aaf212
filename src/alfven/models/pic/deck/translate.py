"""Recognises an iPIC3D deck, and translates its grid, time and numerics."""

import math
import re
from pathlib import Path

from alfven.case.text import parse_number
from alfven.models.pic.deck.draft import Draft
from alfven.models.pic.deck.faces import read_faces
from alfven.models.pic.deck.keys import Keys
from alfven.models.pic.deck.output import read_output
from alfven.models.pic.deck.setups import read_setup, setup_name
from alfven.models.protocol import Deck
from alfven.parallel.subdomain import AXES

_SIGNATURE = re.compile(
    r"^[^\S\n]*(Case|SaveDirName|SimulationName|WriteMethod|FieldOutputCycle|ncycles|GMREStol"
    r"|n[xyz]c|qom|rhoINIT|npcel[xyz]|[uvw]th|XLEN|PERIODIC[XYZ])[^\S\n]*=",
    re.MULTILINE,
)
# A case's model, a table of TOML or a Fortran group.
_FOREIGN = re.compile(r"^[^\S\n]*(model[^\S\n]*=|\[+[\w.]+\]|&\w)", re.MULTILINE)

_UNSUPPORTED_SWITCHES = {
    "Relativistic": "relativistic particles are",
    "cylindrical": "cylindrical coordinates are",
    "Gravity": "gravity is",
    "LambdaDamping": "a damping layer is",
}
_UNSUPPORTED_FIELDS = {
    **{f"E0{axis}": f"fields.e{axis}" for axis in AXES},
    **{f"{f}0{axis}_ext": f"fields.external.{f.lower()}{axis}" for f in "EB" for axis in AXES},
}
_NUMERICS = {
    "th": "solver.theta",
    "GMREStol": "solver.tolerance",
    "PoissonMAres": "gauss.strength",
    "PoissonMArho": "gauss.charge_rate",
    "PoissonMAdiv": "gauss.field_rate",
}


def read_deck(path: Path, text: str) -> Deck | None:  # noqa: ARG001
    """The case of an iPIC3D deck, or None if the text is something else."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if len(set(_SIGNATURE.findall(text))) < 2 or _FOREIGN.search(text):
        return None
    keys = Keys(text)
    _refuse_unsupported(keys)
    setup = setup_name(keys)
    classic = setup.startswith("GEM") or "PartInit" in keys or "FieldsInit" in keys

    draft = Draft(keys)
    draft.put("title", keys.text("SimulationName"), "SimulationName")
    for axis in AXES:
        draft.put(f"grid.n{axis}", keys.integer(f"n{axis}c", 64), f"n{axis}c")
        draft.copy(f"grid.l{axis}", f"L{axis}", 10.0)
    _time(draft)
    read_setup(draft, setup)
    read_faces(draft)
    _solver(draft)
    _smoothing(draft)
    read_output(draft, classic)
    if classic:
        draft.note("This classic deck is run with the energy-conserving method")
    keys.note_skipped()
    return Deck(draft.tables, keys.notes, draft.sources)


def _refuse_unsupported(keys: Keys) -> None:
    for key, what in _UNSUPPORTED_SWITCHES.items():
        if keys.flag(key):
            raise keys.error(key, f"{what} not supported. Use 0")
    if keys.number("c", 1.0) != 1:
        raise keys.error("c", "only 1 is supported. Give speeds in units of c")
    for key, ours in _UNSUPPORTED_FIELDS.items():
        if keys.number(key, 0.0):
            raise keys.error(key, f"is not supported in a deck. Use 0, and --set {ours}=...")
    if (loading := keys.text("PartInit")) in ("File", "EixB", "Kappa"):
        raise keys.error("PartInit", f"{loading} is not supported. Use Maxwell")


def _time(draft: Draft) -> None:
    keys = draft.keys
    step = draft.copy("time.step", "dt")
    if (cycles := keys.integer("ncycles")) < 0:
        raise keys.error("ncycles", f"must be at least 0, not {cycles}")
    draft.put("time.end", cycles * step, "ncycles")


def _solver(draft: Draft) -> None:
    given = {
        ours: draft.copy(ours, theirs) for theirs, ours in _NUMERICS.items() if theirs in draft.keys
    }
    theta, tolerance = given.get("solver.theta", 0.5), given.get("solver.tolerance", 0.0)
    causes = [f"th = {theta:g}"] * (theta > 0.5) + [f"GMREStol = {tolerance:g}"] * (
        tolerance > 1e-5
    )
    if causes:
        draft.note(
            f"Energy is not conserved with {' and '.join(causes)}. "
            "That needs th = 0.5 and a small GMREStol, such as 1e-10"
        )


def _smoothing(draft: Draft) -> None:
    """Translate `Smooth`: a switch beside `num_smoothings`, and otherwise a node's weight."""
    keys = draft.keys
    if "Smooth" not in keys:
        return
    draft.put("smoothing.passes", 0, "Smooth")
    if "num_smoothings" in keys:
        if keys.flag("Smooth"):
            draft.put("smoothing.passes", keys.integer("num_smoothings"), "num_smoothings")
            draft.put("smoothing.every", keys.integer("SmoothCycle", 1), "SmoothCycle")
        return
    own = parse_number(keys.text("Smooth"))
    if own is not None and 0 < own < 1:
        _smoothing_by_weight(draft, own)
    elif own not in (0, 1) and (own is not None or keys.flag("Smooth")):
        draft.note(f"Smooth = {keys.text('Smooth')} with no num_smoothings means no smoothing")


def _smoothing_by_weight(draft: Draft, own: float) -> None:
    """The fewest passes with the deck's variance along an axis, of which ours add 2 w cells^2."""
    keys = draft.keys
    # The KTH and GPU branches have SmoothNiter, which may be left out, and tags for their output.
    shares_rest = "SmoothNiter" in keys or ("FieldOutputTag" in keys and "Nvolte" not in keys)
    key = "SmoothNiter" if shares_rest else "Nvolte"
    if (count := keys.integer(key, 6)) < 0:
        raise keys.error(key, f"must be at least 0, not {count}")
    # Six neighbours share 1 - Smooth; or classic's five-point passes add 1/2 and 1/4 in turn.
    variance = count * ((1 - own) / 3 if shares_rest else 3 / 8)
    if passes := math.ceil(2 * variance - 1e-9):
        weight = min(variance / (2 * passes), 0.25)
        draft.put("smoothing.passes", passes, key)
        draft.put("smoothing.weight", weight, "Smooth")
        draft.note(
            f"Smooth = {own:g} becomes smoothing.passes = {passes} with smoothing.weight = "
            f"{weight:.3g}: the same variance, {variance:.3g} cells^2 along an axis"
        )
