"""A tokamak's mesh: from its flux map and its wall to the separatrix, the widths and the nodes."""

from alfven.models.edge.setup.geometry.domain import Domain, domain_of
from alfven.models.edge.setup.geometry.nodes import tokamak_mesh
from alfven.models.edge.setup.geometry.source import equilibrium_of

__all__ = ["Domain", "domain_of", "equilibrium_of", "tokamak_mesh"]
