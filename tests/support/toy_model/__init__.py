"""A small model to test the driver with: f = f0 exp((growth + i frequency) t), split in z."""

import signal
import time
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from alfven.case.schema import Case, Section
from alfven.errors import InputError, RunError
from alfven.models.cost import Estimate
from alfven.models.protocol import Deck, Model, Plot, Results, of_history
from alfven.output.arrays import Array, Chunk, Dataset


class Grid(Section):
    nz: int = Field(5, ge=1, description="Planes")
    nx: int = Field(4, ge=1, description="Points along each side of a plane")


class Wave(Section):
    name: str = "a"
    growth: float = 0.0
    frequency: float = 1.0


class Fault(Section):
    kind: Literal["bug", "alone", "non-finite", "figure", "signal"]
    step: int = 0
    ranks: list[int] = Field([0])


class ToyCase(Case):
    model: Literal["toy"]
    end: float = Field(1.0, ge=0)
    dt: float = Field(0.01, gt=0)
    pause: float = Field(0.0, description="Wall time of a step")
    grid: Grid = Grid()
    waves: list[Wave] = Field([Wave()], min_length=1)
    fault: Fault | None = None

    @property
    def end_time(self):
        return self.end

    @property
    def end_key(self):
        return "end"


class Toy:
    warnings = ()

    def __init__(self, case, comm):
        self.case, self.comm, self.step, self.time, self.seconds = case, comm, 0, 0.0, 0.0
        nz, nx = case.grid.nz, case.grid.nx
        self.first, last = (nz * rank // comm.size for rank in (comm.rank, comm.rank + 1))
        self.f = np.ones((len(case.waves), last - self.first, nx, nx), complex)
        self.f *= 1.0 + np.arange(self.first, last)[:, None, None]
        rates = np.array([complex(wave.growth, wave.frequency) for wave in case.waves])
        self.factor = np.exp(rates * case.dt)[:, None, None, None]

    @property
    def finished(self):
        return self.time >= self.case.end - 1e-9

    @property
    def progress(self):
        return self.time / self.case.end

    def advance(self, steps, until):
        for _ in range(steps):
            self._misbehave()
            time.sleep(self.case.pause)
            self.comm.Barrier()
            self.f *= self.factor
            self.step, self.time = self.step + 1, self.time + self.case.dt
            self.seconds += 1 + self.comm.rank
            if self.finished or self.time >= until:
                break

    def _misbehave(self):
        fault = self.case.fault
        if fault and fault.step == self.step:
            if fault.kind == "non-finite":
                raise RunError(f"f went non-finite in step {self.step + 1}")
            if self.comm.rank in fault.ranks:
                if fault.kind == "signal":
                    signal.raise_signal(signal.SIGUSR1)
                elif fault.kind != "figure":
                    raise (RunError if fault.kind == "alone" else ValueError)("out of luck")

    def scalars(self):
        planes = np.hstack(self.comm.allgather(self.f[:, :, 0, 0].real))
        means = zip(self.case.waves, planes.mean(axis=1), strict=True)
        return {f"mean[wave={wave.name}]": mean for wave, mean in means}

    def snapshot(self):
        x = 0.5 * np.arange(self.case.grid.nx)
        axes = {"z": np.arange(self.case.grid.nz) ** 2.0, "y": x, "x": x}
        arrays = [Array("real", axes, description="Re f"), Array("f", axes, np.complex128)]
        at = (self.first, 0, 0)
        return Dataset(arrays, [Chunk("real", at, self.f[0].real), Chunk("f", at, self.f[0])])

    def state(self):
        grid = self.case.grid
        axes = {"wave": len(self.f), "z": grid.nz, "y": grid.nx, "x": grid.nx}
        chunks = [Chunk("f", (0, self.first, 0, 0), self.f)]
        clock = {"step": self.step, "time": self.time}
        return Dataset([Array("f", axes, np.complex128)], chunks, clock)

    def restore(self, stored):
        self.f = stored.read("f", (0, self.first, 0, 0), self.f.shape)
        self.step, self.time = stored.attributes["step"], stored.attributes["time"]

    def units(self):
        return None

    def phase_seconds(self):
        return {"rotate": self.seconds}


def estimate(case, resources):
    ranks = resources.ranks
    if ranks > case.grid.nz:
        raise InputError(f"cannot be split over {ranks} ranks", "grid.nz")
    points = len(case.waves) * case.grid.nz * case.grid.nx**2
    warnings = ["the step is long"] if case.dt > 0.1 else []
    steps = round(case.end / case.dt)
    return Estimate("point", points, 16 * points, steps, {"z": ranks}, warnings=warnings)


def analyse(case, history):
    means = history["mean"]
    values = {"mean": means[-1], "average": means.mean(), "undefined": np.nan}
    rows = [(wave.name, f"{mean:.4f}") for wave, mean in zip(case.waves, means[-1], strict=True)]
    return Results(values, [("wave", "mean"), *rows])


def figures(case, run):
    """Draws only when asked to by a title, as matplotlib would take most of a test's time."""
    if case.fault and case.fault.kind == "figure":
        raise ValueError("no ink")
    if case.title:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(2, 2))
        figure.add_subplot().plot(run.history["time"], run.history["mean"])
        yield Plot("mean", "Mean of <f>", figure)


def read_deck(_path, text):
    if not text.startswith("TOY DECK"):
        return None
    tables = {"dt": float(text.split()[2])}
    return Deck(tables, ["COLOUR has no effect"], {"dt": "DELTA"}, {"grid.nz": "give it by --set"})


MODEL = Model(
    name="toy",
    schema=ToyCase,
    folder=Path(__file__).parent,
    fixed_keys=lambda case: {"grid.nz": case.grid.nz, "waves": tuple(w.name for w in case.waves)},
    estimate=estimate,
    start=Toy,
    analyse=of_history(analyse),
    figures=figures,
    read_deck=read_deck,
)
