"""`alfven.find_modes`: the linear modes of a gyrokinetic case, with no files."""

from alfven.case.overrides import Overrides
from alfven.driver.cost import estimate
from alfven.driver.launch import check_options
from alfven.driver.load import Source, load
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.simulation.in_memory import Modes, modes_of, refuse_time_stepping


def find_modes(case: Source, overrides: Overrides | None = None, *, threads: int = 1) -> Modes:
    """The results and eigenfunctions that `run` would give, for anything that `load` takes.

    It writes and prints nothing, and is not collective: each rank may call it with its own case.
    """
    check_options(threads, restart=False, force=False)
    loaded: object = load(case, overrides)
    if not isinstance(loaded, GyrokineticCase):
        raise InputError('must be "gyrokinetic" for linear modes. Use alfven.run', "model")
    with loaded.origin.blamed():
        refuse_time_stepping(loaded)
    return modes_of(loaded, threads, list(estimate(loaded, 1, threads).warnings))
