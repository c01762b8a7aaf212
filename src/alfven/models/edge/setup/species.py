"""All charge states of a case, with their rates on one grid, as cpp/models/edge reads them."""

import numpy as np

from alfven.array_types import Floats
from alfven.constants import eV, m_p
from alfven.errors import InputError
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.keys.species import Species
from alfven.models.edge.setup.atomic import rates as atomic
from alfven.models.edge.setup.atomic.adf11 import read_adf11
from alfven.models.edge.setup.atomic.adf11_process import PROCESSES, other_process
from alfven.models.edge.setup.core_values import core_density, core_temperature
from alfven.models.edge.setup.mesh import Mesh
from alfven.native import core

TEMPERATURES = np.geomspace(0.02, 1e5, 320)
DENSITIES = np.geomspace(1e15, 1e23, 33)
"""The electron densities of the rates' grid. Only rates from ADF11 files depend on them."""
HYDROGEN_LOSS = 30.0
"""What electrons pay for an ionisation, in eV. Beyond the binding energy it is radiated."""


class Mixture:
    def __init__(self, case: EdgeCase) -> None:
        elements = case.species
        ends = np.cumsum([one.nuclear_charge + 1 for one in elements])
        self.names = [one.element for one in elements]
        self.states = [
            slice(end - e.nuclear_charge - 1, end)
            for end, e in zip(ends.tolist(), elements, strict=True)
        ]
        """The species of each element, from its atom on."""
        self.element = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
        self.charge = np.concatenate([np.arange(one.nuclear_charge + 1) for one in elements])
        masses = np.array([one.mass_number for one in elements])
        self.mass = m_p * masses[self.element]
        self.binding = np.concatenate([atomic.binding(name) for name in self.names])

        self._elements = [
            core.edge.Element(
                first=states.start,
                nuclear_charge=one.nuclear_charge,
                mass_number=one.mass_number,
                core_density=core_density(case, index),
            )
            for index, (states, one) in enumerate(zip(self.states, elements, strict=True))
        ]
        self._transport = _transport(case)

        by_density = any(any(one.adf11.model_dump().values()) for one in elements)
        ne = DENSITIES if by_density else DENSITIES[:1]
        rates = np.concatenate([_rates(i, one, ne) for i, one in enumerate(elements)], axis=1)
        self.rate_table = np.ascontiguousarray(
            np.log(np.maximum(rates, 1e-90)).transpose(2, 3, 1, 0)
        )

    def setup(self, mesh: Mesh) -> core.edge.Setup:
        """The core's set-up for these species on a mesh."""
        species = [
            core.edge.Species(element=int(element), charge=int(charge), binding=binding)
            for element, charge, binding in zip(
                self.element, self.charge, self.binding, strict=True
            )
        ]
        rates = core.edge.Rates(
            density=_axis(DENSITIES, len(self.rate_table)),
            temperature=_axis(TEMPERATURES, len(TEMPERATURES)),
            species=len(species),
            logarithms=self.rate_table,
        )
        return core.edge.Setup(
            mesh=mesh.for_core(),
            elements=self._elements,
            species=species,
            transport=self._transport,
            rates=rates,
        )


def _axis(nodes: Floats, count: int) -> core.edge.Axis:
    return core.edge.Axis(first=np.log(nodes[0]), step=np.log(nodes[1] / nodes[0]), count=count)


def _transport(case: EdgeCase) -> core.edge.Transport:
    given, wall = case.transport, case.wall
    return core.edge.Transport(
        diffusion=given.diffusion,
        viscosity=given.viscosity,
        coulomb_logarithm=given.coulomb_logarithm,
        viscous_limit=given.viscous_limit,
        density_decay=1 / (wall.density_decay or np.inf),
        temperature_decay=1 / (wall.temperature_decay or np.inf),
        chi=[given.electron_chi, given.ion_chi],
        heat_limit=[given.electron_limit, given.ion_limit],
        sheath_factor=[case.sheath.electron_factor, case.sheath.ion_factor],
        core_temperature=[core_temperature(case, f"{s}_temperature") for s in ("electron", "ion")],
    )


def _rates(index: int, species: Species, ne: Floats) -> Floats:
    """Ionisation, recombination and radiation in eV m^3/s, as [process, charge, ne, Te]."""
    name, te = species.element, TEMPERATURES
    rates = np.zeros((3, species.nuclear_charge + 1, len(ne), len(te)))
    ionising, recombining, radiating = rates
    if species.rates == "simple":
        ionising[:] = atomic.simple_ionisation(te)[:, None]
    else:
        ionising[:] = atomic.ionisation(name, te)[:, None]
        recombining[:] = atomic.recombination(name, te)[:, None]
    files = {k: _read(index, species, k, ne) for k, v in species.adf11.model_dump().items() if v}
    ionising[:-1], recombining[1:] = (
        files.get("scd", ionising[:-1]),
        files.get("acd", recombining[1:]),
    )

    if species.nuclear_charge == 1:
        radiating[0] = (HYDROGEN_LOSS - atomic.binding(name)[0]) * ionising[0]
        radiating[1] = 1.5 * te * recombining[1]
    elif "plt" not in files:
        cooling = atomic.ion_cooling(name, te) if species.radiation == "ions" else None
        cooling = atomic.mavrin(name, "cooling", te) if cooling is None else cooling[:, None]
        radiating[:] = cooling / eV
    if "plt" in files:
        radiating[:-1] = files["plt"] / eV
    if "prb" in files:
        if "plt" not in files:
            raise InputError(
                "needs plt too: the shipped cooling has both in one", f"species[{index}].adf11.prb"
            )
        radiating[-1] = 0
        radiating[1:] += files["prb"] / eV
    return rates


def _read(index: int, species: Species, kind: str, ne: Floats) -> Floats:
    path, charge = getattr(species.adf11, kind), species.nuclear_charge
    table = read_adf11(path)
    if table.nuclear_charge != charge or len(table.blocks) != charge:
        found = f"has {len(table.blocks)} blocks for Z = {table.nuclear_charge}"
        problem = f"{path} {found}, but {species.element} needs all {charge} of Z = {charge}"
        raise InputError(problem, f"species[{index}].adf11.{kind}")
    if other := other_process(table, path, kind):
        problem = f"{path} holds {other}, but this key is for {PROCESSES[kind]}"
        raise InputError(f"{problem}. Give ADAS's {kind} file", f"species[{index}].adf11.{kind}")
    return np.array([table(z1, ne, TEMPERATURES) for z1 in range(1, charge + 1)])
