"""One step of the solver from fields that are linear in space, on which differences are exact."""

import numpy as np
import pytest
from wave_cases import known

import alfven
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import Part, choose_layout
from alfven.models.full_wave.step.fields import Fields
from alfven.parallel.launcher import world

BOX = {"grid.y": [0.0, 0.003], "grid.z": [0.0, 0.004], "grid.cells": [24, 6, 6]}
PERIODIC = {"boundaries.y": "periodic", "boundaries.z": "periodic"}


class OneStep:
    def __init__(self, overrides):
        plan = Plan(alfven.load(known("vacuum"), BOX | PERIODIC | overrides))
        part = Part(plan, choose_layout(plan, 1), [0, 0, 0])
        self.mesh, self.dt, self.fields = plan.mesh, plan.dt, Fields(plan, part, world())
        self.fields.begin(0)
        self.arrays = self.fields.solver.views()
        self.middle = [len(along) // 2 for along in part.cells]

    def set(self, prefix, value=(0, 0, 0), gradient=None):
        """Component c of a field becomes value[c] + gradient[c] . r."""
        gradient = np.zeros((3, 3)) if gradient is None else gradient
        spacing = [axis.spacing for axis in self.mesh.axes]
        for c, axis in enumerate("xyz"):
            _, array = self.arrays[prefix + axis]
            array[...] = value[c] + np.tensordot(
                gradient[c] * spacing, np.indices(array.shape)[::-1], 1
            )

    def get(self, prefix):
        """The field in the middle of the box."""
        box = [range(i, i + 1) for i in self.middle]
        return np.array([self.fields.view(prefix + axis, box).item() for axis in "xyz"])

    def advance(self):
        no_sample = np.full(1, -1, np.int32)
        signals = np.zeros((1, 2, 0)), no_sample, np.zeros((0, 0, 2, 2)), np.zeros((0, 0))
        self.fields.solver.advance(*signals)


@pytest.fixture
def one_step():
    return lambda overrides=None: OneStep(overrides or {})


@pytest.fixture
def gradient_and_curl():
    g = np.random.default_rng(0).normal(size=(3, 3))
    return g, np.array([g[2, 1] - g[1, 2], g[0, 2] - g[2, 0], g[1, 0] - g[0, 1]])
