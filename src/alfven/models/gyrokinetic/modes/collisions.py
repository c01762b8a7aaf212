"""The collision operators, by finite volumes in the pitch and polynomials in the speed.

docs/gyrokinetic.md has their forms. The terms that restore a moment are the grid's own loss of it,
so that at k_perp = 0 it is conserved to rounding.
"""

from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.gyrokinetic.modes.operator import Operator
from alfven.models.gyrokinetic.modes.phase_space import PhaseSpace, by_cell, by_station
from alfven.models.gyrokinetic.modes.speeds import Speeds, speeds
from alfven.models.gyrokinetic.setup.collision_pairs import is_faster, thetas
from alfven.models.gyrokinetic.setup.collisions import Scatterer, scatterers
from alfven.models.gyrokinetic.setup.velocity_diffusion import across_and_along


def collisions(space: PhaseSpace, operator: Operator) -> None:
    case, grids = space.case, list(map(speeds, space.speed_counts))
    tensors = np.zeros((2, space.shape[0], 1, *space.shape[2:]))
    if case.lenard_bernstein:
        factors = space.density_factors[:, None, :-1, None]
        rate = factors * space.of_species("collision_frequency") * (space.speeds.weights > 0)
        _diffuse(space, operator, *(tensors + rate))
    if not case.coulomb:
        return
    losses = {}
    for index, (species, grid) in enumerate(zip(case.species, grids, strict=True)):
        for one in scatterers(case, species):
            unit = across_and_along([one._replace(frequency=1.0)], grid.values, np.zeros(()))
            frequency = _frequency(space, index, one) * space.density_factors[:, one.source]
            tensors[:, :, 0, index, : len(grid.values)] += frequency[:, None] * unit[:, None]
            if one.partner is not None:
                losses[index, one.partner] = _Losses.of(grid, unit[0], unit[1], frequency)
    _diffuse(space, operator, *tensors)
    _restore(space, operator, losses)


def _frequency(space: PhaseSpace, index: int, scatterer: Scatterer) -> float:
    """On a tracer too, whose density here is not quite 0: n T nu sqrt(m T) is mutual."""
    case, partner = space.case, scatterer.partner
    if scatterer.frequency or partner is None:
        return scatterer.frequency
    reverse = next(one for one in scatterers(case, case.species[partner]) if one.partner == index)
    weights = space.pressure[0, 0, :, 0] / space.density_factors[0, :-1]
    weights *= np.sqrt(space.mass * space.temperature)[:, 0]
    return float(reverse.frequency * weights[partner] / weights[index])


def _in_speed(grid: Speeds, along: Floats) -> Floats:
    """The loss by diffusion in the speed, as a symmetric matrix on the last axis of y."""
    root = np.sqrt(grid.weights)
    slope = root[..., None] * grid.derivative / np.where(root > 0, root, 1)[..., None, :]
    return np.asarray(slope.swapaxes(-1, -2) @ (along[..., None] * slope))


def _diffuse(space: PhaseSpace, operator: Operator, across: Floats, along: Floats) -> None:
    pitches, slots = space.pitches, space.slots
    if space.case.collisions.finite_larmor_radius:
        in_u = along + (across - along) * by_cell(pitches.mean_square)
        operator.diagonal -= 0.5j * space.k_rho**2 * (in_u + across)

    # Through the lower edge of each cell. The odd part is 0 at xi = 0, and the even one is level.
    width, middle = np.where(pitches.exists, pitches.width, np.inf), pitches.middle
    gaps = np.where(pitches.exists, -np.diff(middle, axis=1, append=0), np.inf)
    open_edge = (pitches.edges[:, 1:] > 0) | space.line.odd[:, None, None]
    conductance = open_edge * (1 - pitches.edges[:, 1:] ** 2) / gaps
    deflection = across / space.speed**2
    both = conductance + np.pad(conductance[:, :-1], ((0, 0), (1, 0), (0, 0)))
    operator.diagonal -= 1j * deflection * by_cell(both / width)
    between = 1j * deflection * by_cell(conductance[:, :-1] / np.sqrt(width[:, :-1] * width[:, 1:]))
    operator.couple(slots[:-1], slots[1:], between)
    operator.couple(slots[1:], slots[:-1], between)

    if along.any():
        operator.couple(slots[..., None], slots[..., None, :], -1j * _in_speed(space.speeds, along))


class _Losses(NamedTuple):
    """What one pair's diffusion takes from the momentum and the energy, at unit frequency."""

    profiles: Floats
    """[moment][speed], times the root of the weights."""
    norms: Floats
    frequency: Floats
    """[station]"""

    @classmethod
    def of(cls, grid: Speeds, across: Floats, along: Floats, frequency: Floats) -> "_Losses":
        moments = _moments(grid)
        profiles = moments @ _in_speed(grid, along)
        profiles[0] += 2 * across / grid.values**2 * moments[0]
        return cls(profiles, (profiles * moments).sum(axis=1), frequency)


def _moments(grid: Speeds) -> Floats:
    """V, and the energy about its mean, times the root of the weights."""
    energy = grid.values**2 / 2
    return np.asarray(np.sqrt(grid.weights) * [grid.values, energy - grid.weights @ energy])


def _restore(space: PhaseSpace, operator: Operator, losses: dict[tuple[int, int], _Losses]) -> None:
    """A face has the momentum along the field. A middle has that across it, and the energy."""
    pitches, species = space.pitches, space.case.species
    root = by_cell(np.sqrt(pitches.width))
    along = root * by_cell(pitches.middle)
    lengths = np.sqrt((along**2).sum(axis=1, keepdims=True))
    along /= lengths
    lengths = np.broadcast_to(np.where(space.odd, lengths, 1), (*space.shape[:3], 1))
    across = root * np.sign(space.charge) * space.u / space.speed * 3**0.5
    shapes = np.where(space.odd, along * space.j0, across * space.j1), root * space.j0 * ~space.odd

    def weights(moment: int, pair: tuple[int, int], theta: float) -> Floats:
        """Of sqrt(N) q, which for theta = 1 is sqrt(N) r."""
        count = space.speed_counts[pair[0]]
        loss, own = losses[pair], _moments(speeds(count))[moment]
        norm = loss.norms[moment]
        profile = (loss.profiles[moment] + (theta - 1) * norm * own / (own @ own)) / norm**0.5
        strength = by_station(np.sqrt(loss.frequency))[..., 0]
        return np.asarray(strength * profile * shapes[moment][:, :, pair[0], :count])

    def add(sign: float, parts: dict[int, Floats]) -> None:
        whole = np.zeros(space.shape)
        for index, part in parts.items():
            whole[:, :, index, : part.shape[-1]] = part
        operator.restoring.append((sign, whole))

    for a, b in losses:
        for moment in (0, 1):
            add(1, {a: weights(moment, (a, b), 1)})
        if is_faster(space.case, a, b):
            norms = (losses[pair].norms[[0, 1, 0]] for pair in ((a, b), (b, a)))
            fast, slow = thetas(species[a], species[b], *norms)
            # Two grids of the pitch see a common flow slightly differently.
            for m, scale in enumerate((lengths[:, :, a] / lengths[:, :, b], 1)):
                own, other = weights(m, (a, b), fast[m]), weights(m, (b, a), slow[m])
                add(-1, {a: own, b: -scale * other})
