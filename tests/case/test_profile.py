import math
import re
import tomllib
from typing import Self

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import Field, PositiveInt, model_validator
from pytest import approx

from alfven.case.origin import Origin
from alfven.case.profile import Constants, Profile, check_profile, evaluate
from alfven.case.reference import reference
from alfven.case.schema import Case, Output, Section
from alfven.case.validate import to_toml, validate
from alfven.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


class Wall(Section):
    heat: Profile = 0.0


class MoreOutput(Output):
    thinning: int = 1


class Sample(Case):
    model: str = "sample"
    output: MoreOutput = MoreOutput()
    constants: Constants = Field({})
    one: Profile = 0.0
    many: list[Profile] = Field([])
    either: Profile | list[Profile] | None = None
    count: PositiveInt | list[PositiveInt] = 1
    left: Wall = Field(Wall(), description="At x = 0")
    right: Wall | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        check_profile("one", self.one, ["x", "y", "lx"], self.constants)
        return self


def at(formula, constants=None, **values):
    check_profile("key", formula, list(values), constants or {})
    return evaluate("key", formula, values, constants or {})


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + 2*3 - 4/8", 6.5),
        ("-x^2 + 2**3**2", 512 - 0.25),
        ("7 % 4 + -7 // 2", -1),
        ("1.d-1 + 2D1 \u2212 .5", 19.6),
        ("1 +  # the first\n  2", 3),
        ("(x > 0) + (x >= 0.5) + (x == 1) + (x != 1)", 3),
        ("(0 < x < 1) - (0 < x < 0.2)", 1),
        ("(x and 3) + (0 or x) + (not x) + (0 and x)", 2),
        ("2 if x > 1 else 3", 3),
        ("min(3, x, 1) + max(x, 2) + hypot(2, 3, 6)", 9.5),
        ("atan2(1, -1) + log(e)", 0.75 * math.pi + 1),
        ("sign(-x) + abs(-x) + acosh(1)", -0.5),
        ("sech(x)", 1 / math.cosh(0.5)),
        ("sech(1000) + exp(-1e4) + 1/(1 + exp(1e4))", 0),
        ("where(x < 1, 2, log(-x))", 2),
        ("x > 1 and sqrt(x - 1) > 2", 0),
        ("+".join("x" * 200), 100),
    ],
)
def test_formulas_mean_what_they_do_on_paper(formula, expected):
    assert at(formula, x=0.5) == approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    "name",
    re.split(" ", "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp log log10 sqrt erf"),
)
def test_functions_agree_with_the_c_library(name):
    assert at(f"{name}(x)", x=0.3) == approx(getattr(math, name)(0.3), rel=1e-14)


NUMBERS = st.floats(-100, 100)
EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "y"]) | NUMBERS.map(repr),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("({}) / 7.0".format, inner)
        | st.builds("-({})".format, inner)
        | st.builds("min({}, {})".format, inner, inner)
        | st.builds("({} if {} < {} else y)".format, inner, inner, inner)
    ),
    max_leaves=20,
)


@given(EXPRESSIONS, NUMBERS, NUMBERS)
def test_arithmetic_equals_pythons_bit_for_bit(formula, x, y):
    assert at(formula, x=x, y=y) == eval(formula, {"x": x, "y": y})


WORDS = st.sampled_from(
    [*"x19.e()[],+-*/^<=%'\\ \n\0é", "**", "sin", " if ", " else ", "not ", "j"]
)


@given(st.lists(WORDS, max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_gives_finite_numbers_or_a_message(formula):
    try:
        outcome = np.isfinite(at(formula, x=np.array([-1.0, 0.0, 2.0]))).all()
    except InputError as error:
        outcome = error.key == "key"
    assert outcome


def test_the_result_has_the_shape_of_what_it_uses():
    x, y = np.ogrid[0.0:3, 0.0:4]
    shapes = [at(each, {"r": "2*y"}, x=x, y=y).shape for each in (2, "pi", "x", "r", "x*r")]
    assert shapes == [(), (), (3, 1), (1, 4), (3, 4)]
    assert not np.shares_memory(at("x", x=x), x)
    assert at("x**-1", x=np.array([2])) == 0.5


def test_constants_use_each_other_in_any_order_and_are_worked_out_once():
    doublings = {f"c{n}": f"c{n - 1} + c{n - 1}" for n in range(255, 0, -1)} | {"c0": "x"}
    assert at("c255", doublings, x=3.0) == 3 * 2.0**255


def test_a_result_that_is_not_finite_names_its_place():
    x, y = np.ogrid[0.0:3, 0.0:4]
    with pytest.raises(InputError, match=r"key: is infinite at x = 2, y = 1\. Look for a division"):
        at("lx / r", {"r": "hypot(x - 2, y - 1)"}, x=x, y=y, lx=3.0)
    with pytest.raises(InputError, match="is undefined at x = 0"):
        at("where(sqrt(x - 1) > 0, 1, 2)", x=x)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"one": True},
            'one: must be a number, a formula in quotes or { file = "name" }, not true',
        ),
        ({"one": [1]}, "one: must be a number, a formula"),
        ({"one": math.inf}, "one: must be a finite number"),
        ({"one": {"fiel": "a"}}, 'or { file = "name" }, not {"fiel": "a"}'),
        ({"one": {"file": 3}}, "one.file: must be text in quotes, not 3"),
        ({"one": {"file": ""}}, "one.file: must have 1 or more characters"),
        ({"one": {"file": "absent.csv"}}, "absent.csv: cannot be read: No such file"),
        ({"many": {"file": "a"}}, "many: must be a list, in [brackets]"),
        ({"either": True}, '{ file = "name" } or a list, in [brackets], not true'),
        ({"either": math.nan}, "either: must be a finite number"),
        ({"either": [1, [2]]}, "either[1]: must be a number, a formula"),
        ({"either": [1, {"file": 2}]}, "either[1].file: must be text"),
        ({"count": 1.5}, "count: must be a whole number or a list, in [brackets], not 1.5"),
        ({"count": 0}, "count: must be above 0"),
        ({"count": [1, 0]}, "count[1]: must be above 0"),
        ({"count": [1, "2"]}, 'count[1]: must be a whole number, not "2"'),
        ({"one": " "}, "one: is empty"),
        ({"one": "2x"}, "one: cannot read the formula `2x`. Write it as in Python, with *"),
        ({"one": "sin(x"}, "It has 1 ( and 0 )"),
        ({"one": "2(x + 1)"}, "Write products with *"),
        ({"one": "0,5"}, "Write decimals with a point"),
        ({"one": "np.sin(x)"}, "with no prefix"),
        ({"one": "x[0]"}, "`x[0]` is not allowed"),
        ({"one": "x & y"}, "`x & y` is not allowed"),
        ({"one": "Lx"}, 'one: unknown name "Lx". Did you mean "lx"?'),
        ({"one": "ln(x)"}, 'no function is called "ln". Did you mean "log"?'),
        ({"one": "open('a')"}, 'no function is called "open"'),
        ({"one": "sin"}, "sin is a function"),
        ({"one": "sin(x, y)"}, "sin takes 1 argument, not 2"),
        ({"one": "max(x)"}, "max takes 2 or more arguments, not 1"),
        ({"one": "9**9**9"}, "one: is infinite. Look for"),
        ({"one": "9" * 400}, "too large for double precision"),
        ({"one": "x" * 4001}, "longer than 4000 characters"),
        ({"one": "-" * 3999 + "x"}, "more than 200 operations deep"),
        ({"one": "+".join("x" * 2000)}, "more than 200 operations deep"),
        ({"one": "(" * 1000 + "x" + ")" * 1000}, "more than 200 operations deep"),
        ({"constants": {"a": "b", "b": "a"}}, "is defined by itself: b uses a uses b"),
        ({"constants": {"a": "1 +"}}, "constants.a: cannot read"),
        ({"constants": {"a": "widht", "width": 1}}, 'constants.a: unknown name "widht". Did you'),
        ({"constants": {"a": [1]}}, "constants.a: must be a number or text in quotes"),
        ({"constants": {"2a": 1}}, "constants.2a: is not a name"),
        ({"constants": {"pi": 3}}, "constants.pi: has a meaning"),
        ({"constants": {"lambda": 3}}, "constants.lambda: has a meaning"),
        ({"constants": {"lx": 3}}, "constants.lx: is given by the model"),
        ({"constants": {f"c{n}": 1 for n in range(257)}}, "the limit is 256"),
    ],
)
def test_each_kind_of_bad_value_gets_its_own_message(tables, message):
    with pytest.raises(InputError, match=re.escape(message)):
        validate(Sample, tables, Origin())


PROFILES = st.integers(-9, 9) | NUMBERS | EXPRESSIONS | st.just({"file": "a.csv"})


@given(PROFILES, st.lists(PROFILES, max_size=3), PROFILES | st.lists(PROFILES, max_size=3))
def test_profiles_read_back_equal(heat, many, either):
    tables = {"left": {"heat": heat}, "many": many, "either": either, "constants": {"a": 1}}
    case = validate(Sample, tables, Origin())
    assert validate(Sample, tomllib.loads(to_toml(case)), Origin()) == case


def test_a_file_is_found_beside_the_case(tmp_path):
    (tmp_path / "ramp.csv").write_text("0,1\n2,5\n")
    case = validate(Sample, {"one": {"file": "ramp.csv"}}, Origin(path=tmp_path / "case.toml"))
    assert evaluate("one", case.one, {"x": 0.5}, {}) == 2


def test_the_reference_gives_each_key_once():
    page = reference(Sample, common=Case)
    assert page.count("| `heat` | [profile](#profiles) | `0.0` |") == 1
    assert "| `[left]` | At x = 0 |\n| `[right]` |" in page
    assert "`thinning`" in page
    assert "`snapshot_steps`" not in page
