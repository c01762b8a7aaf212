import os

import pytest

import alfven
from alfven.parallel.launcher import launched_size, without_network_if_alone

FIRST_TASK = {"SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0"}
PMI = {"PMI_FD": "99", "PMI_RANK": "0", "PMI_SIZE": "2"}
TERMINAL = {"SLURM_PTY_PORT": "4000"}


@pytest.mark.parametrize(
    ("environment", "size"),
    [
        pytest.param({}, 1, id="in a shell"),
        pytest.param(PMI | TERMINAL, 1, id="in a shell with a process interface"),
        pytest.param(PMI | TERMINAL | {"MPI_LOCALNRANKS": "2"}, 2, id="mpiexec in a shell"),
        pytest.param(TERMINAL | {"SLURM_TASK_PID": "own"}, 2, id="srun in a shell"),
        pytest.param(PMI, 2, id="srun of a script"),
        pytest.param({"SLURM_PROCID": "1"}, 2, id="the second task"),
    ],
)
def test_an_interactive_slurm_shell_is_no_launcher(monkeypatch, environment, size):
    for name, value in (FIRST_TASK | environment).items():
        monkeypatch.setenv(name, value.replace("own", str(os.getpid())))
    assert launched_size() == size


@pytest.mark.parametrize(
    "ranks", [None, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))]
)
def test_every_form_of_run_works_in_an_interactive_slurm_shell(toy_cli, tmp_path, ranks):
    options = [f"--ranks={ranks}"] * bool(ranks)
    ended = toy_cli("run", "waves", "--steps=1", *options, env=FIRST_TASK | PMI | TERMINAL)
    assert ended.returncode == 0, ended.stderr
    assert alfven.open(tmp_path / "runs/waves").summary["ranks"] == (ranks or 1)


@pytest.mark.parametrize(
    "environment", [PMI, {"PMI_PORT": "host:1"}, {"UCX_TLS": "tcp", "UCX_MEM_EVENTS": "yes"}, {}]
)
def test_only_a_lone_process_does_without_the_network_and_only_as_it_starts(
    monkeypatch, environment
):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    with without_network_if_alone():
        assert not environment or dict(os.environ) == before
    assert dict(os.environ) == before
