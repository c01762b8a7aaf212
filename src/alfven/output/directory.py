"""Where the files of a run directory are."""

from dataclasses import dataclass
from pathlib import Path

from alfven.output.files import PARTIAL
from alfven.output.snapshots import GEQDSK

PLOT_MAKER = "alfven"
"""The "Software" entry of a run's own PNG files, which tells them from the user's."""


@dataclass(frozen=True)
class Directory:
    path: Path

    @property
    def case(self) -> Path:
        return self.path / "case.toml"

    @property
    def summary(self) -> Path:
        return self.path / "summary.json"

    @property
    def history(self) -> Path:
        return self.path / "history.csv"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    @property
    def data(self) -> Path:
        return self.path / "data"

    @property
    def checkpoints(self) -> Path:
        return self.path / "checkpoints"

    @property
    def plots(self) -> Path:
        return self.path / "plots"

    @property
    def paraview(self) -> Path:
        return self.path / "paraview"

    @property
    def geqdsk(self) -> Path:
        return self.data / GEQDSK

    @property
    def partial_snapshot(self) -> Path:
        return self.data / PARTIAL

    @property
    def earlier(self) -> Path:
        return self.path / "earlier"

    @property
    def record(self) -> Path:
        return self.path / ".alfven-record"

    @property
    def own_files(self) -> list[Path]:
        """The files that every run writes."""
        return [self.case, self.summary, self.history, self.report]


def is_our_figure(path: Path) -> bool:
    if path.suffix != ".png" or not path.is_file():
        return False
    with path.open("rb") as file:
        return f"Software\0{PLOT_MAKER}".encode() in file.read(256)
