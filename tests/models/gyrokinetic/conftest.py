import pytest

import alfven
from alfven.models.gyrokinetic import MODEL
from alfven.parallel.launcher import world


@pytest.fixture
def load():
    """`load("nonlinear_short", {...})`: a verification case or an example, with overrides."""

    def case(name, overrides=None):
        path = MODEL.folder / "verification" / f"{name}.toml"
        return alfven.load(path if path.exists() else name, overrides)

    return case


@pytest.fixture
def start(load):
    """Likewise, as a simulation that takes time steps, with no driver around it."""
    steps = {"linear.solver": "time-stepping"}
    return lambda name, overrides=None: MODEL.start(load(name, (overrides or {}) | steps), world())
