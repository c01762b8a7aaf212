import pytest

import alfven
from alfven.models.edge.setup.equations import Plasma, mesh_of
from alfven.models.edge.setup.species import Mixture


@pytest.fixture
def plasma_of():
    def make(name, overrides=None):
        case = alfven.load(name, overrides)
        return Plasma(case, mesh_of(case, case.grid.nx, case.grid.ny), Mixture(case))

    return make
