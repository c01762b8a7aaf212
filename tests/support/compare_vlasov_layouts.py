"""Run under mpiexec with lists of overrides. Each must give the answer of one rank."""

import json
import sys

import numpy as np
from gathering import gathered
from vlasov_cases import PLASMA

import alfven
from alfven.models.hybrid_vlasov import MODEL
from alfven.models.hybrid_vlasov.results.ledger import SOURCES
from alfven.parallel.launcher import world

STEPS = 3
COMMON = {
    "parallel.balance_steps": 1,
    "parallel.balance_tolerance": 0,
    "output.distribution_stride": 29,
}


def outcome(overrides, comm):
    simulation = MODEL.start(alfven.load(PLASMA, COMMON | overrides), comm)
    simulation.advance(STEPS, np.inf)
    arrays = gathered(simulation.snapshot(), comm) | gathered(simulation.state(), comm)
    assert set(arrays.pop("owners")) - {-1} == set(range(comm.size))
    del arrays["owner"]
    return simulation.scalars(), arrays


def main():
    comm = world()
    alone = comm.Split(comm.rank)
    for overrides in json.loads(sys.argv[1]):
        scalars, arrays = outcome(overrides, comm)
        if comm.rank == 0:
            due, whole = outcome({k: v for k, v in overrides.items() if "parallel" not in k}, alone)
            for name, values in whole.items():
                np.testing.assert_array_equal(arrays[name], values, f"{name} {overrides}")
            for name, value in due.items():
                rounding = 1e-14 * due["energy_total"] if name in SOURCES else 1e-30
                np.testing.assert_allclose(scalars[name], value, 1e-11, rounding, err_msg=name)


main()
