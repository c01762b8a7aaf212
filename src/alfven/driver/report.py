"""From a run directory to its results, figures and report."""

import io
import os
from pathlib import Path

from alfven.case.schema import Case
from alfven.case.validate import to_toml
from alfven.driver.load import load
from alfven.errors import InputError, RunError
from alfven.models.protocol import Results
from alfven.models.registry import find_model
from alfven.output.directory import PLOT_MAKER, Directory
from alfven.output.files import write_atomically
from alfven.output.report import render_report
from alfven.output.run import Run
from alfven.output.summary import as_json


def analyse(case: Case, run: Run) -> Results:
    if not len(run.columns["step"]):
        raise InputError("has no history yet", file=str(run.directory))
    return find_model(case.model).analyse(case, run)


def draw(case: Case, run: Run, results: Results, with_figures: bool = True) -> list[str]:
    """Write the plots and the report. What fails comes back as warnings, not as an error."""
    directory = Directory(run.directory)
    figures, failures = [], []
    try:
        directory.plots.mkdir(exist_ok=True)
        plots = find_model(case.model).figures(case, run) if with_figures else iter(())
        for name, caption, figure in plots:
            image = io.BytesIO()
            figure.savefig(image, format="png", dpi=130, metadata={"Software": PLOT_MAKER})
            write_atomically(directory.plots / f"{name}.png", image.getvalue())
            figures.append((caption, image.getvalue()))
    except Exception as error:
        failures.append(f"a figure could not be drawn: {type(error).__name__}: {error}")
    warnings = list(dict.fromkeys([*run.warnings, *results.warnings, *failures]))
    summary = {**run.summary, "warnings": warnings}
    title = case.title or run.directory.name
    try:
        page = render_report(title, summary, results.table, figures, to_toml(case))
        write_atomically(directory.report, page)
    except RunError as error:
        failures.append(str(error))
    return failures


def plot(directory: str | os.PathLike[str]) -> Path:
    """Draw the figures and the report of a run again, finished or not. Returns the report."""
    run, files = Run(directory), Directory(Path(directory))
    case = load(files.case)
    results = analyse(case, run)
    run.results = run.results or as_json(results.values)
    if failures := draw(case, run, results):
        raise RunError(f"{directory}: {failures[0]}")
    return files.report
