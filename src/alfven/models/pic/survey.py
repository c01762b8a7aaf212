"""The extremes of a case's profiles, and what may go wrong with them."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from alfven.models.pic import turbulence
from alfven.models.pic.case import PicCase
from alfven.models.pic.sampling import Places, Values

SAMPLES = 2**16
MOST_SWEEPS = 200


def _check_nodes(case: PicCase, centres: list[Values]) -> None:
    """Most fields are taken on nodes, where 1 / x can fail though it is finite in every cell."""
    nodes = Places.on_mesh(case, [np.append(row - 0.5, row[-1] + 0.5) for row in centres])
    held = any(face.fields in ("conducting", "inflow") for face in case.faces)
    own = "eab" if held or case.fields.b_sampling == "nodes" else "ea"
    for table, letters in (("fields", own), ("fields.external", "eb")):
        for letter in letters:
            nodes.vector(table, letter)
    for index, species in enumerate(case.species):
        if species.density_sampling == "corners":
            nodes.density(index)


def _curl_of_potential(case: PicCase, centres: list[Values]) -> Values:
    def derivative(axis: int) -> Values:
        sides = [
            [row + shift * (a == axis) for a, row in enumerate(centres)] for shift in (-0.5, 0.5)
        ]
        low, high = (Places.on_mesh(case, side).vector("fields", "a") for side in sides)
        return (high - low) / case.grid.spacing[axis]

    by_x, by_y, by_z = map(derivative, range(3))
    return np.stack([by_y[2] - by_z[1], by_z[0] - by_x[2], by_x[1] - by_y[0]])


def _fluxes(drift: Values, spread: Values) -> list[list[list[float]]]:
    """Of drifting Maxwellians, as the mean of the samples."""
    ratio = np.clip(drift / np.maximum(spread, 1e-100), -40, 40)
    forward = drift * ndtr(ratio) + spread * np.exp(-(ratio**2) / 2) / np.sqrt(2 * np.pi)
    fluxes: list[list[list[float]]] = np.stack([forward - drift, forward], -1).mean(-2).tolist()
    return fluxes


def _preconditioner_sweeps(case: PicCase, response: Values) -> int:
    """As cpp/models/pic/preconditioner.cpp finds them from the trace of the mass matrix."""
    grid, tau = case.grid, case.solver.theta * case.time.step
    trace = tau * case.time.step / 2 * (2 / 3) ** grid.dimensions * response
    reach = 2 * tau / min(grid.spacing[: grid.dimensions]) * np.sqrt(np.mean(3 / (3 + trace)))
    return int(min(reach, MOST_SWEEPS))


class Survey:
    """On all cells, or on as many as are quick. Refuses values that cannot be."""

    def __init__(self, case: PicCase) -> None:
        self._case, grid = case, case.grid
        most = round(SAMPLES ** (1 / grid.dimensions))
        rows = [np.floor(np.linspace(0, n - 1, min(n, most))) + 0.5 for n in grid.cells]
        places = Places.on_mesh(case, rows)
        for key, profile in case.profiles():
            places.scalar(key, profile)
        _check_nodes(case, rows)
        if case.fields.turbulence:
            turbulence.spectrum(case, case.fields.turbulence)
        magnetic = places.vector("fields", "b") + places.vector("fields.external", "b")
        magnetic += _curl_of_potential(case, rows)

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
        self._net_charge = float(np.sum(charge * density) / (np.sum(abs(charge) * density) or 1))

        inertia = mass * density
        flow = np.sum(inertia * drift, axis=0) / np.maximum(inertia.sum(axis=0), 1e-300)
        supersonic = flow**2 * inertia.sum(axis=0) > np.sum(inertia * spread**2, axis=0)
        unresolved = spacing * frequency > np.pi * abs(flow)
        self._drift_is_unstable = bool(
            np.mean((supersonic & unresolved)[resolved].any(axis=0)) > 0.1
        )

    def warnings(self) -> Iterator[str]:
        if self.crossing > 1.5:
            yield (
                f"a typical particle crosses {self.crossing:.2g} cells in a step. The run stays "
                "stable, but is inaccurate at the scale of a cell. Shorten time.step"
            )
        if self._fastest > 0.5:
            yield f"typical speeds reach {self._fastest:.2g} c, and the model is not relativistic"
        if abs(self._net_charge) > 1e-3 and self._case.plasma.background == "none":
            yield (
                f"the plasma is not neutral, by {abs(self._net_charge):.1%} of its charge. For "
                'fixed ions, set plasma.background = "uniform"'
            )
        if self._drift_is_unstable and self._case.smoothing.passes == 0:
            yield (
                "the plasma flows through the mesh faster than sound, and a numerical instability "
                "may turn that flow into heat. Set smoothing.passes = 2, or move with the flow"
            )
