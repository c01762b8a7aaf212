"""The rates of one species on the solver's grid, from its ADF11 files or else the shipped data.

Radiation is what leaves as light. The electrons pay for it and for the binding energy of each
ionisation, and gain the binding energy of each recombination.
"""

import numpy as np

from alfven.array_types import Floats
from alfven.constants import eV
from alfven.errors import InputError
from alfven.models.edge.keys.species import Species
from alfven.models.edge.setup.atomic import cooling, hydrogen, published, rates
from alfven.models.edge.setup.atomic.adf11 import read_adf11
from alfven.models.edge.setup.atomic.adf11_process import PROCESSES, other_process

HYDROGEN_LOSS = 30.0
"""What electrons pay for an ionisation with the simple rates, in eV."""


def depends_on_density(species: Species) -> bool:
    collisional_radiative = species.nuclear_charge == 1 and species.rates == "fits"
    return collisional_radiative or any(species.adf11.model_dump().values())


def rate_table(index: int, species: Species, ne: Floats, te: Floats) -> Floats:
    """Ionisation, recombination and radiation in eV m^3/s, as [process, charge, ne, Te]."""
    given = (kind for kind, path in species.adf11.model_dump().items() if path)
    files = {kind: _read(index, species, kind, ne, te) for kind in given}
    table = np.zeros((3, species.nuclear_charge + 1, len(ne), len(te)))
    if species.nuclear_charge == 1:
        _fill_hydrogen(table, species, files, ne, te)
    elif "prb" in files and "plt" not in files:
        problem = "needs plt too: the shipped cooling has both in one"
        raise InputError(problem, f"species[{index}].adf11.prb")
    else:
        _fill_impurity(table, species, files, te)
    return table


def _fill_hydrogen(
    table: Floats, species: Species, files: dict[str, Floats], ne: Floats, te: Floats
) -> None:
    ionising, recombining, radiating = table
    binding = published.binding("H")[0]
    if species.rates == "simple":
        ionising[:1] = files.get("scd", rates.simple_ionisation(te)[0])
        recombining[1:] = files.get("acd", 0)
        lines = (HYDROGEN_LOSS - binding) * ionising[0]
    else:
        ionising[:1] = files.get("scd", hydrogen.ionisation(ne, te))
        recombining[1:] = files.get("acd", hydrogen.recombination(ne, te))
        lines = hydrogen.line_radiation(ne, te)
    continuum = (binding + hydrogen.recombination_cooling(ne, te)) * recombining[1]
    radiating[:1], radiating[1:] = files.get("plt", lines), files.get("prb", continuum)


def _fill_impurity(table: Floats, species: Species, files: dict[str, Floats], te: Floats) -> None:
    ionising, recombining, radiating = table
    name = species.element
    ionising[:-1] = files["scd"] if "scd" in files else rates.ionisation(name, te)[:-1, None]
    recombining[1:] = files["acd"] if "acd" in files else rates.recombination(name, te)[1:, None]
    if "plt" in files:
        radiating[:-1] = files["plt"]
    else:
        known = cooling.by_charge(name, te) if species.radiation == "ions" else None
        radiating[:] = (cooling.coronal(name, te) if known is None else known)[:, None]
    radiating[1:] += files.get("prb", published.binding(name)[:-1, None, None] * recombining[1:])


def _read(index: int, species: Species, kind: str, ne: Floats, te: Floats) -> Floats:
    """The blocks of a file, with powers in eV m^3/s."""
    path, charge = getattr(species.adf11, kind), species.nuclear_charge
    table = read_adf11(path)
    if table.nuclear_charge != charge or len(table.blocks) != charge:
        found = f"has {len(table.blocks)} blocks for Z = {table.nuclear_charge}"
        problem = f"{path} {found}, but {species.element} needs all {charge} of Z = {charge}"
        raise InputError(problem, f"species[{index}].adf11.{kind}")
    if other := other_process(table, path, kind):
        problem = f"{path} holds {other}, but this key is for {PROCESSES[kind]}"
        raise InputError(f"{problem}. Give ADAS's {kind} file", f"species[{index}].adf11.{kind}")
    blocks = np.array([table(z1, ne, te) for z1 in range(1, charge + 1)])
    return blocks / eV if kind in ("plt", "prb") else blocks
