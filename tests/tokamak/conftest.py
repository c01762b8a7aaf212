import pytest

from alfven.tokamak import Solovev
from alfven.tokamak.geqdsk import geqdsk_text


@pytest.fixture(scope="session")
def exact():
    return Solovev().equilibrium


@pytest.fixture(scope="session")
def text(exact):
    return geqdsk_text(exact, (33, 45))
