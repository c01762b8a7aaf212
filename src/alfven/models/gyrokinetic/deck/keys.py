"""The keys of a GKV namelist, read with their types and defaults."""

from collections.abc import Iterable, Mapping
from math import isfinite
from typing import Any, TypeVar

from alfven.errors import InputError, suggestion
from alfven.models.gyrokinetic.deck.namelist import Assignment, Group, error_at

T = TypeVar("T")

GROUPS = {
    group: keys.split()
    for group, keys in {
        "cmemo": "memo",
        "calct": "calc_type z_bound z_filt z_calc art_diff init_random num_triad_diag vp_coord",
        "triad": "mxt myt",
        "equib": "equib_type",
        "run_n": "inum ch_res",
        "files": "f_log f_hst f_phi f_fxv f_cnt",
        "runlm": "e_limit",
        "times": "tend dtout_fxv dtout_ptn dtout_eng dtout_dtc",
        "deltt": "dt_max adapt_dt courant_num time_advnc",
        "physp": "R0_Ln R0_Lt nu Anum Znum fcs sgn tau dns1 tau_ad lambda_i beta ibprime vmax nx0",
        "rotat": "mach uprime gamma_e",
        "nperi": "n_tht kymin m_j del_c",
        "confp": "eps_r eps_rnew q_0 s_hat lprd mprd eps_hor eps_mor eps_por "
        "rdeps00 rdeps1_0 rdeps1_10 rdeps2_10 rdeps3_10 malpha",
        "ring": "ring_a kxmin",
        "vmecp": "s_input nss ntheta nzeta",
        "bozxf": "f_bozx",
        "igsp": "s_input mc_type q_type nss ntheta",
        "igsf": "f_igs",
        "nu_ref": "Nref Lref Tref col_type iFLR icheck",
    }.items()
}
GROUP_OF = {key: group for group, keys in GROUPS.items() for key in keys}
_SPELLING = {key.lower(): key for key in GROUP_OF}

# What GKV takes for a key that is left out, or did before the key existed.
DEFAULTS: dict[str, Any] = {
    "memo": "", "z_filt": "off", "z_calc": "cf4", "init_random": False, "vp_coord": 0,
    "inum": 1, "ch_res": False,
    "tend": 10.0, "dtout_ptn": 0.5, "dtout_eng": 0.005, "dtout_dtc": 0.005,
    "dt_max": 0.005, "adapt_dt": False, "courant_num": 0.6, "time_advnc": "rkg4",
    "R0_Ln": 2.5, "R0_Lt": 7.5, "nu": 0.002, "tau": 1.0, "lambda_i": 0.0, "beta": 0.0,
    "gamma_e": 0.0, "n_tht": 1, "del_c": 0.0,
    "lprd": 0.0, "mprd": 0.0, "malpha": 0.0, "eps_hor": 0.0, "eps_mor": 0.0, "eps_por": 0.0,
    "rdeps00": 0.0, "rdeps1_10": 0.0, "rdeps2_10": 0.0, "rdeps3_10": 0.0,
    "col_type": "LB", "icheck": 0,
}  # fmt: skip

_TYPE_NAMES = {float: "a number", int: "a whole number", bool: ".true. or .false.", str: "text"}


class Keys:
    """A namelist's values by key. It remembers which keys were asked for."""

    def __init__(self, groups: list[Group]) -> None:
        self._assignments: dict[str, list[Assignment]] = {}
        self._foreign_groups: list[str] = []
        self._used: set[str] = set()
        seen = set()
        for group in groups:
            if group.name in seen and group.name != "triad":
                raise error_at(group.line, f"&{group.name}", "is given twice. Keep one")
            seen.add(group.name)
            self._add(group)

    def _add(self, group: Group) -> None:
        if group.name not in GROUPS:
            if any(given.name.lower() in _SPELLING for given in group.assignments):
                problem = f"unknown group. {suggestion(group.name, GROUPS)}"
                raise error_at(group.line, f"&{group.name}", problem)
            self._foreign_groups.append(f"&{group.name}")
            return
        for given in group.assignments:
            key = _SPELLING.get(given.name.lower())
            if key is None:
                problem = f"unknown key. {suggestion(given.name, GROUPS[group.name])}"
                raise error_at(given.line, given.name, problem)
            if key not in GROUPS[group.name]:
                problem = f"is not a key of &{group.name}. Move it to &{GROUP_OF[key]}"
                raise error_at(given.line, key, problem)
            self._assignments.setdefault(key, []).append(given)

    def place(self, key: str) -> str:
        """Where the user finds a key, or would add it."""
        given = self._assignments.get(key)
        return f"line {given[-1].line}: {key}" if given else f"&{GROUP_OF[key]} {key}"

    def error(self, key: str, problem: str) -> InputError:
        return InputError(problem, self.place(key))

    def unused(self) -> list[str]:
        return [key for key in self._assignments if key not in self._used] + self._foreign_groups

    def given(self, key: str, kind: type[T]) -> list[T]:
        """The values that the namelist gives, if any. A later assignment wins, as in Fortran."""
        self._used.add(key)
        values = {
            index: value
            for assignment in self._assignments.get(key, [])
            for index, value in enumerate(assignment.values(), assignment.first_index)
            if value is not None
        }
        if gaps := set(range(len(values))) - values.keys():
            raise self.error(key, f"has no value at index {min(gaps)}; GKV counts from 0. Add it")
        return [self._checked(key, values[index], kind) for index in range(len(values))]

    def _checked(self, key: str, value: Any, kind: type[T]) -> T:
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind:
            raise self.error(key, f"must be {_TYPE_NAMES[kind]}, not {value!r}")
        if isinstance(value, float) and not isfinite(value):
            raise self.error(key, "is too large to be a number. Check its exponent")
        return value

    def get(self, key: str, kind: type[T]) -> T:
        values = self.given(key, kind) or [self.default(key, kind)]
        if len(values) > 1:
            raise self.error(key, f"takes one value, not {len(values)}. Decimals need a point")
        return values[0]

    def default(self, key: str, kind: type[T]) -> T:
        if key not in DEFAULTS:
            raise self.error(key, "is missing, and GKV has no default for it. Add it")
        return self._checked(key, DEFAULTS[key], kind)

    def choice(self, key: str, meanings: Mapping[Any, T], unsupported: Iterable[Any] = ()) -> T:
        """What the key's value means here, given the values of GKV that are and are not."""
        value = self.get(key, type(next(iter(meanings))))
        if isinstance(value, str):
            value = value.rstrip()
        if value not in meanings:
            status = "not supported" if value in unsupported else "not a valid choice"
            raise self.error(key, f"{value!r} is {status}. Use {' or '.join(map(repr, meanings))}")
        return meanings[value]
