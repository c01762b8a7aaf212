"""An Osborne p-file: blocks of psi_n, a value and its slope, and a table of the ions."""

import re

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.tokamak.transport.plasma import (
    ELECTRON_MASS,
    Curve,
    Plasma,
    Population,
    fast_ions,
    first_of,
    unit_factor,
)
from alfven.tokamak.transport.rows import lines_of, numbers

SIGNATURE = re.compile(r"^[ \t]*[0-9]+[ \t]+psinorm\b", re.MULTILINE)
_HEAD = re.compile(r"([0-9]{1,6})\s+(?:psinorm\s+(\w+)(?:\((.*?)\))?(?:\s|$)|N\s+Z\s+A\b)")
_IONS = "N Z A of ION SPECIES"
_UNITS = {
    "n": ("10^20/m^3", "m^-3"),
    "t": ("keV", "keV"),
    "p": ("kPa", "Pa"),
    "o": ("krad/s", "rad/s"),
}
"""By a block's first letter: its unit if it names none, and the one wanted."""


def read_pfile(text: str) -> Plasma:
    lines = lines_of(text)
    heads = [(i, head) for i, line in enumerate(lines) if (head := _HEAD.match(line.text))]
    ends = [*(i for i, _ in heads[1:]), len(lines)]
    blocks = {
        head[2] or _IONS: (lines[i + 1 : end], int(head[1]), head[3])
        for (i, head), end in zip(heads, ends, strict=True)
    }

    def table(name: str, columns: int) -> Floats:
        if name not in blocks:
            raise InputError(f"is a p-file without the block {name}. Add it")
        return numbers(name, *blocks[name][:2], columns)

    def curve(name: str) -> Curve:
        (psi_n, values), (usual, wanted) = table(name, 2).T, _UNITS[name[0]]
        factor = unit_factor(name, blocks[name][2] or usual, wanted)
        return Curve(name, "psi_n", psi_n, factor * values)

    # The table lists the impurities, the main ions and then the beam's.
    kinds = [(float(charge), float(mass)) for _, charge, mass in table(_IONS, 3)]
    impurities = {k: f"nz{k + 1}" for k in range(len(kinds) - 1) if f"nz{k + 1}" in blocks}
    others = [kind for k, kind in enumerate(kinds) if k not in impurities]
    main = next((kind for kind in others if kind[0] <= 2), others[0])
    ions = [Population(*main, curve("ni"), curve("ti"))]
    ions += [Population(*kinds[k], curve(name), curve("ti")) for k, name in impurities.items()]
    if "nb" in blocks and curve("nb").values.any():
        ions += fast_ions(*others[-1], curve("nb"), curve("pb"))
    toroidal, exb = (first_of(map(curve, {name} & set(blocks))) for name in ("omeg", "omgeb"))
    return Plasma(Population(-1.0, ELECTRON_MASS, curve("ne"), curve("te")), ions, toroidal, exb)
