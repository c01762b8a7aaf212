import faulthandler
import os

import pytest


@pytest.fixture
def no_hang(capsys):
    """Ends the process, with a traceback, even if C++ is running."""
    with capsys.disabled():
        terminal = os.dup(2)
    faulthandler.dump_traceback_later(900, exit=True, file=terminal)
    yield
    faulthandler.cancel_dump_traceback_later()
    os.close(terminal)
