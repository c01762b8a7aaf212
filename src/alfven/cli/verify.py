from pathlib import Path
from typing import Annotated

import typer

from alfven.cli.options import Ranks, Threads
from alfven.driver.stopping import as_a_command
from alfven.errors import InputError, RunError
from alfven.parallel.collective import all_or_none
from alfven.parallel.launcher import become_ranks, world


def verify(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help='A model or "solvers"; all by default.')
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Run only the cases that take seconds.")
    ] = False,
    long: Annotated[
        bool, typer.Option("--long", help="Also run the cases that take over five minutes.")
    ] = False,
    names: Annotated[
        list[str] | None,
        typer.Option("--case", metavar="NAME", help="Run only this case. Repeatable."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="Keep the runs here.")
    ] = None,
    inputs: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Folder of third-party files that some cases need."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace earlier runs in DIR.")] = False,
    ranks: Ranks = None,
    threads: Threads = None,
) -> None:
    """Run the cases with known answers, and compare."""
    if quick and long:
        raise InputError("leaves cases out, and --long adds some. Give one of them", "--quick")
    become_ranks(ranks)
    comm = world()

    from alfven.driver.screen import Screen
    from alfven.verify import Row, Verifier, select, table

    screen = Screen(visible=comm.rank == 0)
    rows: list[Row] = []
    with all_or_none(comm), as_a_command():
        chosen, skipped = select(model, "quick" if quick else "long" if long else "normal", names)
        lacking = {case.name: lack for _, case in chosen if (lack := case.lacks(inputs))}
        chosen = [entry for entry in chosen if entry[1].name not in lacking or names]
        verifier = Verifier(output, threads, comm, inputs, force)
        for number, (owner, case) in enumerate(chosen, 1):
            screen.say(f"[{number}/{len(chosen)}] {owner} {case.name}", aside=True)
            rows += verifier.check(owner, case)
    cells, sources = table(rows)
    screen.table(cells)
    screen.say("\n".join(["", *sources, ""]))
    if skipped:
        cure = "leave out --quick" if quick else "add --long"
        screen.say(f"Skipped ({cure}): {', '.join(case.name for _, case in skipped)}")
    for lack in dict.fromkeys(() if names else lacking.values()):
        screen.say(f"Skipped ({lack}): {', '.join(n for n in lacking if lacking[n] == lack)}")
    if failed := [row for row in rows if not row.passed]:
        cases = ", ".join(dict.fromkeys(row.case for row in failed))
        raise RunError(f"{len(failed)} of {len(rows)} checks failed, in {cases}")
    screen.say(f"All {len(rows)} checks passed")
