import gzip
import io

import numpy as np
import pytest
from folders import refused_untouched
from matrices import convection, helmholtz, wavy
from pytest import approx
from scipy import io as scipy_io
from scipy import sparse

from alfven import InputError
from alfven.solvers import read_matrix, read_vector, write_vector

BANNER = "%%MatrixMarket matrix coordinate real general\n"
SMALL = f"{BANNER}% a comment\n2 2 3\n1 1 1.5e3\n2 1 -2\n2 2 4\n"


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def petsc_bytes(matrix, vector=None, integer=">i4"):
    """As the manual page of PETSc's MatLoad describes them."""
    header = [1211216, *matrix.shape, matrix.nnz, *np.diff(matrix.indptr), *matrix.indices]
    parts = [np.array(header, integer), matrix.data.astype(matrix.dtype.newbyteorder(">"))]
    if vector is not None:
        parts += [np.array([1211214, len(vector)], integer), vector.astype(parts[1].dtype)]
    return b"".join(part.tobytes() for part in parts)


def npz_bytes(matrix):
    sparse.save_npz(content := io.BytesIO(), matrix)
    return content.getvalue()


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("field", ["real", "integer", "complex", "pattern"])
@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
def test_every_field_and_symmetry_reads_as_scipy_reads_it(tmp_path, dense, field, symmetry):
    a = np.arange(25).reshape(5, 5) ** 2 % 7 * {"real": 0.3, "complex": 1 + 2j}.get(field, 1)
    mirror = {"general": 0, "symmetric": a.T, "skew-symmetric": -a.T, "hermitian": a.conj().T}
    a = (
        a + mirror[symmetry]
        if dense and field != "pattern"
        else sparse.coo_array(a + mirror[symmetry])
    )
    scipy_io.mmwrite(tmp_path / "a.mtx", a, field=field, symmetry=symmetry)
    due = sparse.coo_array(scipy_io.mmread(tmp_path / "a.mtx")).toarray()
    assert np.array_equal(read_matrix(tmp_path / "a.mtx").toarray(), due)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(SMALL.encode()),
        SMALL.replace("\n", "\r\n").encode("utf-8-sig"),
        SMALL.replace("\n", "\r").encode(),
        SMALL.replace("1.5e3", "+1.5D+03").replace(" ", " \t"),
        SMALL.upper().replace("\n", "\n\n").rstrip(),
        SMALL.replace("comment", "commént").encode("cp1252"),
        SMALL.replace("2 2 3", "2 2 4").replace("2 2 4\n1", "2 2 4\n2 2 0\n1"),
    ],
    ids=["gzip", "windows", "old-mac", "fortran", "shouted", "cp1252", "duplicate"],
)
def test_a_file_reads_however_it_was_saved(saved, content):
    assert read_matrix(saved(content)).toarray().tolist() == [[1500, 0], [-2, 4]]


@pytest.mark.parametrize("matrix", [convection(4), helmholtz(4)])
@pytest.mark.parametrize("integer", [">i4", ">i8"])
def test_binary_files_of_every_build_are_read(saved, matrix, integer):
    both = petsc_bytes(matrix, wavy(16), integer)
    for content in (both, gzip.compress(both), petsc_bytes(matrix), npz_bytes(matrix.tocoo())):
        assert np.array_equal(read_matrix(saved(content)).toarray(), matrix.toarray())
    assert np.array_equal(read_vector(saved(both)), wavy(16))


def values_of_all_kinds():
    random = np.random.default_rng(0).normal(size=(2, 40))
    yield from ([4.0, 1.0, 1.0, 4.0], [2.0, -1.0], [0.1, -0.3], [np.pi, 1 / 3, np.e, 7**0.5])
    yield from (random[0], 1e20 * random[1])


def test_doubles_that_are_binary_fractions_or_were_singles_stay_as_they_are(saved):
    random = np.random.default_rng(0).normal(size=(40, 3)) * np.geomspace(1e-2, 1e6, 40)[:, None]
    for values in (*np.round(1024 * random) / 1024, *random.astype(np.float32).astype(float)):
        for matrix in (sparse.diags_array(values + zero, format="csr") for zero in (0, 0j)):
            assert (read_matrix(saved(petsc_bytes(matrix))) != matrix).nnz == 0


def test_doubles_of_constant_coefficients_are_not_taken_for_singles(saved):
    for scale in (65536.0, *(np.arange(1, 100) / np.pi) ** 2):
        matrix = scale * sparse.diags_array([1.0, -2.0, 4.0, -8.0], format="csr")
        assert (read_matrix(saved(petsc_bytes(matrix))) != matrix).nnz == 0


@pytest.mark.parametrize("values", list(values_of_all_kinds()))
def test_petscs_scalars_of_equal_size_are_told_apart(saved, values):
    real = sparse.diags_array(np.array(values), format="csr")
    for matrix in (real, real + 0j, real * (1 + 0.25j), (real * (1 + 0.25j)).astype(np.complex64)):
        assert (read_matrix(saved(petsc_bytes(matrix))) != matrix).nnz == 0

    def quadruple(value):
        mantissa, exponent = np.frexp(abs(value))
        fraction = int((2 * mantissa - 1) * 2**112)
        return (int(value < 0) << 127 | int(exponent + 16382) << 112 | fraction).to_bytes(16)

    content = petsc_bytes(real)[: -8 * len(values)] + b"".join(map(quadruple, values))
    with pytest.raises(InputError, match="quadruple precision"):
        read_matrix(saved(content))


@pytest.mark.parametrize(
    "content",
    [gzip.compress(SMALL.encode()), petsc_bytes(convection(2)), npz_bytes(convection(2))],
    ids=["gzip", "petsc", "npz"],
)
def test_a_binary_file_cut_anywhere_is_refused(saved, content):
    for length in range(0, len(content), 1 + len(content) // 100):
        with pytest.raises(InputError, match=r"file: .*(truncated|is empty|is none of)"):
            read_matrix(saved(content[:length]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SMALL[:-6], "is truncated: it has 2 of its 3 entries"),
        (SMALL[:-3], "line 6: must be 3 numbers, but is `2 2`. The file may be truncated"),
        (BANNER, "is truncated"),
        (SMALL + "1 2 1\n", "more than the 3 entries"),
        (SMALL.replace("1.5e3", "1,5"), "line 4: must be 3 numbers"),
        (SMALL.replace("-2", "-2 1"), "line 5: must be 3 numbers"),
        (SMALL.replace("2 1 -2", "0 1 -2"), "entry 2: its row is 0, but they count from 1 to 2"),
        (SMALL.replace("2 2 3", "2 3 3"), "must be square"),
        (SMALL.replace("2 2 3", "2 2"), "line 3: must give the rows, columns and entries"),
        (SMALL.replace("2 2 3", "2 2 999999999999"), "need about"),
        (SMALL.replace("real", "rael"), 'line 1: the banner has "rael"'),
        (SMALL.replace("general", "skew-symmetric"), "diagonal that no skew-symmetric"),
        (SMALL.replace("general", "symmetric").replace("2 2 4", "1 2 -2"), "both triangles"),
        ("<html>", "is none of Matrix Market"),
    ],
)
def test_a_bad_file_is_refused_with_the_place(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_matrix(saved(content))


@pytest.mark.parametrize("name", ["x.mtx", "x.mtx.gz", "x.npy"])
@pytest.mark.parametrize("x", [wavy(9) / 3, wavy(9, complex) * 1e-300, np.ones(1)])
def test_a_written_vector_keeps_every_digit(tmp_path, name, x):
    write_vector(tmp_path / name, x)
    theirs = np.load if name.endswith("npy") else scipy_io.mmread
    assert np.array_equal(theirs(tmp_path / name).ravel(), x)
    assert np.array_equal(read_vector(tmp_path / name), x)


def test_a_vector_may_be_plain_text_or_sparse(saved):
    assert read_vector(saved("# b\n1\n2.5d0\n")).tolist() == [1, 2.5]
    assert read_vector(saved("% b\n%%MatrixMarket matrix array real general\n1\n7\n")) == [7]
    assert read_vector(saved(f"{BANNER}3 1 1\n2 1 7\n")).tolist() == [0, 7, 0]
    with pytest.raises(InputError, match="must hold one vector, but is 2 x 2"):
        read_vector(saved(SMALL))


def test_the_command_solves_on_ranks_and_reports_once(cli, saved, tmp_path):
    matrix, b = helmholtz(6), wavy(36)
    saved(npz_bytes(matrix), "a.npz")
    np.save(tmp_path / "b.npy", b)
    options = "--rhs", "b.npy", "--tolerance=1e-12", "-o", "x.mtx", "--ranks=2", "--threads=1"
    ended = cli("solve", "a.npz", *options)
    facts = [(line[:15].strip(), line[16:]) for line in ended.stdout.splitlines()]
    assert (ended.returncode, len(facts)) == (0, len(dict(facts))), ended.stderr
    assert float(dict(facts)["true residual"]) <= 1e-12
    assert {"iterations", "time", "condition", "accuracy"} <= dict(facts).keys()
    x = scipy_io.mmread(tmp_path / "x.mtx").ravel()
    assert x == approx(np.linalg.solve(matrix.toarray(), b))


def test_the_command_replaces_a_file_only_by_force_and_never_an_input(saved, tmp_path):
    from alfven.cli.solve import solve

    matrix, output = saved(SMALL, "a.mtx"), saved("mine", "x.mtx")
    with refused_untouched(tmp_path, r"x\.mtx: exists already.*--force"):
        solve(matrix, output=output)
    with refused_untouched(tmp_path, r"a\.mtx: is an input"):
        solve(matrix, output=matrix, force=True)
    solve(matrix, output=output, force=True, threads=1)
    assert scipy_io.mmread(matrix) @ read_vector(output) == approx([1, 1])


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-o", "a.mtx"], 2, "a.mtx: is an input, and would be lost"),
        (["-o", "x.csv"], 2, "x.csv: must end in one of"),
        (["--method=cg", "-o", "x.npy", "--ranks=2"], 2, "a.mtx: matrix: is not symmetric"),
        (["--max-iterations=1", "-o", "x.npy"], 1, "gmres did not converge"),
    ],
)
def test_the_command_fails_with_one_message_and_no_file(cli, saved, options, status, message):
    path = saved(SMALL, "a.mtx")
    ended = cli("solve", "a.mtx", "--threads=1", *options)
    assert (ended.returncode, ended.stdout, len(ended.stderr.splitlines())) == (status, "", 1)
    assert ended.stderr.startswith(message)
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], SMALL)
