"""The leaves of a hierarchical matrix, and a picture of them."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from alfven.errors import InputError
from alfven.output.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLOCK = np.dtype(
    [(name, np.int64) for name in ("row", "rows", "column", "columns", "rank", "bytes")]
)
"""A leaf's record: its place in the cluster ordering, and its rank, which is -1 if dense."""

DENSE, LOW_RANK = "#c44e52", "Greens"


def check_picture(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise InputError(f"{path} must end in .png", "picture")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written. Name a file in a folder that can", "picture")


def write_picture(path: Path, figure: Figure) -> None:
    check_picture(path)
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=150)
    write_atomically(path, content.getvalue())


def draw(blocks: NDArray[Any], size: int, title: str) -> Figure:
    """Dense blocks are red, those of low rank green with their rank, and zeros white."""
    from matplotlib import colormaps
    from matplotlib.cm import ScalarMappable
    from matplotlib.collections import PolyCollection
    from matplotlib.colors import Normalize, to_rgba
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 7.4), layout="constrained")
    axes = figure.add_subplot(xlim=(0, size), ylim=(size, 0), aspect="equal", title=title)
    axes.set_xlabel("unknowns in the order of the clusters; red is dense, white is zero")
    rank, side = blocks["rank"], np.minimum(blocks["rows"], blocks["columns"]) / size
    top = max(int(rank.max()), 1)
    shades = ScalarMappable(Normalize(-top / 3, 1.3 * top), colormaps[LOW_RANK])
    colours = np.where(rank[:, None] < 0, to_rgba(DENSE), shades.to_rgba(rank))
    x = blocks["column"][:, None] + blocks["columns"][:, None] * [0, 1, 1, 0]
    y = blocks["row"][:, None] + blocks["rows"][:, None] * [0, 0, 1, 1]
    # An outline in the block's own colour keeps the thinnest ones visible.
    outlines = np.where(side[:, None] > 0.004, to_rgba("black"), colours)
    corners: Any = np.stack([x, y], axis=-1)
    axes.add_collection(PolyCollection(corners, facecolors=colours, edgecolors=outlines, lw=0.2))
    for i in np.flatnonzero((rank >= 0) & (side > 0.02)):
        axes.text(x[i].mean(), y[i].mean(), str(rank[i]), size=6, ha="center", va="center")
    figure.colorbar(shades, ax=axes, label="rank", shrink=0.6).ax.set_ylim(0, top)
    return figure
