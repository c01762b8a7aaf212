"""Run under mpiexec with lists of overrides. Each must give the answer of one rank."""

import json
import sys

import numpy as np
from gathering import gathered
from pic_cases import PLASMA

import alfven
from alfven.models.pic import MODEL
from alfven.parallel.launcher import world

STEPS, TOLERANCE = 6, 1e-10
COMMON = {"plasma.ids": True, "output.particle_steps": 1, "diagnostics.mode.field": "bz"}


def outcome(overrides, comm):
    """The scalars, and the snapshot with each species in the order of its identifiers."""
    simulation = MODEL.start(alfven.load(PLASMA, COMMON | overrides), comm)
    simulation.advance(STEPS, np.inf)
    arrays = gathered(simulation.snapshot(), comm)
    for name in sorted((n for n in arrays if "particles/" in n), key=lambda n: n.endswith("/id")):
        arrays[name] = arrays[name][np.argsort(arrays[f"particles/{name.split('/')[1]}/id"])]
    return simulation.scalars(), arrays


def main():
    comm = world()
    alone = comm.Split(comm.rank)
    for overrides in json.loads(sys.argv[1]):
        physics = {key: value for key, value in overrides.items() if "parallel" not in key}
        (scalars, arrays), (due, whole) = outcome(overrides, comm), outcome(physics, alone)
        for name, values in whole.items():
            slack = TOLERANCE * abs(values).max(initial=0)
            np.testing.assert_allclose(
                arrays[name], values, 0, slack, err_msg=f"{name} {overrides}"
            )
        for name, value in due.items():
            if not name.startswith("solver"):
                np.testing.assert_allclose(scalars[name], value, TOLERANCE, 1e-13, err_msg=name)


main()
