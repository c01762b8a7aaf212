"""Where toroidal rotation has a meaning, and the E x B shear that goes with it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from alfven.errors import InputError

if TYPE_CHECKING:
    from alfven.models.gyrokinetic.keys.case import GyrokineticCase

SHEARING_RATE = "plasma.shearing_rate"


def refuse_meaningless_rotation(case: GyrokineticCase) -> None:
    plasma, kind = case.plasma, case.geometry.kind
    frequency, gradient = plasma.rotation
    if case.has_rotation and kind in ("helical", "vmec"):
        name = "gradient" if plasma.rotation_frequency is None else "frequency"
        problem = "has no meaning in a stellarator, whose ripple stops a toroidal flow"
        raise InputError(f"{problem}. Leave it out", f"plasma.rotation_{name}")
    if frequency and kind == "slab":
        raise InputError(
            "has no meaning in a slab, where a uniform flow changes nothing. Leave it out; "
            "plasma.rotation_gradient gives the shear of a flow along B",
            "plasma.rotation_frequency",
        )
    if (frequency or gradient) and case.z_scheme != "conservative":
        raise InputError(
            'needs numerics.z_scheme = "conservative" and grid.perpendicular = "mu", since '
            "GKV's schemes have no rotation. Set those"
            + ", or profiles.rotation = false"
            * bool(case.profiles),
            "plasma.rotation_frequency" if frequency else "plasma.rotation_gradient",
        )
    if plasma.centrifugal_frequency and case.adiabatic == "ions":
        raise InputError(
            "needs the mass of the ions, which are adiabatic. Add them as a species, or set it to "
            "false",
            "plasma.centrifugal",
        )
    for name in ("adiabatic_density_gradient", "adiabatic_temperature_gradient"):
        if getattr(plasma, name) is not None and case.adiabatic != "electrons":
            problem = "has no meaning without adiabatic electrons. Leave it out"
            raise InputError(problem, f"plasma.{name}")


def exb_shear(
    case: GyrokineticCase, rate: float, remarks: list[str]
) -> Iterator[tuple[str, float]]:
    """The default of the shearing rate, where the rotation has this one.

    Only turbulence gets it. With it a linear mode has no eigenvalue, but a mean over a period.
    """
    if not rate:
        return
    left_out = f"the rotation's E x B shear is left out. {SHEARING_RATE} = {rate:.4g} puts it in"
    if "shearing_rate" not in case.plasma.model_fields_set:
        yield SHEARING_RATE, rate if case.nonlinear else 0.0
        if not (case.nonlinear or case.zonal_test):
            remarks.append(
                f"as usual in a search for modes, {left_out} on one radius, and 0 ends this warning"
            )
    elif case.nonlinear and not case.plasma.shearing_rate:
        remarks.append(f"{left_out}, as the default does")
