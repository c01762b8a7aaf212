import scipy.constants
from pytest import approx

from alfven import constants


def test_the_constants_are_those_of_scipy():
    ours = {name: value for name, value in vars(constants).items() if name[0] != "_"}
    theirs = {name: getattr(scipy.constants, name) for name in ours}
    assert ours == approx(theirs, rel=1e-8, abs=0)  # by which editions of CODATA differ
