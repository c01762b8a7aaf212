"""Run under mpiexec with a case and lists of overrides. Each must give the answer of one rank."""

import json
import sys

import numpy as np

import alfven
from alfven.models.gyrokinetic import MODEL
from alfven.parallel.launcher import world

STEPS = 5
TOLERANCES = {"double": 1e-11, "single": 2e-5}


def advanced(overrides, comm):
    simulation = MODEL.start(alfven.load(sys.argv[1], overrides), comm)
    simulation.advance(STEPS, np.inf)
    return simulation


def places(chunk):
    return tuple(map(slice, chunk.offset, np.add(chunk.offset, chunk.block.shape)))


def compare(split, whole, comm, label):
    tolerance = TOLERANCES[label["numerics.precision"]]
    expected = {array.name: np.empty(array.shape, array.dtype) for array in whole.arrays}
    for chunk in whole.chunks:
        expected[chunk.name][places(chunk)] = chunk.block
    written = {name: np.zeros(values.shape, int) for name, values in expected.items()}
    for chunk in split.chunks:
        error = abs(chunk.block - expected[chunk.name][places(chunk)]).max()
        assert error <= tolerance * abs(expected[chunk.name]).max(), (label, chunk.name, error)
        written[chunk.name][places(chunk)] += 1
    if comm.size > 1:
        assert not written.get("h", np.zeros(1)).all(), "one rank holds the whole distribution"
    assert all((comm.allreduce(counts) == 1).all() for counts in written.values()), label


def main():
    comm = world()
    alone = comm.Split(comm.rank)
    for given in json.loads(sys.argv[2]):
        overrides = {"numerics.precision": "double"} | given
        tolerance = TOLERANCES[overrides["numerics.precision"]]
        physics = {key: value for key, value in overrides.items() if not key.startswith("parallel")}
        split, whole = advanced(overrides, comm), advanced(physics, alone)
        compare(split.state(), whole.state(), comm, overrides)
        compare(split.snapshot(), whole.snapshot(), comm, overrides)
        obtained, expected = split.scalars(), whole.scalars()
        floor = tolerance * expected["free_energy"]
        for name, value in expected.items():
            np.testing.assert_allclose(obtained[name], value, tolerance, floor, err_msg=name)


main()
