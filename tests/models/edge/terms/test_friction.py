import numpy as np
from pytest import approx
from scipy.constants import e, epsilon_0

from alfven.models.edge.setup.atomic.table import rate_table


def test_friction_by_elements_is_the_sum_over_all_pairs(plasma_of, monkeypatch):
    # Recombination would carry momentum between the charge states too.
    name = "alfven.models.edge.setup.species.rate_table"
    monkeypatch.setattr(name, lambda *arguments: 0 * rate_table(*arguments))
    species = [{"element": name, "source": 1e-9} for name in ("D", "T", "He", "Ne", "W")]
    tiny = {"transport.viscous_limit": 1e-6, "grid": {"nx": 8, "ny": 1, "stretch": 0.0}}
    plasma = plasma_of("divertor-slab", tiny | {"species": species})
    random, ions = np.random.default_rng(0), plasma.mixture.charge > 0
    n, u = 1e21 * random.uniform(1, 2, ions.sum()), random.normal(size=ions.sum())
    plasma.n[:], plasma.t[:], plasma.u[ions] = 1, 0.5, u[:, None]
    plasma.n[ions] = n[:, None]
    plasma.rates()
    mass, z2_n = plasma.mixture.mass[ions], plasma.mixture.charge[ions] ** 2 * n
    pairs = np.outer(z2_n, z2_n) * np.sqrt(np.outer(mass, mass) / np.add.outer(mass, mass))
    pairs *= e**4 * 12 / (3 * (2 * np.pi) ** 1.5 * epsilon_0**2 * (0.5 * e) ** 1.5)
    due = plasma.mesh.volume[3] * (pairs * np.subtract.outer(u, u).T).sum(axis=1)
    assert plasma.views["force"][ions, 3] == approx(due, rel=1e-3)
