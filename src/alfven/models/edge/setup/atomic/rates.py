"""The shipped rates at zero density, against Te in eV. data/SOURCES.md has the citations.

Rates are in m^3/s and cooling in W m^3, as [charge before the reaction, temperature].
"""

import numpy as np

from alfven.array_types import Floats
from alfven.constants import Boltzmann, eV
from alfven.models.edge.keys.species import ELEMENTS
from alfven.models.edge.setup.atomic import tungsten
from alfven.models.edge.setup.atomic.published import (
    DATA,
    binding,
    faded,
    fits_of,
    labelled_rows,
    reduced_energy,
)

__all__ = [
    "binding",
    "charge_states",
    "ion_cooling",
    "ionisation",
    "recombination",
    "reflection",
    "simple_ionisation",
]

KELVIN = eV / Boltzmann


def ionisation(element: str, te: Floats) -> Floats:
    if element == "W":
        return tungsten.ionisation(te)
    rates = np.zeros((ELEMENTS[element][0] + 1, len(te)))
    for fit in fits_of("rate")[element]["ionisation"]:
        u = fit["dE_eV"] / te
        shape = (1 + fit["P"] * np.sqrt(u)) * u ** fit["K"] * np.exp(-u) / (fit["X"] + u)
        rates[fit["charge"]] = 1e-6 * fit["A_cm3_s"] * shape
    return rates


def recombination(element: str, te: Floats) -> Floats:
    if element == "W":
        return tungsten.recombination(te)
    rates, t = np.zeros((ELEMENTS[element][0] + 1, len(te))), KELVIN * te
    for fit in fits_of("rate")[element].get("power_law", []):
        rates[fit["charge"]] = fit["A_cm3_s"] * (t / 1e4) ** -fit["B"]
    for fit in fits_of("rate")[element]["radiative"]:
        s0, s1 = np.sqrt(t / fit["T0_K"]), np.sqrt(t / fit["T1_K"])
        b = fit["B"] + fit["C"] * np.exp(-fit["T2_K"] / t)
        rates[fit["charge"]] = fit["A_cm3_s"] / (s0 * (1 + s0) ** (1 - b) * (1 + s1) ** (1 + b))
    for fit in fits_of("rate")[element]["dielectronic"]:
        rates[fit["charge"]] += t**-1.5 * (fit["c"] @ np.exp(-np.outer(fit["E_K"], 1 / t)))
    return 1e-6 * rates


def charge_states(element: str, te: Floats, ne_tau: float = np.inf) -> Floats:
    """The charge states' shares as [charge, Te]: coronal, or with a residence time tau."""
    from scipy.special import softmax

    up, down = ionisation(element, te), recombination(element, te)
    ratios, leak = np.zeros_like(up), 1 / ne_tau
    for z in range(len(up) - 1, 0, -1):
        with np.errstate(divide="ignore"):
            ratios[z] = np.log(up[z - 1] / (down[z] + leak))
        leak = 1 / ne_tau + up[z - 1] * leak / (down[z] + leak)
    return np.asarray(softmax(ratios.cumsum(axis=0), axis=0))


def simple_ionisation(te: Floats) -> Floats:
    return np.array([3e-14 * te**2 / (300 + te**2), 0 * te])


def ion_cooling(element: str, te: Floats) -> Floats | None:
    """The electrons' loss to each charge state, ionisation included; None if it is unknown."""
    table = labelled_rows("ion_cooling", ELEMENTS[element][0])
    if not len(table):
        return None
    nodes, *states = np.log(np.maximum(table.T, 1e-99))
    cooling = np.exp([np.interp(np.log(KELVIN * te), nodes, state) for state in states])
    # Below the table, excitation goes on falling as exp(-E / Te).
    coldest, second = table[:2, 0] / KELVIN
    energy = np.log(np.maximum(table[1, 1:] / table[0, 1:], 1)) / (1 / coldest - 1 / second)
    cooling *= np.exp(-np.outer(energy, np.maximum(1 / te - 1 / coldest, 0)))
    return np.asarray(1e-13 * cooling * faded(te, coldest))


def reflection(element: str, wall: str) -> tuple[Floats, Floats]:
    """Energies at even steps of their logarithm, and [energy, angle, particles or energy] at even
    steps from 0 to 90 degrees. The table is empty for a pair without data. Molybdenum has
    tungsten's at the same reduced energy, which holds for light projectiles."""
    if wall == "Mo":
        energies, by_energy = reflection(element, "W")
        return energies * reduced_energy(element, "W") / reduced_energy(element, wall), by_energy
    header, *lines = (line.split(",") for line in (DATA / "reflection.csv").read_text().split())
    rows = np.array([line[3:] for line in lines if line[:2] == [element, wall]], float)
    if not len(rows):
        return np.array([1.0, 2.0]), np.empty((0, 2, 2))
    known = rows[: len(rows) // 2, 0]
    energies, angles = np.geomspace(known[0], known[-1], 128), np.array(header[4:], float)
    by_angle = [np.interp(np.linspace(0, 90, 19), angles, row[1:]) for row in rows]
    parts = np.reshape(by_angle, (2, len(known), -1)).T
    table = [[np.interp(np.log(energies), np.log(known), x) for x in one.T] for one in parts]
    return energies, np.ascontiguousarray(np.moveaxis(np.array(table), 2, 0))
