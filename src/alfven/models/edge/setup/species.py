"""All charge states of a case, with their rates on one grid, as cpp/models/edge reads them."""

import numpy as np

from alfven.array_types import Floats
from alfven.constants import m_p
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.setup.atomic import rates as atomic
from alfven.models.edge.setup.atomic.breakup import Breakup, breakup
from alfven.models.edge.setup.atomic.table import depends_on_density, rate_table
from alfven.models.edge.setup.core_values import core_density, core_temperature
from alfven.native import core

TEMPERATURES = np.geomspace(0.02, 1e5, 320)
DENSITIES = np.geomspace(1e15, 1e23, 33)
"""The electron densities of the rates' grid."""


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
        self.released = np.roll(self.binding, 1)
        """The energy that each state's recombination sets free, in eV."""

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

        ne = DENSITIES if any(map(depends_on_density, elements)) else DENSITIES[:1]
        tables = [rate_table(i, one, ne, TEMPERATURES) for i, one in enumerate(elements)]
        rates = np.concatenate(tables, axis=1)
        self.rate_table = np.ascontiguousarray(_logarithm(rates).transpose(2, 3, 1, 0))
        self._breakups = [
            breakup(one.mass_number, DENSITIES, TEMPERATURES) if molecular else None
            for one, molecular in zip(elements, case.molecular, strict=True)
        ]

    def molecule_frequencies(self, e: int, n: Floats, te: Floats) -> Breakup | None:
        """An element's rates of breakup times ne, by cell, if it has molecules."""
        from scipy.ndimage import map_coordinates

        if not (rates := self._breakups[e]):
            return None
        ne = self.charge @ n
        places = [
            np.interp(np.log(x), np.log(nodes[1:-1]), np.arange(1, len(nodes) - 1))
            for x, nodes in ((ne, DENSITIES), (te, TEMPERATURES))
        ]

        def by_cell(table: Floats) -> Floats:
            if table.ndim > 2:
                return np.array([by_cell(one) for one in table])
            return np.asarray(np.exp(map_coordinates(_logarithm(table), places, order=1)))

        return Breakup._make([*(ne * by_cell(x) for x in rates[:-1]), by_cell(rates[-1])])

    def _molecule_rates(self) -> core.edge.Rates:
        hydrogens = sum(states.stop - states.start == 2 for states in self.states)
        table = np.zeros((hydrogens * any(self._breakups), 6, len(DENSITIES), len(TEMPERATURES)))
        for e, rates in enumerate(self._breakups):
            if rates:
                table[e] = rates[:6]
        return core.edge.Rates(
            density=_axis(DENSITIES, len(DENSITIES)),
            temperature=_axis(TEMPERATURES, len(TEMPERATURES)),
            species=2 * hydrogens,
            logarithms=np.ascontiguousarray(_logarithm(table).transpose(2, 3, 0, 1)),
        )

    def setup(self, mesh: core.edge.Mesh, drifts: core.edge.Drifts) -> core.edge.Setup:
        """The core's set-up for these species on a mesh."""
        species = [
            core.edge.Species(
                element=int(element), charge=int(charge), binding=binding, released=released
            )
            for element, charge, binding, released in zip(
                self.element, self.charge, self.binding, self.released, strict=True
            )
        ]
        rates = core.edge.Rates(
            density=_axis(DENSITIES, len(self.rate_table)),
            temperature=_axis(TEMPERATURES, len(TEMPERATURES)),
            species=len(species),
            logarithms=self.rate_table,
        )
        return core.edge.Setup(
            mesh=mesh,
            drifts=drifts,
            elements=self._elements,
            species=species,
            transport=self._transport,
            rates=rates,
            molecule_rates=self._molecule_rates(),
        )


def _logarithm(rates: Floats) -> Floats:
    return np.asarray(np.log(np.maximum(rates, 1e-90)))


def _axis(nodes: Floats, count: int) -> core.edge.Axis:
    return core.edge.Axis(first=np.log(nodes[0]), step=np.log(nodes[1] / nodes[0]), count=count)


def _transport(case: EdgeCase) -> core.edge.Transport:
    given, wall = case.transport, case.wall
    return core.edge.Transport(
        second_order=case.solver.convection == "second_order",
        fluid_atoms=case.fluid_atoms,
        atom_limit=case.neutrals.flux_limit,
        coulomb_logarithm=given.coulomb_logarithm,
        viscous_limit=given.viscous_limit,
        density_decay=1 / (wall.density_decay or np.inf),
        temperature_decay=1 / (wall.temperature_decay or np.inf),
        heat_limit=[given.electron_limit, given.ion_limit],
        sheath_factor=[case.sheath.electron_factor, case.sheath.ion_factor],
        core_temperature=[core_temperature(case, f"{s}_temperature") for s in ("electron", "ion")],
    )
