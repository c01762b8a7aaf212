"""An installation that cannot run says why, and does not crash."""


def test_a_cpu_without_the_built_instructions_gets_a_message(python):
    done = python(
        "-c",
        "import sys, alfven._build, alfven.cli;"
        "alfven._build.missing_instruction_sets = lambda: ['avx512f'];"
        "sys.argv = ['alfven', 'info']; alfven.cli.main()",
    )
    assert done.returncode == 1
    assert done.stderr.startswith("alfven was built for a CPU with avx512f, which this one lacks")


def test_mpi_without_threads_is_refused(python):
    done = python("-c", "import alfven.native", env={"MPI4PY_RC_THREAD_LEVEL": "single"})
    assert "MPI was started without support for threads" in done.stderr
