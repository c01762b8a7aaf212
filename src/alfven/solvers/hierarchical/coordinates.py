"""Where the unknowns lie, for the clustering: given, read from a file, or from the graph."""

import io
import os
import re
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from alfven.array_types import Floats
from alfven.case.text import decode
from alfven.errors import InputError
from alfven.solvers.entries import Csr, as_numbers
from alfven.solvers.files import market, numpy_files

Coordinates = ArrayLike | str | os.PathLike[str] | None

AXES = 4
"""The core's number of coordinates. A mesh periodic in two directions needs four to embed."""
LANDMARKS = 16


def locate(matrix: Csr, given: Coordinates, nmin: int) -> Floats:
    if given is None:
        return _from_graph(matrix, nmin)
    if not isinstance(given, str | os.PathLike):
        return _checked(given, matrix.shape[0])
    try:
        return _checked(_read(Path(given)), matrix.shape[0])
    except InputError as error:
        raise InputError(f"{given}: {error.problem}", "coordinates") from None


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            head = file.read(64)
            file.seek(0)
            if numpy_files.recognises(head):
                return numpy_files.read(file, head)
            if b"matrixmarket" in head.lower():
                return market.read(file, plain=False)
            text = decode(file.read()).replace(",", " ")
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}") from None
    first = re.search(r"^[^\S\n]*[^\s#%][^#%\n]*", text, re.MULTILINE)
    try:
        return market.read_numbers(
            io.StringIO(text), 0, len(first[0].split()) if first else 1, None
        )
    except InputError as error:
        raise InputError(f"is not a table of numbers: {error}") from None


def _checked(given: Any, size: int) -> Floats:
    table = as_numbers(given.toarray() if sparse.issparse(given) else given, "coordinates")
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or len(table) != size or not 1 <= table.shape[1] <= AXES:
        wanted = f"{size} rows, as the matrix has, of 1 to {AXES} numbers"
        raise InputError(f"must have {wanted}, but has the shape {table.shape}", "coordinates")
    if np.iscomplexobj(table) or not np.isfinite(table).all():
        raise InputError("must be real and finite", "coordinates")
    # A power of two keeps squares finite, and rounds nothing.
    table = np.ldexp(table, -np.frexp(abs(table).max())[1])
    return np.ascontiguousarray(np.pad(table, [(0, 0), (0, AXES - table.shape[1])]))


def _from_graph(matrix: Csr, nmin: int) -> Floats:
    """Coordinates from the matrix's graph. Its connected components are laid out side by side."""
    graph = _without_hubs(matrix)
    count, labels = connected_components(graph, connection="strong")
    sizes, order = np.bincount(labels), np.argsort(labels, kind="stable")
    points, ends = np.zeros((len(labels), AXES)), np.cumsum(sizes)
    graph = graph[order][:, order] if count > 1 else graph
    widths = np.ones(count)
    for part in np.flatnonzero(sizes > max(nmin, LANDMARKS)):
        own = slice(ends[part] - sizes[part], ends[part])
        places = _lay_out(graph[own, own] if count > 1 else graph)
        points[order[own], : places.shape[1]] = places - places.min(axis=0)
        widths[part] += np.ptp(places[:, 0])
    points[:, 0] += (np.cumsum(widths) - widths)[labels]
    return points


def _without_hubs(matrix: Csr) -> Csr:
    """The graph without nearly full rows, which would bring all unknowns within two steps."""
    lengths = np.diff(matrix.indptr)
    hubs = lengths > 10 * max(lengths.mean(), np.sqrt(len(lengths)) / 10)
    if not hubs.any():
        return matrix
    graph = matrix.copy()
    graph.data[np.repeat(hubs, lengths) | hubs[graph.indices]] = 0
    graph.eliminate_zeros()
    return graph


def _lay_out(graph: Csr) -> Floats:
    """Points whose distances are about those in the graph, by landmark multidimensional scaling."""
    from alfven.native import core

    landmarks = np.empty(LANDMARKS, np.int32)
    distances = np.empty((LANDMARKS, graph.shape[0]), np.int32)
    core.measure_from_landmarks(graph, landmarks, distances)
    squares = np.square(distances, dtype=float)
    centring = np.eye(LANDMARKS) - 1 / LANDMARKS
    spread, axes = np.linalg.eigh(-centring @ squares[:, landmarks] @ centring)
    axes = axes[:, spread > 1e-9 * spread[-1]][:, -AXES:]
    points = squares.T @ axes
    some = np.random.default_rng(0).integers(graph.nnz, size=min(graph.nnz, 4000))
    edges = points[np.searchsorted(graph.indptr, some, "right") - 1] - points[graph.indices[some]]
    return np.asarray(points @ _mesh_axes(edges))


def _mesh_axes(edges: Floats) -> Floats:
    """The linear map that makes edges equally long in all directions, and turns them as far as it
    can along the axes. Planes across those axes then cut the fewest."""
    spread, turn = np.linalg.eigh(edges.T @ edges / len(edges))
    turn /= np.sqrt(np.maximum(spread, 1e-12 * spread[-1] or 1))
    angles = np.linspace(-np.pi / 4, np.pi / 4, 45)
    rotations = np.array([[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]]).T
    for pair in 3 * list(map(list, combinations(range(len(turn)), 2))):
        lengths = abs(edges @ turn[:, pair] @ rotations).sum(axis=(1, 2))
        turn[:, pair] = turn[:, pair] @ rotations[lengths.argmin()]
    return turn
