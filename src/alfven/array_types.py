"""Names for the kinds of NumPy array, in type annotations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complex128]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]
