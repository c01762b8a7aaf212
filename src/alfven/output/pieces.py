"""Checksums and copies of a checkpoint's files, shared among the ranks in pieces.

The sums are of the files' bytes, not of the arrays: they also cover the formats' own
bookkeeping, so a damaged file is never handed to a library that might crash on it.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from alfven.output.files import sync, writing
from alfven.parallel.collective import node_of, on_each

if TYPE_CHECKING:
    from mpi4py import MPI

PIECE_BYTES = 1 << 30
_BUFFER_BYTES = 1 << 20


class Piece(NamedTuple):
    file: str
    start: int
    size: int
    checksum: str = ""


def share_out(folder: Path, comm: MPI.Intracomm) -> list[Piece]:
    """This rank's pieces of the files in a folder, which may differ from node to node."""
    with node_of(comm) as node:
        listings = on_each(comm, lambda: _sizes(folder) if node.rank == 0 else {})
        leader = node.bcast(comm.rank)
        of_node = []
        for name, size in sorted(listings[leader].items()):
            holders = [rank for rank, listing in enumerate(listings) if name in listing]
            for index, start in enumerate(range(0, max(size, 1), PIECE_BYTES)):
                if holders[(zlib.crc32(name.encode()) + index) % len(holders)] == leader:
                    of_node.append(Piece(name, start, min(PIECE_BYTES, size - start)))
        return of_node[node.rank :: node.size]


def _sizes(folder: Path) -> dict[str, int]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.stat().st_size for path in files}


def checksum(folder: Path, piece: Piece) -> str:
    digest = xxhash.xxh3_64()
    for data in _read(folder, piece):
        digest.update(data)
    return digest.hexdigest()


def seal(folder: Path, piece: Piece) -> Piece:
    """Sync a piece and give it its checksum, which is found while the disk works."""
    with writing(folder / piece.file), ThreadPoolExecutor(1) as pool:
        synced = pool.submit(sync, folder / piece.file)
        sealed = piece._replace(checksum=checksum(folder, piece))
        synced.result()
    return sealed


def copy(source: Path, target: Path, piece: Piece) -> Piece:
    """Copy and sync a piece, and give it the checksum of the original."""
    path = target / piece.file
    digest = xxhash.xxh3_64()
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "wb") as file:
            file.seek(piece.start)
            for data in _read(source, piece):
                digest.update(data)
                file.write(data)
        sync(path)
    return piece._replace(checksum=digest.hexdigest())


def _read(folder: Path, piece: Piece) -> Iterator[memoryview]:
    buffer, left = memoryview(bytearray(_BUFFER_BYTES)), piece.size
    with (folder / piece.file).open("rb", buffering=0) as file:
        file.seek(piece.start)
        while left and (count := file.readinto(buffer[:left])):
            yield buffer[:count]
            left -= count
