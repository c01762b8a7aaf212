"""A row of the history."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.pic.keys.case import Mode
from alfven.models.pic.setup.sampling import mean_of_corners
from alfven.models.pic.setup.subdomain import PicSubdomain
from alfven.parallel.subdomain import AXES

ENERGY_SOURCES = (
    "energy_theta",
    "energy_solver",
    "energy_external",
    "energy_face_fields",
    "energy_face_particles",
)
LEDGER = (*ENERGY_SOURCES, "charge_faces")
"""The entries of the ledger, in the order of cpp/models/pic/setup.hpp."""
MOMENTUM = tuple(f"momentum_{axis}" for axis in AXES)


def scalars(subdomain: PicSubdomain) -> dict[str, float]:
    case, comm, progress = subdomain.case, subdomain.comm, subdomain.solver.progress
    charge, kinetic, momentum = subdomain.particle_sums()
    electric = subdomain.total(subdomain.solver.electric**2) / (8 * np.pi)
    magnetic = np.sum(subdomain.state("magnetic") ** 2, axis=(1, 2, 3))
    magnetic *= np.prod(case.grid.spacing) / (8 * np.pi)
    own = [
        *electric,
        *magnetic,
        *kinetic,
        np.sum(subdomain.gauss_residual(charge) ** 2) / np.prod(case.grid.cells),
        subdomain.total(charge),
        sum(subdomain.counts(index).sum() for index in range(len(case.species))),
    ]
    *energies, squared_error, total_charge, particles = comm.allreduce(np.array(own))
    momentum = comm.allreduce(momentum + _field_momentum(subdomain))
    names = [f"energy_{field}{axis}" for field in "eb" for axis in AXES]
    names += [f"energy_kinetic_{index}" for index in range(len(kinetic))]
    row = {
        **dict(zip(names, energies, strict=True)),
        "energy_total": sum(energies),
        **dict(zip(MOMENTUM, momentum, strict=True)),
        "gauss_error": np.sqrt(squared_error),
        "charge_total": total_charge,
        **dict(zip(LEDGER, progress.ledger, strict=True)),
        "particles": particles,
        "solver_iterations": progress.iterations,
        "solver_steps_at_rounding": progress.steps_at_rounding,
    }
    for index, y in enumerate(case.diagnostics.sheets):
        row[f"flux_{index}"] = _flux(subdomain, y)
    if mode := case.diagnostics.mode:
        row["mode_amplitude"] = _amplitude(subdomain, mode)
    return {name: float(value) for name, value in row.items()}


def _field_momentum(subdomain: PicSubdomain) -> Floats:
    """The integral of E x B / 4 pi over this rank's cells."""
    grid = subdomain.case.grid
    electric = mean_of_corners(subdomain.solver.electric, grid.dimensions)
    density = np.cross(electric, subdomain.state("magnetic"), axis=0) / (4 * np.pi)
    momentum: Floats = density.sum(axis=(1, 2, 3)) * np.prod(grid.spacing)
    return momentum


def _flux(subdomain: PicSubdomain, y: float) -> float:
    """The range of the flux function along a line of constant y, from By averaged over z."""
    grid, (along_x, along_y, _) = subdomain.case.grid, subdomain.box.extents()
    below, beyond = divmod(y / grid.spacing[1] - 0.5, 1)
    rows = int(below) + np.arange(2)
    rows = np.clip(rows, 0, grid.ny - 1) if subdomain.box.walls[1] else rows % grid.ny
    weights = np.bincount(rows, [1 - beyond, beyond], grid.ny)[along_y.owned]
    line = np.zeros(grid.nx)
    line[along_x.owned] = np.einsum("zyx,y->x", subdomain.state("magnetic")[1], weights) / grid.nz
    line = subdomain.comm.allreduce(line)
    return float(np.ptp(np.cumsum(line - line.mean()))) * grid.spacing[0]


def _amplitude(subdomain: PicSubdomain, mode: Mode) -> float:
    """The amplitude a of the wave a cos(k x + phase), or of a uniform field."""
    values: Floats = subdomain.state("electric" if mode.field[0] == "e" else "magnetic")
    coefficient = subdomain.box.owned(values[AXES.index(mode.field[1])]).astype(complex)
    for cells, number in zip(subdomain.box.extents(), [*mode.number, 0, 0], strict=False):
        phase = 2 * np.pi * number * cells.with_ghosts / cells.total
        coefficient = coefficient @ np.exp(-1j * phase) / cells.total
    return float(abs(subdomain.comm.allreduce(coefficient))) * (2 if any(mode.number) else 1)
