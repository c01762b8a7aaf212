import pytest
from compare_pinch_layouts import ROUGH

import alfven
from alfven.models.drift_kinetic import MODEL
from alfven.parallel.launcher import world


@pytest.fixture
def rough():
    return lambda overrides=None: MODEL.start(alfven.load(ROUGH, overrides), world())


@pytest.fixture(params=["split", "unsplit"])
def scheme(request):
    return {"numerics.scheme": request.param}
