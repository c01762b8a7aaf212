"""The way to a steady state, as the driver sees it: ever finer meshes, and passes of kinetic atoms.

Every rank repeats the coupled solve, and they share the impurities and the trajectories.
"""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from alfven.array_types import Floats
from alfven.case.inputs import input_digests
from alfven.errors import RunError
from alfven.models.edge.keys.case import EdgeCase
from alfven.models.edge.results import ledger
from alfven.models.edge.results.failure import SHORTEST_STEP, failure
from alfven.models.edge.results.snapshot import snapshot
from alfven.models.edge.setup.equations import Plasma, mesh_of, mesh_sizes, unknowns_of
from alfven.models.edge.setup.species import Mixture
from alfven.models.edge.step.iteration import NEARLY_STEADY_STEP, Iteration, Phases
from alfven.models.edge.step.kinetic import COEFFICIENTS, KineticAtoms
from alfven.models.edge.step.newton import FIRST_STEP, STEADY_STEP
from alfven.models.edge.step.progress import DRIFT_PASSES, Progress
from alfven.models.edge.step.transfer import stored_mesh, transfer
from alfven.models.protocol import Kernel
from alfven.output.arrays import Array, Chunk, Dataset, Reader

if TYPE_CHECKING:
    from mpi4py import MPI

REFINED_STEP = 1e-5
"""The pseudo-time step on a new mesh, or after a change of the case."""
COARSE_TOLERANCE, SAMPLING_TOLERANCE = 0.02, 0.1
"""The changes at which the mesh is refined, and at which atoms are followed again."""
MOST_STRAYING = 0.2
MOST_COARSE_STEPS = 200
BALANCE_TOLERANCE = 1e-6
LEAST_NOISE, MOST_PASSES, COARSE_PASSES = 0.02, 20, 6
"""Passes are averaged once they agree with the plasma to their noise or this, or after so many."""


class Divertor:
    warnings = ()

    def __init__(self, case: EdgeCase, comm: MPI.Intracomm) -> None:
        self._case, self._comm, self._mixture = case, comm, Mixture(case)
        self._sizes, self._kinetic = mesh_sizes(case), case.neutrals.model == "kinetic"
        self._timed, self._inputs = Phases(), input_digests(case)
        self.now, self._drifts_wait, self._drifts_failed = Progress(), False, False
        self._adopt(self._plasma_on(*self._sizes[0]))

    def _plasma_on(self, nx: int, ny: int) -> Plasma:
        return Plasma(self._stage, mesh_of(self._case, nx, ny), self._mixture)

    @property
    def _stage(self) -> EdgeCase:
        """The case that is being solved: without its drifts, while those wait."""
        return self._case.model_copy(update={"drifts": None}) if self._drifts_wait else self._case

    def _adopt(self, plasma: Plasma) -> None:
        self.plasma, self._atoms = plasma, KineticAtoms(plasma, self._comm)
        self._iteration = Iteration(plasma, self._comm, self._timed)

    @property
    def step(self) -> int:
        return self.now.step

    @property
    def time(self) -> float:
        return self.now.step

    @property
    def finished(self) -> bool:
        return self.now.converged

    @property
    def _level(self) -> int:
        return self._sizes.index((self.plasma.mesh.nx, self.plasma.mesh.ny))

    @property
    def _finest(self) -> bool:
        return self._level == len(self._sizes) - 1

    @property
    def _sampled(self) -> bool:
        passes = self._case.neutrals.passes if self._finest else 1
        return not self._kinetic or self.now.averaged >= passes

    @property
    def progress(self) -> float:
        done = np.log(np.clip(self.now.change, self._tolerance, 1)) / np.log(self._tolerance)
        return float(4.0 ** (self._level + 1 - len(self._sizes)) * (1 + 3 * done) / 4)

    @property
    def _tolerance(self) -> float:
        return (
            self._case.solver.impurity_tolerance
            if self._case.impure
            else self._case.solver.tolerance
        )

    @property
    def _enough(self) -> float:
        """The change at which a step's rounds end. Diffusing atoms need less, for the balances."""
        if not self._sampled:
            return SAMPLING_TOLERANCE / 2
        early = self._case.impure and self.now.dt < NEARLY_STEADY_STEP
        if early or not self._finest:
            return COARSE_TOLERANCE
        return self._tolerance / (100 if self._case.impure and not self._kinetic else 1)

    def advance(self, steps: int, until: float) -> None:  # noqa: ARG002
        now, last = self.now, self._finest
        if now.converged:
            return
        if (
            self._case.drifts
            and not self._drifts_failed
            and (self._lost or now.dt < FIRST_STEP / 2)
        ):
            self._start_without_drifts()
            return
        if not last and self._lost:
            self._give_up_mesh()
            return
        if now.step >= self._case.solver.max_steps or now.dt < SHORTEST_STEP:
            raise RunError(failure(self.plasma, now, self._balances()))
        if strayed := self._straying():
            now.stray(strayed)
        sampled = self._sampled
        if strayed or (not sampled and self._settled(SAMPLING_TOLERANCE)):
            self._sample()
        elif sampled and not last and self._settled(COARSE_TOLERANCE):
            with self._timed("mesh"):
                coarser = self._probes()
                self._move_to(self._sizes[self._level + 1])
                self.now.coarser = coarser
        self._iteration.step(self.now, self._enough)
        self.now.step += 1
        self.now.count_quiet()
        steady = self._settled(self._tolerance) and last and sampled and self._balanced()
        self.now.converged = steady or (last and self._stalled())
        if self._drifts_wait and last and sampled and self._settled(COARSE_TOLERANCE):
            self._drifts_wait = False
            self._move_to(self._sizes[-1])

    @property
    def _lost(self) -> bool:
        return self.now.dt < SHORTEST_STEP or self.now.step >= self.now.begun + MOST_COARSE_STEPS

    def _start_without_drifts(self) -> None:
        """Drifts that lead a flat start astray may still be added to the steady state."""
        self._drifts_wait = self._drifts_failed = True
        self._start_flat(self._sizes[0])

    def _give_up_mesh(self) -> None:
        """A coarse mesh may have no steady state where a finer one has. It was only a guess."""
        finer = self._sizes[self._level + 1]
        if self.now.dt < SHORTEST_STEP:
            self._start_flat(finer)
        else:
            self.now.step += 1
            self._move_to(finer)

    def _start_flat(self, size: tuple[int, int]) -> None:
        self._adopt(self._plasma_on(*size))
        self.now = Progress(self.now.step + 1, begun=self.now.step + 1)

    def _straying(self) -> int:
        """1 or -1 if the radiation has risen or fallen far since the last pass. Frozen trajectories
        would then hold an impurity where it could fly free, and it might run away."""
        if not (self.now.passes and self._case.impure):
            return 0
        change = math.log(self._balances()["power_radiated"] / self.now.radiated)
        return int(np.sign(change)) * (abs(change) > MOST_STRAYING)

    def _stalled(self) -> bool:
        """Whether the plasma is as steady as the flux limits let it be."""
        plain = not (self._case.impure or self._kinetic) and self._case.solver.method != "simple"
        return plain and self.now.chatters and self._balanced(10 * BALANCE_TOLERANCE)

    def _balances(self) -> dict[str, float]:
        self.plasma.rates()
        return ledger.power_balance(self.plasma) | ledger.particle_balance(self.plasma)

    def _probes(self) -> dict[str, float]:
        self.plasma.rates()
        return {name: float(value) for name, value in ledger.probes(self.plasma).items()}

    def _balanced(self, tolerance: float = BALANCE_TOLERANCE) -> bool:
        """Whether the balances close. Kinetic atoms are noisier than the tolerance's imbalance."""
        worst = max(abs(value) for name, value in self._balances().items() if "error" in name)
        return self._kinetic or worst < max(tolerance, self._case.solver.tolerance)

    def _settled(self, tolerance: float) -> bool:
        least = STEADY_STEP if tolerance == self._tolerance else NEARLY_STEADY_STEP
        return self.now.dt >= least and self.now.change < tolerance

    def _move_to(self, size: tuple[int, int]) -> None:
        old, was_kinetic = self.plasma, self.now.passes > 0
        self._adopt(self._plasma_on(*size))
        transfer(old, self.plasma)
        self.now = Progress(
            self.now.step, REFINED_STEP, seeded=self.now.seeded, begun=self.now.step
        )
        if was_kinetic and self._kinetic:
            self._sample()

    def _sample(self) -> None:
        now, given = self.now, self._case.neutrals
        histories = max(given.histories >> len(self._sizes) - 1 - self._level, 1000)
        weight, before = (
            min(now.pass_weight, 1 / (now.averaged + 1)) if now.passes else 1.0,
            now.mismatch,
        )
        strata, now.radiated = self._atoms.strata, self._balances()["power_radiated"]
        if now.passes:
            now.trend = [*now.trend[-DRIFT_PASSES:], self._probes()]
        with self._timed("atoms"):
            now.mismatch, now.noise = self._atoms.sample(now.step, histories, weight)
        self._timed.count(self.plasma, passes=1, strata=self._atoms.strata - strata)
        now.count_pass(before)
        most = MOST_PASSES if self._finest else COARSE_PASSES
        agrees = now.mismatch < max(1.5 * now.noise, LEAST_NOISE) and not now.drifts
        now.averaged += now.averaged > 0 or now.passes >= most or agrees

    def units(self) -> int:
        return int(self.plasma.n.size) if self._comm.rank == 0 else 0

    def scalars(self) -> dict[str, float]:
        plasma, now, balances = self.plasma, self.now, self._balances()
        row = {
            "converged": now.converged,
            "cells": plasma.mesh.cells,
            "dt": now.dt,
            "change": now.change,
        }
        row |= ledger.probes(plasma) | balances
        row |= {"unstable": now.unstable}
        row |= {"passes": now.passes, "mismatch": now.mismatch, "noise": now.noise}
        for name, values in zip(self._mixture.names, self._atoms.ionised, strict=True):
            row |= {
                f"{k}_{name}": x
                for k, x in zip(("flown", "flown_error", "ionised"), values, strict=True)
            }
        return {name: float(value) for name, value in row.items()}

    def snapshot(self) -> Dataset:
        self.plasma.rates()
        errors = self._atoms.errors if self._kinetic else None
        return snapshot(
            self.plasma, errors, [self.now.coarser, *self.now.trend[:1]], self._comm.rank == 0
        )

    def _stored(self) -> dict[str, Floats]:
        plasma, atoms = self.plasma, self._atoms
        names = (*unknowns_of(plasma.case), "lag", *COEFFICIENTS)
        arrays = {name: plasma.views[name] for name in names} | {"sputtered": plasma.sputtered}
        arrays |= {
            "pumped": plasma.pumped,
            "on_surfaces": atoms.on_surfaces,
            "motion": atoms.motion,
        }
        return arrays | {"tallies": atoms.tallies, "errors": atoms.errors, "ionised": atoms.ionised}

    def _physics(self, files: Mapping[str, str]) -> str:
        """A digest that differs if the case has another steady state, or wants it more exactly.

        `files` says what stands for each input file, in place of its path.
        """
        free: dict[str, Any] = {"title": True, "last_step": True, "solver": {"max_steps"}}
        free |= dict.fromkeys(("output", "checkpoint", "parallel"), True)
        text = self._case.model_dump_json(exclude=free)
        for path, name in files.items():
            old, new = (json.dumps(word, ensure_ascii=False) for word in (path, name))
            text = text.replace(old, new)
        digest = hashlib.sha256(text.encode())
        digest.update(self._mixture.rate_table.astype(np.float32).tobytes())
        return digest.hexdigest()

    def state(self) -> Dataset:
        self.plasma.rates()
        mesh = self.plasma.mesh
        stored = self._stored() | {
            "corners": mesh.on_rectangle(mesh.corners.T).transpose(2, 3, 1, 0).copy()
        }
        arrays = [
            Array(name, dict(zip("ijkl", x.shape, strict=False))) for name, x in stored.items()
        ]
        chunks = [Chunk(name, (0,) * x.ndim, x) for name, x in stored.items()] * (
            self._comm.rank == 0
        )
        attributes = {
            "progress": asdict(self.now),
            "drifts": [self._drifts_wait, self._drifts_failed],
            "size": [mesh.nx, mesh.ny],
            "shapes": {name: x.shape for name, x in stored.items()},
            "topology": list(mesh.topology),
            "physics": self._physics(self._inputs),
        }
        return Dataset(arrays, chunks, attributes | {"strength": self.plasma.strength.tolist()})

    def _read(self, stored: Reader) -> None:
        """Take what fits of a stored state, on a mesh of its size. The rest stays as it starts."""
        nx, ny = stored.attributes["size"]
        mesh = stored_mesh(stored, mesh_of(self._case, nx, ny))
        self._adopt(plasma := Plasma(self._stage, mesh, self._mixture))
        # Version 0.1.0 stored no shapes. Its plasma is a first guess for today's equations.
        shapes = stored.attributes.get("shapes", {x: plasma.views[x].shape for x in "nut"})
        for name, values in self._stored().items():
            if tuple(shapes.get(name, ())) == values.shape:
                values[...] = stored.read(name, (0,) * values.ndim, values.shape)
        if plasma.case.drifts and "potential" not in shapes:
            plasma.float_potential()
        follows = [bool(one.radiated_power) for one in self._case.species]
        plasma.set_strength(np.where(follows, stored.attributes["strength"], 1.0))

    def _converge_anew(self, progress: Mapping[str, Any], step: int) -> None:
        self.now = Progress(step, seeded=progress["seeded"], passes=progress["passes"])
        nx = self.plasma.mesh.nx
        self._move_to(next((size for size in self._sizes if size[0] >= nx), self._sizes[-1]))

    def restore(self, stored: Reader) -> None:
        """Restore a run. With another mesh or other parameters it converges anew from the state."""
        progress = stored.attributes["progress"]
        # A checkpoint knows the input files by their content, or else by the paths that they had.
        former = self._inputs | dict(self._case.origin.former_paths)
        same = stored.attributes["physics"] in map(self._physics, (self._inputs, former))
        self._drifts_wait, self._drifts_failed = (
            stored.attributes["drifts"] if same else (False,) * 2
        )
        self._read(stored)
        if same:
            self.now = Progress(**progress)
            self.plasma.equations.set_kinetic(self.now.passes > 0)
            if self.now.passes:
                self._atoms.report()
        else:
            self._converge_anew(progress, progress["step"])

    def guess(self, stored: Reader) -> None:
        self._read(stored)
        self._converge_anew(stored.attributes["progress"], 0)

    def counts(self) -> dict[str, float]:
        return self._timed.counts

    def kernels(self) -> dict[str, Kernel]:
        atoms = {"atoms": Kernel(self._sample, self.plasma.rates)} if self._kinetic else {}
        return self._iteration.kernels(self.now) | atoms

    def phase_seconds(self) -> dict[str, float]:
        return self._timed.seconds
