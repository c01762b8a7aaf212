"""Where E is held at 0: the mesh's outer walls, the case's metal, and waveguides and horns."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from alfven.array_types import Flags, Floats, Indices
from alfven.case.profile import evaluate
from alfven.models.full_wave.antenna.aperture_field import guide_walls
from alfven.models.full_wave.keys.aperture import Aperture
from alfven.models.full_wave.setup.mesh import Mesh, spread, stagger
from alfven.models.full_wave.setup.plasma.background import Coordinates
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import Part, in_blocks


def is_metal(plan: Plan, indices: Sequence[Indices], component: int) -> Flags:
    mesh, case = plan.mesh, plan.case
    mask = np.zeros([len(along) for along in indices[::-1]], bool)
    for number, (axis, index) in enumerate(zip(mesh.axes, spread(indices), strict=True)):
        if not axis.periodic:
            mask |= (index == axis.cells) | ((index == 0) & (number != component))
    places = mesh.places(indices, stagger(component))
    if case.boundaries.metal:
        at = Coordinates(plan.plasma, places)
        mask |= evaluate("boundaries.metal", case.boundaries.metal, at, case.constants) > 0
    for aperture in case.apertures.values():
        if aperture.guide:
            mask |= _guide_and_horn(mesh, aperture, places)
    return mask


def _guide_and_horn(mesh: Mesh, aperture: Aperture, places: Sequence[Floats]) -> Flags:
    """The metal of a guide and its horn: two cells thick, from the mouth out of the mesh."""
    normal = aperture.axes[0]
    ahead = aperture.sign * (places[normal] - aperture.centre[normal]) - aperture.guide_length
    flare = np.clip(ahead / aperture.horn_length, 0, 1) if aperture.mouth else 0.0
    within, touching = ahead <= aperture.horn_length + mesh.axes[normal].spacing / 4, False
    for side, number in enumerate(aperture.axes[1 : mesh.dimensions]):
        axis = mesh.axes[number]
        low, high = axis.at(np.array(guide_walls(aperture, axis, side)))
        widening = (aperture.mouth[side] - (high - low)) / 2 if aperture.mouth else 0.0
        slope = widening / aperture.horn_length if aperture.mouth else 0.0
        depth = abs(places[number] - (low + high) / 2) - (high - low) / 2 - widening * flare
        thickness = 2.01 * math.hypot(axis.spacing, slope * mesh.axes[normal].spacing)
        within = within & (depth < thickness)
        touching = touching | (depth > -0.01 * axis.spacing)
    return np.asarray(within & touching)


def metal_runs(plan: Plan, part: Part, components: Iterable[int], row: int) -> NDArray[np.int32]:
    """The metal as the solver's taps. Rows are stored `row` long; the excess is held at 0 too."""
    runs = [np.zeros((0, 5), int)]
    for component in components:
        for box in in_blocks(part.cells):
            mask = is_metal(plan, part.indices(box), component)
            spare = (row - box[0].stop) * (box[0].stop == part.cells[0].stop)
            mask = np.pad(mask, ((0, 0), (0, 0), (0, spare)), constant_values=True)
            edges = np.argwhere(np.diff(mask, axis=2, prepend=False, append=False))
            first, lengths = edges[::2] + [a.start for a in box[::-1]], np.diff(edges[:, 2])[::2]
            runs.append(np.column_stack([first, np.full(len(first), component), lengths]))
    return np.vstack(runs).astype(np.int32)
