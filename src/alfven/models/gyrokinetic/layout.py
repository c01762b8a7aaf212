"""The decomposition over ranks: what each costs, and which to take."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from alfven.models.gyrokinetic.grids import Grids
from alfven.models.gyrokinetic.tube import Share, mu_ghosts, z_ghosts
from alfven.models.protocol import Message
from alfven.parallel.grid import Extent, possible_layouts
from alfven.parallel.mapping import machine_shape

STAGES = 4
COMPLEX = 16
IMBALANCE = 1.15
"""A layout is passed over if its busiest rank has this much more work than in the most even."""


def share_of(grids: Grids, layout: Mapping[str, int], place: Mapping[str, int]) -> Share:
    def extent(axis: str, along: str, ghosts: int = 0) -> Extent:
        return Extent.share(grids.shape[along], layout[axis], place[axis], ghosts)

    return Share(
        ky=extent("xy", "ky"),
        z=extent("z", "z", z_ghosts(grids.case)),
        v=extent("v", "v"),
        mu=extent("mu", "mu", mu_ghosts(grids.case)),
        species=extent("species", "species"),
    )


@dataclass(frozen=True)
class Load:
    """Of the busiest rank."""

    points: int
    """With the lanes that fill up the last vector of each row."""
    memory_bytes: int
    scratch_bytes: int
    """For each thread."""
    messages: list[Message]

    @property
    def traffic(self) -> int:
        return sum(message.number * message.size for message in self.messages)


def load(grids: Grids, layout: Mapping[str, int], lanes: int) -> Load:
    case = grids.case
    share = share_of(grids, layout, {axis: count - 1 for axis, count in layout.items()})
    ky, z, mu, species = share.ky.count, share.z.count, share.mu.count, share.species.count
    modes, row = ky * case.grid.nkx, math.ceil(share.v.count / lanes) * lanes
    plane, planes = modes * row * COMPLEX, species * z * mu
    stored_planes = species * (z + 2 * share.z.ghosts) * (mu + 2 * share.mu.ghosts)
    per_group = lanes // (2 if case.plasma.beta else 1) if case.nonlinear else mu
    groups = math.ceil(mu / per_group)
    solvers = 1 if case.nonlinear else ky
    slices = species * min(z, 8)

    messages: list[Message] = []

    def send(name: str, number: int, total_bytes: float) -> None:
        if total_bytes:
            messages.append(Message(name, STAGES * number, math.ceil(total_bytes / number)))

    sweeps = 2 if case.numerics.z_filter else 1
    mu_sides, v_sides = (min(2, layout[axis] - 1) * sweeps for axis in ("mu", "v"))
    z_bytes = 2 * share.z.ghosts * species * mu * plane
    send("z halo", 2 * sweeps * solvers * species * groups, sweeps * z_bytes)
    send("mu halo", mu_sides * solvers * slices, mu_sides * share.mu.ghosts * species * z * plane)
    send("v halo", v_sides * solvers * slices, v_sides * 2 * planes * modes * COMPLEX)
    buffers = 2 * sum(message.number * message.size for message in messages) // (STAGES * sweeps)
    send("field halo", 2 * solvers, 2 * share.z.ghosts * modes * 2 * COMPLEX)
    summed = layout["v"] * layout["mu"] * layout["species"]
    send("field sum", solvers, 2 * (1 - 1 / summed) * z * modes * 2 * COMPLEX)

    scratch = 0
    if case.nonlinear:
        vectors = math.ceil(mu / groups) * row // lanes
        line, others = grids.x_points * lanes * COMPLEX, layout["xy"] - 1
        scratch = plane
        if others:
            transposed, away = ky * line * (3 * vectors + 2), others / layout["xy"]
            tasks = species * z * groups
            send("transpose", 2 * others * tasks, tasks * transposed * away)
            buffers += int(2 * (1 + away) * transposed)
        else:
            scratch += line * (2 * ky + grids.y_points)

    # Two copies of h and the Runge-Kutta register; J0 and the moments; tables over z and k.
    small = stored_planes * modes * (48 + 64 * bool(v_sides)) + z * modes * 200
    memory = 3 * stored_planes * plane + small + stored_planes * solvers * 150 + buffers
    return Load(planes * modes * row, memory, scratch, messages)


def choose_layout(grids: Grids, ranks: int, lanes: int) -> dict[str, int]:
    """The case's own, or else the one with least traffic among those that share the work evenly."""
    case, shape = grids.case, grids.shape
    most = {
        "xy": min(shape["ky"], grids.x_points // 2) if case.nonlinear else shape["ky"],
        "z": shape["z"] // z_ghosts(case),
        "v": shape["v"] // 2,
        "mu": shape["mu"] // max(mu_ghosts(case), 1),
        "species": shape["species"],
    }
    layouts = possible_layouts(ranks, most, case.parallel.ranks)
    if case.parallel.torus:
        machine_shape(ranks, case.parallel.torus)
    loads = [load(grids, layout, lanes) for layout in layouts]
    limit = IMBALANCE * min(cost.points for cost in loads)
    even = [i for i, cost in enumerate(loads) if cost.points <= limit]
    return layouts[min(even, key=lambda i: (loads[i].traffic, loads[i].points))]
