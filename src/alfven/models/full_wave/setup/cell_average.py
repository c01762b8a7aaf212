"""A node stands for its whole cell, so what changes sharply within the cell is averaged over it.

Otherwise a thin layer is as deep as the count of its nodes, and its echo is of first order only.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from alfven.array_types import Flags, Floats, Indices
from alfven.models.full_wave.setup.mesh import THINNEST_PLASMA, Axis, spread
from alfven.models.full_wave.setup.plasma.background import Sample
from alfven.models.full_wave.setup.plasma.dispersion import SQUARED_FREQUENCY_PER_DENSITY
from alfven.models.full_wave.setup.problem import Plan

SHARP = 0.01
"""A cell is sharp if the mean of its corners differs from its node by this share of the density."""
LATTICE = (1, 27, 19)
"""Point k of N lies at k times these over N, modulo 1. Along each axis the points are even."""
POINTS_IN_A_PLANE, POINTS_ON_A_LINE, PROBES_ON_A_LINE = 64, 256, 8
"""The sample points in a cell, for a density that varies along several axes or along one. A line is
cheap enough to be probed between node and corners too, which finds a layer of a sixteenth of a
cell."""
CELLS_AT_A_TIME = 1024
NEAR_RESONANCE = 0.01
"""The distance in X from the upper hybrid resonance within which a cell is not averaged."""
STEEPEST_FIELD = 0.1
"""A field that changes by more than this share in a cell jumps there, and has no resonant layer."""


def cell_averaged(plan: Plan, indices: Sequence[Indices], on_nodes: Sample) -> Sample:
    sample = replace(on_nodes, density=_density(plan, indices, on_nodes.density))
    if not plan.heated:
        return sample
    # A box of this depth along the gradient has the variance of the cell.
    squared, places = np.zeros(()), plan.mesh.places_in_box(indices)
    for a, axis in enumerate(plan.mesh.axes[: plan.mesh.dimensions]):
        moved = [*places]
        moved[a] = _beside(axis, indices[a], np.array(0.5)).reshape(places[a].shape)
        squared = squared + (2 * (plan.plasma(*moved).strength - on_nodes.strength)) ** 2
    change = np.sqrt(squared) / np.maximum(on_nodes.strength, 1e-30)
    return replace(sample, field_spread=np.where(change < STEEPEST_FIELD, change, 0))


def _density(plan: Plan, indices: Sequence[Indices], on_nodes: Floats) -> Floats:
    """`on_nodes`, with the mean of each sharp cell in place of its node's value."""
    sharp, varying = _sharp_cells(plan, indices, on_nodes, 0.5)
    if varying == 1:
        for reach in np.arange(1, PROBES_ON_A_LINE) / (2 * PROBES_ON_A_LINE):
            sharp = sharp | _sharp_cells(plan, indices, on_nodes, reach)[0]
    if not sharp.any():
        return on_nodes
    count = POINTS_ON_A_LINE if varying == 1 else POINTS_IN_A_PLANE
    offsets = (np.outer(LATTICE, np.arange(count)) % count + 0.5) / count - 0.5
    density, cells = np.broadcast_to(on_nodes, sharp.shape).copy(), np.argwhere(sharp)
    for first in range(0, len(cells), CELLS_AT_A_TIME):
        some = cells[first : first + CELLS_AT_A_TIME].T
        places = [
            _beside(axis, along[at, None], offset)
            for axis, along, at, offset in zip(
                plan.mesh.axes, indices, some[::-1], offsets, strict=True
            )
        ]
        density[tuple(some)] = _equivalent(plan, plan.plasma(*places), density[tuple(some)])
    return density


def _equivalent(plan: Plan, within: Sample, on_nodes: Floats) -> Floats:
    """The density that gives each cell its mean permittivity. `within` is [cell, point].

    For the X-mode 1 - N^2 is X (1 - X) / (1 - X - Y^2), in the middle of the band. A cell's mean X
    could lie on that resonance though none of its plasma does.
    """
    mean = np.asarray(within.density.mean(axis=-1))
    if "X" not in plan.modes or not np.any(within.strength):
        return mean
    x, y = np.broadcast_arrays(*within.stix((plan.waveform.low + plan.waveform.high) / 2))
    hybrid = 1 - y**2
    with np.errstate(all="ignore"):
        q, pole = np.mean(x * (1 - x) / (hybrid - x), axis=-1), hybrid.mean(axis=-1)
        low, high = ((1 + q + s * np.sqrt((1 + q) ** 2 - 4 * q * pole)) / 2 for s in (-1, 1))
        wanted = np.where(low >= 0, low, high) * mean / x.mean(axis=-1)
    resonant = (abs(hybrid - x) < NEAR_RESONANCE).any(axis=-1) | ~np.isfinite(wanted)
    return np.where(resonant, on_nodes, wanted)


def _beside(axis: Axis, index: Indices, offset: Floats) -> Floats:
    """Places `offset` cells from each node. On the box's face and beyond, a cell has no depth."""
    inner = (index > axis.box.start) & (index < axis.box.stop)
    return axis.at(np.clip(index, axis.box.start, axis.box.stop) + inner * offset)


def _sharp_cells(
    plan: Plan, indices: Sequence[Indices], on_nodes: Floats, reach: float
) -> tuple[Flags, int]:
    """The sharp cells, from corners `reach` cells away; and how many axes the density uses."""
    ends = [
        np.unique(_beside(axis, along, np.array([[-reach], [reach]])), return_inverse=True)
        for axis, along in zip(plan.mesh.axes, indices, strict=True)
    ]
    mean = plan.plasma(*spread([places for places, _ in ends])).density
    mean = mean.reshape((1,) * (3 - mean.ndim) + mean.shape)
    varying = [a for a in range(3) if mean.shape[2 - a] > 1]
    for a in varying:
        low, high = ends[a][1].reshape(2, -1)
        mean = (mean.take(low, axis=2 - a) + mean.take(high, axis=2 - a)) / 2
    unfelt = THINNEST_PLASMA * (2 * np.pi * plan.waveform.low) ** 2 / SQUARED_FREQUENCY_PER_DENSITY
    return abs(mean - on_nodes) > SHARP * np.maximum(mean, on_nodes) + unfelt, len(varying)
