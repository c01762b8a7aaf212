"""The shipped tables, and what all elements take from them. data/SOURCES.md has the citations."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.keys.species import ELEMENTS

DATA = Path(__file__).with_name("data")
TUNGSTEN_PLATEAU = 20.0
"""Tungsten's cooling is held from 100 eV, where its fit begins, down to this Te in eV."""


@cache
def fits_of(name: str) -> Any:
    return json.loads((DATA / f"{name}_fits.json").read_text())


@cache
def labelled_rows(name: str, label: str | int) -> Floats:
    """The rows of a shipped table that have this label in their first column, without it."""
    lines = (line.split(",") for line in (DATA / f"{name}.csv").read_text().splitlines()[1:])
    return np.array([line[1:] for line in lines if line[0] == str(label)], float)


def binding(element: str) -> Floats:
    """The ionisation energy of each charge state in eV; 0 for the bare ion."""
    return np.append(labelled_rows("ionisation_energies", ELEMENTS[element][0])[0], 0)


def faded(te: Floats, least: float) -> Floats:
    """A factor that ends the cooling below its table, where it would take Te to zero."""
    return np.asarray(np.minimum(te / least, 1) ** 2)


def mavrin(element: str, quantity: str, te: Floats, ne_tau: float = np.inf) -> Floats:
    """The element's `cooling` or `mean_charge`; coronal unless `ne_tau` is given."""
    fits = fits_of("mavrin")[element]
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
    least = TUNGSTEN_PLATEAU if element == "W" else edges[0]
    return np.asarray(10**values * (faded(te, least) if quantity == "cooling" else 1))


def reduced_energy(projectile: str, target: str) -> float:
    """Lindhard's reduced energy of a projectile of 1 eV."""
    (z1, m1), (z2, m2) = ELEMENTS[projectile], ELEMENTS[target]
    return float(0.03255 * m2 / (m1 + m2) / (z1 * z2 * np.sqrt(z1 ** (2 / 3) + z2 ** (2 / 3))))
