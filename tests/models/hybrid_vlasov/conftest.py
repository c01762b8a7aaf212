import numpy as np
import pytest
from vlasov_cases import PLASMA

import alfven
from alfven.models.hybrid_vlasov import MODEL
from alfven.parallel.launcher import world


@pytest.fixture
def after():
    """`after(overrides, steps)`: the test plasma as a simulation, with no driver around it."""

    def run(overrides, steps=0):
        simulation = MODEL.start(alfven.load(PLASMA, overrides), world())
        if steps:
            simulation.advance(steps, np.inf)
        return simulation

    return run
