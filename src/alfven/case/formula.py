"""Formulas: parsed by Python's `ast` into steps on a stack of NumPy arrays, and never executed."""

import ast
import math
import operator
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError, suggestion

MOST_CHARACTERS = 4000
MOST_DEPTH = 200
"""The deepest nesting of operations in a formula. A sum of n terms is n deep."""

Function = Callable[..., Any]


def _where(condition: Floats, yes: Floats | float, no: Floats | float) -> Floats:
    """An undefined condition gives an undefined result; the branch not taken may be anything."""
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, yes, no))


def _both(a: Floats, b: Floats) -> Floats:
    return _where(a, _where(b, 1.0, 0.0), 0.0)


def _either(a: Floats, b: Floats) -> Floats:
    return _where(a, 1.0, _where(b, 1.0, 0.0))


def _compare(tests: list[Function], *operands: Floats) -> Floats:
    links = zip(tests, operands, operands[1:], strict=False)
    truths = (np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b)) for test, a, b in links)
    return reduce(_both, truths)


def _folded(function: Function) -> Function:
    return lambda *operands: reduce(function, operands)


def _erf(x: Floats) -> Any:
    from scipy.special import erf

    return erf(x)


NUMBERS = {"pi": math.pi, "e": math.e}

_TWO_OR_MORE = -1
_FUNCTIONS: dict[str, tuple[Function, int]] = {
    **{name: (getattr(np, name), 1) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: (getattr(np, name), 1) for name in ("asin", "acos", "atan")},
    **{name: (getattr(np, name), 1) for name in ("asinh", "acosh", "atanh")},
    **{name: (getattr(np, name), 1) for name in ("exp", "log", "log10", "sqrt")},
    **{name: (getattr(np, name), 1) for name in ("abs", "sign", "floor", "ceil")},
    "sech": (lambda x: 1 / np.cosh(x), 1),
    "erf": (_erf, 1),
    "atan2": (np.atan2, 2),
    "where": (_where, 3),
    "min": (_folded(np.minimum), _TWO_OR_MORE),
    "max": (_folded(np.maximum), _TWO_OR_MORE),
    "hypot": (_folded(np.hypot), _TWO_OR_MORE),
}
BUILT_IN = frozenset({*NUMBERS, *_FUNCTIONS})

_OPERATORS: dict[type[ast.AST], Function] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.FloorDiv: np.floor_divide,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: lambda a: _where(a, 0.0, 1.0),
    ast.And: _folded(_both),
    ast.Or: _folded(_either),
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}

_SPELLINGS = str.maketrans({"^": "**", "\u2212": "-"})
_FORTRAN_EXPONENT = re.compile(r"(?<![\w.])([0-9]+(?:\.[0-9]*)?|\.[0-9]+)[dD](?=[+-]?[0-9])")


class _Apply(NamedTuple):
    function: Function
    operands: int


_Step = float | str | _Apply
"""Push a number, push a name's value, or replace the top of the stack with a function of it."""


@dataclass(frozen=True)
class Formula:
    steps: tuple[_Step, ...]
    names: tuple[str, ...]
    """The variables of the formula, in the order of their first use."""

    def __call__(self, values: Mapping[str, Floats | float]) -> Floats:
        """Evaluate in double precision and in the written order. The result may be non-finite."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, _Apply):
                    stack[-step.operands :] = [step.function(*stack[-step.operands :])]
                else:
                    value = values[step] if isinstance(step, str) else step
                    stack.append(np.asarray(value, dtype=np.float64))
        # A bare name must not hand the caller's own array back.
        return np.array(stack[0], dtype=np.float64, copy=len(self.steps) == 1 or None)


@lru_cache(maxsize=4096)
def parse(text: str) -> Formula:
    """Parse a formula. Raises `InputError`, with no key."""
    if len(text) > MOST_CHARACTERS:
        raise _too_large(f"longer than {MOST_CHARACTERS} characters")
    source = " ".join(re.sub("#.*", "", text).translate(_SPELLINGS).split())
    source = _FORTRAN_EXPONENT.sub(r"\1e", source)
    if not source:
        raise InputError('is empty. Write a number, or a formula such as "sin(2*pi*x)"')
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except SyntaxError as error:
        raise _syntax_error(source, error.offset) from None
    except ValueError:
        raise _syntax_error(source, None) from None
    except (RecursionError, MemoryError):
        raise _too_large(f"more than {MOST_DEPTH} operations deep") from None

    steps: list[_Step] = []
    pending = [(tree.body, 1)]
    while pending:
        node, depth = pending.pop()
        if depth > MOST_DEPTH:
            raise _too_large(f"more than {MOST_DEPTH} operations deep")
        step, operands = _translate(node, source)
        steps.append(step)
        pending += [(operand, depth + 1) for operand in operands]
    steps.reverse()
    return Formula(tuple(steps), tuple(dict.fromkeys(s for s in steps if isinstance(s, str))))


def _translate(node: ast.expr, source: str) -> tuple[_Step, list[ast.expr]]:
    """A node's step, and the nodes that it takes."""
    function: Function | None
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            if number > sys.float_info.max:
                raise InputError("has a number too large for double precision. Check its exponent")
            return float(number), []
        case ast.Name(name):
            if name in _FUNCTIONS:
                raise InputError(f"{name} is a function. Write {name}(...)")
            return NUMBERS.get(name, name), []
        case ast.Call(ast.Name(name), operands, []):
            function = _function(name, len(operands))
        case ast.BinOp(left, op, right):
            function, operands = _OPERATORS.get(type(op)), [left, right]
        case ast.UnaryOp(op, operand):
            function, operands = _OPERATORS.get(type(op)), [operand]
        case ast.BoolOp(op, operands):
            function = _OPERATORS[type(op)]
        case ast.Compare(left, ops, others) if all(type(op) in _OPERATORS for op in ops):
            function = partial(_compare, [_OPERATORS[type(op)] for op in ops])
            operands = [left, *others]
        case ast.IfExp(condition, yes, no):
            function, operands = _where, [condition, yes, no]
        case _:
            function = None
    if function is None:
        raise _not_allowed(node, source)
    return _Apply(function, len(operands)), operands


def _function(name: str, count: int) -> Function:
    if name not in _FUNCTIONS:
        usual = {"ln": "log"}.get(name, name)
        cure = (
            suggestion(usual, _FUNCTIONS) if len(name) > 1 else f"Write a product as {name}*(...)"
        )
        raise InputError(f'no function is called "{name}". {cure}')
    function, wanted = _FUNCTIONS[name]
    if count < 2 if wanted == _TWO_OR_MORE else count != wanted:
        takes = {1: "1 argument", _TWO_OR_MORE: "2 or more arguments"}
        raise InputError(f"{name} takes {takes.get(wanted, f'{wanted} arguments')}, not {count}")
    return function


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else text[:57] + "..."


def _too_large(how: str) -> InputError:
    return InputError(f"the formula is {how}. Give names to its parts in [constants]")


def _not_allowed(node: ast.expr, source: str) -> InputError:
    match node:
        case ast.Tuple():
            cure = "Write decimals with a point, and one value in each formula"
        case ast.Attribute() | ast.Call(ast.Attribute()):
            cure = "Write functions and pi with no prefix"
        case ast.Call(keywords=[]):
            cure = "Write products with *"
        case _:
            cure = "Use numbers, names, + - * / ** % //, comparisons, and, or, not, and functions"
    part = _shortened(ast.get_source_segment(source, node) or source)
    return InputError(f"`{part}` is not allowed in a formula. {cure}")


def _syntax_error(source: str, column: int | None) -> InputError:
    if source.count("(") != source.count(")"):
        cure = f"It has {source.count('(')} ( and {source.count(')')} )"
    elif source.count("(") >= MOST_DEPTH and source[(column or 1) - 1 :].startswith("("):
        return _too_large(f"more than {MOST_DEPTH} operations deep")
    else:
        cure = "Write it as in Python, with * in every product: 2*x, not 2x"
    start = max(0, (column or len(source)) - 30) if len(source) > 60 else 0
    shown = "..." * (start > 0) + _shortened(source[start:])
    return InputError(f"cannot read the formula `{shown}`. {cure}")
