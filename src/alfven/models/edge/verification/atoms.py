"""Monte-Carlo atoms in a uniform plasma. Results are in standard errors from the known answers."""

from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.constants import eV, m_p
from alfven.models.edge.keys.geometry import Slab
from alfven.models.edge.keys.neutrals import Wall
from alfven.models.edge.setup.mesh import Kind, Mesh, slab_mesh
from alfven.models.edge.setup.vessel import Nature, Vessel
from alfven.models.edge.step.trajectories import (
    LEFT,
    STAY,
    Source,
    Trajectories,
    births,
    standard_error,
)
from alfven.parallel.threads import start_threads

IONISATION, BATCHES, HISTORIES = 3e5, 64, 400_000
SPEED = np.sqrt(2 * 3 * eV / (2 * m_p))


def _follow(
    length: float, cells: int, exchange: float, source: Source, comm: Any, threads: int | None
) -> tuple[Mesh, Floats]:
    """Follow one atom a second from x = 0. Both ends absorb, and the sides are mirrors."""
    start_threads(comm, threads)
    mesh = slab_mesh(Slab(length=length, width=1.0), cells, 1, 0)
    mesh.kind = np.where(mesh.outward == 0, Kind.INTERIOR, Kind.CLOSED)
    mesh.kind[[cells - 1, cells]] = Kind.TARGET
    vessel = Vessel(mesh)
    trajectories = Trajectories(vessel, Wall())
    plasma = np.outer([IONISATION, exchange, 0, 10], np.ones(cells))
    atoms = trajectories.of("D", plasma, (vessel.nature == Nature.MIRROR).astype(float))
    born = births(source, np.flatnonzero(vessel.faces == mesh.faces[0, 0]), 1.0)
    return mesh, trajectories.follow(atoms, born, HISTORIES, BATCHES, 1, comm).cells


def _apart(by_batch: Floats, known: Any, relative: float) -> Floats:
    """The distance from the known answer, in standard errors. `relative` is that answer's error."""
    return np.asarray(
        (by_batch.mean(axis=0) - known) / (standard_error(by_batch) + relative * np.abs(known) / 4)
    )


def penetration(known: dict[str, Any], comm: Any, threads: int | None) -> dict[str, Any]:
    """The density at 0.02, 0.05 and 0.1 m. That on a face is the mean of its two cells."""
    faces, results = np.array([100, 250, 500]), {}
    for name, source in (("beam_flux", Source.BEAM), ("cosine_source_flux", Source.PUFFED)):
        mesh, tallies = _follow(0.11, 550, 0, source, comm, threads)
        results[name] = _apart(tallies[..., LEFT][:, faces - 1, 1], known[name], 1e-6)
    density = SPEED * tallies[..., STAY] / mesh.volume
    name = "cosine_source_density_times_v0"
    results[name] = _apart((density[:, faces - 1] + density[:, faces]) / 2, known[name], 1e-5)
    return results | {"mean_free_path": SPEED / IONISATION}


def charge_exchange(known: dict[str, float], comm: Any, threads: int | None) -> dict[str, Any]:
    mesh, tallies = _follow(0.3, 600, 9e5, Source.BEAM, comm, threads)
    ionised = IONISATION * tallies[..., STAY]
    found = {
        "fraction_returned": tallies[:, 0, LEFT.start],
        "fraction_ionised": ionised.sum(axis=1),
        "mean_ionisation_depth": ionised @ mesh.centres[:, 0] / ionised.sum(axis=1),
    }
    return {name: _apart(values, known[name], 2e-4) for name, values in found.items()}
