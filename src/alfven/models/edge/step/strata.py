"""The sources of kinetic neutrals, in strata that each get their own trajectories."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.atomic.sputtering import physical_yield, surface_binding
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.mesh import Kind
from alfven.models.edge.step.trajectories import Source, births


def strata(plasma: Plasma, e: int) -> list[Floats]:
    """An element's births on the targets, on the walls, by recombination and from its puff."""
    mesh, views, vessel = plasma.mesh, plasma.views, plasma.surfaces.vessel
    states, faces = plasma.mixture.states[e], vessel.faces
    ions, surfaces = slice(states.start + 1, states.stop), np.arange(len(faces))
    te, ti = plasma.t[:, mesh.inside[faces]]
    energies = 2 * ti + 3 * plasma.mixture.charge[:, None] * te
    arriving = mesh.outward[faces] * views["flux"][:, faces]
    recycled = arriving[ions] * views["recycling"][e, faces]
    returned = births(Source.RECYCLED, surfaces, recycled, energies[ions])
    if plasma.sputtered[e].any():
        most = _fastest_sputtered(plasma, e, arriving, energies)
        sputtered = births(Source.SPUTTERED, surfaces, plasma.sputtered[e, faces], most)
        returned = np.vstack([returned, sputtered])
    on_target = vessel.kind[returned[:, 1].astype(int)] == Kind.TARGET

    recombined = views["recombination"][ions.start] * plasma.n[ions.start] * mesh.volume
    if valves := plasma.surfaces.valves[e]:
        surface, distance, face, rate = np.transpose(valves)
        puffed = births(Source.VALVE, surface, plasma.strength[e] * rate, distance, face)
    else:
        puffed = births(Source.PUFFED, surfaces, plasma.strength[e] * plasma.puffs[e, faces])
    within = births(Source.RECOMBINED, np.arange(mesh.cells), recombined)
    return [
        one[one[:, -1] > 0] for one in (returned[on_target], returned[~on_target], within, puffed)
    ]


def _fastest_sputtered(plasma: Plasma, e: int, arriving: Floats, energies: Floats) -> Floats:
    """The end of Thompson's distribution: what a head-on collision passes on, less the binding. It
    is the mean over the ions, by what each sputters, and at least the binding."""
    mixture, solid = plasma.mixture, plasma.mixture.names[e]
    own = mixture.mass[mixture.states[e].start]
    passed = (4 * own * mixture.mass / (own + mixture.mass) ** 2)[:, None] * energies
    yields = [
        physical_yield(name, solid, energies[states])
        for name, states in zip(mixture.names, mixture.states, strict=True)
    ]
    weights = np.vstack(yields) * np.maximum(arriving, 0) * (mixture.charge > 0)[:, None]
    mean = (weights * passed).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-300)
    return np.asarray(np.maximum(mean - surface_binding(solid), surface_binding(solid)))
