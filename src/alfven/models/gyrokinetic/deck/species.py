"""GKV's arrays by species, as the species of a case."""

from typing import Any

from alfven.models.gyrokinetic.deck.header import Header
from alfven.models.gyrokinetic.deck.keys import Keys
from alfven.models.gyrokinetic.keys.case import ADIABATIC
from alfven.models.gyrokinetic.setup.collisions import reference_collision_frequency

# The GKV array behind each key of a species.
ARRAYS = {
    "charge": "Znum",
    "mass": "Anum",
    "density": "fcs",
    "temperature": "tau",
    "density_gradient": "R0_Ln",
    "temperature_gradient": "R0_Lt",
    "collision_frequency": "nu",
    "amplitude": "dns1",
}


def _positive(keys: Keys, key: str, value: float) -> float:
    if not 1e-30 <= value <= 1e30:
        raise keys.error(key, f"is {value:g}. It must be positive, between 1e-30 and 1e30")
    return value


def _rows(keys: Keys, header: Header) -> list[dict[str, float]]:
    """GKV's values for each species."""
    count = len(keys.numbers("sgn") or [keys.number("sgn")])
    columns = {}
    for key in ("sgn", *ARRAYS.values()):
        columns[key] = keys.numbers(key) or [keys.number(key)] * count
        if len(columns[key]) != count:
            problem = f"has {len(columns[key])} values and sgn has {count}. Give one a species"
            raise keys.error(key, problem)
    if (compiled := header.parameters.get("nprocs", count)) != count:
        problem = f"has {count} species, but {header.path} has nprocs = {compiled}. Make them agree"
        raise keys.error("sgn", problem)
    return [{key: column[index] for key, column in columns.items()} for index in range(count)]


def _check(keys: Keys, row: dict[str, float], alone: bool) -> None:
    if abs(row["sgn"]) != 1:
        raise keys.error("sgn", f"is {row['sgn']:g}. Use 1 or -1, with the charge in Znum")
    for key in ("Anum", "Znum", "tau"):
        _positive(keys, key, row[key])
    if row["fcs"] != 0:  # 0 is a tracer
        _positive(keys, "fcs", row["fcs"])
    for key in ("Znum", "fcs", "tau"):
        if alone and row[key] != 1:
            raise keys.error(
                key,
                f"is {row[key]:g}, but with one species GKV's field equation holds only for 1. "
                "Use 1, or write the case in TOML, which allows any value",
            )


def _leave_out_multipliers(keys: Keys, rows: list[dict[str, float]]) -> None:
    """GKV's full operator takes its frequencies from the reference plasma alone."""
    if all(row["nu"] == 1 for row in rows):
        return
    if "nu" in keys and keys.text("time_advnc").rstrip() == "imp_colli":
        problem = "scales only a part of GKV's implicit full operator, which then conserves nothing"
        raise keys.error("nu", f"{problem}. Use 1, and change Lref for another frequency")
    keys.notes.append('nu has no effect with col_type = "full", as in GKV')
    for row in rows:
        row["nu"] = 1


def read_species(keys: Keys, header: Header, operator: str) -> list[dict[str, Any]]:
    rows = _rows(keys, header)
    found: list[dict[str, Any]] = []
    for index, row in enumerate(rows):
        _check(keys, row, alone=len(rows) == 1)
        kind = "ion" if row["sgn"] > 0 else "electron"
        number = sum(other["sgn"] == row["sgn"] for other in rows[: index + 1])
        species: dict[str, Any] = {"name": kind if number == 1 else f"{kind}{number}"}
        species |= {ours: row[theirs] for ours, theirs in ARRAYS.items()}
        species |= {"charge": row["sgn"] * row["Znum"], "density": row["fcs"] / row["Znum"]}
        found.append(species)
    if operator == "sugama":
        _leave_out_multipliers(keys, rows)
    for species, row in zip(found, rows, strict=True):
        if row["nu"] == 0:
            continue
        scales = [_positive(keys, key, keys.number(key)) for key in ("Nref", "Lref", "Tref")]
        frequencies = {
            other["name"]: row["nu"] * reference_collision_frequency(species, other, *scales)
            for other in found
        }
        species["collision_frequency"] = frequencies.pop(species["name"])
        if operator != "lenard-bernstein":  # GKV's adiabatic ions scatter nothing
            adiabatic_ions = all(other["charge"] < 0 for other in found if other["density"])
            species["scattering"] = (
                frequencies | ({ADIABATIC: 0.0} if adiabatic_ions else {}) or None
            )
    return found
