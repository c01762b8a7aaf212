import scipy.constants

from alfven import constants


def test_the_constants_are_those_of_scipy():
    ours = {name: value for name, value in vars(constants).items() if name[0] != "_"}
    assert ours == {name: getattr(scipy.constants, name) for name in ours}
