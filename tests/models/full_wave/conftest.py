import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))


@pytest.fixture
def wave(run_example, no_figures):  # noqa: ARG001
    """`wave(overrides)` runs a pulse in vacuum with these changes; `base` names another case."""
    from wave_cases import known

    def run(overrides=None, base="vacuum", **options):
        overrides = {"checkpoint.at_end": False, "output.history_interval": 1.0} | (overrides or {})
        return run_example(known(base), overrides, **{"threads": 1, **options})

    return run
