import functools
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import alfven
from alfven.case.text import SIZE_LIMIT, decode, parse_toml, read_text
from alfven.errors import InputError
from alfven.scan.values import varied

CLEAN = '# é\ntitle = "β = 1d0 # .5"\n\n[grid]\nky = [0.1, 2.5e-3]\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_byte_order_mark_and_line_end_reads_as_the_clean_file(encoding, line_end):
    saved = CLEAN.replace("\n", line_end).replace("ky = ", "\tky\t=\t").encode(encoding)
    assert parse_toml(decode(saved)) == tomllib.loads(CLEAN)


def test_a_letter_of_another_encoding_is_refused_unless_it_is_in_a_comment():
    assert parse_toml(decode("a = 1  # Alfvén".encode("cp1252"))) == {"a": 1}
    for line in ('title = "Alfvén"', "é = 1"):
        with pytest.raises(InputError, match=r"line 2: .*Save the file as UTF-8"):
            parse_toml(decode(f"a = 1\n{line}".encode("cp1252")))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_wide_encoding_is_refused_with_the_cure(encoding):
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode(CLEAN.encode(encoding))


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


DOTTED = "a" + ".a" * 3000


@pytest.mark.parametrize(
    "text",
    [
        f"{DOTTED} = 1",
        f"[{DOTTED}]",
        '"a"' + ' . "a"' * 3000 + " = 1",
        "a" + ".a" * 1_000_000 + " = 1",
        "a = " + "{a.a.a.a.a.a.a.a.a.a = " * 100 + "1" + "}" * 100,
    ],
    ids=["key", "table", "quoted", "million", "inline"],
)
def test_a_key_of_thousands_of_dots_in_a_file_is_refused(text):
    with pytest.raises(InputError, match="nested more than 32 levels"):
        parse_toml(text)


def test_a_key_of_thousands_of_dots_in_an_override_is_refused():
    nested = functools.reduce(lambda inner, _: {"a": inner}, range(3000), 1)
    for overrides in ([f"{DOTTED}=1"], {DOTTED: 1}, {"a": nested}):
        with pytest.raises(InputError, match="nested more than 32 levels"):
            alfven.load("cyclone-itg", overrides)
    with pytest.raises(InputError, match="nested more than 32 levels"):
        varied([f"{DOTTED}=1,2"])
