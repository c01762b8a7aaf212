"""The factors with which two species exchange momentum and energy in Sugama's operator.

cpp/models/gyrokinetic/terms/coulomb_operator.hpp defines them. Each is an array [z][moment].
"""

from dataclasses import dataclass

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.plasma import Species
from alfven.models.gyrokinetic.setup.collisions import Scatterer, scatterers
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.velocity_diffusion import across_and_along, speeds_and_masses


@dataclass
class Pair:
    species: int
    partner: int
    frequency: float
    tensor: Floats
    """`across` and `excess` at unit frequency, times F and the volume: [2][z][u][v]."""
    norms: Floats
    """N at unit frequency."""
    theta: Floats
    ratio: Floats
    reverse: int = -1
    """The place of the pair in reverse, if this species is the faster of two."""


def _pair(grids: Grids, z: Indices, species: int, partner: int, scatterer: Scatterer) -> Pair:
    (u, masses), v = speeds_and_masses(grids, z), grids.v
    across, along = masses * across_and_along([scatterer._replace(frequency=1.0)], v, u)
    u_squared = u[..., None] ** 2
    excess = (along - across) / (v**2 + u_squared)
    forms = across + excess * v**2, along * (v**2 + u_squared), across + excess * u_squared / 2
    norms, tensor = np.sum(forms, axis=(2, 3)).T, np.array([across, excess])
    ones = np.ones_like(norms)
    return Pair(species, partner, scatterer.frequency, tensor, norms, ones, ones)


def _shared_state(species: Species) -> Floats:
    """The moments of g / F when all species have one flow, or one relative change of temperature.
    The third has the sense of the gyration."""
    flow = 1 / species.thermal_speed
    return np.array([flow, 1, np.copysign(flow, species.charge)])


def is_faster(case: GyrokineticCase, a: int, b: int) -> bool:
    return (case.species[a].thermal_speed, a) > (case.species[b].thermal_speed, b)


def thetas(a: Species, b: Species, norms_of_a: Floats, norms_of_b: Floats) -> tuple[Floats, Floats]:
    """Sugama's theta makes the friction of a on b that of b on a. The slower species, b, takes the
    value that does so on the grid, which is his but for the error of the sums."""
    theta = a.temperature * (a.mass + b.mass) / (a.temperature * b.mass + b.temperature * a.mass)
    fast = np.full_like(norms_of_a, 1 if a.temperature == b.temperature else theta**0.5)
    frictions = (b.mass * b.temperature / (a.mass * a.temperature)) ** 0.5  # of n T nu
    states = abs(_shared_state(a) / _shared_state(b))
    return fast, fast * states * np.sqrt(frictions * norms_of_a / norms_of_b)


def pairs(grids: Grids, z: Indices) -> list[Pair]:
    """The pairs that conserve the moments, in the order of their first species."""
    case = grids.case
    found = [
        _pair(grids, z, index, one.partner, one)
        for index, species in enumerate(case.species)
        for one in scatterers(case, species)
        if one.partner is not None
    ]
    places = {(pair.species, pair.partner): place for place, pair in enumerate(found)}
    for pair in found:
        if is_faster(case, pair.species, pair.partner):
            pair.reverse = places[pair.partner, pair.species]
            a, b, slow = case.species[pair.species], case.species[pair.partner], found[pair.reverse]
            pair.theta, slow.theta = thetas(a, b, pair.norms, slow.norms)
            pair.ratio = _shared_state(a) / _shared_state(b) * pair.theta / slow.theta
    return found
