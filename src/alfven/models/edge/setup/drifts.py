"""The geometry of the drifts, as cpp/models/edge/terms/drifts.hpp describes it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from alfven.array_types import Indices
from alfven.models.edge.keys.case import Drifts
from alfven.models.edge.setup.mesh import ENDS, Kind, Mesh
from alfven.models.edge.setup.metrics import Metrics
from alfven.native import core


def _nodes(mesh: Mesh) -> Indices:
    """The node at each corner of each cell. Cells share those of the faces between them."""
    corners = np.arange(4 * mesh.cells).reshape(-1, 4)
    pairs = []
    for side in (1, 3):
        cells = np.flatnonzero(mesh.neighbours[:, side] >= 0)
        beyond = corners[mesh.neighbours[cells, side]]
        pairs.append([corners[cells][:, ENDS[side]].ravel(), beyond[:, ENDS[side - 1]].ravel()])
    first, second = np.hstack(pairs)
    joined = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(corners.size,) * 2)
    return np.asarray(connected_components(joined, directed=False)[1], int).reshape(-1, 4)


def _field_sign(given: Drifts, mesh: Mesh) -> float:
    """The factor on the equilibrium's toroidal field. Ions drift along Z if that is positive."""
    assert mesh.equilibrium
    if given.field == "file":
        return 1.0
    divertor = np.concatenate([mesh.targets[side] for side in ("inner", "outer")])
    height = mesh.ends[divertor, :, 1].mean() - mesh.equilibrium.axis.z
    towards = np.sign(height * mesh.equilibrium.f(1.0))
    return float(towards if given.field == "forward" else -towards)


def drift_geometry(given: Drifts | None, mesh: Mesh, metrics: Metrics) -> core.edge.Drifts:
    if given is None:
        none = np.empty(0)
        return core.edge.Drifts(
            corner_nodes=[],
            corner_weights=none,
            face_nodes=[],
            electric=none,
            magnetic=none,
            mobility=0,
        )
    assert mesh.equilibrium
    nodes, of_faces = _nodes(mesh), np.empty((len(mesh.kind), 2), int)
    of_faces[mesh.faces] = nodes[:, ENDS]
    weights = np.repeat(1 / metrics.extent.prod(axis=1), 4).reshape(-1, 4)
    weights /= np.bincount(nodes.ravel(), weights.ravel())[nodes]

    points = np.empty((nodes.max() + 1, 2))
    points[nodes] = mesh.corners
    field = np.array(mesh.equilibrium.field(*points.T))
    w = 2 * np.pi * points[:, 0] * _field_sign(given, mesh) * field[1] / (field**2).sum(axis=0)
    electric = w[of_faces].mean(axis=1) * (mesh.kind != Kind.CORE)
    # The pressure is constant on the core boundary, so no diamagnetic flow crosses it.
    ring = of_faces[mesh.kind == Kind.CORE]
    w[ring] = w[ring].mean()
    magnetic = -np.diff(w[of_faces])[:, 0] * (mesh.kind == Kind.INTERIOR)
    return core.edge.Drifts(
        corner_nodes=nodes.ravel().tolist(),
        corner_weights=weights.ravel(),
        face_nodes=of_faces.ravel().tolist(),
        electric=metrics.handedness * electric,
        magnetic=metrics.handedness * magnetic,
        mobility=given.mobility,
    )
