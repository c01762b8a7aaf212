import sys

import numpy as np
import pytest
from matrices import convection, helmholtz, laplacian, wavy
from pytest import approx
from scipy import sparse
from scipy.sparse import linalg

from alfven import InputError
from alfven.solvers import SolverError, read_matrix, read_vector, solve


@pytest.fixture
def petsc():
    return pytest.importorskip("petsc4py.PETSc")


def test_without_petsc_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "petsc4py", None)
    with pytest.raises(InputError, match="The cluster environment has it"):
        solve(np.eye(2), [1, 1], "petsc:bcgs")


@pytest.mark.cluster
@pytest.mark.usefixtures("petsc")
@pytest.mark.parametrize(
    ("matrix", "method", "preconditioner", "options", "most"),
    [
        (laplacian(40, 40), "cg", "petsc:gamg", {}, 20),
        (laplacian(40, 40), "petsc:cg", "petsc:hypre", {}, 10),
        (convection(40), "petsc:bcgs", "jacobi", {}, 400),
        (convection(40), "gmres", "petsc:ilu", {"pc_factor_levels": 40}, 1),
        (convection(40), "petsc:preonly", "petsc:lu", {"pc_factor_mat_solver_type": "mumps"}, 1),
    ],
)
def test_its_solvers_and_preconditioners_are_reached(matrix, method, preconditioner, options, most):
    b = wavy(1600)
    choices = {"preconditioner": preconditioner, "options": options, "tolerance": 1e-10}
    solution = solve(matrix, b, method, **choices)
    assert solution.x == approx(linalg.spsolve(matrix, b), abs=1e-6)
    assert solution.iterations <= most


@pytest.mark.cluster
@pytest.mark.usefixtures("petsc")
@pytest.mark.parametrize(
    ("matrix", "options", "error", "message"),
    [
        (laplacian(49), {"method": "petsc:nonesuch"}, InputError, "nonesuch"),
        (laplacian(49), {"method": "petsc", "options": {"ksp_tpye": "cg"}}, InputError, "ksp_tpye"),
        (helmholtz(7), {"method": "petsc"}, InputError, "real numbers"),
        (laplacian(49), {"method": "petsc", "max_iterations": 2}, SolverError, "did not converge"),
    ],
)
def test_its_failures_are_errors(matrix, options, error, message):
    with pytest.raises(error, match=message):
        solve(matrix, wavy(49), **options)


@pytest.mark.cluster
def test_its_own_file_is_read_and_solved_on_ranks(petsc, cli, tmp_path):
    whole, b, path = convection(12), wavy(144), tmp_path / "system.dat"
    parts = whole.indptr.astype(petsc.IntType), whole.indices.astype(petsc.IntType), whole.data
    viewer = petsc.Viewer().createBinary(str(path), "w")
    petsc.Mat().createAIJ(whole.shape, csr=parts).view(viewer)
    petsc.Vec().createWithArray(b).view(viewer)
    viewer.destroy()
    assert sparse.linalg.norm(read_matrix(path) - whole) == 0
    choices = "--method=petsc:bcgs", "--preconditioner=petsc:asm", "--option=sub_pc_type=lu"
    ended = cli("solve", path, *choices, "-o", "x.npy", "--ranks=2", "--threads=1")
    assert ended.returncode == 0, ended.stderr
    assert read_vector(tmp_path / "x.npy") == approx(linalg.spsolve(whole, b), abs=1e-5)
