"""What a case will cost, found without allocating it."""

import math

from alfven.models.cost import Estimate, Resources
from alfven.models.drift_kinetic.checks.limits import recurrence, refuse_what_cannot_run, warnings
from alfven.models.drift_kinetic.cost.work import work
from alfven.models.drift_kinetic.keys import DriftKineticCase
from alfven.models.drift_kinetic.setup.mesh import Mesh
from alfven.native import core
from alfven.parallel.grid import possible_layouts
from alfven.parallel.messages import forecast

FIELD_VOLUMES = 10
"""Arrays in space that every rank holds, with those that a history row needs for a moment."""


def estimate(case: DriftKineticCase, resources: Resources) -> Estimate:
    mesh, (ranks, threads, lanes) = Mesh(case), resources
    split = case.numerics.scheme == "split"
    most = min(mesh.nv, mesh.nz) if split else mesh.nv
    (layout,) = possible_layouts(ranks, {"v": most}, case.parallel.ranks)
    refuse_what_cannot_run(mesh)

    def line(points: int) -> int:
        return 8 * lanes * math.ceil(points / lanes)

    plane, rows = line(mesh.nr) * mesh.ntheta, math.ceil(mesh.nv / ranks)
    memory = plane * mesh.nz * (rows + FIELD_VOLUMES)
    if split:
        columns = math.ceil(mesh.nz / ranks)
        memory += plane * (columns * (mesh.nv - rows + 9) + mesh.nv + lanes * threads)
    else:
        padded = line(mesh.nr + 2) * (mesh.ntheta + 3)
        memory += padded * (mesh.nz + 3) * (min(rows + 4, mesh.nv + 2) + 3)

    points = math.prod(mesh.shape.values())
    facts = {
        "grid": " x ".join(f"{count} {axis}" for axis, count in reversed(mesh.shape.items())),
        "scheme": case.numerics.scheme + ", field-aligned" * case.aligned,
        "step": f"{case.time.step:g}",
        "recurrence": f"t = {recurrence(case):.4g}" if case.parallel_mode_number else "none",
    }
    return Estimate(
        unit="point",
        units=points,
        memory_bytes=ranks * memory,
        steps=case.time.steps,
        layout=layout,
        work=lambda _: work(mesh, ranks, lanes),
        messages=lambda _: forecast(
            core.drift_kinetic.step_pattern(
                mesh.nr, mesh.ntheta, mesh.nz, mesh.nv, split, ranks, lanes
            )
        ),
        facts=facts,
        warnings=list(warnings(mesh)),
    )
