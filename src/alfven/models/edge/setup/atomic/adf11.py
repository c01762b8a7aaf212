"""ADAS ADF11 files: the logarithm of a rate against density and temperature, by charge."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alfven.array_types import Floats
from alfven.case.text import read_text
from alfven.errors import InputError

_NUMBER = re.compile(r"[-+]?(?:\d+\.\d*|\.\d+)(?:[eEdD][-+]?\d+)?")
_RULE = re.compile(r"\s*C?-{4,}")


@dataclass(frozen=True)
class Adf11:
    nuclear_charge: int
    densities: Floats
    """The electron densities of the table, in m^-3."""
    temperatures: Floats
    blocks: dict[int, Floats]
    """For each Z1, ln of the rate in m^3/s or W m^3, as [temperature, density]."""

    def __call__(self, z1: int, ne: Floats, te: Floats) -> Floats:
        """The rate as [ne, te]: clamped outside the table, and with a continuous slope inside."""
        from scipy.interpolate import PchipInterpolator

        values = self.blocks[z1].T
        for axis, (nodes, at) in enumerate(((self.densities, ne), (self.temperatures, te))):
            places = np.log(np.clip(at, nodes[0], nodes[-1]))
            values = PchipInterpolator(np.log(nodes), values, axis=axis)(places)
        return np.asarray(np.exp(values))


def read_adf11(path: str | Path) -> Adf11:
    try:
        return _parse(read_text(Path(path)).lstrip("\n").splitlines())
    except InputError as error:
        raise InputError(error.problem, file=str(path)) from None


def _parse(lines: list[str]) -> Adf11:
    header = re.match(r"\s*(\d{1,9})" + r"\s+(\d{1,9})\b" * 4, lines[0] if lines else "")
    if not header:
        raise InputError("is not an ADF11 file: its first line must begin with five whole numbers")
    charge, densities, temperatures, lowest, highest = map(int, header.groups())
    if min(densities, temperatures) < 2 or not 1 <= lowest <= highest <= charge:
        raise InputError("needs two densities and temperatures at least, and 1 <= Z1 <= Z")
    sections = _sections(lines)
    names = [
        "the densities and temperatures",
        *(f"block Z1 = {z}" for z in range(lowest, min(highest, lowest + len(sections)) + 1)),
    ]
    for i, name in enumerate(names):
        due = densities * temperatures if i else densities + temperatures
        if (found := len(sections[i]) if i < len(sections) else 0) != due:
            raise InputError(f"has {found} numbers in {name}, and its first line says {due}")
    if max(abs(np.array(section)).max() for section in sections) > 300:
        raise InputError("has a number above 300, but ADF11 files hold logarithms")
    ne, te = np.split(10 ** np.array(sections[0]), [densities])
    if (np.diff(ne) <= 0).any() or (np.diff(te) <= 0).any():
        raise InputError("has densities or temperatures that do not ascend")
    blocks = np.log(10) * (np.reshape(sections[1 : len(names)], (-1, temperatures, densities)) - 6)
    return Adf11(charge, 1e6 * ne, te, dict(enumerate(blocks, lowest)))


def _sections(lines: list[str]) -> list[list[float]]:
    """The numbers between dashed lines. Ten columns may leave no blank between two of them."""
    sections: list[list[float]] = [[]]
    for number, line in enumerate(lines[1:], 2):
        if line.lstrip().startswith("C") and "Z1" not in line:
            break
        if _RULE.match(line) or "Z1" in line:
            sections += [[]] * bool(sections[-1])
        elif re.fullmatch(r"(\s+\d+)+\s*", f" {line}"):
            raise InputError(
                "is resolved in metastables. Use the unresolved file, without r in its name"
            )
        elif _NUMBER.sub("", line).strip():
            raise InputError(f"line {number} holds something other than numbers")
        else:
            sections[-1] += [float(x.lower().replace("d", "e")) for x in _NUMBER.findall(line)]
    return [section for section in sections if section]
