"""A case's inversion: of its simulated delays, or of those in a file, with nothing to simulate."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.full_wave.keys.case import WaveCase
from alfven.models.full_wave.reflectometry.inversion import Recovered, invert
from alfven.models.full_wave.reflectometry.measured import read_measured
from alfven.models.full_wave.setup.plasma.background import Plasma, Sample
from alfven.models.full_wave.setup.plasma.dispersion import LIGHT
from alfven.output import arrays

if TYPE_CHECKING:
    from mpi4py import MPI


def along_x(case: WaveCase, x: Floats) -> Sample:
    """The plasma along x at the antenna's y and z. Beyond a box it is as at the face."""
    centre = case.antenna.centre if case.antenna else np.zeros(3)
    x = x if case.is_measurement else np.clip(x, *case.grid.ranges[0])
    return Plasma(case)(np.asarray(x, float), centre[1:2].reshape(()), centre[2:].reshape(()))


def recover(case: WaveCase, frequency: Floats, delay: Floats) -> Recovered:
    keys = case.inversion
    assert keys is not None
    if (mode := keys.mode or (case.mode if case.antenna else None)) is None:
        raise InputError('is missing. Say whether the data are "O" or "X"', "inversion.mode")
    if case.antenna and not case.is_measurement:
        delay = delay + 2 * case.antenna.reference / LIGHT

    def field(x: Floats) -> Floats:
        return along_x(case, x).strength

    def mass(x: Floats) -> Floats:
        return along_x(case, x).mass

    return invert(keys, mode, frequency, delay, field, mass if case.plasma.temperature else None)


class Measurement:
    """A run that is finished from the start. Its snapshot keeps the delays that were read."""

    step, time, finished, progress, warnings = 0, 0.0, True, 1.0, ()

    def __init__(self, case: WaveCase, comm: MPI.Intracomm) -> None:
        keys, self._writes = case.inversion, comm.rank == 0
        assert keys is not None
        assert keys.file is not None
        self._frequency, self._delay = read_measured(
            Path(keys.file), keys.convention, keys.smoothing
        )
        recover(case, self._frequency, self._delay)  # so that bad data are refused at once

    def advance(self, steps: int, until: float) -> None:
        """Take no step, since nothing is simulated."""

    def restore(self, stored: arrays.Reader) -> None:
        """Restore nothing, since the file has been read again."""

    def units(self) -> None:
        return None

    def phase_seconds(self) -> dict[str, float]:
        return {}

    def scalars(self) -> dict[str, float]:
        return {}

    def snapshot(self) -> arrays.Dataset:
        unit = arrays.Unit(dimension={"T": 1})
        delay = arrays.Array("group_delay", {"frequency": self._frequency}, unit=unit)
        return arrays.Dataset(
            [delay], arrays.chunks_of(delay.name, self._delay) if self._writes else ()
        )

    state = snapshot
