"""What a case will cost, found without allocating it."""

import math
from collections.abc import Iterator, Mapping
from functools import partial

from alfven.models.cost import Counts, Estimate, Resources
from alfven.models.pic.checks import Checks
from alfven.models.pic.cost.work import moment_components, particle_bytes, smoothing_passes, work
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup.decomposition import box_of, choose_layout
from alfven.native import core
from alfven.parallel.messages import Messages, forecast
from alfven.parallel.subdomain import even_cuts

FALL_IN_A_CYCLE = 1e-6
"""The fall of the residual after which GMRES restarts, as in cpp/solvers/gmres.cpp."""


def _expected_solve(case: PicCase) -> Counts:
    """The expected iterations and cycles of GMRES, fitted to the examples."""
    decades = -math.log10(max(case.solver.tolerance, 1e-15))
    iterations = decades * 1.5
    cycles = max(decades / -math.log10(FALL_IN_A_CYCLE), iterations / case.solver.restart)
    return {"iterations": round(iterations), "cycles": math.ceil(cycles - 1e-9)}


def estimate(case: PicCase, resources: Resources) -> Estimate:
    grid, checks, (ranks, _, lanes) = case.grid, Checks(case), resources
    dimensions, cells, dt = grid.dimensions, math.prod(grid.cells), case.time.step
    layout, counts = choose_layout(case, ranks), _expected_solve(case)
    per_cell = sum(checks.per_cell)
    particles = round(cells * per_cell)

    # Half a block of each chain is empty, and a tenth of the particles may be between tiles.
    row = particle_bytes(case)
    slots = particles + cells * sum(checks.occupied) * lanes / 2
    fields = moment_components(case) + 70 + 3 * math.ceil(counts["iterations"] / counts["cycles"])
    fields += 36 + 22 * len(case.species)  # the cells' lists, and a snapshot's moments
    fields += 45  # what the peak of a run with output has beyond these, measured in 2-D
    box = box_of(case, layout)
    stored = (box[0] + 2 + lanes) * math.prod(n + 2 for n in box[1:dimensions])
    memory = slots * (row + 16 / lanes) + 0.1 * particles * row + 8 * fields * stored * ranks

    light = dt / min(grid.spacing[:dimensions])
    facts = {
        "grid": " x ".join(map(str, grid.cells[:dimensions])) + " cells",
        "cell": " x ".join(f"{step:.4g}" for step in grid.spacing[:dimensions]) + " d_i",
        "particles per cell": f"{per_cell:.4g}",
        "step": f"{dt:.4g}; nothing limits it for stability",
        "c dt / dx": f"{light:.3g}",
        "omega_p dt": f"up to {checks.plasma_frequency * dt:.3g}",
        "omega_c dt": f"up to {checks.gyrofrequency * dt:.3g}",
        "v dt / dx": f"up to {checks.crossing:.3g}; accuracy needs about 1 or less",
    }
    return Estimate(
        unit="particle" if case.species else "cell",
        units=particles if case.species else cells,
        memory_bytes=round(memory),
        steps=case.time.steps,
        layout=layout,
        work=partial(work, case, checks, box, lanes),
        messages=partial(_messages, case, layout, checks),
        counts=counts,
        facts=facts,
        warnings=list(checks.warnings()),
    )


def _messages(
    case: PicCase, layout: Mapping[str, int], checks: Checks, counts: Counts
) -> Iterator[Messages]:
    """Before balancing has moved the cuts."""
    step = core.pic.step_pattern(
        dimensions=case.grid.dimensions,
        cuts=even_cuts(case.grid.cells, list(layout.values())),
        periodic=[face.fields == "periodic" for face in case.faces[::2]],
        moments=moment_components(case),
        potentials=len(case.species) * (case.gauss.strength > 0),
        record_bytes=particle_bytes(case) + 8,
        per_cell=checks.per_cell,
        fluxes=checks.fluxes,
        iterations=counts["iterations"],
        cycles=counts["cycles"],
    )
    fills = _field_fills(case, checks, counts["iterations"] + counts["cycles"])
    return forecast(step, {"field halo": fills})


def _field_fills(case: PicCase, checks: Checks, products: float) -> float:
    """Each product with the operator is preconditioned, and the right side is one more."""
    external, passes = case.fields.external, smoothing_passes(case)
    imposed = (external.ex, external.ey, external.ez) != (0, 0, 0)
    driven = imposed or any(face.fields in ("open", "inflow") for face in case.faces)
    solve = imposed + (products + 1) * (1 + 2 * passes) + products * checks.sweeps + 1 + passes
    return solve + driven * (1 + passes) + 4 + case.solver.centred_b * passes
