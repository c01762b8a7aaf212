"""The messages of a step, as cpp/models/gyrokinetic/ sends them."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from alfven.models.gyrokinetic.setup.decomposition import COMPLEX, STAGES, planes_in_a_group
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.models.gyrokinetic.setup.tube import keeping_permittivity, mu_ghosts, z_ghosts
from alfven.parallel.messages import Messages, RankGrid, Ranks

SLICES_PER_SPECIES = 8
POTENTIALS = 2 * COMPLEX
SWEEP = ("bracket", "linear_terms")


class StepMessages:
    """Arrays are over the ranks. A linear run has a solver for each ky, with steps of its own."""

    def __init__(
        self, grids: Grids, layout: Mapping[str, int], lanes: int, substeps: Sequence[int]
    ) -> None:
        self._grids, self._lanes, case, shape = grids, lanes, grids.case, grids.shape
        self._substeps = substeps
        self._grid = grid = RankGrid(layout)
        self._ky = grid.counts("xy", shape["ky"])
        self._z, self._mu, self._species = (
            grid.counts(axis, shape[axis]) for axis in ("z", "mu", "species")
        )
        self._packs = -(-grid.counts("v", shape["v"]) // lanes)
        self._modes = shape["kx"] * (self._ky if case.nonlinear else 1)
        self._plane = self._modes * self._packs * lanes * COMPLEX
        self._steps = np.ones_like(self._ky)
        if not case.nonlinear:
            before = np.cumsum([0, *substeps])
            self._steps = before[grid.firsts("xy", shape["ky"], 1)]
            self._steps -= before[grid.firsts("xy", shape["ky"])]
        self._sweeps = STAGES * self._steps * (1 + case.numerics.z_filter) * self._species
        sheared = bool(case.plasma.shearing_rate)
        self._solves = (STAGES + case.collisions_in_a_step + sheared) * self._steps
        self._z_ghosts = z_ghosts(case) * (layout["z"] > 1)

        # How many groups of planes there are of each size: the full ones, and the last.
        most = planes_in_a_group(case, lanes) or self._mu
        full = -(-self._mu // -(-self._mu // most))
        self._groups: list[tuple[Ranks, Ranks]] = [
            (self._mu // full, full),
            (np.sign(self._mu % full), self._mu % full),
        ]

    def __iter__(self) -> Iterator[Messages]:
        yield from self._transposes()
        for side in (-1, 1):
            yield from self._halos(side)
        yield from self._sums()

    def _send(self, name: str, axis: str, step: int, number: Ranks, size: Ranks) -> Messages:
        grid = self._grid
        return Messages.of(name, grid.ranks, grid.neighbours({axis: step}), number, size)

    def _halos(self, side: int) -> Iterator[Messages]:
        for number, planes in self._groups:
            size = self._z_ghosts * planes * self._plane
            yield self._send("z halo", "z", side, self._sweeps * number, size).during(*SWEEP)
        size = self._z_ghosts * self._modes * POTENTIALS * np.ones_like(self._z)
        yield self._send("field halo", "z", side, self._solves, size)

        level_bytes = {"v": 2 * self._mu * self._modes * COMPLEX}
        if ghosts := mu_ghosts(self._grids.case):
            level_bytes["mu"] = ghosts * self._plane
        for axis, size in level_bytes.items():
            for number, levels in self._slices():
                sent = self._sweeps * number * self._grid.has(axis, side)
                yield self._send(f"{axis} halo", axis, side, sent, levels * size).during(*SWEEP)

    def _slices(self) -> list[tuple[Ranks, Ranks]]:
        """How many slices of z there are of each size. The ends make one."""
        ends = np.minimum(2 * self._z_ghosts, self._z)
        parts = np.minimum(self._z - ends, SLICES_PER_SPECIES)
        levels, longer = np.divmod(self._z - ends, np.maximum(parts, 1))
        return [(parts - longer, levels), (longer, levels + 1), (np.minimum(ends, 1), ends)]

    def _transposes(self) -> Iterator[Messages]:
        grids, grid = self._grids, self._grid
        columns = 2 * grid.counts("xy", grids.x_points // 2) * self._lanes * COMPLEX
        vectors, slices = self._groups[0][1] * self._packs, self._species * self._z
        number = STAGES * slices * sum(count for count, _ in self._groups)
        for step in range(1, grid.layout["xy"] if grids.case.nonlinear else 0):
            peer = grid.neighbours({"xy": step})
            out = 2 * self._ky * (1 + vectors) * columns[peer]
            for size in (out, self._ky[peer] * vectors * columns):
                yield Messages.of("transpose", grid.ranks, peer, number, size).during(*SWEEP)

    def _sums(self) -> Iterator[Messages]:
        grids, grid, solves = self._grids, self._grid, self._solves
        case, nkx = grids.case, grids.shape["kx"]
        size = self._z * self._modes * POTENTIALS
        yield grid.reduction("field sum", ("v", "mu", "species"), solves, size)
        if case.plasma.shearing_rate:
            yield grid.reduction("screening", ("v", "mu", "species"), self._steps, size // 2)
        if keeping_permittivity(case):
            yield grid.reduction("charge sum", ("v", "mu", "species"), self._steps, size * 3 // 4)
        if case.adiabatic == "electrons" and grids.ky[0] == 0:
            yield grid.reduction("zonal sum", ["z"], solves * grid.leads("xy"), nkx * COMPLEX)
        if case.nonlinear:
            yield grid.reduction("reduction", grid.layout, 1, 16)
            return
        owners = grid.firsts("xy", len(grids.ky)), grid.firsts("xy", len(grids.ky), 1)
        for row, (shift, steps) in enumerate(zip(grids.kx_shifts, self._substeps, strict=True)):
            chains, owns = min(abs(shift) or math.inf, nkx), (owners[0] <= row) & (row < owners[1])
            yield grid.reduction("reduction", ["z"], steps * owns, 8 * (chains + 3))
