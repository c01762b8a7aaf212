"""The gap between the mesh and the real wall, as a duct along which diffusing atoms flow.

A slit of width h passes about h^2 times the slope of the one-sided flux density, for each metre of
its depth (Knudsen's flow). Without it, a tilted target would trap its atoms in the mesh's corner.
"""

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.mesh import Kind, Mesh
from alfven.numerics import polygon


def duct_areas(mesh: Mesh, distance: Floats) -> Floats:
    """For each face, the atoms that pass it through the gap, over the jump in that flux density."""
    areas = np.zeros(len(mesh.kind))
    if mesh.wall is None:
        return areas
    faces = np.flatnonzero(mesh.kind[: mesh.x_faces] == Kind.INTERIOR)
    for side in (2, 3):
        rim, widths = (
            np.flatnonzero(mesh.kind[mesh.faces[:, side]] == Kind.WALL),
            np.zeros(mesh.cells),
        )
        centres, normals = mesh.centres[rim], mesh.normals[rim, side]
        depths = mesh.offsets[rim, side] - (centres * normals).sum(axis=1)
        gaps = np.nan_to_num(polygon.reach(mesh.wall, centres, normals) - depths, posinf=0)
        widths[rim] = np.maximum(gaps, 0)
        around = 2 * np.pi * mesh.ends[faces, side - 2, 0]
        areas[faces] += (
            around * widths[mesh.low[faces]] * widths[mesh.high[faces]] / distance[faces]
        )
    return areas
