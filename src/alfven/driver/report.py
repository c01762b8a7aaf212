"""From a run directory to its results, figures and report."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

from alfven.case.as_written import as_written
from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.earlier_defaults import earlier_defaults, ignores_units, with_defaults
from alfven.driver.load import load
from alfven.errors import AlfvenError, InputError, RunError
from alfven.models.protocol import Results
from alfven.models.registry import find_model
from alfven.output.directory import PLOT_MAKER, Directory
from alfven.output.record import Record
from alfven.output.report import render_report
from alfven.output.run import HISTORY_CURE, Run
from alfven.output.snapshots import snapshot_files
from alfven.output.summary import as_json
from alfven.output.xdmf import xdmf_files
from alfven.parallel.turns import RUNNING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def analyse(case: Case, run: Run) -> Results:
    if not len(run.columns["step"]):
        raise InputError("has no history yet", file=str(run.directory))
    return find_model(case.model).analyse(case, run)


def draw(case: Case, run: Run, results: Results, with_figures: bool = True) -> list[str]:
    """Write the plots, ParaView's files and the report. What fails comes back as warnings."""
    directory = Directory(run.directory)
    record, figures, failures = Record(directory), [], []
    try:
        plots = find_model(case.model).figures(case, run) if with_figures else iter(())
        for name, caption, figure in plots:
            image = _as_png(figure)
            figures.append((caption, image))
            try:
                record.write(directory.plots / f"{name}.png", image)
            except InputError as error:
                failures.append(f"a figure is only in the report: {error.file} is not the run's")
    except Exception as error:
        failures.append(f"a figure could not be drawn: {type(error).__name__}: {error}")
    failures += _describe_for_paraview(record)
    warnings = list(dict.fromkeys([*run.warnings, *results.warnings, *failures]))
    summary = {**run.summary, "warnings": warnings}
    title = case.title or run.directory.name
    try:
        page = render_report(title, summary, results.table, results.inputs, figures, to_toml(case))
        record.write(directory.report, page)
    except AlfvenError as error:
        failures.append(str(error))
    return failures


def _as_png(figure: Figure) -> bytes:
    """The figure, drawn once. `savefig` would draw it a second time, for the layout."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    image = io.BytesIO()
    figure.set_dpi(130)
    canvas = FigureCanvasAgg(figure)
    canvas.print_png(image, metadata={"Software": PLOT_MAKER})  # type: ignore[no-untyped-call]
    return image.getvalue()


def _describe_for_paraview(record: Record) -> list[str]:
    files = record.directory
    snapshots = [path for path in snapshot_files(files.data).values() if path.suffix == ".h5"]
    try:
        for name, content in xdmf_files(snapshots, f"../{files.data.name}").items():
            record.write(files.paraview / name, content)
    except AlfvenError as error:
        return [f"the files for ParaView are not whole: {error}"]
    return []


def plot(directory: str | os.PathLike[str]) -> Path:
    """Draw the figures and the report of a run again, finished or not. Returns the report."""
    run, files = Run(directory), Directory(Path(directory))
    if run.status in ("finished", "stopped"):
        steps = run.columns["step"]
        if not len(steps) or (steps[0], steps[-1]) != (0, run.summary["steps"]):
            problem = f"has lost rows: the run went from step 0 to {run.summary['steps']}"
            raise InputError(f"{problem}. {HISTORY_CURE}", file=str(files.history))
    with as_written("show" if ignores_units(Record(files)) else None):
        _draw_again(run, files)
    return files.report


def _draw_again(run: Run, files: Directory) -> None:
    case: Case = load(files.case)
    with RUNNING, case.origin.blamed():
        case = with_defaults(case, earlier_defaults(case, Record(files)))
        results = analyse(case, run)
        run.results = run.results or as_json(results.values)
        if failures := draw(case, run, results):
            lost = (advice for path, advice in case.origin.lost.items() if path in failures[0])
            raise RunError(f"{files.path}: {next(lost, failures[0])}")
