"""A trace of helium ions, at rest between closed ends, on a frozen temperature gradient."""

from typing import Any

import numpy as np

from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.equations import Plasma, mesh_of
from alfven.models.edge.setup.mesh import Kind
from alfven.models.edge.setup.species import Mixture
from alfven.models.edge.step.impurities import Impurities

CELLS, COLD, HOT = 32, 20.0, 24.0


def impurity_at_rest(comm: Any, **_: Any) -> dict[str, float]:
    species = [{"element": name, "source": 1e-30} for name in ("D", "He")]
    tables = {
        "grid": {"stretch": 0.0},
        "slab": {},
        "sources": {"ion_power": 1.0},
        "species": species,
    }
    case = EdgeCase.model_validate({"model": "edge", **tables})
    mesh, mixture = mesh_of(case, CELLS, 1), Mixture(case)
    mesh.kind[mesh.kind == Kind.TARGET] = Kind.CLOSED
    mixture.rate_table[:] = -200  # no atomic processes
    plasma = Plasma(case, mesh, mixture)
    plasma.t[:] = np.linspace(COLD, HOT, CELLS)
    plasma.n[:4], plasma.n[1], plasma.n[4] = 1, 2e21 / plasma.t[0], 1e12
    impurities = Impurities(plasma, comm)
    for _turn in range(100):
        impurities.update(1.0)
    ratio = plasma.n[4, -1] / plasma.n[4, 0]
    return {
        "beta": plasma.equations.beta[4],
        "exponent": np.log(ratio) / np.log(HOT / COLD),
        "ratio": ratio,
    }
