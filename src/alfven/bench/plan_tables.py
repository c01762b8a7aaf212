"""A plan's lines and tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from alfven.bench.study import Rows, Values, amount, counted, duration
from alfven.driver.cost import describe_layout
from alfven.driver.screen import format_seconds
from alfven.output.files import format_bytes


def parts(plan: Values) -> Iterator[str | Rows]:
    yield f"A prediction, not a measurement: {plan['case']} on {plan['machine']['name']}\n"
    yield [("predicted", ""), *_facts(plan)]
    if plan["messages"]:
        header = (
            "messages in a step",
            "size",
            "busiest rank",
            "its bytes",
            "all ranks",
            "time",
            "overlapped",
        )
        by_time = sorted(plan["messages"].items(), key=lambda item: -item[1]["seconds"])
        yield [header, *(_message_row(*item) for item in by_time)]
    if plan["messages"] and "mapping" in plan:
        yield _mapping_rows(plan["mapping"])


def _facts(plan: Values) -> Iterator[tuple[str, str]]:
    nodes, ranks, threads = (counted(plan[f"{noun}s"], noun) for noun in ("node", "rank", "thread"))
    yield "size", f"{plan['units']:,} {plan['unit']}s, for about {counted(plan['steps'], 'step')}"
    yield "job", f"{nodes}, {ranks} of {threads}"
    yield "decomposition", describe_layout(plan["layout"]) or "none"
    yield "memory per rank", format_bytes(plan["memory_per_rank_bytes"])
    if counts := [f"{name} = {x:.3g}" for name, x in plan["assumed_counts"].items() if x]:
        yield "assumed in a step", ", ".join(counts)
    for name, seconds in plan["phases"].items():
        yield f"time in {name}", duration(seconds)
    for word in ("without", "with"):
        yield f"step {word} overlap", duration(plan[f"seconds_per_step_{word}_overlap"])
    yield "all steps", format_seconds(plan["steps"] * plan["seconds_per_step"])
    yield "core-hours", amount(plan["core_hours"])
    if known := plan.get("calibration"):
        yield "calibrated on", f"{duration(known['seconds'])} on {known['cores']:,} cores"
        yield "which takes", f"{known['factor']:.3g} times the computation expected"
        yield "parallel efficiency", f"{plan['efficiency']:.1%} on {plan['cores']:,} cores"


def _message_row(name: str, found: Values) -> list[str]:
    least, most = (format_bytes(found["sizes"][end]["bytes"]) for end in (0, -1))
    group = found["reduction_over"]
    return [
        f"{name}, over {group:,} ranks" if group else name,
        "about " * found["sizes_follow_the_solution"]
        + (most if least == most else f"{least} to {most}"),
        amount(found["busiest_rank"]["number"]),
        format_bytes(found["busiest_rank"]["bytes"]),
        amount(found["number"]),
        duration(found["seconds"]),
        "yes" if found["overlaps"] else "no",
    ]


def _mapping_rows(mapping: Values) -> Rows:
    def both(cell: Callable[[Values], str]) -> list[str]:
        return [cell(mapping[order]) for order in ("segmented", "default")]

    rows = [
        [
            "on the torus",
            "mean (most) hops: segmented",
            "default",
            "busiest link: segmented",
            "default",
        ]
    ]
    for name in mapping["default"]["messages"]:
        each = [order["messages"][name] for order in mapping.values()]
        hops = (f"{one['mean_hops']:.3g} ({one['most_hops']})" for one in each)
        rows.append([name, *hops, *(format_bytes(one["busiest_link_bytes"]) for one in each)])
    return [
        *rows,
        ["all", "", "", *both(lambda order: format_bytes(order["busiest_link_bytes"]))],
        ["mean link", "", "", *both(lambda order: format_bytes(order["mean_link_bytes"]))],
        ["predicted step", "", "", *both(lambda order: duration(order["seconds_per_step"]))],
    ]
