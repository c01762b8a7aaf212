"""What may be wrong is said, and what cannot be run is refused by its key."""

import time

import numpy as np
import pytest
from wave_cases import TURBULENT, busy, known, warned

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError, RunError
from alfven.models.full_wave import MODEL
from alfven.parallel.launcher import world

BEAM = {"grid.y": [-0.01, 0.01], "antenna.pattern": "gaussian", "antenna.waist": 0.005}
GUIDE = {"grid.y": [-0.01, 0.01], "antenna.pattern": "waveguide"}
X_MODE = {"antenna.polarisation": "X"}


@pytest.mark.parametrize(
    ("base", "changes", "words"),
    [
        ("vacuum", {"grid.cells_per_wavelength": 8}, "too few cells per wavelength: 8"),
        ("vacuum", {"plasma.density": 1e18}, "antenna stands in plasma"),
        ("vacuum", BEAM | {"antenna.waist": 0.009}, "the box cuts off the beam of antenna"),
        ("reflectometry", {"antenna.frequencies": [70e9]}, "Lengthen grid.x"),
        ("reflectometry", {"antenna.frequencies": [63.9e9]}, "Lengthen grid.x"),
        ("reflectometry", X_MODE | {"plasma.field": [0, 0, 0.1]}, "upper-hybrid layer"),
        ("absorption", {"plasma.temperature": 2e4}, "Te is 20 keV"),
        ("absorption", {"antenna.frequencies": [83e9, 84e9]}, "O1 absorption is left out"),
        ("absorption", {"plasma.field[0]": 0.5}, "Doppler broadening"),
        ("absorption", X_MODE | {"plasma.field[2]": "3 - 2 * x"}, "X1 absorption is left out"),
        ("absorption", {"constants.resonant": 1.5, "plasma.temperature": 3e3}, "O2 absorption"),
    ],
)
def test_doubts_are_raised_before_a_run(base, changes, words):
    warnings = estimate(alfven.load(known(base), changes), 1).warnings
    assert any(words in warning for warning in warnings), warnings


SMALL = {"grid.cells_per_wavelength": 20, "plasma.density": "pedestal", "grid.x": [-0.004, 0.07]}
BARRIERS = "4e19 * ((abs(x - 0.01) < 0.0015) + (x > 0.03))"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"time.end": 5e-10}, "ended before the echo could return"),
        ({"plasma.density": BARRIERS}, "has not settled"),
        ({"last_step": 2000}, "provisional, since it has not ended"),
        ({"antenna.frequencies": [50e9, 90e9]}, "at 90 GHz there is no cut-off"),
        ({"inversion.edge": 0.06}, "no profile could be recovered"),
        ({"antenna.frequencies": [50e9], "time.end": 5.5e-10}, "out of balance"),
        (GUIDE | {"antenna.guide": [0.0052], "time.end": 1e-11}, "changes too much"),
    ],
)
def test_doubts_are_raised_after_a_run(wave, changes, words):
    run = wave(SMALL | changes, "reflectometry")
    assert warned(run, words), run.summary["warnings"]


def test_an_unfinished_ensemble_says_how_far_it_is(wave):
    run = wave(busy(1) | TURBULENT | {"turbulence.realisations": 5}, steps=400)
    assert warned(run, "only 2 of 5 realisations have ended")


@pytest.mark.parametrize("frequencies", [[40e9], [30e9, 40e9]], ids=["continuous", "pulse"])
def test_growing_energy_stops_the_run(frequencies):
    case = {
        "antenna.frequencies": frequencies,
        "plasma.density": "1e19 * (x > 0.01)",
        "time.end": 1e-7,
    }
    simulation = MODEL.start(alfven.load(known("vacuum"), case), world())
    for name, (_, values) in simulation._fields.solver.views().items():
        if name == "cold_alpha":
            values[...] *= 1.02  # as if the collision rate were negative
    with pytest.raises(RunError, match="the energy is growing"):
        simulation.advance(10**5, np.inf)


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"grid.x": [0.02, 0.0]}, "grid.x"),
        ({"grid.z": [0.0, 1.0]}, "grid.z"),
        ({"grid.cells": [10, 10]}, "grid.cells"),
        ({"grid.cells": [5]}, "grid.cells"),
        ({"grid.x": [0.0, 1e30]}, "grid.x"),
        ({"grid.y": [0.0, 0.01], "time.courant": 0.8}, "time.courant"),
        ({"plasma.density": "1e24 * (x > 0.01)"}, "time.courant"),
        ({"antenna.position": [0.5]}, "antenna.position"),
        ({"antenna.position": [0.0], "boundaries.x": "metal"}, "antenna.position"),
        ({"antenna.position": [0.02]}, "antenna.position"),
        ({"antenna.frequencies": [35.0]}, "antenna.frequencies"),
        ({"antenna.frequencies": []}, "antenna.frequencies"),
        ({"antenna.frequencies": [1e8, 1e11]}, "antenna.frequencies"),
        ({"antenna.waveform": "continuous"}, "antenna.waveform"),
        ({"antenna.waveform": "sweep"}, "antenna.sweep_time"),
        ({"antenna.waveform": "sweep", "antenna.sweep_time": 1e-10}, "antenna.sweep_time"),
        ({"antenna.waveform": "sweep", "antenna.sweep_time": 1.0}, "antenna"),
        ({"antenna.angle": 10.0}, "antenna.angle"),
        ({"antenna.facing": "+y"}, "antenna.facing"),
        ({"antenna.waist": 0.01}, "antenna.waist"),
        ({"grid.y": [0, 0.01], "boundaries.y": "periodic", "antenna.angle": 9.0}, "antenna.angle"),
        (GUIDE | {"antenna.guide": [0.002]}, "antenna.guide"),
        (GUIDE | {"antenna.guide": [0.2]}, "antenna.guide"),
        (GUIDE | {"antenna.guide": [0.01], "antenna.mouth": [0.02]}, "antenna.mouth"),
        ({"receivers": [{"position": [-1.0]}]}, "receivers[0].position"),
        ({"plasma.density": "1e19 * r"}, "plasma.density"),
        ({"plasma.density": "1e19 * sqrt(x - 0.01)"}, "plasma.density"),
        ({"plasma.density": {"file": "absent.csv"}}, "plasma.density"),
        ({"plasma.collision_rate": -1.0}, "plasma.collision_rate"),
        ({"plasma.temperature": 1e8}, "plasma.temperature"),
        ({"boundaries.metal": "log(x - 0.01)"}, "boundaries.metal"),
        ({"boundaries.metal": "0.001 - abs(x - 0.005)"}, "antenna.position"),
        ({"equilibrium": {"file": "absent.geqdsk", "radius": 2.0}}, "absent.geqdsk"),
        ({"diagnostics.maps": [90e9]}, "diagnostics.maps"),
        ({"diagnostics.probes": [[0.5]]}, "diagnostics.probes[0]"),
        ({"time.end": 1.0}, "time.end"),
        ({"parallel.ranks.members": 2}, "parallel.ranks"),
        ({"inversion.file": "absent.csv", "inversion.mode": "O"}, "inversion.file"),
        ({"grid.y": [-50.0, 50.0], "grid.z": [-50.0, 50.0]}, "memory"),
        (BEAM | {"grid.y": [-99, 99], "grid.z": [-99, 99], "antenna.waist": 9.0}, "memory"),
        (
            BEAM
            | {
                "grid.y": [-9, 9],
                "grid.z": [-9, 9],
                "boundaries.y": "periodic",
                "boundaries.z": "periodic",
            },
            "memory",
        ),
        (BEAM | {"antenna.focus": 1e9}, "antenna.focus"),
        ({"time.courant": 1e-3, "grid.cells_per_wavelength": 1e5}, "memory"),
    ],
)
def test_bad_input_is_refused_at_once_and_nothing_is_written(wave, tmp_path, changes, key):
    start = time.process_time()
    with pytest.raises(InputError) as refusal:
        wave(changes)
    assert key in str(refusal.value)
    assert time.process_time() - start < 3
    assert not list(tmp_path.iterdir())
