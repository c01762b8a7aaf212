import numpy as np
import pytest
from pic_cases import PLASMA

import alfven
from alfven.models.pic import MODEL
from alfven.parallel.launcher import world


@pytest.fixture
def start():
    """`start(overrides)`: the test plasma as a simulation, with no driver around it."""
    return lambda overrides=None: MODEL.start(alfven.load(PLASMA, overrides), world())


@pytest.fixture
def history(start):
    """`history(overrides, steps)`: the scalars of every step, by name."""

    def run(overrides, steps):
        simulation = start({"time.end": 1e5} | overrides)
        rows = [simulation.scalars()]
        for _ in range(steps):
            simulation.advance(1, np.inf)
            rows.append(simulation.scalars())
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    return run


@pytest.fixture
def after(start):
    """`after(overrides, steps)`: the snapshot's arrays then, by name."""

    def run(overrides, steps):
        simulation = start({"time.end": 1e5} | overrides)
        if steps:
            simulation.advance(steps, np.inf)
        blocks = {}
        for chunk in simulation.snapshot().chunks:
            blocks.setdefault(chunk.name, []).append(chunk.block.copy())
        return {name: np.concatenate(parts) for name, parts in blocks.items()}

    return run
