"""One figure for each kind of study, from its values."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from alfven.bench.study import Values
from alfven.models.figures import panels, plain

MOST_CURVES = 10


def _column(rows: Sequence[Values], key: str, unit: float = 1) -> list[float]:
    return [row[key] / unit for row in rows]


def _by_count(axes: Axes, counts: Sequence[float], label: str) -> None:
    axes.set_xscale("log", base=2)
    axes.set_xticks(counts, [f"{count:,.0f}" for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(label)


def machine(values: Values) -> Figure:
    figure, (stream, latency, peak, openmp, mpi, files) = panels(6, height=3.2)
    *pinned, loose, touched = values["stream"]
    threads = _column(pinned, "threads")
    for kernel in ("copy", "scale", "add", "triad"):
        stream.plot(threads, _column(pinned, kernel, 1e9), "o-", label=kernel)
    for row, marker, label in ((loose, "x", "not pinned"), (touched, "+", "one touches first")):
        stream.plot(row["threads"], row["triad"] / 1e9, "k" + marker, label=f"triad, {label}")
    stream.set(title="STREAM", ylabel="GB/s", ylim=0)
    latency.loglog(
        _column(values["latency"], "bytes"), _column(values["latency"], "seconds", 1e-9), "o-"
    )
    latency.set(title="Chasing pointers", xlabel="bytes", ylabel="ns for a load")
    for key, label in (("peak", "peak"), ("transforms", "Fourier transforms")):
        peak.plot(threads, _column(values["arithmetic"], key, 1e9), "o-", label=label)
    peak.set(title="Arithmetic", ylabel="Gflop/s", ylim=0)
    for axes in (stream, peak):
        _by_count(axes, threads, "threads")
    for row in values["openmp"]:
        sums = row["reduction"]
        openmp.loglog(
            _column(sums, "doubles"),
            _column(sums, "seconds", 1e-6),
            "o-",
            label=f"threads: {row['threads']}",
        )
    for name, style in (("region", "--"), ("barrier", ":"), ("atomic", "-.")):
        openmp.axhline(values["openmp"][-1][name] / 1e-6, color="grey", linestyle=style, label=name)
    openmp.set(title="OpenMP array reduction", xlabel="doubles", ylabel="µs")
    for pair in values["mpi"]:
        rates = [row["bytes"] / row["seconds"] / 1e9 for row in pair["sizes"]]
        mpi.loglog(
            _column(pair["sizes"], "bytes"),
            rates,
            "o-",
            label="ranks {} and {}".format(*pair["ranks"]),
        )
    mpi.set(title="MPI ping-pong", xlabel="bytes", ylabel="GB/s")
    files.bar(["synced write", "read"], [values["files"][key] / 1e9 for key in ("write", "read")])
    files.set(title="Files", ylabel="GB/s")
    for axes in (stream, peak, openmp, mpi):
        axes.legend(fontsize="x-small")
    return figure


def roofline(values: Values) -> Figure:
    cases = values["cases"]
    figure, every = panels(len(cases), height=4.4 if len(cases) == 1 else 3.2)
    peak, rate = values["peak_flops"] / 1e9, values["bandwidth"] / 1e9
    intensity = np.geomspace(0.01, 300, 300)
    for axes, found in zip(every, cases, strict=True):
        phases = {name: row for name, row in found["phases"].items() if "bound" in row}
        axes.loglog(intensity, np.minimum(peak, rate * intensity), "k")
        if any(row["single_precision"] for row in phases.values()):
            axes.loglog(
                intensity, np.minimum(2 * peak, rate * intensity), "k:", label="single precision"
            )
        for name, row in phases.items():
            share = row["seconds"] / found["seconds_per_step"]
            label = f"{name}: {share:.0%} of the step"
            axes.plot(
                row["intensity"],
                row["flops"] / 1e9,
                "o",
                markersize=4 + 10 * share**0.5,
                label=label,
            )
        title = plain(found["case"]) + ", in the cache" * found["fits_in_cache"]
        axes.set(title=title, xlabel="operations per byte", ylabel="Gflop/s")
        axes.legend(fontsize="x-small")
    return figure


def scaling(values: Values) -> Figure:
    kinds = [kind for kind in ("strong", "weak", "layout") if kind in values]
    figure, every = panels(len(kinds), columns=3)
    for axes, kind in zip(every, kinds, strict=True):
        rows = [row for row in values[kind] if "missing" not in row]
        fair = [row for row in rows if not row["oversubscribed"]]
        axes.set_ylabel(f"million {rows[0]['unit'] if rows else 'unit'}s a second")
        if kind == "layout":
            labels = [f"{row['ranks']} x {row['threads']}" for row in rows]
            errors = [
                row["throughput"] * row["noise"] / row["seconds_per_step"] / 1e6 for row in rows
            ]
            colours = ["lightgrey" if row["oversubscribed"] else "C0" for row in rows]
            axes.bar(labels, _column(rows, "throughput", 1e6), yerr=errors, color=colours)
            axes.set(title="Ranks against threads", xlabel="ranks x threads")
        elif rows:
            cores = np.array(_column(rows, "cores"))
            axes.plot(
                _column(fair, "cores"), _column(fair, "throughput", 1e6), "o-", label="measured"
            )
            if crowded := [row for row in rows if row["oversubscribed"]]:
                axes.plot(
                    _column(crowded, "cores"),
                    _column(crowded, "throughput", 1e6),
                    "kx",
                    label="oversubscribed",
                )
            axes.plot(cores, rows[0]["throughput"] / 1e6 * cores / cores[0], "k:", label="ideal")
            axes.set(title=f"{kind.capitalize()} scaling", yscale="log")
            _by_count(axes, cores.tolist(), "cores")
            axes.legend(fontsize="small")
    figure.suptitle(plain(values["case"]))
    return figure


def replay(values: Values) -> Figure:
    figure, (axes,) = panels()
    runs = values["runs"]
    threads, times = np.array(_column(runs, "threads")), _column(runs, "seconds", 1e-3)
    axes.errorbar(threads, times, _column(runs, "noise", 1e-3), fmt="o-", label="measured")
    axes.plot(threads, times[0] * threads[0] / threads, "k:", label="ideal")
    verdict = "identical results" if values["identical"] else "the results differ"
    axes.set(title=f"{values['phase']} at step {values['step']}: {verdict}", ylabel="ms", ylim=0)
    _by_count(axes, threads.tolist(), "threads")
    axes.legend()
    return figure


def history(series: Sequence[Sequence[Values]], judged: Sequence[Values]) -> Figure:
    """The metrics that have slowed most."""
    figure, (axes,) = panels(height=5.5)
    pairs = sorted(zip(series, judged, strict=True), key=lambda pair: -(pair[1]["change"] or -1))
    for rows, last in pairs[:MOST_CURVES]:
        times = (np.array(_column(rows, "value")) / rows[0]["value"]) ** (
            -1 if last["unit"].endswith("/s") else 1
        )
        label = plain(f"{last['case'] or last['command']}: {last['name']}"[-70:])
        axes.plot(_column(rows, "id"), times, "o-", label=label, linewidth=1)
        if last["verdict"] == "slower":
            axes.plot(last["id"], times[-1], "o", markersize=13, fillstyle="none", color="red")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(title="Slowdowns are circled", xlabel="study", ylabel="time, over the first one's")
    figure.legend(loc="outside lower center", fontsize="x-small", ncols=2)
    return figure


def plan(values: Values) -> Figure:
    mapping = values.get("mapping") if values["messages"] else None
    figure, (times, *links) = panels(1 + bool(mapping), height=4.4)
    bars = {
        "computation": values["phases"],
        "messages": {name: found["seconds"] for name, found in values["messages"].items()},
        "whole step": {
            f"{word} overlap": values[f"seconds_per_step_{word}_overlap"]
            for word in ("without", "with")
        },
    }
    for label, seconds in bars.items():
        if seconds:
            times.barh(list(seconds), list(seconds.values()), label=label)
    times.invert_yaxis()
    times.set_xlabel("predicted seconds in a step")
    times.legend(fontsize="small")
    for shift, (order, found) in zip((-0.2, 0.2), (mapping or {}).items(), strict=False):
        loads = [one["busiest_link_bytes"] / 1e6 for one in found["messages"].values()]
        links[0].barh(np.arange(len(loads)) + shift, loads, 0.4, label=order)
        links[0].set_yticks(range(len(loads)), list(found["messages"]))
        links[0].set(
            xlabel="predicted MB on the busiest link in a step", ylim=(len(loads) - 0.5, -0.5)
        )
        links[0].legend(fontsize="small")
    name = plain(values["case"])
    figure.suptitle(f"Prediction for {name} on {values['cores']:,} cores")
    return figure
