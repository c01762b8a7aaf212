"""Where rows and columns lie. Each spacing samples one smooth map, whatever the counts."""

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.setup.geometry.domain import Domain
from alfven.models.edge.setup.geometry.separatrix import SAME_LEVEL, USUAL_LEG
from alfven.models.edge.setup.mesh import stretched
from alfven.models.edge.setup.topology import Topology
from alfven.numerics.polygon import arc_of

USUAL_ROWS, USUAL_COLUMNS = 8, 24
"""The default counts on one side of the separatrix and in a leg, for which the maps are made."""
SAMPLES = 4096
GROWTH, LEAST_END = 0.3, 0.15
"""From an X-point, cells grow by this share each, and start at this share of the mean or more."""


def topology_of(domain: Domain, nx: int, ny: int) -> Topology:
    nulls, inner = domain.separatrix.nulls, ny // 2
    if not nulls:
        return Topology((nx,), inner, inner)
    rows, between, far = ny - inner, 0, 0
    if len(nulls) == 2 and nulls[1].level > 1 + SAME_LEVEL:
        between = int(np.clip(round(_place(domain, nulls[1].level) * rows), 1, rows - 1))
    if domain.landed < domain.wall:
        far = rows - max(min(round(_place(domain, domain.landed) * rows), rows - 1), between + 1)
    if len(nulls) == 1:
        return Topology((nx // 4, nx - 2 * (nx // 4), nx // 4), inner, inner, far)
    leg = nx // 6
    side = (nx - 4 * leg) // 2
    return Topology((leg, side, leg, leg, nx - 4 * leg - side, leg), inner, inner + between, far)


def _offsets(domain: Domain, width: float, places: Floats) -> Floats:
    """Distances in psi_n from the separatrix, for places from 0 to 1. They grow geometrically,
    from a row that is as wide on both sides."""
    from scipy.optimize import brentq

    if domain.plain:
        return np.asarray(width * places * (0.35 + 0.65 * places))
    narrowest = min(1 - domain.core, (domain.wall - 1) / 1.5) / USUAL_ROWS
    first = min(domain.separatrix.finest_row, narrowest)
    if domain.private:
        first = min(first, max((1 - domain.private[0]) / USUAL_ROWS, first / 2))
    if first * USUAL_ROWS >= abs(width) * (1 - 1e-6):
        return width * places
    rate = brentq(lambda k: abs(width) * np.expm1(k / USUAL_ROWS) / np.expm1(k) - first, 1e-9, 50)
    return np.asarray(width * np.expm1(rate * places) / np.expm1(rate))


def _place(domain: Domain, level: float) -> float:
    places = np.linspace(0, 1, 1001)
    offsets = _offsets(domain, domain.wall - 1, places)
    return float(np.interp(level - 1, offsets, places))


def inner_levels(domain: Domain, base: float, last: float, rows: int) -> Floats:
    """The surfaces from a separatrix to the core or to a private wall, without the first."""
    return base + _offsets(domain, last - base, np.linspace(0, 1, rows + 1)[1:])


def outer_levels(domain: Domain, rows: int, between: int, far: int) -> Floats:
    """Likewise to the wall, with the second separatrix after `between` rows, and the last `far` of
    them beyond the surfaces that land on the targets."""
    fixed = {0: 1.0} | ({between: domain.separatrix.nulls[1].level} if between else {})
    fixed |= {rows: domain.wall} | {rows - far: domain.landed}
    counts = sorted(fixed)
    places = np.interp(np.arange(rows + 1), counts, [_place(domain, fixed[n]) for n in counts])
    levels = 1 + _offsets(domain, domain.wall - 1, places)
    levels[counts] = [fixed[count] for count in counts]
    return levels[1:]


def _leg_stretch(domain: Domain, leg: int, stretch: float) -> float:
    """A short leg is stretched less, so that its last cell is no thinner than a usual leg's."""
    whole = domain.separatrix
    shortness = arc_of(whole.legs[leg])[-1] / (USUAL_LEG * whole.tracer.size)
    return max(stretch + min(float(np.log(shortness)), 0), 1e-3)


def _cell_at_null(domain: Domain, leg: int, stretch: float) -> float:
    """The length in m that the usual mesh would give to a leg's first cell."""
    share = stretched(USUAL_COLUMNS, _leg_stretch(domain, leg, stretch))[1]
    return float(share * arc_of(domain.separatrix.legs[leg])[-1])


def leg_shares(domain: Domain, leg: int, count: int, stretch: float) -> Floats:
    """From the X-point to the target. Beside a far shorter leg it starts with shorter cells."""
    if domain.plain:
        return stretched(count, stretch)
    shares = stretched(SAMPLES, _leg_stretch(domain, leg, stretch))
    first = 2 * _cell_at_null(domain, leg ^ 1, stretch) / arc_of(domain.separatrix.legs[leg])[-1]
    return _graded(shares, first + GROWTH * shares[1:], USUAL_COLUMNS, count)


def closed_shares(domain: Domain, index: int, count: int, stretch: float) -> Floats:
    """Along a closed part. Its end cells match the legs beside them, or shrink to a limiter."""
    whole, even = domain.separatrix, np.linspace(0, 1, count + 1)
    if domain.plain:
        return np.asarray(even - np.sin(2 * np.pi * even) / (4 * np.pi))
    if not whole.legs:
        rate = max(stretch / 4, 1e-6)
        half = np.expm1(rate * (1 - abs(2 * even - 1))) / np.expm1(rate) / 2
        return np.asarray(np.where(even < 0.5, half, 1 - half))
    usual, length = 2 * USUAL_COLUMNS // len(whole.closed), arc_of(whole.closed[index])[-1]
    first, last = (
        max(_cell_at_null(domain, leg, stretch) / length, LEAST_END / usual)
        for leg in whole.legs_beside[index]
    )
    shares = np.linspace(0, 1, SAMPLES + 1)
    longest = np.minimum(first + GROWTH * shares[1:], last + GROWTH * (1 - shares[:-1]))
    return _graded(shares, 0.9 * longest, usual, count)


def _graded(shares: Floats, longest: Floats, usual: int, count: int) -> Floats:
    """`count` cells, spaced like the fine `shares`, but where `usual` cells would be longer than
    `longest`. The others grow to make up for those."""
    density = usual / SAMPLES
    for _ in range(20):
        counts = np.append(0, np.cumsum(np.maximum(np.diff(shares) / longest, density)))
        density *= usual / counts[-1]
    return np.asarray(np.interp(np.linspace(0, 1, count + 1), counts / counts[-1], shares))
