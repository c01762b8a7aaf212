"""The keys of a GKV namelist, read with their types and defaults."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from alfven.case.deck_keys import DeckKeys, Entry
from alfven.errors import suggestion
from alfven.models.gyrokinetic.deck.namelist import Group, error_at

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
TRIAD = GROUPS["triad"]
SURFACE_GROUPS = {"vmec": "vmecp", "eqdsk": "igsp"}
GROUP_OF = {key: group for group, keys in GROUPS.items() for key in keys}
_SPELLING = {key.lower(): key for key in GROUP_OF}

_DEFAULTS = """
    memo='' z_filt='off' z_calc='cf4' init_random=F vp_coord=0 inum=1 ch_res=F
    tend=10 dtout_ptn=0.5 dtout_eng=0.005 dtout_dtc=0.005
    dt_max=0.005 adapt_dt=F courant_num=0.6 time_advnc='rkg4'
    R0_Ln=2.5 R0_Lt=7.5 nu=0.002 tau=1 lambda_i=0 beta=0 gamma_e=0 n_tht=1 del_c=0
    lprd=0 mprd=0 malpha=0 eps_hor=0 eps_mor=0 eps_por=0
    rdeps00=0 rdeps1_10=0 rdeps2_10=0 rdeps3_10=0 col_type='LB' icheck=0 ibprime=0 q_type=1
"""
"""What GKV takes for a key that is left out, or did before the key existed."""


class Keys(DeckKeys):
    """A namelist's values by key. A later assignment wins, as in Fortran."""

    code, comment, true_or_false = "GKV", "!", ".true. or .false."
    switches = dict.fromkeys(("t", "true"), True) | dict.fromkeys(("f", "false"), False)

    def __init__(self, groups: list[Group]) -> None:
        self._entries: dict[str, list[Entry]] = {}
        self._foreign_groups: list[str] = []
        self.triads: list[dict[str, Entry]] = []
        """mxt and myt as they stand after each group &triad."""
        seen = set()
        for group in sorted(groups, key=lambda group: group.name in SURFACE_GROUPS.values()):
            if group.name in seen and group.name != "triad":
                raise error_at(group.line, f"&{group.name}", "is given twice. Keep one")
            seen.add(group.name)
            if self._is_idle(group):
                self._foreign_groups.append(f"&{group.name}")
            else:
                self._add(group)
            if group.name == "triad":
                self.triads.append({k: v[0] for k, v in self._entries.items() if k in TRIAD})
        given = {key: entries for key, entries in self._entries.items() if entries[0].words}
        super().__init__(given, dict(pair.split("=") for pair in _DEFAULTS.split()))

    def _is_idle(self, group: Group) -> bool:
        """Whether it gives another equib_type's surface, by keys of the same names."""
        words = self._entries["equib_type"][0].words if "equib_type" in self._entries else []
        own = SURFACE_GROUPS.get("".join(words).strip("\"' "))
        return own is not None and group.name in set(SURFACE_GROUPS.values()) - {own}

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
            values = dict(enumerate(self._entries[key][0].words)) if key in self._entries else {}
            values |= {i: word for i, word in enumerate(given.words(), given.first_index) if word}
            words = [values.get(i, "") for i in range(max(values, default=-1) + 1)]
            self._entries[key] = [Entry(given.line, words)]

    def place(self, key: str, index: int = 0) -> str:
        """Where the user finds a key, or would add it."""
        return super().place(key, index) if key in self else f"&{GROUP_OF[key]} {key}"

    def words(self, key: str) -> list[str]:
        if "" in (words := super().words(key)):
            problem = f"has no value at index {words.index('')}; GKV counts from 0. Add it"
            raise self.error(key, problem)
        return words

    def text(self, key: str) -> str:
        if (quote := (word := self.word(key))[0]) not in "\"'":
            raise self.error(key, f"must be text in quotes, not {word}")
        return word[1:-1].replace(2 * quote, quote)

    def as_flag(self, key: str, word: str) -> bool:
        return super().as_flag(key, word.strip("."))

    def meaning(self, key: str, meanings: Mapping[Any, T], unsupported: Iterable[Any] = ()) -> T:
        """What the key's value means here, given the values of GKV that are and are not."""
        value = self.integer(key) if {0, 1} & set(meanings) else self.text(key).rstrip()
        if value not in meanings:
            status = "not supported" if value in unsupported else "not a valid choice"
            raise self.error(key, f"{value!r} is {status}. Use {' or '.join(map(repr, meanings))}")
        return meanings[value]

    def triad(self, index: int) -> list[int]:
        """mxt and myt of one of the groups &triad."""
        group = Keys([])
        group.entries = {key: [entry] for key, entry in self.triads[index].items()}
        self._asked.update(TRIAD)
        return list(map(group.integer, TRIAD))

    def note_skipped(self) -> None:
        """List the keys that have no effect, and the groups that are not GKV's."""
        self.note_unused([*self.entries, *self._foreign_groups])
