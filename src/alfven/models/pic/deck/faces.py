"""iPIC3D's codes for the faces of the box."""

from collections.abc import Mapping
from typing import TypeVar

from alfven.models.pic.deck.draft import Draft
from alfven.models.pic.deck.keys import Keys
from alfven.models.pic.keys.boundaries import SIDES, FieldRule, ParticleRule
from alfven.parallel.subdomain import AXES

T = TypeVar("T")

_FIELDS: dict[int, FieldRule] = {0: "conducting", 1: "magnetic", 2: "inflow"}
_PARTICLES: dict[int, ParticleRule] = {
    0: "absorbing",
    1: "reflecting",
    2: "thermal",
    3: "open",
    4: "injecting",
}
# Where plasma flows through a face, the particles' rule decides that of the fields.
_FLOWS: dict[ParticleRule, FieldRule] = {"injecting": "inflow", "open": "open"}


def read_faces(draft: Draft) -> None:
    keys, grid = draft.keys, draft.tables["grid"]
    resolved = {"x": True, "y": grid["ny"] > 1 or grid["nz"] > 1, "z": grid["nz"] > 1}
    for axis in AXES:
        key = f"PERIODIC{axis.upper()}"
        fields_wrap = keys.flag(key, True)
        particles_wrap = keys.flag(f"{key}_P", fields_wrap)
        if fields_wrap and particles_wrap:
            continue
        if not resolved[axis]:
            draft.note(f"The faces across {axis} stay periodic, as there is one cell along {axis}")
            continue
        for ours, theirs in zip(SIDES, ("left", "right"), strict=True):
            table, face = f"boundaries.{axis}_{ours}", f"face{axis.upper()}{theirs}"
            particles = "periodic" if particles_wrap else _particle_rule(draft, f"bcP{face}")
            fields = "periodic" if fields_wrap else _FLOWS.get(particles)
            fields = fields or _meaning(keys, f"bcEM{face}", _FIELDS)
            draft.put(f"{table}.fields", fields, f"bcEM{face}")
            draft.put(f"{table}.particles", particles, f"bcP{face}")


def _particle_rule(draft: Draft, key: str) -> ParticleRule:
    """The particle rule of a face's code. It also sets the densities that the face injects."""
    keys = draft.keys
    rule = _meaning(keys, key, _PARTICLES)
    if rule not in ("thermal", "injecting") or "rhoINJECT" not in keys:
        return rule
    densities = keys.array("rhoINJECT", len(draft.tables["species"]))
    if max(densities) <= 0:
        return rule
    for index, density in enumerate(densities):
        draft.put(f"species[{index}].injected_density", max(density, 0.0), "rhoINJECT")
    return "injecting"


def _meaning(keys: Keys, key: str, meanings: Mapping[int, T]) -> T:
    if (code := keys.integer(key, 1)) not in meanings:
        choices = ", ".join(f"{number} ({meaning})" for number, meaning in meanings.items())
        raise keys.error(key, f"cannot be {code}. Choose from {choices}")
    return meanings[code]
