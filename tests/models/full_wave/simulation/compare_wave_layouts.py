"""Run under mpiexec with lists of overrides. Each must give the answer of one rank."""

import json
import sys

import numpy as np
from gathering import gathered
from wave_cases import known

import alfven
from alfven.models.full_wave import MODEL
from alfven.parallel.launcher import world


def outcome(overrides, comm):
    simulation = MODEL.start(alfven.load(known("vacuum"), overrides), comm)
    while not simulation.finished:
        simulation.advance(50, np.inf)
    snapshot = simulation.snapshot()
    state = gathered(simulation.state(), comm)
    return state, gathered(snapshot, comm), snapshot.attributes["power"], simulation.scalars()


def close(ours, theirs, label):
    assert ours.keys() == theirs.keys(), label
    for name, values in theirs.items():
        slack = 1e-10 * np.nanmax(np.abs(np.nan_to_num(values)), initial=0)
        np.testing.assert_allclose(ours[name], values, 0, slack, err_msg=f"{name} {label}")


def main():
    comm = world()
    alone = comm.Split(comm.rank)
    for overrides in json.loads(sys.argv[1]):
        physics = {key: value for key, value in overrides.items() if "parallel" not in key}
        split, whole = outcome(overrides, comm), outcome(physics, alone)
        # The sums that make turbulence, and those of the receivers, are rounded differently.
        exact = () if overrides.get("turbulence") else whole[0].keys() - {"heard", "echoes"}
        for name in exact:
            np.testing.assert_array_equal(split[0][name], whole[0][name], f"{name} {overrides}")
        for ours, theirs in zip(split, whole, strict=True):
            close(ours, theirs, overrides)


main()
