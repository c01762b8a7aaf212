"""Refuses a file by its header, before anything is allocated."""

from alfven.errors import InputError
from alfven.output.files import format_bytes
from alfven.parallel.machine import memory_limit
from alfven.solvers.entries import SIZE_LIMIT

BYTES_PER_ROW, BYTES_PER_ENTRY = 100, 60


def check_room(rows: int, columns: int, entries: int) -> None:
    if min(rows, columns, entries) < 0:
        raise InputError(f"is damaged: it declares {rows} x {columns} with {entries} entries")
    size = f"declares {rows:,} x {columns:,} with {entries:,} entries"
    if max(rows, columns) > SIZE_LIMIT:
        raise InputError(f"{size}, and the limit is {SIZE_LIMIT:,} rows")
    needed = BYTES_PER_ROW * max(rows, columns) + BYTES_PER_ENTRY * entries
    if needed > memory_limit():
        raise InputError(
            f"{size}, which need about {format_bytes(needed)} of this node's "
            f"{format_bytes(memory_limit())}. Let each rank give its own rows from Python"
        )
