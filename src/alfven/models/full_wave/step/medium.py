"""The coefficients of the two plasma currents in cpp/models/full_wave/terms/plasma_current.hpp.

The cold current is the electron fluid. The hot one gives cyclotron absorption at one frequency.
Being a current with collisions, it is passive at every other.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from alfven.array_types import Flags, Floats, Indices
from alfven.errors import InputError
from alfven.models.full_wave.antenna.metal import is_metal
from alfven.models.full_wave.setup.cell_average import cell_averaged
from alfven.models.full_wave.setup.mesh import spread
from alfven.models.full_wave.setup.plasma import absorption
from alfven.models.full_wave.setup.plasma.background import Sample
from alfven.models.full_wave.setup.plasma.dispersion import (
    GYRATION_PER_TESLA,
    SQUARED_FREQUENCY_PER_DENSITY,
)
from alfven.models.full_wave.setup.plasma.second_harmonic import (
    ABSENT,
    DETUNING,
    SecondHarmonic,
    second_harmonic,
)
from alfven.models.full_wave.setup.problem import Plan
from alfven.native import core

FADE_COLLISIONS = 0.7
"""What the collision rate has risen by at the PML, over the lowest angular frequency."""
PARALLEL_COLLISIONS = 40.0
"""The collision rate of the hot current for O1, over the angular frequency."""
RIGID = 1e4
"""A gyration so much faster than all else leaves only a current along B."""


@dataclass(frozen=True)
class Response:
    """The coefficients of a current's equation, (a - b x) Jmean = J + 2 w E."""

    w: Floats
    a: Floats
    b: Sequence[Floats]

    def coefficients(self) -> Iterator[tuple[str, Floats]]:
        """The solver's coefficients. Alpha is rounded only once, as its error changes the
        energy."""
        b_squared = sum(component**2 for component in self.b)
        scale = 2 / (self.a**2 + b_squared)
        shortfall = scale * (self.a * (self.a - 1) + b_squared)
        yield "w", self.w
        yield "alpha", np.where(shortfall < 1, 2 - shortfall, scale * self.a)
        yield from ((f"beta{name}", scale * b) for name, b in zip("xyz", self.b, strict=True))


def sample_nodes(plan: Plan, indices: Sequence[Indices], averaged: bool = False) -> Sample:
    """The plasma on nodes. Towards a PML, which would amplify waves, it fades and collides more."""
    mesh = plan.mesh
    sample = plan.plasma(*mesh.places_in_box(indices))
    if averaged:
        sample = cell_averaged(plan, indices, sample)
    depths = [
        d for d in spread([a.fading(i) for a, i in zip(mesh.axes, indices, strict=True)]) if d.any()
    ]
    left = math.prod((1 + np.cos(np.pi * depth**2)) / 2 for depth in depths)
    collisions = FADE_COLLISIONS * 2 * np.pi * plan.waveform.low * sum(d**3 for d in depths)
    return replace(
        sample, density=sample.density * left, collision_rate=sample.collision_rate + collisions
    )


def occupied(plan: Plan, sample: Sample) -> dict[str, Flags]:
    """Where each current flows, whatever turbulence does to the density."""
    where = {"cold": sample.density > 0}
    if plan.heated:
        y = sample.stix(plan.heated, shifted=False)[1]
        layers = (
            absorption.in_layer(mode, y, sample.temperature, sample.field_spread)
            for mode in _heated_modes(plan)
        )
        where["hot"] = where["cold"] & (sum(layers) > 0)
    return where


def _heated_modes(plan: Plan) -> str:
    return "OX" if plan.case.waves == "both" else plan.case.waves


def _wall_factor(plan: Plan, indices: Sequence[Indices]) -> Floats:
    """A node on a wall sees half of the normal E, and must stand for its image too."""
    factor = np.ones(())
    if plan.case.numerics.on_nodes and plan.mesh.dimensions > 1:
        for axis, index in zip(plan.mesh.axes, spread(indices), strict=True):
            if not axis.periodic and (on_wall := index % axis.cells == 0).any():
                factor = factor * (1 + on_wall)
    return factor


def _cold(plan: Plan, sample: Sample, indices: Sequence[Indices]) -> Response:
    half, numerics = plan.dt / 2, plan.case.numerics
    w = SQUARED_FREQUENCY_PER_DENSITY * half**2 * sample.density / sample.mass
    w = w * _wall_factor(plan, indices)
    a = 1 + half * sample.collision_rate
    if numerics.current == "time-centred":
        # Its solve takes all of E as free, so a cell that touches metal has no plasma.
        w = w * ~np.any([is_metal(plan, indices, c) for c in range(3)], axis=0)
        a = a + w
    return Response(w, a, [GYRATION_PER_TESLA * half * b / sample.mass for b in sample.field])


def _hot(plan: Plan, sample: Sample, x2: SecondHarmonic) -> Response:
    """O1 is a conductivity along B. X2 is a current that gyrates near the wave's own frequency."""
    assert plan.heated is not None
    given = *sample.stix(plan.heated, shifted=False), sample.temperature, sample.field_spread
    o1 = absorption.cell_mean("O", absorption.o1_loss, *np.broadcast_arrays(*np.atleast_1d(*given)))
    o1 *= "O" in _heated_modes(plan)
    phi, parallel = np.pi * plan.heated * plan.dt, o1 * DETUNING > x2.strength
    rate = np.where(parallel, PARALLEL_COLLISIONS, x2.collisions)
    w = phi**2 * np.where(
        parallel, o1 * (PARALLEL_COLLISIONS + 1 / PARALLEL_COLLISIONS), x2.strength
    )
    a = 1 + phi * rate
    gyration = np.where(parallel, RIGID * a, math.tan(phi) + phi * (x2.gyration - 1))
    return Response(w, a, [gyration * b / np.maximum(sample.strength, 1e-30) for b in sample.field])


def responses(plan: Plan, sample: Sample, indices: Sequence[Indices]) -> dict[str, Response]:
    currents = {"cold": _cold(plan, sample, indices)}
    if plan.heated:
        beam, absorbs = plan.sightline.direction, "X" in _heated_modes(plan)
        x2 = second_harmonic(sample, plan.heated, beam) if absorbs else ABSENT
        cold = replace(currents["cold"], b=[x2.cold_gyration * b for b in currents["cold"].b])
        currents = {"cold": cold, "hot": _hot(plan, sample, x2)}
    if plan.case.waves == "O":  # the current lies along B, and knows nothing of it
        return {name: replace(one, b=[np.zeros(())] * 3) for name, one in currents.items()}
    return currents


def step_over_limit(plan: Plan, currents: dict[str, Response], indices: Sequence[Indices]) -> float:
    """The time step over the stability limit, where that is strictest."""
    cold = currents["cold"].w / _wall_factor(plan, indices)
    hot = currents["hot"].w if "hot" in currents else np.zeros(())
    w = np.stack(np.broadcast_arrays(cold, hot), axis=-1).reshape(-1, 2)
    centred = plan.case.numerics.current == "time-centred"
    return core.full_wave.step_over_limit(plan.mesh.courant.tolist(), centred, w)


def refuse_unstable_step(plan: Plan, share: float) -> None:
    """`share` is the time step over the stability limit."""
    if share >= 1:
        courant = plan.case.time.courant
        cure = f"Make it {math.floor(990 * courant / share) / 1000:g} or less"
        vacuum = core.full_wave.step_over_limit(plan.mesh.courant.tolist(), False, np.zeros((1, 2)))
        if share**2 - vacuum**2 > 0.1:
            cure += ', or use numerics.current = "time-centred" for so dense a plasma'
        raise InputError(f"is {courant:g}, which is unstable. {cure}", "time.courant")
