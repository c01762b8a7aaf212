"""What `alfven bench machine` prints, and what it keeps in the history."""

from pathlib import Path

from alfven.bench import history
from alfven.bench.history import Metric
from alfven.bench.study import Rows, Values, counted, duration
from alfven.output.files import format_bytes

STREAM_WORDS = {"copy": 2, "scale": 2, "add": 3, "triad": 3}


def _placement(row: Values) -> str:
    touch = "" if row["first_touch"] == "own" else ", one thread touches first"
    return f"{counted(row['threads'], 'thread')}{'' if row['pinned'] else ', not pinned'}{touch}"


def metrics(values: Values) -> list[Metric]:
    team, pair, files = values["openmp"][-1], values["mpi"][0], values["files"]
    messages = (
        Metric("MPI latency", pair["latency"]),
        Metric("MPI bandwidth", pair["bandwidth"], unit="B/s"),
    )
    return [
        *(
            Metric(f"triad, {_placement(row)}", row["triad"], unit="B/s")
            for row in values["stream"]
        ),
        *(
            Metric(f"peak, {counted(row['threads'], 'thread')}", row["peak"], unit="flop/s")
            for row in values["arithmetic"]
        ),
        Metric("memory latency", values["latency"][-1]["seconds"]),
        *(Metric(f"OpenMP {name}", team[name]) for name in ("region", "barrier", "atomic")),
        *(() if pair["crowded"] else messages),
        Metric(f"synced write in {Path(files['directory']).resolve()}", files["write"], unit="B/s"),
    ]


def parts(values: Values) -> list[str | Rows]:
    def giga(rate: float) -> str:
        return f"{rate / 1e9:.3g}"

    files, sums = values["files"], values["openmp"][0]["reduction"]
    latency = values["latency"][::-2][::-1]
    return [
        history.this_machine() + "\n",
        [
            ["STREAM, GB/s", *STREAM_WORDS],
            *([_placement(row), *(giga(row[k]) for k in STREAM_WORDS)] for row in values["stream"]),
        ],
        [
            ["chasing pointers in", *(format_bytes(row["bytes"]) for row in latency)],
            ["one load", *(duration(row["seconds"]) for row in latency)],
        ],
        [
            ["threads", "peak, Gflop/s", "Fourier transforms, Gflop/s"],
            *(
                [str(r["threads"]), giga(r["peak"]), giga(r["transforms"])]
                for r in values["arithmetic"]
            ),
        ],
        [
            ["threads", "region", "barrier", "atomic", *(f"sum of {r['doubles']:,}" for r in sums)],
            *(
                [
                    str(row["threads"]),
                    *(duration(row[name]) for name in ("region", "barrier", "atomic")),
                    *(duration(one["seconds"]) for one in row["reduction"]),
                ]
                for row in values["openmp"]
            ),
        ],
        [
            ["ranks", "where", "latency", "GB/s"],
            *(
                [
                    "{} and {}".format(*pair["ranks"]),
                    "one node" if pair["same_node"] else "two nodes",
                    duration(pair["latency"]),
                    giga(pair["bandwidth"]),
                ]
                for pair in values["mpi"]
            ),
        ],
        [
            ["files in", "synced write, GB/s", "read, GB/s", "synced write of 4 kB"],
            [
                files["directory"],
                giga(files["write"]),
                giga(files["read"]),
                duration(files["small_write"]),
            ],
        ],
    ]
