"""Whether the fields that a case gives have sources."""

import itertools

import numpy as np

from alfven.array_types import Floats
from alfven.case.profile import ProfileFile
from alfven.errors import InputError
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup.sampling import Places, sample_rows
from alfven.numerics.box import place_of
from alfven.parallel.subdomain import AXES

MOST_IMBALANCE = 0.1
"""The share of a divergence's terms that a table's or the quadrature's errors may leave."""
SINGLE_PRECISION = 1e-6
GAUSS_POINTS = (-(12**-0.5), 12**-0.5)


def _mean_on_faces(case: PicCase, key: str, axis: int, side: float) -> Floats:
    """A component's mean on the sampled cells' faces across an axis. A periodic box is closed."""
    grid, rows = case.grid, sample_rows(case)
    shifts = [(side,) if other == axis else GAUSS_POINTS for other in range(grid.dimensions)]
    values = []
    for shift in itertools.product(*shifts):
        indices = [row + part for row, part in zip(rows, shift, strict=False)]
        if case.faces[2 * axis].fields == "periodic":
            indices[axis] %= grid.cells[axis]
        values.append(
            Places.on_mesh(case, indices).scalar(f"fields.{key}", getattr(case.fields, key))
        )
    return np.asarray(np.mean(values, axis=0))


def _without_outer_cells(values: Floats) -> Floats:
    """Drop the outermost cells, since a table on the centres says nothing of the box's faces."""
    inner = tuple(slice(1, -1) if size > 2 else slice(None) for size in values.shape)
    kept = np.zeros_like(values)
    kept[inner] = values[inner]
    return kept


def source_of(case: PicCase, letter: str) -> tuple[str, Floats] | None:
    """The key of the largest term, and the divergence in the sampled cells; None if it has none."""
    terms: dict[str, Floats] = {}
    floor = 0.0
    for axis, spacing in enumerate(case.grid.spacing[: case.grid.dimensions]):
        if not isinstance(getattr(case.fields, key := letter + AXES[axis]), int | float):
            low, high = (_mean_on_faces(case, key, axis, side) for side in (-0.5, 0.5))
            terms[f"fields.{key}"] = (high - low) / spacing
            floor += SINGLE_PRECISION * abs(low).max() / spacing
    if any(isinstance(getattr(case.fields, letter + axis), ProfileFile) for axis in AXES):
        terms = {key: _without_outer_cells(term) for key, term in terms.items()}
    divergence = np.sum(list(terms.values()), axis=0)
    sizes = {key: np.linalg.norm(term) for key, term in terms.items()}
    if abs(divergence).max() <= floor or np.linalg.norm(divergence) <= MOST_IMBALANCE * sum(
        sizes.values()
    ):
        return None
    return max(sizes, key=sizes.__getitem__), divergence


def refuse_monopoles(case: PicCase) -> None:
    if case.fields.allow_divergence or not (source := source_of(case, "b")):
        return
    key, divergence = source
    index = np.unravel_index(abs(divergence).argmax(), divergence.shape)
    raise InputError(
        f"gives B a divergence, of {divergence[index]:.3g} at "
        f"{place_of(index, Places.sample(case).coordinates)}, "
        "which the run would keep for ever. Give B as the curl of fields.ax, ay and az, or set "
        "fields.allow_divergence = true",
        key,
    )
