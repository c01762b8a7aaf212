"""The boundaries: the faces of the box with their side files, and the inner body."""

import os
from pathlib import Path

import numpy as np

from alfven.models.hybrid_vlasov.deck.draft import Draft, along
from alfven.models.hybrid_vlasov.deck.keys import Keys
from alfven.models.hybrid_vlasov.deck.names import SIDES
from alfven.models.hybrid_vlasov.keys.population import FACES
from alfven.models.hybrid_vlasov.setup.wind.file import read_wind

_KINDS = {"outflow": "outflow", "maxwellian": "inflow", "copysphere": "body"}
_SHAPES = ("diamond", "cube", "sphere", "cylinder")
_SCHEMES = {"Copy": "outflow", "None": "frozen"}


def read_boundaries(draft: Draft, folder: Path) -> None:
    """Translate the boundaries. Side files are read from `folder`, which holds the deck."""
    keys = draft.keys
    spellings = [*_KINDS, *map(str.capitalize, _KINDS)]
    listed = {kind.lower() for kind in keys.choices("boundaries.boundary", spellings)}
    ranked = sorted(_KINDS, key=lambda kind: -keys.number(f"{kind}.precedence"))
    if any(f"{kind}.precedence" in keys for kind in _KINDS):
        draft.put("boundaries.precedence", [_KINDS[kind] for kind in ranked], "boundaries.boundary")
    for side, face in zip(SIDES, FACES, strict=True):
        claims = [key for kind in ranked if kind in listed for key in _claims(keys, kind, side)]
        periodic = f"boundaries.periodic_{side[0]}"
        if _is_periodic(keys, periodic):
            if claims:
                raise keys.error(claims[0], f"names {side}, which is periodic. Set {periodic} = no")
        elif not claims:
            cure = "List Outflow or Maxwellian as a boundary, and give it this face"
            raise keys.error(periodic, f"is no, but {side} has no boundary condition. {cure}")
        elif claims[0] == "maxwellian.face":
            draft.put(f"boundaries.{face}", "inflow", claims[0])
            _inflow(draft, side, face, folder)
        else:
            draft.put(f"boundaries.{face}", _outflow_rule(keys, side), claims[0])
    if "copysphere" in listed:
        _body(draft)


def _is_periodic(keys: Keys, key: str) -> bool:
    if (word := keys.word(key)) not in ("yes", "no", "0"):
        raise keys.error(key, f"must be yes or no. Vlasiator would read `{word[:40]}` as no")
    return word == "yes"


def _claims(keys: Keys, kind: str, side: str) -> list[str]:
    """The keys that give this face to this kind of boundary."""
    lists = {
        "maxwellian": ["maxwellian.face"],
        "outflow": [f"{population}_outflow.face" for population in keys.populations],
    }
    return [key for key in lists.get(kind, []) if side in keys.choices(key, SIDES)]


def _outflow_rule(keys: Keys, side: str) -> str:
    if side in keys.choices("outflow.faceNoFields", SIDES):
        problem = "an outflow that leaves the fields alone is not supported. Remove the key"
        raise keys.error("outflow.faceNoFields", problem)
    rules = set()
    for population in keys.populations:
        key, rule = f"{population}_outflow.face", "frozen"
        if side in keys.words(key):
            key = f"{population}_outflow.vlasovScheme_face_{side}"
            rule = _SCHEMES[keys.choice(key, _SCHEMES)]
        rules.add(rule)
        if len(rules) > 1:
            problem = f"differs at {side} from {keys.populations[0]}'s, which is not supported"
            raise keys.error(key, f"{problem}. Give all populations the same faces and schemes")
    return rules.pop()


def _inflow(draft: Draft, side: str, face: str, folder: Path) -> None:
    keys, fields = draft.keys, []
    for species, table in zip(draft.species(), draft.tables["populations"], strict=True):
        ours = f"{species.key}.inflows[{len(table.get('inflows', []))}]"
        theirs = f"{species.theirs}_maxwellian.file_{side}"
        rows, gaps, notes = read_wind(_side_file(keys, theirs, folder), keys.place(theirs))
        for note in (
            *notes,
            *["has fill values. The wind is interpolated across them"] * bool(gaps),
        ):
            draft.note(f"{theirs} {note}")
        if keys.flag(dynamic := f"{species.theirs}_maxwellian.dynamic"):
            draft.copy(f"{ours}.interval", "maxwellian.t_interval")
        elif len(rows) > 1:
            times, *columns = np.transpose(rows)
            rows = [[0.0, *(float(np.interp(0, times, column)) for column in columns)]]
            draft.note(f"The inflow at {side} keeps its values of t = 0, unless {dynamic} = 1")
        draft.put(f"{ours}.faces", [face], "maxwellian.face")
        draft.put(f"{ours}.rows", rows, theirs)
        fields.append([row[-3:] for row in rows])
    if fields[0] != fields[-1]:
        draft.note(
            f"The files for {side} differ in B. The first population's counts here, and the "
            "last one's in Vlasiator"
        )


def _side_file(keys: Keys, key: str, folder: Path) -> Path:
    name = keys.word(key)
    for path in (folder / name, Path(name)):
        if os.path.isfile(path):  # noqa: PTH113 (Path's raises for a name that is too long)
            return path
    raise keys.error(
        key, f"no file `{name[:200]}` lies beside the deck or in the working directory"
    )


def _body(draft: Draft) -> None:
    keys, ours = draft.keys, "boundaries.body"
    draft.copy(f"{ours}.radius", "copysphere.radius")
    draft.copy_list(f"{ours}.centre", along("copysphere.center?"))
    shape = _SHAPES[keys.integer("copysphere.geometry", most=3)]
    draft.put(f"{ours}.shape", shape, "copysphere.geometry")
    magnetic = "fixed" if keys.flag("copysphere.zeroPerB") else "copy"
    draft.put(f"{ours}.magnetic", magnetic, "copysphere.zeroPerB")
    for species in draft.species():
        section = f"{species.theirs}_copysphere"
        density = body_key(keys, species.theirs, "rho")
        if draft.copy(f"{species.key}.body.density", density):
            draft.temperature(
                f"{species.key}.body.temperature", body_key(keys, species.theirs, "T")
            )
        draft.copy_list(f"{species.key}.body.velocity", along(f"{section}.V?0"))
        draft.copy(f"{species.key}.body.fluffiness", f"{section}.fluffiness")


def body_key(keys: Keys, population: str, name: str) -> str:
    """The key for the body's `rho` or `T`: its own, or the wind's if that is 0."""
    own, wind = f"{population}_copysphere.{name}", f"{population}_Magnetosphere.{name}"
    return wind if wind in keys and not keys.number(own) else own
