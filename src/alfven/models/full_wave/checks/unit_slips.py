"""Refuses a plasma that only a slip of the unit explains. Cold and thin plasmas are real."""

from collections.abc import Sequence

import numpy as np

from alfven.array_types import Floats
from alfven.case.profile import states_unit
from alfven.case.unit_slip import THINNEST_TOKAMAK, unit_slip
from alfven.constants import eV
from alfven.models.full_wave.setup.plasma.background import Coordinates, Sample
from alfven.models.full_wave.setup.problem import Plan

FAINTEST = 1e-4
"""wp^2 / w^2 of a plasma that the wave can still notice."""
COLDEST = 0.01
"""The lowest plausible temperature, in eV. Room temperature is 0.025 eV."""
MOST_KEV = 30
"""A temperature above this number is not in keV."""


def refuse_unit_slips(plan: Plan, sample: Sample, places: Sequence[Floats]) -> None:
    keys, at = plan.case.plasma, Coordinates(plan.plasma, places)
    density, frequency = float(sample.density.max()), plan.waveform.low
    faint = sample.stix(frequency)[0].max() < FAINTEST
    if faint and 0 < density < THINNEST_TOKAMAK and not states_unit(keys.density, at):
        why = f"at most, which a wave of {frequency / 1e9:.3g} GHz cannot tell from vacuum"
        raise unit_slip(
            "plasma.density", density, "m^-3", why, "1e19 m^-3", "cm^-3", may_be_true=True
        )

    temperature = float(sample.temperature.max())
    if not 0 < temperature < MOST_KEV or states_unit(keys.temperature, at):
        return
    if temperature < COLDEST:
        why = "at most, which is far below room temperature"
        raise unit_slip("plasma.temperature", temperature, "eV", why, "keV", "J", may_be_true=True)
    if plan.case.equilibrium:
        # Near the boundary a file's pressure is a matter of convention.
        core = at.inside & (at["psi_n"] < 0.95)
        stored = np.sum(core * plan.plasma.equilibrium.pressure(at["psi_n"]))
        pressure = np.sum(core * 2 * sample.density * sample.temperature) * eV
        if 0 < 300 * pressure < stored:
            why = f"at most, which gives 1/{stored / pressure:.0f} of the equilibrium's pressure"
            raise unit_slip("plasma.temperature", temperature, "eV", why, "keV", may_be_true=True)
