"""A vessel as the trajectories read it, with its two trees; see cpp/models/edge/step/vessel.hpp."""

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.models.edge.setup.vessel import Nature, Vessel
from alfven.native import core

MARGIN = 1e-5
"""Of a box round its surfaces, in m."""


def for_core(vessel: Vessel) -> core.edge.Vessel:
    first, along = vessel.ends[:, 0], vessel.ends[:, 1] - vessel.ends[:, 0]
    offsets = (vessel.normals * vessel.middles).sum(axis=1)
    parts = vessel.normals, offsets, first, along / vessel.lengths[:, None], vessel.lengths
    surface_of = np.full(len(vessel.mesh.kind), -1)
    surface_of[vessel.faces] = np.arange(len(vessel.faces))
    boxes, after, leaf = _boxes(vessel)
    rootward, depth = _chains(vessel)
    return core.edge.Vessel(
        surfaces=np.column_stack(parts),
        nature=vessel.nature.tolist(),
        cell=vessel.cell.tolist(),
        side=vessel.side.tolist(),
        surface_of=surface_of.tolist(),
        boxes=boxes,
        after=after,
        leaf=leaf,
        rootward=rootward.tolist(),
        depth=depth.tolist(),
    )


def _boxes(vessel: Vessel) -> tuple[Floats, list[int], list[int]]:
    """Boxes round the vacuum's surfaces. Each is cut in the middle of its longer side."""
    boxes: list[list[float]] = []
    after, leaf = [], []

    def add(own: Indices) -> None:
        node, points = len(boxes), vessel.ends[own].reshape(-1, 2)
        low, high = points.min(axis=0) - MARGIN, points.max(axis=0) + MARGIN
        boxes.append([max(low[0], 0) ** 2, high[0] ** 2, low[1], high[1]])
        after.append(0)
        leaf.append(int(own[0]) if len(own) == 1 else -1)
        if len(own) > 1:
            places = vessel.middles[own, np.ptp(vessel.middles[own], axis=0).argmax()]
            count = max(int((places < (places.min() + places.max()) / 2).sum()), 1)
            for half in np.split(own[places.argsort(kind="stable")], [count]):
                add(half)
        after[node] = len(boxes)

    if (bounding := (vessel.nature == Nature.OPEN) | (vessel.cell < 0)).any():
        add(np.flatnonzero(bounding))
    return np.array(boxes), after, leaf


def _chains(vessel: Vessel) -> tuple[Indices, Indices]:
    """The tree of cells that keeps most to those with an open face."""
    from scipy.sparse import csgraph, csr_array

    mesh = vessel.mesh
    inland = np.ones(mesh.cells)
    inland[vessel.cell[vessel.nature == Nature.OPEN]] = 0
    low, high = mesh.low[mesh.outward == 0], mesh.high[mesh.outward == 0]
    pairs = low.astype(np.int32), high.astype(np.int32)
    costs = csr_array((1 + inland[low] + inland[high], pairs), (mesh.cells, mesh.cells))
    depth, parent = csgraph.dijkstra(
        csgraph.minimum_spanning_tree(costs), False, 0, return_predecessors=True, unweighted=True
    )
    return (mesh.neighbours == parent[:, None]).argmax(axis=1), depth.astype(int)
