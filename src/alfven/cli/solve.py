import math
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from alfven.cli.options import Ranks, Threads
from alfven.errors import InputError
from alfven.parallel.collective import all_or_none, on_root
from alfven.parallel.launcher import become_ranks, world


def solve(
    matrix: Annotated[
        Path, typer.Argument(metavar="MATRIX", help="Matrix Market, PETSc binary or .npz.")
    ],
    rhs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The right-hand side; ones by default.")
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="M", help="auto, cg, gmres, block-lu, mumps, h-cholesky, ...")
    ] = "auto",
    preconditioner: Annotated[
        str, typer.Option(metavar="P", help="jacobi, none or petsc:NAME.")
    ] = "jacobi",
    tolerance: Annotated[
        float | None, typer.Option(metavar="T", help="Largest |b - A x| / |b|; 1e-8 by default.")
    ] = None,
    max_iterations: Annotated[
        int, typer.Option(metavar="N", help="Iterations after which the solve fails.")
    ] = 10_000,
    restart: Annotated[
        int | None, typer.Option(metavar="N", help="Iterations in a cycle of GMRES.")
    ] = None,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=VALUE", help="An option of the method. Repeatable."),
    ] = None,
    product: Annotated[
        str, typer.Option(metavar="P", help="Threading of A x: auto, vector, task or balanced.")
    ] = "auto",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="File for x: .mtx or .npy."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the files to write.")] = False,
    ranks: Ranks = None,
    threads: Threads = None,
) -> None:
    """Solve a sparse system A x = b from a file."""
    become_ranks(ranks)
    comm = world()

    import numpy as np

    from alfven.driver.screen import Screen
    from alfven.solvers import Solver, SparseMatrix, files
    from alfven.solvers.solver import check_choices

    screen = Screen(visible=comm.rank == 0)
    options = dict(pair.partition("=")[::2] for pair in option or [])
    with all_or_none(comm):
        check_choices(method, tolerance, max_iterations, restart)
        if output:
            on_root(comm, lambda: files.check_output(output))
        written = filter(None, [output, options.get("picture")])
        read = [matrix, *filter(None, [rhs, options.get("coordinates")])]
        on_root(comm, lambda: _refuse_losses(written, read, force))
        if rhs is None and on_root(comm, lambda: files.holds_right_side(matrix)):
            rhs = matrix
        b = on_root(comm, lambda: files.read_vector(rhs) if rhs else None)
        a = SparseMatrix.from_file(matrix, comm=comm, threads=threads, product=product)
        for warning in a.warnings:
            screen.warn(warning)
        began = time.perf_counter()
        try:
            solution = Solver(
                a,
                method,
                preconditioner=preconditioner,
                tolerance=tolerance,
                max_iterations=max_iterations,
                restart=restart,
                options=options,
            ).solve(np.ones(a.shape[0]) if b is None else b, estimate_error=True)
        except InputError as error:
            error.file = {"matrix": str(matrix), "right-hand side": str(rhs)}.get(error.key or "")
            raise
        facts = {
            "matrix": f"{a.shape[0]:,} rows, {a.nnz:,} entries, {a.dtype}, stored as {a.layout}",
            "right side": rhs or "all ones",
            "method": solution.method,
            **{key.replace("_", " "): _shown(value) for key, value in solution.details.items()},
            "parallel": f"ranks {comm.size}, threads {a.threads}, {a.product} product",
            "stopped": solution.reason,
            "iterations": solution.iterations,
            "true residual": f"{solution.residual:.3e}",
            "condition": _condition(solution.condition_number),
            "accuracy": _accuracy(solution.error),
            "time": f"{time.perf_counter() - began:.3g} s; the solve, {solution.seconds:.3g} s",
            "solution": output or "not kept; give -o FILE",
        }
        if output:
            on_root(comm, lambda: files.write_vector(output, solution.x))
    for label, fact in facts.items():
        screen.say(f"{label:15} {fact}")


def _shown(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _condition(number: float) -> str:
    if math.isnan(number):
        return "unknown: the solves that estimate it did not converge"
    return f"about {number:.1e}" if math.isfinite(number) else "infinite: the matrix is singular"


def _accuracy(error: float) -> str:
    if not math.isfinite(error):
        return "unknown" if math.isnan(error) else "0 digits: the matrix is singular to rounding"
    digits = max(math.floor(-math.log10(max(error, 1e-16))), 0)
    return (
        f"about {digits} digit{'s' * (digits != 1)}: the relative error of x is up to {error:.0e}"
    )


def _refuse_losses(written: Iterable[Path | str], read: list[Path | str], force: bool) -> None:
    inputs = list(filter(os.path.exists, map(os.path.expanduser, read)))
    for path in map(Path, filter(os.path.isfile, map(os.path.expanduser, written))):
        if any(map(path.samefile, inputs)):
            raise InputError("is an input, and would be lost. Choose another name", file=str(path))
        if not force:
            problem = "exists already. Replace it with --force, or choose another name"
            raise InputError(problem, file=str(path))
