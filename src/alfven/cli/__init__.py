"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

import alfven
from alfven.cli import bench, check, examples, info, plan, plot, run, scan, schema, solve, verify
from alfven.errors import WriteError
from alfven.parallel.collective import as_expected
from alfven.parallel.launcher import launched_rank

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 finished, 1 failed, 2 bad input, 75 stopped at a checkpoint.",
)
for module in (run, check, examples, plot, scan, verify, solve, plan, schema, info):
    app.command()(getattr(module, module.__name__.rpartition(".")[2]))
app.add_typer(bench.app, name="bench")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"alfven {alfven.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Plasma simulation. To begin: alfven run cyclone-itg"""


def _collect_garbage_less() -> None:
    """Imports make 100,000 objects that last. Searching them for cycles would cost 0.1 s a run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # after the next line's one search, in place of Python's several
    atexit.register(gc.collect)


def main() -> None:
    _collect_garbage_less()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    first = launched_rank() == 0
    if not first:
        sys.stdout = io.StringIO()
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # as TOML is, in any locale
    try:
        status = app(prog_name="alfven", standalone_mode=False)
    except typer.Abort:
        status = 130
    except typer.TyperException as error:
        if first:
            error.show()  # type: ignore[attr-defined]
        status = error.exit_code
    except Exception as error:
        expected = as_expected(error)
        if expected is None and first:
            raise
        if first:
            print(expected, file=sys.stderr, flush=True)
        status = expected.exit_status if expected else 1
        if isinstance(error, WriteError):
            os._exit(status)  # the I/O library would crash on the way out
    # A launcher ends the job at the first bad status, perhaps before rank 0 has said why.
    sys.exit(status if first or "mpi4py.MPI" in sys.modules else 0)
