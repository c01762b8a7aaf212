"""The decomposition over ranks: what each costs, and which to take."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.coulomb import levels
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.tube import (
    Share,
    keeping_permittivity,
    mu_ghosts,
    skips_axis,
    z_ghosts,
)
from alfven.native import core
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


def busiest_share(grids: Grids, layout: Mapping[str, int]) -> Share:
    return share_of(grids, layout, {axis: count - 1 for axis, count in layout.items()})


def collision_share(share: Share, layout: Mapping[str, int], place: Mapping[str, int]) -> Share:
    """The points on which a rank does the Coulomb collisions, with all velocities and species."""
    from alfven.native import core  # Figures are drawn without it.

    if share.is_whole_in_velocity:
        return share
    parts = layout["v"] * layout["mu"] * layout["species"]
    part = place["v"] + layout["v"] * (place["mu"] + layout["mu"] * place["species"])
    z, ky = core.gyrokinetic.collision_share(share.z.count, share.ky.count, parts, part)
    return Share(
        z=Extent(share.z.total, share.z.first + z[0], z[1]),
        ky=Extent(share.ky.total, share.ky.first + ky[0], ky[1]),
        v=Extent(share.v.total, 0, share.v.total),
        mu=Extent(share.mu.total, 0, share.mu.total),
        species=Extent(share.species.total, 0, share.species.total),
    )


def busiest_collision_rows(grids: Grids, layout: Mapping[str, int]) -> int:
    """The rows of all v on which the busiest rank does the collisions, for one solver."""
    share = busiest_share(grids, layout)
    if not grids.case.nonlinear:
        share = replace(share, ky=replace(share.ky, count=1))
    share = collision_share(share, layout, {axis: count - 1 for axis, count in layout.items()})
    return share.ky.count * share.z.count * share.mu.count * share.species.count * len(grids.kx)


def in_a_vector(case: GyrokineticCase, lanes: int) -> int:
    """The velocities in a vector of so many doubles, during a step."""
    return lanes * (1 + case.single_precision)


def planes_in_a_group(case: GyrokineticCase, lanes: int) -> int | None:
    """The most planes whose potentials share a vector in the bracket; None in a linear run."""
    return in_a_vector(case, lanes) // (2 if case.plasma.beta else 1) if case.nonlinear else None


def advanced_mu(case: GyrokineticCase, share: Share) -> int:
    return share.mu.count - (skips_axis(case) and share.mu.first == 0)


@dataclass(frozen=True)
class Load:
    """The work, memory and traffic of the busiest rank."""

    points: int
    """Grid points, with the lanes that fill up the last vector of each row."""
    memory_bytes: int
    scratch_bytes: int
    """Work space of each thread."""
    traffic: float
    """Bytes that the rank sends in a stage."""


def load(grids: Grids, layout: Mapping[str, int], lanes: int) -> Load:
    case, share = grids.case, busiest_share(grids, layout)
    ky, z, mu, species = share.ky.count, share.z.count, share.mu.count, share.species.count
    modes, vector = ky * case.grid.nkx, lanes * COMPLEX
    packs = math.ceil(share.v.count / in_a_vector(case, lanes))
    plane, planes = modes * packs * vector, species * z * mu
    in_doubles = modes * math.ceil(share.v.count / lanes) * vector
    stored_planes = species * (z + 2 * share.z.ghosts) * (mu + 2 * share.mu.ghosts)

    mu_sides, v_sides = (min(2, layout[axis] - 1) for axis in ("mu", "v"))
    halos = species * plane * (2 * share.z.ghosts * mu + mu_sides * share.mu.ghosts * z)
    halos += v_sides * 2 * planes * modes * COMPLEX
    summed = layout["v"] * layout["mu"] * layout["species"]
    traffic: float = halos * (1 + case.numerics.z_filter)
    traffic += (2 * share.z.ghosts + 2 * (1 - 1 / summed) * z) * modes * 2 * COMPLEX

    # The diagnostics have their own halos if they differ in precision.
    buffers, scratch = 2 * halos * (1 + case.single_precision * in_doubles / plane), 0
    if most := planes_in_a_group(case, lanes):
        groups = math.ceil(advanced_mu(case, share) / most)
        vectors = math.ceil(advanced_mu(case, share) / groups) * packs
        line, away = grids.x_points * vector, 1 - 1 / layout["xy"]
        swaps = not away or core.gyrokinetic.swaps_planes(species * z * groups, layout["xy"])
        scratch = swaps * line * (3 * len(grids.ky) + grids.y_points)
        moved = modes * vector * (2 * vectors + 1) if swaps else ky * line * (3 * vectors + 2)
        traffic += species * z * groups * moved * away
        guests = 3 * layout["xy"] * modes * vector * (away * vectors + 2)
        buffers += (guests if swaps else 2 * (1 + away) * moved) * bool(away)

    # Two copies of h and the Runge-Kutta register; J0 and the moments; tables over z and k.
    solvers = 1 if case.nonlinear else ky
    small = (
        stored_planes
        * modes
        * (
            48
            - 16 * case.single_precision
            + 8 * case.compressible
            + 64 * bool(v_sides)
            + 24 * bool(keeping_permittivity(case))
        )
        + z * modes * 200
    )
    memory = 3 * stored_planes * plane + small + stored_planes * solvers * 150 + buffers
    if case.coulomb:
        count, whole_row = len(case.species), math.ceil(case.grid.nv / lanes) * lanes
        pairs = count * (count if case.collisions.operator == "sugama" else 1)
        block, rows = case.grid.nmu * whole_row, solvers * busiest_collision_rows(grids, layout)
        # The diffusion tensors, which Python holds too for a while; J1.
        tabulated = min(len(set(levels(grids))), z)
        memory += 3 * tabulated * block * (32 * count + 16 * pairs) + 16 * rows
        scratch += block * (144 + 24 * (pairs + 2 * count))
        if summed > 1:  # h transposed, and the messages out and in
            memory += rows * (whole_row + case.grid.nv) * COMPLEX + planes * in_doubles
            traffic += (
                2 * case.collisions_in_a_step * planes * in_doubles * (1 - 1 / summed) / STAGES
            )
    return Load(planes * modes * packs * in_a_vector(case, lanes), int(memory), scratch, traffic)


def choose_layout(grids: Grids, ranks: int, lanes: int) -> dict[str, int]:
    """The case's layout, or the one with least traffic among those that share work evenly."""
    case, shape = grids.case, grids.shape
    most = {
        "xy": min(shape["ky"], grids.x_points // 2) if case.nonlinear else shape["ky"],
        "z": shape["z"] // z_ghosts(case),
        "v": 1 if case.single_precision else shape["v"] // 2,
        "mu": shape["mu"] // max(mu_ghosts(case), 1 + skips_axis(case)),
        "species": shape["species"],
    }
    layouts = possible_layouts(ranks, most, case.parallel.ranks)
    if case.parallel.torus:
        machine_shape(ranks, case.parallel.torus)
    loads = [load(grids, layout, lanes) for layout in layouts]
    limit = IMBALANCE * min(cost.points for cost in loads)
    even = [i for i, cost in enumerate(loads) if cost.points <= limit]
    return layouts[min(even, key=lambda i: (loads[i].traffic, loads[i].points))]
