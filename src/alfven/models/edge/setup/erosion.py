"""The atoms that ions sputter from the walls and the targets."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.atomic.sputtering import physical_yield
from alfven.models.edge.setup.mesh import Kind, Mesh
from alfven.models.edge.setup.species import Mixture

ENERGIES, SHARES = np.polynomial.laguerre.laggauss(8)
"""A quadrature over the energies of a half Maxwellian's flux, in units of Ti."""
SHARES = SHARES * ENERGIES


def materials(case: EdgeCase) -> dict[Kind, str]:
    return {
        Kind.WALL: case.wall.material,
        Kind.TARGET: case.wall.target_material or case.wall.material,
    }


def sputtered(case: EdgeCase, mesh: Mesh, mixture: Mixture, flux: Floats, t: Floats) -> Floats:
    """Atoms per second as [element, face]. The sheath adds 3 Z Te to an ion's energy."""
    atoms = np.zeros((len(mixture.names), len(mesh.kind)))
    for kind, solid in materials(case).items():
        if solid not in case.eroded:
            continue
        faces = np.flatnonzero(mesh.kind == kind)
        te, ti = t[:, mesh.inside[faces]]
        for name, states in zip(mixture.names, mixture.states, strict=True):
            arriving = np.maximum(mesh.outward[faces] * flux[states, faces][1:], 0)
            energy = (3 * mixture.charge[states][1:, None] * te)[..., None] + ti[:, None] * ENERGIES
            yields = physical_yield(name, solid, energy) @ SHARES
            atoms[mixture.names.index(solid), faces] += (arriving * yields).sum(axis=0)
    return atoms
