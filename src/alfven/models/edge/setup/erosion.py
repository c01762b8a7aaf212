"""The atoms that ions sputter from the walls and the targets."""

from collections.abc import Mapping

import numpy as np

from alfven.array_types import Floats, Indices
from alfven.constants import eV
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


def _escaping(mesh: Mesh, faces: Indices, mass: float, ionisation: Floats) -> Floats | float:
    """The share that does not gyrate straight back to the surface: p^2 / (1 + p^2), where p is the
    free path over the gyroradius (Fussmann et al., Proc. 15th IAEA Conf., vol. 2, 143, 1995).
    A slab has no strength of field, and keeps all."""
    if mesh.equilibrium is None:
        return 1.0
    cells = mesh.inside[faces]
    gyration = eV * np.linalg.norm(mesh.equilibrium.field(*mesh.centres[cells].T), axis=0) / mass
    return np.asarray(1 / (1 + (ionisation[cells] / gyration) ** 2))


def sputtered(case: EdgeCase, mesh: Mesh, mixture: Mixture, views: Mapping[str, Floats]) -> Floats:
    """Atoms per second as [element, face]. The sheath adds 3 Z Te to an ion's energy."""
    flux, t = views["flux"], views["t"]
    atoms = np.zeros((len(mixture.names), len(mesh.kind)))
    for kind, solid in materials(case).items():
        if solid not in case.eroded:
            continue
        faces, e = np.flatnonzero(mesh.kind == kind), mixture.names.index(solid)
        atom = mixture.states[e].start
        te, ti = t[:, mesh.inside[faces]]
        for name, states in zip(mixture.names, mixture.states, strict=True):
            arriving = np.maximum(mesh.outward[faces] * flux[states, faces][1:], 0)
            energy = (3 * mixture.charge[states][1:, None] * te)[..., None] + ti[:, None] * ENERGIES
            yields = physical_yield(name, solid, energy) @ SHARES
            atoms[e, faces] += (arriving * yields).sum(axis=0)
        atoms[e, faces] *= _escaping(mesh, faces, mixture.mass[atom], views["ionisation"][atom])
    return atoms
