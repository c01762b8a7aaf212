"""What can be said of a case before it runs: limits, and doubts about its physics."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from alfven.errors import InputError
from alfven.models.full_wave.checks.unit_slips import refuse_unit_slips
from alfven.models.full_wave.setup.extents import enclosing
from alfven.models.full_wave.setup.mesh import THINNEST_PLASMA, bounds
from alfven.models.full_wave.setup.plasma import absorption
from alfven.models.full_wave.setup.plasma.dispersion import LIGHT, REST_ENERGY
from alfven.models.full_wave.setup.problem import Plan
from alfven.models.full_wave.setup.subdomain import Box
from alfven.models.full_wave.step import medium

FEWEST_CELLS, ADVISED_CELLS = 4, 15
"""The fewest cells per wavelength that are accepted, and that pass without a warning."""
WARMEST = 5e3
"""The highest temperature for the weakly relativistic absorption, in eV."""
MOST_LEAK = 0.01
"""The harmless share of the power that reaches a cut-short profile. Echoes err as much."""
POINTS, MOST_BETWEEN = 50_000, 400


class Checks:
    """The plasma at a sample of the nodes, and along the antenna's axis."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._line, mesh = plan, plan.sightline, plan.mesh
        most = round(POINTS ** (1 / mesh.dimensions))
        indices = [
            np.linspace(0, axis.points - 1, min(axis.points, most)).round().astype(int)
            for axis in mesh.axes
        ]
        self._sample = medium.sample_nodes(plan, indices)
        self._indices = indices
        refuse_unit_slips(plan, self._sample, mesh.places_in_box(indices))
        self.cells_per_wavelength = (
            LIGHT / plan.waveform.high / max(axis.spacing for axis in mesh.axes[: mesh.dimensions])
        )
        if self.cells_per_wavelength < FEWEST_CELLS * (1 - 1e-6):
            problem = f"gives {self.cells_per_wavelength:.3g} cells per wavelength"
            raise InputError(f"{problem}, and a wave needs {FEWEST_CELLS}. Add cells", "grid.cells")
        responses = medium.responses(plan, self._sample, indices)
        self.stability = medium.step_over_limit(plan, responses, indices)
        medium.refuse_unstable_step(plan, self.stability)

    def currents(self) -> Iterator[Box]:
        """The box of each current, with its faces found among the nodes between two samples."""
        plan, sampled = self._plan, self._indices
        for name, where in medium.occupied(plan, self._sample).items():
            if (ends := bounds(where, sampled)) is None:
                continue
            found = [ends]
            for axis, side in itertools.product(range(plan.mesh.dimensions), (0, 1)):
                gap = plan.mesh.axes[axis].points // len(sampled[axis]) + 2
                between = ends[axis, side] + (2 * side - 1) * np.arange(min(gap, MOST_BETWEEN))
                indices = [*sampled]
                indices[axis] = np.clip(between, 0, sampled[axis][-1])
                sample = medium.sample_nodes(plan, indices, plan.case.numerics.cell_average)
                near = medium.occupied(plan, sample)[name]
                found += [b for b in [bounds(near, indices)] if b is not None]
            yield enclosing(plan.mesh, found)

    @property
    def phase_error(self) -> float:
        """The grid's phase error in a round trip along the axis, at the highest frequency."""
        plan, line = self._plan, self._line
        k_dx = 2 * np.pi / self.cells_per_wavelength
        errors = []
        for mode in plan.modes:
            n = line.index(mode, plan.waveform.high)[line.entry :]
            errors.append(np.abs(n**3 - n * plan.case.time.courant**2).sum() * line.distance[1])
        return float(max(errors) * 4 * np.pi * plan.waveform.high / LIGHT * k_dx**2 / 24)

    def warnings(self) -> Iterator[str]:
        if self._plan.case.equilibrium:
            yield from self._plan.plasma.equilibrium.warnings
        yield from self._resolution()
        yield from self._apertures()
        yield from self._far_side()
        yield from self._upper_hybrid()
        if self._plan.case.plasma.absorption and self._sample.temperature.any():
            yield from self._absorption()

    def _resolution(self) -> Iterator[str]:
        plan = self._plan
        indices = [self._line.index(mode, plan.waveform.high) for mode in plan.modes]
        largest = max(1.0, *(float(np.quantile(n, 0.95)) for n in indices))
        fewest = self.cells_per_wavelength / largest
        if fewest < ADVISED_CELLS * (1 - 1e-6):
            yield (
                f"too few cells per wavelength: {fewest:.3g}, where delays need {ADVISED_CELLS} "
                "and phases 40 to 80. Raise grid.cells_per_wavelength, or grid.cells"
            )

    def _apertures(self) -> Iterator[str]:
        plan = self._plan
        for key, aperture in plan.case.apertures.items():
            x = plan.plasma(*map(np.asarray, aperture.centre)).stix(plan.waveform.low)[0]
            if x > 10 * THINNEST_PLASMA:
                yield (
                    f"{key} stands in plasma, where wp^2 / w^2 is {x:.2g}, and its pattern is made "
                    "for vacuum. Move it out, or set plasma.edge"
                )
            if not aperture.waist:
                continue
            for axis in aperture.axes[1 : plan.mesh.dimensions]:
                divergence = LIGHT / plan.waveform.low / (np.pi * aperture.waist)
                radius = math.hypot(aperture.waist, divergence * aperture.focus)
                radius /= math.sqrt(1 - aperture.frame[0, axis] ** 2)
                room = min(abs(end - aperture.centre[axis]) for end in plan.case.grid.ranges[axis])
                if room < 1.5 * radius and not plan.mesh.axes[axis].periodic:
                    yield f"the box cuts off the beam of {key}. Widen grid.{'xyz'[axis]}"

    def _far_side(self) -> Iterator[str]:
        """Warnings about the box's far side, where the plasma fades whatever its profile."""
        plan, line, antenna = self._plan, self._line, self._plan.case.source
        density, normal = line.along(line.sample.density), antenna.axes[0]
        if density[-1] <= 1.001 * density[-len(density) // 20]:
            return
        if not plan.mesh.axes[normal].layers[antenna.sign > 0]:
            return
        for frequency, mode in itertools.product(plan.some_frequencies[::-1], plan.modes):
            absorbed = plan.heated and line.resonance(absorption.HARMONICS[mode], frequency, mode)
            if not absorbed and line.leak(mode, frequency) > MOST_LEAK:
                yield (
                    f"at {frequency / 1e9:.4g} GHz the {mode}-mode reaches the end of the box, "
                    "where the density still rises. Its cut-off lies near there or beyond, and the "
                    f"echo is not that of the whole profile. Lengthen grid.{'xyz'[normal]}"
                )
                return

    def _upper_hybrid(self) -> Iterator[str]:
        plan, line = self._plan, self._line
        for frequency in plan.some_frequencies if "X" in plan.modes else ():
            place = line.reaches_upper_hybrid(frequency)
            if place is not None and line.at(place).collision_rate < 2e-3 * np.pi * frequency:
                yield (
                    f"at {frequency / 1e9:.4g} GHz the X-mode reaches the upper-hybrid layer, "
                    f"{place:.3g} m from the antenna. With so few collisions it sharpens beyond "
                    "any grid, and there are no Bernstein waves. Raise plasma.collision_rate there"
                )
                return

    def _absorption(self) -> Iterator[str]:
        plan, line = self._plan, self._line
        for mode in plan.modes:
            harmonic = absorption.HARMONICS[mode]
            places = [line.resonance(harmonic, f, mode) for f in plan.some_frequencies]
            if (place := next((one for one in places if one is not None), None)) is not None:
                yield from self._validity(mode, place)
            for other in {1, 2, 3} - {harmonic} if plan.heated else ():
                if (place := line.resonance(other, plan.waveform.low, mode)) is None:
                    continue
                if other == 1 or line.at(place).temperature > 1e3 * (other - harmonic) ** 2:
                    yield f"the beam crosses harmonic {other}; {mode}{other} absorption is left out"

    def _validity(self, mode: str, place: float) -> Iterator[str]:
        plan, line, name = self._plan, self._line, f"{mode}{absorption.HARMONICS[mode]}"
        if not plan.heated:
            yield f"{name} absorption is left out, since its model holds for one frequency only"
            return
        temperature, antenna = float(line.at(place).temperature), plan.case.source
        outside = f"the {name} absorption model is outside its validity"
        if temperature > WARMEST:
            yield f"{outside}: Te is {temperature / 1e3:.3g} keV, above its {WARMEST / 1e3:g} keV"
        parallel = abs(np.interp(place, line.distance, line.cosine))
        if antenna.waist and plan.mesh.dimensions == 3:  # the rms of the beam's own spread
            parallel = math.hypot(parallel, LIGHT / plan.heated / (2 * np.pi * antenna.waist))
        if 0 < (limit := math.sqrt(temperature / REST_ENERGY) / 2) < parallel:
            broadening = f"Doppler broadening begins at {limit:.2g}"
            yield f"{outside}: N along B is {parallel:.2g}, and {broadening}"
