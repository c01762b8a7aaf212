"""The rotation that a transport code's file gives a flux surface, and whether it matters."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from scipy.constants import eV, m_p

from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.setup.file_plasma import FilePlasma
from alfven.tokamak.transport.plasma import Curve, Local

MOST_MACH, MOST_FLOW_SHEAR, MOST_SHEARING_RATE = 0.1, 1.0, 0.02
"""The harmless rotation, with the main ions' thermal speed in place of v0."""


class Rotation(NamedTuple):
    """In v0 and R, with the signs of the file."""

    speed: float
    """R Omega."""
    flow_shear: float
    """-R^2 dOmega/dx."""
    shearing_rate: float
    """-(r/q) dOmega/dx of the E x B rotation."""

    @classmethod
    def of(cls, plasma: FilePlasma) -> "Rotation":
        surface, file = plasma.surface, plasma.file
        unit = math.sqrt(plasma.temperature * 1e3 * eV / m_p) / surface.major_radius

        def local(curve: Curve | None) -> Local:
            with plasma.blamed():
                return curve.at(surface.equilibrium, surface.psi_n) if curve else Local(0.0, 0.0)

        toroidal, exb = (
            local(file.rotation or file.exb_rotation),
            local(file.exb_rotation or file.rotation),
        )
        per_x = -surface.psi_n_by_x / unit
        rate = surface.epsilon / surface.q * per_x * exb.slope
        return cls(toroidal.value / unit, per_x * toroidal.slope, rate)


def ignored_rotation(case: GyrokineticCase, plasma: FilePlasma) -> Iterator[str]:
    """Refuse a rotation that matters, or warn of it if the case goes without."""
    rotation = Rotation.of(plasma)
    slowness = math.sqrt(plasma.species()[plasma.main].mass)
    mach, flow_shear, rate = (abs(value) * slowness for value in rotation)
    sheared = rate > MOST_SHEARING_RATE and not case.plasma.shearing_rate
    if not (mach > MOST_MACH or flow_shear > MOST_FLOW_SHEAR or sheared):
        return
    values = (
        f"{plasma.keys.file} has a toroidal rotation, which the model lacks: Mach number "
        f"{mach:.2g}, parallel flow shear {abs(rotation.flow_shear):.2g} v0/R and E x B shearing "
        f"rate {abs(rotation.shearing_rate):.2g} v0/R"
    )
    keep = sheared * (
        f". plasma.shearing_rate = {abs(rotation.shearing_rate):.3g} keeps the last, in a "
        "nonlinear run or for a single ky"
    )
    if plasma.keys.rotation:
        cure = "Go without it by --set profiles.rotation=false"
        raise InputError(f"{values}. {cure}{keep}", "profiles.rotation")
    yield f"{values}. The run goes without it{keep}"
