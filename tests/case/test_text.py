import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alfven.case.text import SIZE_LIMIT, decode, parse_toml, read_text
from alfven.errors import InputError

CLEAN = '# é\ntitle = "β = 1d0 # .5"\n\n[grid]\nky = [0.1, 2.5e-3]\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_reads_as_the_clean_file(encoding, line_end):
    saved = CLEAN.replace("\n", line_end).replace("ky = ", "\tky\t=\t").encode(encoding)
    assert parse_toml(decode(saved)) == tomllib.loads(CLEAN)


def test_windows_code_page_is_read():
    assert decode("# Alfvén".encode("cp1252")) == "# Alfvén"


@pytest.mark.parametrize(
    ("written", "value"),
    [("1d-3", 1e-3), ("1.D+2", 100), ("-2.5d0", -2.5), (".5", 0.5), ("2.", 2), ("\u22121.5", -1.5)],
)
def test_fortran_numbers_are_read_but_text_and_keys_are_left_alone(written, value):
    tables = parse_toml(f"{CLEAN}1d0 = [{written}, {{x = {written}}}] # it's\nn = 3")
    assert tables["grid"]["1d0"] == [value, {"x": value}]
    assert tables["title"] == "β = 1d0 # .5"
    assert isinstance(tables["grid"]["n"], int)


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from("dD"))
def test_a_d_exponent_loses_no_digit(value, letter):
    assert parse_toml(f"x = {value:.17e}".replace("e", letter))["x"] == value


@pytest.mark.parametrize(
    ("line", "cure"),
    [("q = 1,4", "a point"), ("on = True", "lower case"), ("a = 2", "once"), ("b = abc", "quotes")],
)
def test_a_syntax_error_gives_the_line_and_a_cure(line, cure):
    with pytest.raises(InputError, match=f"line 2: .*{line}.*{cure}"):
        parse_toml(f"a = 1\n{line}\nz = 1\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"#" * (SIZE_LIMIT + 1), "too large"), (b"\x89HDF\r\n\x1a\n\0\0", "not a text file")],
    ids=["large", "binary"],
)
def test_a_data_file_is_refused(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / "file")


def test_endless_nesting_is_refused():
    with pytest.raises(InputError, match="nested"):
        parse_toml("x = " + "[" * 5000)
