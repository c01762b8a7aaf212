"""The flux function and the current, from B in a plane."""

import numpy as np
from scipy.fft import dctn, idctn

from alfven.array_types import Floats
from alfven.models.figures import Cut


def flux_function(across: Cut, up: Cut) -> Cut:
    """The A for which (dA/dy, -dA/dx) is nearest to B in the plane. Its contours are field lines.

    Integrating along paths would draw streaks where B has a divergence in the plane, as in a slice
    of a 3-D field. Least squares give a Poisson equation, which cosines solve for any boundary.
    """
    source, laplacian = np.zeros_like(up.values), np.zeros_like(up.values)
    for axis, slope in enumerate((across.values, -up.values)):
        places = up.places[1 - axis]
        step, count = places[1] - places[0], len(places)
        rows = np.moveaxis(slope, axis, 0)
        between = np.moveaxis(rows[1:] + rows[:-1], 0, axis) / 2
        source += np.diff(between, axis=axis, prepend=0, append=0) / step
        wavenumber = 2 * np.sin(np.pi * np.arange(count) / (2 * count)) / step
        laplacian -= np.expand_dims(wavenumber**2, 1 - axis)
    laplacian[0, 0] = np.inf
    return Cut(up.places, idctn(dctn(source) / laplacian))


def curl(across: Cut, up: Cut) -> Cut:
    """The component of the curl that points towards the reader."""
    x, y = up.places
    values: Floats = np.gradient(up.values, x, axis=1) - np.gradient(across.values, y, axis=0)
    return Cut(up.places, values)
