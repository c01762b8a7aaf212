"""A small file that unpacks to a huge one is refused before it is kept."""

import gzip
import struct
import zipfile

import pytest

from alfven.case import packed
from alfven.case.table_file import read_table
from alfven.errors import InputError
from alfven.solvers.files import read_matrix


def table(path):
    return read_table(path, ["x"])


def test_a_gzipped_matrix_is_refused_beyond_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(packed, "MOST_GUNZIPPED", 64 << 20)
    banner = gzip.compress(b"%%MatrixMarket matrix coordinate real general\n")
    blank_lines = gzip.compress(b"\n" * (1 << 24))
    (path := tmp_path / "a.mtx.gz").write_bytes(banner + blank_lines * 1000)
    with pytest.raises(InputError, match=r"a\.mtx\.gz: unpacks to over 64 MB.*gunzip"):
        read_matrix(path)
    path.write_bytes(banner + blank_lines)
    with pytest.raises(InputError, match="over 100,000 lines before its first number"):
        read_matrix(path)
    path.write_bytes(banner + gzip.compress(b"2 2 1\n") + blank_lines)
    with pytest.raises(InputError, match="over 100,000 lines without numbers"):
        read_matrix(path)


@pytest.mark.parametrize(
    ("name", "read", "limit"),
    [("a.npz", read_matrix, "2 GB"), ("a.npz", table, "2 GB"), ("a.xlsx", table, "16 MB")],
)
def test_an_archive_is_refused_by_its_index(tmp_path, name, read, limit):
    with zipfile.ZipFile(path := tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("shape.npy", bytes(123_456))
    path.write_bytes(path.read_bytes().replace(*(struct.pack("<I", n) for n in (123_456, 3 << 30))))
    with pytest.raises(InputError, match=f"unpacks to over {limit}"):
        read(path)


def test_a_method_that_python_unpacks_without_bound_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.npz", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("x.npy", bytes(100))
    with pytest.raises(InputError, match="another method than deflate"):
        table(path)
