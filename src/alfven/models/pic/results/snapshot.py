"""Fields and moments as openPMD meshes, with the particles if they are due."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alfven.array_types import Floats
from alfven.models.pic.keys.case import Species
from alfven.models.pic.results.particles import ParticleRecords
from alfven.models.pic.setup.subdomain import PicSubdomain
from alfven.models.pic.setup.units import Scales
from alfven.output.arrays import COMPONENTS, Array, Chunk, Dataset
from alfven.parallel.subdomain import AXES

PAIRS = list(itertools.combinations_with_replacement(range(3), 2))
DESCRIPTIONS = {
    "E": "Electric field, without the external one",
    "B": "Magnetic field, without the external one",
    "rho": "Charge density of the particles",
    "J": "Current density",
    "density": "Number density",
    "current": "Current density",
    "pressure": "Pressure tensor, about the mean velocity",
    "energy_flux": "Flux of kinetic energy",
}


class Record(NamedTuple):
    name: str
    quantity: str
    values: Floats


def _of_species(species: Species, moments: Floats) -> dict[str, Floats]:
    per_particle = 4 * np.pi / species.charge * moments
    density, flow, second = per_particle[:1], per_particle[2:5], per_particle[5:11]
    velocity = flow / np.where(density > 0, density, 1)
    ram = np.stack([flow[a] * velocity[b] for a, b in PAIRS])
    return {
        "density": density.copy(),
        "current": species.charge * flow,
        "pressure": species.mass * (second - ram),
        "energy_flux": species.mass * per_particle[11:],
    }


def _records(subdomain: PicSubdomain) -> Iterator[Record]:
    wanted = set(subdomain.case.output.fields)
    totals = {"E": subdomain.solver.electric, "B": subdomain.solver.magnetic}
    if wanted - totals.keys():
        totals |= {"rho": np.zeros_like(subdomain.solver.volume), "J": np.zeros_like(totals["E"])}
        for index, species in enumerate(subdomain.case.species):
            own = _of_species(species, subdomain.moments(index, every=True))
            totals["rho"] += species.charge * own["density"]
            totals["J"] += own["current"]
            for quantity in sorted(wanted & own.keys()):
                yield Record(f"{species.name}_{quantity}", quantity, own[quantity])
    yield from (Record(name, name, values) for name, values in totals.items() if name in wanted)


def snapshot(subdomain: PicSubdomain, with_particles: bool) -> Dataset:
    case, box, scales = subdomain.case, subdomain.box, Scales(subdomain.case.units)
    dimensions, dt = case.grid.dimensions, case.time.step
    dtype = np.float32 if case.output.precision == "single" else np.float64
    arrays, chunks = [], []
    for name, quantity, values in _records(subdomain):
        nodes = quantity != "B"
        position = 0.0 if nodes else 0.5
        extents = box.extents(nodes=nodes)
        axes = {
            AXES[axis]: (np.arange(extents[axis].total) + position) * case.grid.spacing[axis]
            for axis in reversed(range(dimensions))
        }
        # Positions are half a step ahead of the velocities and the fields.
        ahead = dt / 2 if quantity in ("rho", "density") else 0.0
        details = dtype, DESCRIPTIONS[quantity], scales.meshes[quantity], ahead, position
        for suffix, block in zip(COMPONENTS[len(values)], box.owned(values, nodes), strict=True):
            arrays.append(Array(name + suffix, axes, *details))
            resolved = block[(0,) * (3 - dimensions)]
            chunks.append(Chunk(name + suffix, box.offset()[-dimensions:], resolved))

    chosen = range(len(case.species)) if with_particles else ()
    particles = [ParticleRecords(subdomain, index, scales, dtype) for index in chosen]
    periodic = {axis: not wall for axis, wall in zip(AXES, box.walls, strict=True)}
    return Dataset(
        arrays + [array for records in particles for array in records.arrays],
        itertools.chain(chunks, *(records.chunks() for records in particles)),
        attributes={"cuts": box.cuts, "periodic": periodic},
        constants=[constant for records in particles for constant in records.constants],
        dt=dt,
        time_unit=scales.time,
        length_unit=scales.length.si,
    )
