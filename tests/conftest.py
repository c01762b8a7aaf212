import itertools
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

import alfven
from alfven.models import registry
from alfven.parallel.launcher import launch_command

SUPPORT = Path(__file__).parent / "support"
sys.path.insert(0, str(SUPPORT))

settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("repeatable")


@pytest.fixture(autouse=True)
def _own_history(tmp_path, monkeypatch):
    """No test reads or adds to the user's measurements."""
    monkeypatch.setenv("ALFVEN_HISTORY", str(tmp_path / "history.sqlite"))


@pytest.fixture(autouse=True)
def _own_threads():
    """A run sets the process's threads, and the next test must not depend on that."""
    if native := sys.modules.get("alfven.native"):
        native.core.set_threads(1)


class Process(subprocess.Popen):
    def finish(self, timeout=120):
        stdout, stderr = self.communicate(timeout=timeout)
        return subprocess.CompletedProcess(self.args, self.returncode, stdout, stderr)


@pytest.fixture
def start_python(tmp_path):
    """Starts Python in `tmp_path`, under mpiexec if `ranks` is given; kills what is left over."""
    started = []

    def start(*arguments, ranks=None, env=None, **options):
        command, environment = launch_command(ranks or 1, list(map(str, arguments)))
        if ranks is None:
            command, environment = [sys.executable, *map(str, arguments)], dict(os.environ)
        paths = [str(SUPPORT), *filter(None, [environment.get("PYTHONPATH")])]
        environment |= {"PYTHONPATH": os.pathsep.join(paths), **(env or {})}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": tmp_path, "text": True, **pipes, **options}
        started.append(Process(command, env=environment, **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def python(start_python):
    """`python("script.py", ranks=2)` runs to the end, and gives the completed process."""
    return lambda *arguments, timeout=120, **options: start_python(*arguments, **options).finish(
        timeout
    )


@pytest.fixture
def cli(python):
    """`cli("run", "cyclone-itg", ranks=2, timeout=60, env={...})`, in `tmp_path`."""
    return partial(python, "-m", "alfven")


@pytest.fixture
def run_example(tmp_path):
    """`run_example(name, overrides, **options)` runs in this process, in a directory of its own."""
    numbers = itertools.count()

    def run(name, overrides=None, **options):
        options = {"output": tmp_path / f"run{next(numbers)}", "quiet": True, **options}
        return alfven.run(name, overrides=overrides, **options)

    return run


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared beside the checkout, which holds other codes' files")
    return folder


@pytest.fixture
def toy():
    """Makes tests/support/toy_model the only model of this process."""
    with patch.dict(registry.MODULES, {"toy": "toy_model"}, clear=True):
        yield


@pytest.fixture
def toy_cli(python):
    """Like `cli`, with the toy model."""
    return partial(python, "-m", "toy_model")


@pytest.fixture
def no_figures(monkeypatch):
    """Spares runs the seconds that their figures take."""
    monkeypatch.setenv("ALFVEN_FIGURES", "0")
