"""A case as cpp/models/hybrid_vlasov/setup.hpp wants it."""

import math
from collections.abc import Sequence

import numpy as np

from alfven.constants import Boltzmann, elementary_charge, m_p
from alfven.models.hybrid_vlasov.keys.case import ENDLESS, VlasovCase
from alfven.models.hybrid_vlasov.setup.sources import Sources
from alfven.models.hybrid_vlasov.setup.wind.inflows import FaceInflow, Inflows
from alfven.native import core


def _inflow(inflow: FaceInflow | None) -> core.hybrid_vlasov.Inflow:
    rows, interval = (inflow.table, inflow.interval) if inflow else (np.zeros(0), 0.0)
    return core.hybrid_vlasov.Inflow(rows=rows, interval=interval)


def _population(
    case: VlasovCase, index: int, threshold: float, inflows: Inflows
) -> core.hybrid_vlasov.Population:
    population = case.populations[index]
    grid, sparse, dynamic = population.velocity, population.sparse, population.sparse.dynamic
    return core.hybrid_vlasov.Population(
        mass=population.mass * m_p,
        charge=population.charge * elementary_charge,
        blocks=grid.blocks,
        lowest=[low for low, _ in grid.ranges],
        spacing=grid.spacing,
        wall_margin=grid.wall_margin,
        threshold=threshold,
        halo=sparse.halo,
        conserve_mass=sparse.conserve_mass,
        follows=core.hybrid_vlasov.Follows[dynamic.by if dynamic else "nothing"],
        follow_values=dynamic.values if dynamic else [0.0, 0.0],
        follow_thresholds=dynamic.thresholds if dynamic else [0.0, 0.0],
        inflows=[_inflow(inflows.of[index].get(face)) for face in range(6)],
        fluffiness=population.body.fluffiness,
    )


def least_densities(case: VlasovCase, sources: Sources) -> tuple[float, float]:
    """The field solver's floors on the densities of charge and of mass."""
    lightest = min(population.mass / abs(population.charge) for population in case.populations)
    electrons = sources.least_density()
    return electrons * elementary_charge, electrons * lightest * m_p


def has_boundaries(case: VlasovCase) -> bool:
    return case.boundaries.body is not None or set(case.boundaries.faces) != {"periodic"}


def setup(
    case: VlasovCase, thresholds: Sequence[float], sources: Sources
) -> core.hybrid_vlasov.Setup:
    time, ohm, numerics, electrons = case.time, case.ohm, case.numerics, case.ohm.electrons
    least_charge, least_mass = least_densities(case, sources)
    return core.hybrid_vlasov.Setup(
        cells=case.grid.cells,
        spacing=case.grid.spacing,
        populations=[_population(case, *pair, sources.inflows) for pair in enumerate(thresholds)],
        has_boundaries=has_boundaries(case),
        leveque=numerics.scheme == "leveque",
        translate=numerics.translate,
        accelerate=numerics.accelerate,
        advance_fields=numerics.advance_fields,
        conserve_energy=numerics.conserve_energy,
        directed_whistlers=numerics.whistler_speed == "directed",
        fixed_step=time.step or 0.0,
        max_step=time.max_step or ENDLESS,
        min_step=case.min_step,
        courant=time.courant,
        field_courant=time.field_courant,
        rotation=math.radians(time.rotation),
        acceleration_subcycles=time.acceleration_subcycles,
        field_subcycles=time.field_subcycles,
        hall=ohm.hall,
        upwind=numerics.upwind,
        mass_weighted=ohm.velocity == "mass",
        resistivity=ohm.resistivity,
        max_wave_speed=numerics.max_wave_speed or math.inf,
        least_charge_density=least_charge,
        least_mass_density=least_mass,
        electron_pressure=electrons.density * Boltzmann * electrons.temperature
        if electrons
        else 0.0,
        electron_charge_density=electrons.density * elementary_charge if electrons else 1.0,
        electron_index=electrons.index if electrons else 0.0,
    )
