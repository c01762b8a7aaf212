"""What a tokamak's mesh stands on: its topology, its strike points and the angles there."""

from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.geometry import Domain, domain_of
from alfven.models.edge.setup.geometry.spacing import topology_of
from alfven.models.edge.setup.mesh import Mesh
from alfven.numerics import polygon


def geometry_facts(case: EdgeCase) -> dict[str, Any]:
    """Lists hold the inner and the outer target. Lengths are in m, and angles in degrees."""
    if not case.single_null:
        return {"topology": "slab"}
    domain = domain_of(case.single_null)
    whole = domain.separatrix
    facts = {
        "topology": topology_of(domain, case.grid.nx, case.grid.ny).name,
        "sol_width": domain.width,
    }
    if not whole.legs:
        return facts | {"strike_points": [whole.closed[0][0].tolist()] * 2}
    for prefix, legs in (("", whole.legs[:2]), ("second_", whole.legs[2:]))[: len(whole.nulls)]:
        poloidal, total = np.transpose([_angles(domain, leg[-1]) for leg in legs]).tolist()
        facts |= {
            f"{prefix}strike_points": [leg[-1].tolist() for leg in legs],
            f"{prefix}leg_lengths": [float(polygon.arc_of(leg)[-1]) for leg in legs],
            f"{prefix}poloidal_angles": poloidal,
            f"{prefix}total_angles": total,
        }
    return facts


def _angles(domain: Domain, strike: Floats) -> Floats:
    """Between the target and the poloidal field, and between it and the whole field."""
    tracer, sine = domain.separatrix.tracer, 1.0
    field = np.array(tracer.equilibrium.field(*strike))
    poloidal = field[::2]
    if tracer.wall is not None:
        plate = polygon.nearest_edges(tracer.wall, strike[None])[0]
        sine = float(
            abs(polygon.cross(plate, poloidal)) / polygon.norm(plate) / polygon.norm(poloidal)
        )
    pitch = float(polygon.norm(poloidal) / np.linalg.norm(field))
    return np.asarray(np.degrees(np.arcsin(min(sine, 1.0) * np.array([1, pitch]))))


def described(facts: dict[str, Any]) -> str:
    words = [facts["topology"]]
    if "sol_width" in facts:
        words.append(f"{1e3 * facts['sol_width']:.3g} mm of scrape-off layer")
    if "leg_lengths" in facts:
        words.append("legs of {:.3g} and {:.3g} m".format(*facts["leg_lengths"]))
        words.append("at {:.0f} and {:.0f} degrees".format(*facts["poloidal_angles"]))
    return ", ".join(words)


def separatrix_faces(mesh: Mesh) -> Floats:
    """The faces that lie on a separatrix, as [face, end, axis]."""
    topology, south = mesh.topology, mesh.on_rectangle(mesh.faces[:, 2], -1).astype(int)
    first = south[topology.inner_rows]
    if topology.second_rows == topology.inner_rows:
        return np.asarray(mesh.ends[first])
    second_legs = np.repeat([False, False, True, True, False, False], topology.columns)
    return np.asarray(mesh.ends[np.append(first[~second_legs], south[topology.second_rows])])
