"""What a case will cost, found without allocating it."""

import math

from alfven.models.pic.case import PicCase
from alfven.models.pic.layout import box_of, choose_layout, face_cells
from alfven.models.pic.survey import Survey
from alfven.models.protocol import Estimate, Message
from alfven.native import core

# For a step on one core with vectors of eight, by dimension; see docs/performance.md.
PARTICLE_SECONDS = {1: 12e-9, 2: 17e-9, 3: 38e-9}
CELL_SECONDS = {1: 0.6e-6, 2: 1.2e-6, 3: 4e-6}

USUAL_ITERATIONS = 20


def estimate(case: PicCase, ranks: int) -> Estimate:
    grid, lanes, survey = case.grid, core.build_info()["vector_width"], Survey(case)
    dimensions, cells, dt = grid.dimensions, math.prod(grid.cells), case.time.step
    layout = choose_layout(case, ranks)
    filled = list(zip(survey.occupied, case.species, strict=True))
    if any(face.particles == "injecting" for face in case.faces):
        filled = [(1.0, species) for species in case.species]
    particles = round(cells * sum(share * species.count for share, species in filled))

    # Half a block of each chain is empty, and a tenth of the particles may be between tiles.
    row = 8 * (dimensions + 4 + case.ids)
    slots = particles + cells * sum(share * lanes / 2 for share, _ in filled)
    moments = 9 * 2**dimensions + 3 + len(case.species)
    fields = moments + 70 + 3 * min(case.solver.restart, USUAL_ITERATIONS)
    fields += 36 + 22 * len(case.species)  # the cells' lists, and a snapshot's moments
    box = box_of(case, layout)
    stored = (box[0] + 2 + lanes) * math.prod(n + 2 for n in box[1:dimensions])
    memory = slots * (row + 16 / lanes) + 0.1 * particles * row + 8 * fields * stored * ranks

    per_cell = particles / cells
    messages = [
        message
        for axis, face in face_cells(case, layout).items()
        for message in (
            Message(f"moments, {axis}", 3, 8 * moments * face),
            Message(f"fields, {axis}", 4 * USUAL_ITERATIONS, 24 * face),
            Message(
                f"particles, {axis}", 2, round(0.4 * survey.crossing * per_cell * face * (row + 8))
            ),
        )
    ]
    light = dt / min(grid.spacing[:dimensions])
    facts = {
        "grid": " x ".join(map(str, grid.cells[:dimensions])) + " cells",
        "cell": " x ".join(f"{step:.4g}" for step in grid.spacing[:dimensions]) + " d_i",
        "particles per cell": f"{per_cell:.4g}",
        "step": f"{dt:.4g}; nothing limits it for stability",
        "c dt / dx": f"{light:.3g}",
        "omega_p dt": f"up to {survey.plasma_frequency * dt:.3g}",
        "omega_c dt": f"up to {survey.gyrofrequency * dt:.3g}",
        "v dt / dx": f"up to {survey.crossing:.3g}; accuracy needs about 1 or less",
    }
    seconds = particles * PARTICLE_SECONDS[dimensions]
    seconds += cells * CELL_SECONDS[dimensions] * max(light, 1)
    return Estimate(
        unit="particle" if case.species else "cell",
        units=particles if case.species else cells,
        memory_bytes=round(memory),
        steps=case.time.steps,
        core_seconds_per_step=seconds * (8 / lanes) ** 0.5,
        layout=layout,
        messages=messages,
        facts=facts,
        warnings=list(survey.warnings()),
    )
