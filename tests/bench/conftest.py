import pytest

from alfven.bench import history
from alfven.bench.machine import guessed_machine
from alfven.bench.study import Study


@pytest.fixture
def known_machine():
    """Spares the seconds that measuring it takes."""
    values = {"machine": guessed_machine().model_dump()}
    history.record(Study("machine", values, [], None), [])
