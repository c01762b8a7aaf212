import math

import alfven
from alfven.cli.options import CaseName, Ranks, Settings, Steps, Threads
from alfven.parallel import machine
from alfven.parallel.launcher import launched_rank, launched_size


def check(
    case: CaseName,
    settings: Settings = None,
    ranks: Ranks = None,
    threads: Threads = None,
    steps: Steps = None,
) -> None:
    """Validate a case, print it resolved, and estimate its cost."""
    from alfven.bench.machine import guessed_machine, measured_machine
    from alfven.bench.prediction import Job, predict
    from alfven.bench.study import amount, counted
    from alfven.case.validate import to_toml
    from alfven.driver.cost import PROGRAM_BYTES, describe_layout, estimate
    from alfven.driver.screen import Screen, format_seconds
    from alfven.output.files import format_bytes

    resolved = alfven.load(case, settings)
    if steps is not None:
        resolved = alfven.load(resolved, {"last_step": steps})
    ranks = ranks or (launched_size() if launched_size() > 1 else None)
    ranks = ranks or math.prod(resolved.parallel.ranks.values())
    here = measured_machine() or guessed_machine()
    job = Job.filling(here, ranks, threads or max(1, here.cores // ranks))
    cost = estimate(resolved, ranks, job.threads)
    print(to_toml(resolved), end="", flush=True)

    step, layout = predict(cost, here, job), describe_layout(cost.layout)
    cores = counted(min(ranks * job.threads, job.nodes * here.cores), "core")
    seconds = cost.steps * step.seconds(resolved.parallel.overlap)
    program = format_bytes(PROGRAM_BYTES)
    facts = {
        **cost.facts,
        "size": f"{cost.units:,} {cost.unit}s",
        "ranks": f"{ranks} ({layout})" if layout else str(ranks),
        **{
            f"{name} messages": f"up to {amount(sent.number.max())} from a rank in a step, "
            f"with {format_bytes(sent.bytes.max())}"
            for name, sent in step.traffic.items()
        },
        "memory": f"{format_bytes(cost.memory_bytes)}, and {program} a rank for the program",
        "steps": f"about {cost.steps:,}",
        "expected time": f"about {format_seconds(seconds)} on {cores} (a prediction)",
    }
    screen = Screen(visible=launched_rank() == 0)
    width = max(map(len, facts))
    for label, fact in facts.items():
        screen.say(f"{label:{width}}  {fact}", aside=True)
    for note in resolved.origin.notes:
        screen.say(f"note: {note}", aside=True)
    for warning in cost.warnings:
        screen.warn(warning)
    if cost.memory_bytes > (limit := machine.memory_limit()):
        screen.warn(
            f"too large for this machine, which has {format_bytes(limit)} of memory. "
            f"It needs at least {math.ceil(cost.memory_bytes / limit)} such nodes"
        )
