"""A gyrokinetic simulation of which only the collisions are run."""

import numpy as np

from alfven.models.gyrokinetic.setup.grids import maxwellian


class Plasma:
    """One ky that only collides. Arrays are [species][z][mu][v], in each species' own units."""

    def __init__(self, simulation):
        self.simulation, grids = simulation, simulation.grids
        (self.subdomain,) = simulation.subdomains
        self.v, self.u = grids.v, grids.u(slice(None), np.arange(grids.case.grid.nmu))[..., None]
        self.energy = (self.v**2 + self.u**2) / 2
        self.f = (
            maxwellian(self.u, 2) * maxwellian(self.v, 1) * grids.density_factors[..., None, None]
        )
        self.volumes = grids.volumes(slice(None))[..., None]

    def of(self, key):
        values = [getattr(species, key) for species in self.simulation.case.species]
        return np.array(values)[:, None, None, None]

    def set(self, over_f):
        self.subdomain.set_h(lambda _, shape: (self.f * over_f).reshape(shape))
        self.subdomain.solver.solve_for_fields()
        return self

    def collide(self, time):
        self.subdomain.solver.run_alone("collisions", 2 * time)
        return self

    @property
    def h(self):
        return self.subdomain.own_h().reshape(self.f.shape)

    def moment(self, weight):
        return (self.volumes * weight * self.h).sum(axis=(-2, -1))

    def noise(self):
        return np.random.default_rng(1).normal(size=(*self.f.shape, 2)) @ [1, 1j]
