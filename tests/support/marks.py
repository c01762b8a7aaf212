import pytest

from alfven.output.writer import PARALLEL


def with_parallel_files(*values):
    """Parameters of a test, for the environment in which every rank writes for itself."""
    absent = pytest.mark.skipif(not PARALLEL, reason="needs openpmd-api built with MPI")
    name = "-".join(["parallel", *(str(value) for value in values if isinstance(value, int | str))])
    return pytest.param(*values, marks=[pytest.mark.cluster, absent], id=name)
