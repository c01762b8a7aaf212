"""Run under mpiexec with the names of partitioners."""

import sys

import numpy as np
from vlasov_cases import OPEN, PLASMA

import alfven
from alfven.models.hybrid_vlasov.setup.geometry import Geometry
from alfven.models.hybrid_vlasov.setup.partition import Balancer
from alfven.parallel.launcher import world

comm = world()
for method in sys.argv[1:]:
    larger = {"grid.nx": 40, "grid.ny": 30, "parallel.partitioner": method}
    balancer = Balancer(Geometry(alfven.load(PLASMA, OPEN | larger)), comm)
    weights = 1 + np.arange(1200) ** 2 // 1000
    owners = balancer.along(np.ones(len(balancer.numbers), np.int64))
    better = balancer.improve(owners, weights[owners == comm.rank])
    assert ((better >= 0) == (owners >= 0)).all(), method
    loads = np.bincount(better[better >= 0], weights[better >= 0], comm.size)
    assert loads.max() < 1.05 * loads.mean(), method
