"""Polylines and polygons in the poloidal plane, as [point, axis]. A polygon repeats no point."""

import numpy as np

from alfven.array_types import Flags, Floats, Indices


def cross(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def norm(vectors: Floats) -> Floats:
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))


def closed(polygon: Floats) -> Floats:
    return np.vstack([polygon, polygon[:1]])


def arc_of(line: Floats) -> Floats:
    """The length along a polyline at each of its points."""
    return np.append(0, np.cumsum(norm(np.diff(line, axis=0))))


def at_arc(line: Floats, lengths: Floats) -> Floats:
    arc = arc_of(line)
    return np.column_stack([np.interp(lengths, arc, axis) for axis in line.T])


def up_to(line: Floats, length: float) -> Floats:
    return np.vstack([line[arc_of(line) < length * (1 - 1e-9)], at_arc(line, np.array([length]))])


def nearest(line: Floats, points: Floats) -> tuple[Floats, Floats]:
    """The length along a polyline to where it is nearest to each point, and the distance there."""
    edges, offsets = np.diff(line, axis=0), points[:, None] - line[:-1]
    lengths = norm(edges)
    along = offsets[..., 0] * edges[:, 0] + offsets[..., 1] * edges[:, 1]
    shares = np.clip(along / np.maximum(lengths**2, 1e-300), 0, 1)
    distances = norm(offsets - shares[..., None] * edges)
    each, best = np.arange(len(points)), distances.argmin(axis=1)
    return arc_of(line)[best] + shares[each, best] * lengths[best], distances[each, best]


def nearest_edges(polygon: Floats, points: Floats) -> Floats:
    """The edge that is nearest to each point, as a vector."""
    ring = closed(polygon)
    edges = np.searchsorted(arc_of(ring)[1:-1], nearest(ring, points)[0])
    return np.asarray(np.diff(ring, axis=0)[edges])


def encloses(polygon: Floats, points: Floats) -> Flags:
    """Whether each point is inside, by the parity of the edges to its right."""
    a, b = polygon - points[:, None], np.roll(polygon, -1, axis=0) - points[:, None]
    straddles = (a[..., 1] > 0) != (b[..., 1] > 0)
    return np.asarray((straddles & ((cross(a, b) > 0) == (b[..., 1] > 0))).sum(axis=1) % 2 == 1)


def reach(polygon: Floats, origins: Floats, directions: Floats, least: float = 0.0) -> Floats:
    """How far each ray gets along its unit vector, past any edge that it meets within `least`."""
    offsets = polygon - origins[:, None]
    ahead, aside = (offsets * directions[:, None]).sum(axis=2), cross(directions[:, None], offsets)
    next_ahead, next_aside = np.roll(ahead, -1, axis=1), np.roll(aside, -1, axis=1)
    span = np.where((aside > 0) != (next_aside > 0), next_aside - aside, np.inf)
    distances = (ahead * next_aside - aside * next_ahead) / span
    return np.asarray(np.where(distances > least, distances, np.inf).min(axis=1))


def subdivided(line: Floats, longest: float) -> Floats:
    """The same polyline, with no edge longer than `longest`."""
    counts = np.ceil(norm(np.diff(line, axis=0)) / longest).astype(int)
    pieces = map(np.linspace, line[:-1], line[1:], counts + 1)
    return np.vstack([*(piece[:-1] for piece in pieces), line[-1:]])


def crossings(first: Floats, second: Floats) -> tuple[Indices, Indices, Floats]:
    """The pairs that cross, of two sets of segments [segment, end, axis], and the share of the
    first segment at which they do."""
    from scipy.spatial import KDTree

    reach = sum(norm(one[:, 1] - one[:, 0]).max() for one in (first, second)) / 2
    trees = [KDTree(one.mean(axis=1), balanced_tree=False) for one in (first, second)]
    pairs = trees[0].sparse_distance_matrix(trees[1], reach, output_type="ndarray")
    a, b = first[pairs["i"]], second[pairs["j"]]
    along_a, along_b, apart = a[:, 1] - a[:, 0], b[:, 1] - b[:, 0], b[:, 0] - a[:, 0]
    with np.errstate(all="ignore"):
        shares = np.array([cross(apart, along_b), cross(apart, along_a)]) / cross(along_a, along_b)
    met = (abs(shares - 0.5) <= 0.5 + 1e-12).all(axis=0)
    met &= abs(cross(along_a, along_b)) > 1e-9 * norm(along_a) * norm(along_b)  # not in one line
    return pairs["i"][met], pairs["j"][met], shares[0, met]


def segments(line: Floats) -> Floats:
    return np.stack([line[:-1], line[1:]], axis=1)


def self_crossings(polygon: Floats) -> Indices:
    """The pairs of edges that cross or touch and are not neighbours, as [pair, 2]."""
    edges = segments(closed(polygon))
    first, second, _ = crossings(edges, edges)
    apart = (second - first > 1) & (second - first < len(polygon) - 1)
    return np.column_stack([first, second])[apart]
