"""`alfven bench machine`: what this node's memory, cores, threads, ranks and disk can do."""

from __future__ import annotations

import json
import math
import os
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from alfven.bench import ceiling_tables, history
from alfven.bench.ceiling_tables import STREAM_WORDS
from alfven.bench.machine import REFERENCE, Machine, guessed_machine, measured_machine
from alfven.bench.ping_pong import MOST_RANKS
from alfven.bench.probe import on_ranks
from alfven.bench.study import Study, Values, typical
from alfven.case.validate import to_toml
from alfven.errors import InputError
from alfven.models.protocol import deferred
from alfven.native import core
from alfven.output.files import make_room, sync
from alfven.parallel import machine as node

LEAST_ARRAY = 160e6
"""Bytes. An array is also four times the last caches, as STREAM's rules demand."""
ARITHMETIC_TURNS = 10
"""Of about a second each, shared among the counts of threads."""
FILE_BYTES, FILE_SECONDS = 1 << 30, 3.0


def places(threads: int, pinned: bool = True) -> list[list[int]]:
    """Pinned threads are spread over the cores."""
    cores = sorted(node.CORES)
    return [[cores[i * len(cores) // threads]] if pinned else cores for i in range(threads)]


def doubling(most: int) -> list[int]:
    return sorted({*(1 << power for power in range(most.bit_length())), most})


def array_size() -> int:
    """In doubles."""
    return int(min(max(LEAST_ARRAY, 4 * node.cache_bytes()), node.memory_limit() / 8) / 8)


def stream_rates(threads: int, tries: int, pinned: bool = True, touch: str = "own") -> Values:
    size = array_size()
    seconds = core.bench.stream(places(threads, pinned), size, touch == "own", tries)
    rates = {
        name: 8 * n * size / t for (name, n), t in zip(STREAM_WORDS.items(), seconds, strict=True)
    }
    return {
        "threads": threads,
        "pinned": pinned,
        "first_touch": touch,
        "array_bytes": 8 * size,
        **rates,
    }


def _arithmetic(counts: Sequence[int], turns: int) -> list[Values]:
    """The counts of threads take turns, so that a slow spell of the machine hits them all."""
    kernels = core.bench.peak_rate, core.bench.transform_rate
    rates = np.array(
        [[[rate(places(n)) for rate in kernels] for n in counts] for _ in range(turns)]
    )
    return [
        {"threads": n, "peak": rates[:, i, 0].max(), "transforms": np.median(rates[:, i, 1])}
        for i, n in enumerate(counts)
    ]


def _overheads(threads: int) -> Values:
    team = places(threads)
    found = dict(
        zip(("region", "barrier", "atomic"), core.bench.thread_overheads(team), strict=True)
    )
    sums = [
        {"doubles": n, "seconds": core.bench.array_reduction(team, n)}
        for n in (1, 16, 256, 4096, 65536)
    ]
    return {"threads": threads, **found, "reduction": sums}


def _ping_pong(ranks: int) -> list[Values]:
    with tempfile.TemporaryDirectory(
        prefix=".alfven-", dir="." if ranks > len(node.CORES) else None
    ) as scratch:
        on_ranks(ranks, ["ping-pong", str(result := Path(scratch, "pairs.json").absolute())])
        return list(json.loads(result.read_text()))


def _file_throughput(folder: Path) -> Values:
    """Of one file, in synced parts until it is long or has taken a while."""
    block, part = os.urandom(1 << 22), 16
    make_room(folder, FILE_BYTES)
    with tempfile.NamedTemporaryFile(prefix=".alfven-", dir=folder, buffering=0) as file:
        start, size = time.perf_counter(), 0
        while size < FILE_BYTES and time.perf_counter() < start + FILE_SECONDS:
            size += sum(file.write(block) for _ in range(part))
            os.fsync(file.fileno())
        written = time.perf_counter()
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        file.seek(0)
        read, room = 0, bytearray(len(block))
        while time.perf_counter() < written + FILE_SECONDS and (count := file.readinto(room)):
            read += count
        rates = {"write": size / (written - start), "read": read / (time.perf_counter() - written)}
        syncs = []
        for _ in range(9):
            start = time.perf_counter()
            file.write(block[:4096])
            sync(Path(file.name))
            syncs.append(time.perf_counter() - start)
    return {"directory": str(folder), "bytes": size, **rates, "small_write": typical(syncs)[0]}


def _described(
    stream: Sequence[Values], arithmetic: Sequence[Values], pairs: Sequence[Values]
) -> Machine:
    one, everyone = arithmetic[0], arithmetic[-1]
    keys = {
        "core_flops": one["peak"],
        "node_flops": everyone["peak"],
        "core_bandwidth": stream[0]["triad"],
        "node_bandwidth": max(row["triad"] for row in stream),
        "speed": one["transforms"] / one["peak"] / REFERENCE["transform_share"],
        "node_speed": everyone["transforms"] / everyone["peak"] / REFERENCE["transform_share"],
    }
    names = {True: ("shared_latency", "shared_bandwidth"), False: ("latency", "link_bandwidth")}
    for same_node, (latency, bandwidth) in names.items():
        if some := [
            pair for pair in pairs if pair["same_node"] == same_node and not pair["crowded"]
        ]:
            keys[latency] = typical([pair["latency"] for pair in some])[0]
            keys[bandwidth] = typical([pair["bandwidth"] for pair in some])[0]
    return guessed_machine().model_copy(update={key: float(f"{x:.4g}") for key, x in keys.items()})


def this_machine() -> Machine:
    """As the history has it; or else from a few seconds of measurement, which it then keeps."""
    if known := measured_machine():
        return known
    counts = sorted({1, node.usable_cores()})
    found = _described([stream_rates(n, 5) for n in counts], _arithmetic(counts, 2), [])
    history.record(Study("ceilings", {"machine": found.model_dump()}, [], None), [])
    return found


def measure_machine(directory: str | os.PathLike[str] = ".", ranks: int | None = None) -> Study:
    """`directory` is the one whose files are timed. `ranks` take part in the ping-pong."""
    folder, cores = Path(directory), node.usable_cores()
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError("is not a folder that can be written. Name another", "--directory")
    if ranks is not None and not 2 <= ranks <= MOST_RANKS:
        raise InputError(f"must be from 2 to {MOST_RANKS}, not {ranks}", "--ranks")
    counts = doubling(cores)
    tries = max(3, min(20, int(80e9 / len(counts) / array_size() / 100)))
    stream = [stream_rates(count, tries) for count in counts]
    stream += [
        stream_rates(counts[-1], tries, pinned=False),
        stream_rates(counts[-1], tries, touch="first"),
    ]
    sizes = [1 << power for power in range(12, stream[0]["array_bytes"].bit_length() + 1)]
    values: Values = {
        "stream": stream,
        "latency": [{"bytes": n, "seconds": core.bench.load_latency(n)} for n in sizes],
        "arithmetic": _arithmetic(counts, math.ceil(ARITHMETIC_TURNS / len(counts))),
        "openmp": list(map(_overheads, counts)),
        "mpi": _ping_pong(ranks or min(max(cores, 2), 4)),
        "files": _file_throughput(folder),
    }
    described = _described(stream, values["arithmetic"], values["mpi"])
    values["machine"] = described.model_dump(exclude_none=True)
    draw = partial(deferred("alfven.bench.figures", "machine"), values)
    study = Study(
        "machine",
        values,
        ceiling_tables.parts(values),
        draw,
        files={"machine.toml": to_toml(described)},
    )
    if any(pair["crowded"] for pair in values["mpi"]):
        study.warnings.append(
            "there are more ranks than cores, so the messages' times are not kept"
        )
    history.record(study, ceiling_tables.metrics(values))
    return study
