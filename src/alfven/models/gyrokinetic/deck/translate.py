"""Which key of a GKV namelist becomes which key of a case."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alfven.case.draft import CaseDraft
from alfven.errors import InputError
from alfven.models.gyrokinetic.deck.header import COUNTS, find_header
from alfven.models.gyrokinetic.deck.keys import SURFACE_GROUPS, Keys
from alfven.models.gyrokinetic.deck.namelist import read_groups
from alfven.models.gyrokinetic.deck.species import ARRAYS, read_species
from alfven.models.gyrokinetic.keys.geometry import Helical
from alfven.models.protocol import Deck

_SIGNATURE = re.compile(r"^[^\S\n]*[&$](cmemo|calct|physp|nperi)\b", re.IGNORECASE | re.MULTILINE)

MODES = {"linear": "linear", "lin_freq": "linear", "nonlinear": "nonlinear"}
BOUNDARIES = {"outflow": "outflow", "mixed": "mixed", "zerofixed": "zero"}
OPERATORS = {"LB": "lenard-bernstein", "lorentz": "lorentz", "full": "sugama"}
GEOMETRIES = {
    "s-alpha": "s-alpha",
    "s-alpha-shift": "s-alpha-shift",
    "analytic": "helical",
    "circ-MHD": "circular",
    "slab": "slab",
    "eqdsk": "file",
    "vmec": "vmec",
}
METRIC_FILES = {
    "file": ("METRIC files that IGS makes from a G-EQDSK file", "g123456.01000"),
    "vmec": ("metric_boozer.bin.dat that BZX makes from VMEC's wout file", "wout_name.nc"),
}
HELICAL_NUMBERS = {
    "poloidal_number": "lprd",
    "field_periods": "mprd",
    "phase": "malpha",
    "average_slope": "rdeps00",
    "toroidal_slope": "rdeps1_0",
    "drift_scale": "eps_rnew",
}
HELICAL_HARMONICS = {
    "amplitudes": ("eps_mor", "eps_hor", "eps_por"),
    "slopes": ("rdeps1_10", "rdeps2_10", "rdeps3_10"),
}


def read_deck(path: Path, text: str) -> Deck | None:
    """The case of a GKV namelist, or None if the text is something else."""
    text = "\n".join(text.removeprefix("\ufeff").splitlines())
    if not _SIGNATURE.search(text):
        return None
    return _Translation(Keys(read_groups(text)), path).deck()


class _Translation(CaseDraft[Keys]):
    model = "gyrokinetic"

    def __init__(self, keys: Keys, path: Path) -> None:
        super().__init__(keys)
        self.header = find_header(path)
        self.missing: dict[str, str] = {}

    def deck(self) -> Deck:
        self.refuse_unsupported()
        self.put("title", self.keys.text("memo"), "memo")
        self.choose("mode", "calc_type", MODES)
        self.grid()
        self.geometry()
        self.plasma()
        self.numerics()
        self.time()
        self.triads()
        self.keys.note_skipped()
        return Deck(self.tables, self.keys.notes, self.sources, self.missing)

    def choose(self, key: str, theirs: str, meanings: Mapping[Any, Any]) -> None:
        self.put(key, self.keys.meaning(theirs, meanings), theirs)

    def refuse_unsupported(self) -> None:
        keys = self.keys
        keys.meaning("equib_type", GEOMETRIES, unsupported=("ring",))
        explicit = {"rkg4": None, "auto_init": None}
        if keys.meaning("col_type", OPERATORS) != "lenard-bernstein":  # these never limit the step
            keys.meaning("time_advnc", explicit | {"imp_colli": None})
        else:
            keys.meaning("time_advnc", explicit, unsupported=("imp_colli",))
        if keys.integer("icheck") != 0:
            raise keys.error("icheck", "the test of GKV's collisions is not supported. Use 0")
        if (job := keys.integer("inum")) > 1:
            self.note(
                f"inum = {job}: GKV's restart files are not read, so the run starts at time 0"
            )
        if keys.flag("ch_res"):
            self.note(
                "ch_res: GKV's restart files of another grid are not read, so the run starts "
                "from the initial perturbation"
            )

    def grid(self) -> None:
        for key in COUNTS:
            if (count := self.header.count(key)) is None:
                self.missing[key] = self.header.why_missing(key)
            else:
                self.put_from(key, count, self.header.place(key))
        self.copy("grid.ky_min", "kymin")
        self.count("grid.turns", "n_tht")
        self.count("grid.twist", "m_j")
        self.copy("grid.twist_phase", "del_c")
        self.copy("grid.v_max", "vmax")
        # GKV takes any other value for 0; only these two are documented.
        self.choose("grid.perpendicular", "vp_coord", {0: "mu", 1: "speed"})

    def geometry(self) -> None:
        self.choose("geometry.kind", "equib_type", GEOMETRIES)
        geometry = self.tables["geometry"]
        if geometry["kind"] == "slab":
            return
        if geometry["kind"] in METRIC_FILES:
            self.numerical_equilibrium(geometry["kind"])
            return
        self.copy("geometry.q", "q_0")
        self.copy("geometry.shear", "s_hat")
        self.copy("geometry.epsilon", "eps_r")
        if geometry["kind"] != "helical":
            return
        for ours, theirs in HELICAL_NUMBERS.items():
            self.copy(f"geometry.helical.{ours}", theirs)
        for ours, names in HELICAL_HARMONICS.items():
            values = [self.keys.number(name) for name in names]
            self.put_from(f"geometry.helical.{ours}", values, ", ".join(names))
        if geometry["helical"] == Helical().model_dump():  # No harmonics: a tokamak.
            geometry["kind"] = "s-alpha"
            del geometry["helical"]

    def numerical_equilibrium(self, kind: str) -> None:
        keys, (theirs, example) = self.keys, METRIC_FILES[kind]
        self.missing["geometry.file"] = (
            f"GKV reads the {theirs}, and alfven reads that file itself. Name it with "
            f"--set geometry.file={example}"
        )
        self.put("geometry.units", "axis", "equib_type")
        self.put("geometry.grad_b_drift", "true", "equib_type")
        if not keys.integer("ibprime"):
            self.note(
                "ibprime = 0: the curvature drift is the equilibrium's own, where GKV gives it "
                "the value of the grad-B drift. The two differ by the file's pressure gradient"
            )
        if "s_input" not in keys:
            group = SURFACE_GROUPS["vmec" if kind == "vmec" else "eqdsk"]
            raise InputError("is missing. Add the surface's rho_tor", f"&{group} s_input")
        if not 0 < (rho := keys.number("s_input")) <= 1:
            raise keys.error("s_input", f"is {rho:g}. It is rho_tor, between 0 and 1")
        if "nss" in keys and (steps := keys.integer("nss") - 1) > 0:
            rho = math.floor(rho * steps + 0.5) / steps  # the nearest of the metric's surfaces
        if kind == "file":
            keys.meaning("q_type", {1: None}, unsupported=(0,))
            self.put("geometry.rho_tor", rho, "s_input")
            return
        self.put("geometry.toroidal_flux", rho**2, "s_input")
        self.note(
            "The field line is that of alpha_fix = 0 in BZX. For another, --set "
            "geometry.toroidal_angle"
        )
        if self.tables["grid"]["twist"]:
            del self.tables["grid"]["twist"]
            self.note(
                "m_j is not used: with several kx, the tube's ends are joined by the local "
                "shear, at the length that makes the box square"
            )

    def plasma(self) -> None:
        self.choose("collisions.operator", "col_type", OPERATORS)
        self.copy("plasma.shearing_rate", "gamma_e")
        self.put_from("plasma.b_parallel", False, "&physp")  # GKV has two fields
        species = read_species(self.keys, self.header, self.tables["collisions"]["operator"])
        self.put_from("species", species, "&physp")
        for index in range(len(species)):
            for ours, theirs in ARRAYS.items():
                self.sources[f"species[{index}].{ours}"] = f"{self.keys.place(theirs)}({index})"
        if any(one["collision_frequency"] or one.get("scattering") for one in species):
            self.choose("collisions.finite_larmor_radius", "iFLR", {0: False, 1: True})
        if len(species) == 1:
            self.adiabatic_plasma(ions=species[0]["charge"] > 0)
            return
        self.copy("plasma.beta", "beta")
        self.copy("plasma.debye_length_squared", "lambda_i")
        if len({one["charge"] > 0 for one in species if one["density"] > 0}) == 1:
            self.put_from("plasma.adiabatic_temperature_ratio", 0.0, "&physp")
            self.note(
                "All charges have one sign. With several species GKV adds no adiabatic response, "
                "so plasma.adiabatic_temperature_ratio is 0; set it to add one"
            )

    def adiabatic_plasma(self, ions: bool) -> None:
        self.copy("plasma.adiabatic_temperature_ratio", "tau_ad")
        if not ions:
            self.copy("plasma.beta", "beta")
        for key in ("beta", "lambda_i") if ions else ("lambda_i",):
            if value := self.keys.number(key):
                self.note(
                    f"{key} = {value:g} is taken as 0, as GKV does with adiabatic "
                    + ("electrons" if ions else "ions")
                )

    def numerics(self) -> None:
        self.choose("numerics.z_boundary", "z_bound", BOUNDARIES)
        self.choose("numerics.z_scheme", "z_calc", {"cf4": "centred", "up5": "upwind"})
        if self.tables["numerics"]["z_scheme"] == "centred":
            self.copy("numerics.z_diffusion", "art_diff")
        self.choose("numerics.z_filter", "z_filt", {"off": False, "on": True})
        self.switch("initial.random_phases", "init_random")
        self.count("initial.kx_modes", "nx0")

    def time(self) -> None:
        self.copy("time.end", "tend")
        if self.keys.flag("adapt_dt"):
            self.copy("time.max_step", "dt_max")
            self.copy("time.courant", "courant_num")
            self.copy("time.adapt_interval", "dtout_dtc")
        else:
            self.copy("time.step", "dt_max")
        self.copy("output.history_interval", "dtout_eng")
        self.copy("output.snapshot_interval", "dtout_ptn")

    def triads(self) -> None:
        keys = self.keys
        if self.tables["mode"] != "nonlinear" or (count := keys.integer("num_triad_diag", 0)) < 1:
            return
        if count > len(keys.triads):
            problem = f"is {count}, and there are {len(keys.triads)} groups &triad. Add the others"
            raise keys.error("num_triad_diag", problem)
        self.put("output.transfer.scales", False, "num_triad_diag")
        self.put("output.transfer.triads", list(map(keys.triad, range(count))), "num_triad_diag")
