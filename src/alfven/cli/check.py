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
    from alfven.case.validate import to_toml
    from alfven.driver.cost import describe_layout, estimate
    from alfven.driver.screen import Screen, format_seconds
    from alfven.output.files import format_bytes

    resolved = alfven.load(case, settings)
    if steps is not None:
        resolved = alfven.load(resolved, {"last_step": steps})
    cost = estimate(resolved, ranks or (launched_size() if launched_size() > 1 else None))
    print(to_toml(resolved), end="", flush=True)

    ranks = math.prod(cost.layout.values())
    here = max(1, int(min(len(machine.CORES), machine.core_quota())))
    cores = ranks * (threads or max(1, here // ranks))
    seconds = cost.steps * cost.core_seconds_per_step / cores
    facts = {
        **cost.facts,
        "size": f"{cost.units:,} {cost.unit}s",
        "ranks": f"{ranks} ({describe_layout(cost)})" if ranks > 1 else "1",
        **{
            f"{message.name} messages": f"{message.number} of {format_bytes(message.size)} a step"
            for message in cost.messages
        },
        "memory": format_bytes(cost.memory_bytes),
        "steps": f"about {cost.steps:,}",
        "expected time": f"about {format_seconds(seconds)} on {cores} core{'s' * (cores > 1)}",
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
