"""An input.gacode: blocks under `# name | unit`, whose profiles begin with the row's number."""

import re
from collections import defaultdict

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.tokamak.transport.plasma import (
    ELECTRON_MASS,
    Curve,
    Plasma,
    Population,
    Sense,
    unit_factor,
)
from alfven.tokamak.transport.rows import Line, lines_of, numbers

SIGNATURE = re.compile(r"^[ \t]*#[ \t]*nexp\b", re.MULTILINE)
_UNITS = {"n": ("10^19/m^3", "m^-3"), "t": ("keV", "keV"), "w": ("rad/s", "rad/s")}
"""By a block's first letter: its unit if it names none, and the one wanted."""


def read_gacode(text: str) -> Plasma:
    blocks: dict[str, list[Line]] = defaultdict(list)
    name, units = "", {}
    for line in lines_of(text):
        if line.text.startswith("#"):
            name, _, unit = (part.strip() for part in line.text[1:].partition("|"))
            units[name] = unit
        else:
            blocks[name].append(line)

    def table(name: str, rows: int, columns: int) -> Floats:
        if name not in blocks:
            raise InputError(f"is an input.gacode without the block {name}. Add it")
        return numbers(name, blocks[name], rows, columns)

    points, count = (max(int(table(name, 1, 1).item()), 1) for name in ("nexp", "nion"))
    rho = table("rho", points, 2)[:, 1]

    def curves(name: str, columns: int = 1) -> list[Curve]:
        values, (usual, wanted) = table(name, points, 1 + columns).T[1:], _UNITS[name[0]]
        factor = unit_factor(name, units[name] or usual, wanted)
        return [Curve(name, "rho_tor", rho, factor * column) for column in values]

    # GACODE's deuteron has the mass 2, and that of other writers 1. The electron's tells which.
    electron = table("masse", 1, 1).item() if "masse" in blocks else ELECTRON_MASS
    if not 0.2 < electron / ELECTRON_MASS < 2:
        raise InputError(f"has masse = {electron:g}. Give it in units of the proton's mass")
    masses = table("mass", 1, count)[0] * ELECTRON_MASS / electron
    types = " ".join(line.text for line in blocks.get("type", ())).lower().split()
    fast = ["fast" in word for word in (types + [""] * count)[:count]]
    columns = table("z", 1, count)[0].tolist(), masses.tolist()
    ions = zip(*columns, curves("ni", count), curves("ti", count), fast, strict=True)
    psi = table("polflux", points, 2)[:, 1] if "polflux" in blocks else 0 * rho
    whole = psi[-1] != psi[0] and rho[0] == 0 and abs(rho[-1] - 1) < 1e-3
    # The current and the poloidal flux have the same sign, by the same toroidal angle as w0.
    current = (table("current", 1, 1).item() if "current" in blocks else 0) or psi[-1] - psi[0]
    sense: Sense = "co-current" if current > 0 else "counter-current" if current else "clockwise"
    return Plasma(
        Population(-1.0, ELECTRON_MASS, curves("ne")[0], curves("te")[0]),
        [Population(*ion) for ion in ions],
        rotation=curves("w0")[0] if "w0" in blocks else None,
        psi_n=Curve("polflux", "rho_tor", rho, (psi - psi[0]) / (psi[-1] - psi[0]))
        if whole
        else None,
        sense=sense,
    )
