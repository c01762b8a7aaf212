import faulthandler
import sys

import pytest


@pytest.fixture
def no_hang():
    """Ends the process, with a traceback, even if C++ is running."""
    faulthandler.dump_traceback_later(900, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()
