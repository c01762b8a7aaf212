"""The shipped atomic data, against Te in eV. data/SOURCES.md has the citations.

Rates are in m^3/s and cooling in W m^3, as [charge before the reaction, temperature].
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.constants import Boltzmann, eV
from alfven.models.edge.keys.species import ELEMENTS

DATA = Path(__file__).with_name("data")
KELVIN = eV / Boltzmann


@cache
def _fits(name: str) -> Any:
    return json.loads((DATA / f"{name}_fits.json").read_text())


@cache
def labelled_rows(name: str, label: str | int) -> Floats:
    """The rows of a shipped table that have this label in their first column, without it."""
    lines = (line.split(",") for line in (DATA / f"{name}.csv").read_text().splitlines()[1:])
    return np.array([line[1:] for line in lines if line[0] == str(label)], float)


def binding(element: str) -> Floats:
    """The ionisation energy of each charge state in eV; 0 for the bare ion."""
    return np.append(labelled_rows("ionisation_energies", ELEMENTS[element][0])[:, 1], 0)


def _of(element: str) -> Any:
    return _fits("rate")["H" if ELEMENTS[element][0] == 1 else element]


def ionisation(element: str, te: Floats) -> Floats:
    rates = np.zeros((ELEMENTS[element][0] + 1, len(te)))
    if element == "W":  # Lotz's formula
        from scipy.special import exp1

        _, energy, outer = labelled_rows("ionisation_energies", 74).T[..., None]
        rates[:-1] = 3e-12 * outer * exp1(energy / te) / (energy * np.sqrt(te))
        return rates
    for fit in _of(element)["ionisation"]:
        u = fit["dE_eV"] / te
        shape = (1 + fit["P"] * np.sqrt(u)) * u ** fit["K"] * np.exp(-u) / (fit["X"] + u)
        rates[fit["charge"]] = 1e-6 * fit["A_cm3_s"] * shape
    return rates


def recombination(element: str, te: Floats) -> Floats:
    rates, t = np.zeros((ELEMENTS[element][0] + 1, len(te))), KELVIN * te
    if element == "W":  # Seaton's formula
        ratio, charge = binding("W")[:-1, None] / te, np.arange(1, 75)[:, None]
        shape = 0.43 + 0.5 * np.log(ratio) + 0.469 * ratio ** (-1 / 3)
        rates[1:] = 5.2e-20 * charge * np.sqrt(ratio) * shape
        return rates
    for fit in _of(element)["radiative"]:
        s0, s1 = np.sqrt(t / fit["T0_K"]), np.sqrt(t / fit["T1_K"])
        b = fit["B"] + fit["C"] * np.exp(-fit["T2_K"] / t)
        rates[fit["charge"]] = fit["A_cm3_s"] / (s0 * (1 + s0) ** (1 - b) * (1 + s1) ** (1 + b))
    for fit in _of(element)["dielectronic"]:
        rates[fit["charge"]] += t**-1.5 * (fit["c"] @ np.exp(-np.outer(fit["E_K"], 1 / t)))
    return 1e-6 * rates


def simple_ionisation(te: Floats) -> Floats:
    return np.array([3e-14 * te**2 / (300 + te**2), 0 * te])


def faded(te: Floats, least: float) -> Floats:
    """A factor that ends the cooling below its table, where it would take Te to zero."""
    return np.asarray(np.minimum(te / least, 1) ** 2)


def ion_cooling(element: str, te: Floats) -> Floats | None:
    """The cooling rate of each charge state; None if it is not known by charge state."""
    table = labelled_rows("ion_cooling", ELEMENTS[element][0])
    if not len(table):
        return None
    nodes, *states = np.log(np.maximum(table.T, 1e-99))
    cooling = np.exp([np.interp(np.log(KELVIN * te), nodes, state) for state in states])
    return np.asarray(1e-13 * cooling * faded(te, table[0, 0] / KELVIN))


def mavrin(element: str, quantity: str, te: Floats, ne_tau: float = np.inf) -> Floats:
    """The element's `cooling` or `mean_charge`; coronal unless `ne_tau` is given."""
    fits = _fits("mavrin")[element]
    edges = 1e3 * np.array(fits["T_edges_keV"]) if element == "W" else fits[quantity]["T_edges_eV"]
    piece = np.clip(np.searchsorted(edges, te, "right") - 1, 0, len(edges) - 2)
    x, y = np.log10(np.clip(te, edges[0], edges[-1])), min(0, np.log10(ne_tau / 1e19))
    if element == "W":
        rows = np.array(fits["log10_cooling" if quantity == "cooling" else quantity])[piece]
        values = np.polynomial.polynomial.polyval(x - 3, rows.T, tensor=False)
        if quantity != "cooling":
            return np.asarray(values)
    else:
        terms = [x**i * y ** (n - i) for n in range(4) for i in range(n, -1, -1)]
        values = np.einsum("kt,tk->t", terms, np.array(fits[quantity]["A"])[piece])
    return np.asarray(10**values * (faded(te, edges[0]) if quantity == "cooling" else 1))


def reflection(element: str, wall: str) -> tuple[Floats, Floats]:
    """Energies at even steps of their logarithm, and [energy, angle, particles or energy] at even
    steps from 0 to 90 degrees. The table is empty for a pair without data."""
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
