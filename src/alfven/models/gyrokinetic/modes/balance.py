"""The amplitudes of a mode and its balance of free energy, over the mean of |phi|^2."""

import numpy as np

from alfven.array_types import Complexes
from alfven.models.gyrokinetic.modes.pencil import TERMS, Pencil, assembled


def balance(pencil: Pencil, y: Complexes, omega: complex) -> dict[str, float]:
    space, line, fields = pencil.space, pencil.space.line, pencil.fields(y)
    squares = line.volume[:, None] * abs(fields) ** 2
    (phi2, bpar2), (apar2, _) = squares[~line.odd].sum(axis=0), squares[line.odd].sum(axis=0)
    response = pencil.response(fields)
    energy = np.vdot(y, y - response).real / 2
    sums = {"apar2": apar2, "bpar2": bpar2, "free_energy": energy}
    sums["free_energy_rate"] = 2 * omega.imag * energy
    for role in ("drive", "collisional_dissipation", "numerical_dissipation"):
        sums[role] = assembled(space, TERMS[role]).gain(y, fields, response)
    return {name: float(value / phi2) for name, value in sums.items()}
