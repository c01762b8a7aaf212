"""The extremes of a case's profiles, and what may go wrong with them."""

import math
from collections.abc import Iterator

import numpy as np

from alfven.array_types import Floats
from alfven.models.pic.keys.case import PicCase
from alfven.models.pic.setup import turbulence
from alfven.models.pic.setup.divergence import refuse_monopoles, source_of
from alfven.models.pic.setup.flow import Flow
from alfven.models.pic.setup.sampling import Places, sample_rows
from alfven.models.pic.setup.scales import MOST_FILTERED, filtered_share

MOST_SWEEPS = 200
MOST_GROWTH = 8.0


def _check_nodes(case: PicCase, centres: list[Floats]) -> None:
    """Evaluate the fields on the nodes, where 1 / x can fail though it is finite in every cell."""
    nodes = Places.on_mesh(case, [np.append(row - 0.5, row[-1] + 0.5) for row in centres])
    held = any(face.fields in ("conducting", "inflow") for face in case.faces)
    own = "eab" if held or case.fields.b_sampling == "nodes" else "ea"
    for table, letters in (("fields", own), ("fields.external", "eb")):
        for letter in letters:
            nodes.vector(table, letter)
    for index, species in enumerate(case.species):
        if species.density_sampling == "corners":
            nodes.density(index)


def _fluxes(drift: Floats, spread: Floats) -> list[list[list[float]]]:
    """The one-way fluxes of drifting Maxwellians, as the mean of the samples."""
    ratio = np.clip(drift / np.maximum(spread, 1e-100), -40, 40)
    share = np.vectorize(math.erfc, [float])(-ratio / math.sqrt(2)) / 2
    forward = drift * share + spread * np.exp(-(ratio**2) / 2) / np.sqrt(2 * np.pi)
    fluxes: list[list[list[float]]] = np.stack([forward - drift, forward], -1).mean(-2).tolist()
    return fluxes


def _preconditioner_sweeps(case: PicCase, response: Floats) -> int:
    """The sweeps that step/preconditioner.cpp will choose from the trace of the mass matrix."""
    grid, tau = case.grid, case.solver.theta * case.time.step
    trace = tau * case.time.step / 2 * (2 / 3) ** grid.dimensions * response
    reach = 2 * tau / min(grid.spacing[: grid.dimensions]) * np.sqrt(np.mean(3 / (3 + trace)))
    return int(min(reach, MOST_SWEEPS))


class Checks:
    """The plasma's extremes, on all cells or on a sample. Refuses unphysical values."""

    def __init__(self, case: PicCase) -> None:
        self._case, grid = case, case.grid
        rows, places = sample_rows(case), Places.sample(case)
        for key, profile in case.profiles():
            places.scalar(key, profile)
        _check_nodes(case, rows)
        if case.fields.turbulence:
            turbulence.spectrum(case, case.fields.turbulence)
        refuse_monopoles(case)
        magnetic = places.magnetic()

        # As [species, axis, sample].
        count, samples = len(case.species), int(np.prod(places.shape))
        charge = np.reshape([species.charge for species in case.species], (count, 1, 1))
        mass = np.reshape([species.mass for species in case.species], (count, 1, 1))
        density = np.reshape([places.density(s) for s in range(count)], (count, 1, samples))
        drift = np.reshape([places.drift(s) for s in range(count)], (count, 3, samples))
        spread = np.reshape([places.thermal_speed(s) for s in range(count)], (count, 3, samples))
        resolved = slice(grid.dimensions)
        spacing, speed = np.reshape(grid.spacing, (3, 1)), np.hypot(drift, spread)

        self.occupied: list[float] = np.mean(density > 0, axis=(1, 2)).tolist()
        """The share of the cells that each species starts in, or will come to fill."""
        if any(face.particles == "injecting" for face in case.faces):
            self.occupied = [1.0] * count
        self.per_cell = [x * one.count for x, one in zip(self.occupied, case.species, strict=True)]
        in_cells = case.time.step / spacing[resolved]
        self.fluxes = _fluxes(drift[:, resolved] * in_cells, spread[:, resolved] * in_cells)
        """The share of a cell's particles that leave it in a step, as [species][axis][side]."""
        turn = (charge / mass * case.time.step / 2) ** 2 * (magnetic**2).sum(axis=0).ravel()
        response = np.sum(density * charge**2 / mass * (3 + turn) / (1 + turn), axis=0)
        self.sweeps = _preconditioner_sweeps(case, response)
        frequency = np.sqrt(np.sum(density * charge**2 / mass, axis=0))
        self.plasma_frequency = float(frequency.max())
        strongest = np.hypot.reduce(magnetic).max()
        self.gyrofrequency = float(np.max(abs(charge) / mass * strongest, initial=0))
        self.crossing = float(np.max((speed / spacing)[:, resolved], initial=0)) * case.time.step
        """Cells that a typical particle of the fastest species crosses in a step."""
        self._fastest = float(np.max(np.hypot.reduce(speed, axis=1), initial=0))
        self._first, self._flow = Flow(places), Flow(places, with_injected=True)

    def warnings(self) -> Iterator[str]:
        if self.crossing > 1.5:
            yield (
                f"a typical particle crosses {self.crossing:.2g} cells in a step. The run stays "
                "stable, but is inaccurate at the scale of a cell. Shorten time.step"
            )
        if self._fastest > 0.5:
            yield f"typical speeds reach {self._fastest:.2g} c, and the model is not relativistic"
        yield from self._charge_warnings()
        yield from self._flow_warnings()

    def _charge_warnings(self) -> Iterator[str]:
        case, flow = self._case, self._first
        charge, background = flow.charge_density, case.plasma.background
        net = abs(charge.sum()) / (flow.unsigned_charge_density.sum() or 1)
        if net > 1e-3 and background == "none":
            yield (
                f"the plasma is not neutral, by {net:.1%} of its charge. For fixed ions, set "
                'plasma.background = "uniform"'
            )
        elif net > 1e-3 and flow.has_both_signs and "plasma.background" in case.origin.chosen:
            yield f"the plasma is not neutral, by {net:.1%}. A fixed charge makes it so"
        charge = charge - charge.mean() * (background == "uniform")
        separated = abs(charge).max() > 1e-9 * flow.unsigned_charge_density.max()
        source = source_of(case, "e") if separated and background != "local" else None
        if source and np.linalg.norm(source[1] - charge) > np.linalg.norm(charge) / 2:
            yield (
                f"{source[0]} has a divergence, so E is taken as given, but it is not that of the "
                "species' charge. Leave it out for the field from Gauss's law"
            )

    def _flow_warnings(self) -> Iterator[str]:
        """Warnings about settings that drag on a flow. Damping by theta > 1/2 hides the effect."""
        case = self._case
        if not self._flow.speed or case.solver.theta > 0.5:
            return
        needed, against_drag = self._flow.smoothing_passes(), self._flow.passes_against_drag()
        mode = case.diagnostics.mode
        if mode and (share := filtered_share(case, mode.number)) > 2 * MOST_FILTERED:
            yield (
                f"smoothing.passes = {case.smoothing.passes} takes {share:.0%} off the field of "
                "diagnostics.mode, which changes its rates. Use finer cells, or fewer passes"
            )
        walled = any(face.fields != "periodic" for face in case.faces)  # or the momentum tells
        spoilers = {
            "solver.centred_b = false": not case.solver.centred_b,
            f"smoothing.passes = {case.smoothing.passes}": case.smoothing.passes < needed / 4,
            f"gauss.strength = {case.gauss.strength:g}": case.gauss.strength > 0
            and against_drag > 0,
        }
        if keys := [key for key, spoils in spoilers.items() if spoils]:
            yield (
                f"the plasma flows through the mesh, and with {' and '.join(keys)} that flow may "
                "turn into heat. The defaults keep it"
            )
        elif walled and max(needed, case.smoothing.passes) < against_drag / 4:
            yield (
                "the smoothing that keeps this flow from turning into heat would spoil the case's "
                f"own waves, so it has {case.smoothing.passes} passes. Finer cells allow more"
            )
        elif against_drag and (growth := self._flow.streaming_growth()) > MOST_GROWTH:
            step = case.time.step * MOST_GROWTH / growth
            yield (
                "the plasma flows faster than any species' thermal speed, and over so many steps "
                f"of this length that flow may turn into heat. Shorten time.step to {step:.2g}"
            )
