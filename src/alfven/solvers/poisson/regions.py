"""The connected regions of a domain, found from the runs of cells in its rows."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from alfven.array_types import Flags, Indices


def floating_cell(filled: Flags, fixed_y: Indices, fixed_x: Indices) -> tuple[int, int] | None:
    """A cell (y, x) with no path to a fixed node. `filled` has an empty column on either side."""
    width, flat = filled.shape[1], filled.ravel()
    ends = np.flatnonzero(flat[1:] != flat[:-1])
    first, last = ends[::2], ends[1::2]  # the nodes at the lower corners of each run
    # Runs that share as little as a corner are joined.
    low = np.searchsorted(last, first + width)
    links = np.searchsorted(first, last + width, "right") - low
    offsets = np.concatenate([[0], np.cumsum(links)])
    above = np.arange(offsets[-1]) + np.repeat(low - offsets[:-1], links)
    graph = sparse.csr_array((np.ones(above.size), above, offsets), (first.size, first.size))
    _, regions = connected_components(graph, directed=False)

    nodes = np.concatenate([fixed_y * width + fixed_x, (fixed_y - 1) * width + fixed_x])
    runs = np.searchsorted(first, nodes, "right") - 1
    anchored = regions[runs[(runs >= 0) & (nodes <= last[runs])]]
    floating = first[~np.isin(regions, anchored)]
    return divmod(int(floating[0]), width) if floating.size else None
