"""The rotation that a transport code's file gives a flux surface."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from alfven.constants import eV, m_p
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.rotation import exb_shear
from alfven.models.gyrokinetic.setup.file_plasma import FilePlasma
from alfven.models.gyrokinetic.setup.geometry.file_surface import FileSurface
from alfven.tokamak.transport.plasma import Curve, Local


class Rotation(NamedTuple):
    """In v0 / R, and positive along the plasma current."""

    frequency: float
    gradient: float
    """-R dOmega/dx."""
    shearing_rate: float
    """-(r/q) dOmega/dx of the E x B rotation."""

    @classmethod
    def of(cls, plasma: FilePlasma) -> "Rotation":
        surface, file = plasma.surface, plasma.file
        assert isinstance(surface, FileSurface)
        equilibrium = surface.equilibrium
        unit = math.sqrt(plasma.temperature * 1e3 * eV / m_p) / surface.major_radius
        unit *= file.along_current(equilibrium)

        def local(curve: Curve | None) -> Local:
            with plasma.blamed():
                return curve.at(equilibrium, surface.psi_n) if curve else Local(0.0, 0.0)

        toroidal, exb = (
            local(file.rotation or file.exb_rotation),
            local(file.exb_rotation or file.rotation),
        )
        per_x = -surface.psi_n_by_x / unit
        rate = surface.epsilon / surface.q * per_x * exb.slope
        return cls(toroidal.value / unit, per_x * toroidal.slope, rate)


def rotation_keys(
    case: GyrokineticCase, plasma: FilePlasma, remarks: list[str]
) -> Iterator[tuple[str, float]]:
    if not (plasma.keys.rotation and (plasma.file.rotation or plasma.file.exb_rotation)):
        return
    if case.in_stellarator:
        remarks.append(
            f"{plasma.keys.file}: its rotation is ignored, since a stellarator does not turn as a "
            "tokamak does. profiles.rotation = false drops this warning"
        )
        return
    if not any(rotation := Rotation.of(plasma)):
        return
    yield "plasma.rotation_frequency", rotation.frequency
    yield "plasma.rotation_gradient", rotation.gradient
    if plasma.file.rotation and plasma.file.exb_rotation:  # Otherwise it follows the gradient.
        yield from exb_shear(case, rotation.shearing_rate, remarks)
    if "electron" not in plasma.names:
        electrons = plasma.species()["electron"]
        yield "plasma.adiabatic_temperature_gradient", electrons.temperature_gradient
