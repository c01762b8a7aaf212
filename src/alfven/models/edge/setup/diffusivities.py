"""The anomalous diffusivities on the faces of a mesh."""

import numpy as np

from alfven.array_types import Floats
from alfven.case.profile import evaluate
from alfven.errors import InputError
from alfven.models.edge.keys.case import DIFFUSIVITIES, EdgeCase
from alfven.models.edge.keys.quantities import COEFFICIENT_RANGE
from alfven.models.edge.setup.mesh import Mesh


def _flux_labels(mesh: Mesh) -> Floats:
    """psi_n on each face. A private region has 1, so that no pedestal is mirrored there."""
    assert mesh.equilibrium
    psi_n = mesh.equilibrium.psi_n(*mesh.ends.T).mean(axis=0)
    closed = mesh.topology.closed_columns[mesh.columns[mesh.inside]]
    return np.asarray(np.where(closed, psi_n, np.maximum(psi_n, 1)))


def diffusivity(case: EdgeCase, mesh: Mesh, name: str) -> Floats:
    given, key = getattr(case.transport, name), f"transport.{name}"
    if isinstance(given, float):
        return np.full(len(mesh.kind), given)
    if mesh.equilibrium:
        from alfven.tokamak import RadialProfile

        place = {"psi_n": _flux_labels(mesh)}
        values = RadialProfile(given, mesh.equilibrium, key, case.constants)(place["psi_n"])
    else:
        place = dict(zip(case.coordinates, mesh.ends.mean(axis=1).T, strict=True))
        values = np.broadcast_to(evaluate(key, given, place, case.constants), len(mesh.kind))
    least, most = COEFFICIENT_RANGE
    if len(bad := np.flatnonzero(~((least <= values) & (values <= most)))):
        where = ", ".join(f"{axis} = {at[bad[0]]:.4g}" for axis, at in place.items())
        problem = f"is {values[bad[0]]:.3g} m^2/s at {where}"
        raise InputError(f"{problem}, and must be from {least:g} to {most:g}", key)
    return values


def diffusivities(case: EdgeCase, mesh: Mesh) -> Floats:
    return np.array([diffusivity(case, mesh, name) for name in DIFFUSIVITIES])
