"""Run under mpiexec with lists of overrides. Each must give the answer of one rank."""

import json
import sys
from pathlib import Path

import numpy as np
from gathering import gathered

import alfven
from alfven.models.drift_kinetic import MODEL
from alfven.parallel.launcher import world

ROUGH = Path(__file__).with_name("rough_pinch.toml")


def outcome(overrides, comm):
    pinch = MODEL.start(alfven.load(ROUGH, {"output.distribution": True} | overrides), comm)
    pinch.advance(2, np.inf)
    return pinch.scalars() | gathered(pinch.snapshot(), comm) | gathered(pinch.state(), comm)


if __name__ == "__main__":
    comm = world()
    alone = comm.Split(comm.rank)
    for overrides in json.loads(sys.argv[1]):
        together = outcome(overrides, comm)
        for name, due in outcome(overrides, alone).items():
            np.testing.assert_allclose(
                together[name], due, 1e-10, 1e-11, err_msg=f"{name} {overrides}"
            )
