"""The keys of the plasma's profiles and totals."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

from alfven.case.conversion import LABELS
from alfven.case.profile import InUnits, Profile, ShapeProfile, check_profile
from alfven.case.schema import NonNegative, Positive, Real, Section
from alfven.errors import InputError

OF_PRESSURE, OF_CURRENT = ("p_prime", "pressure"), ("ff_prime", "current_density", "q")
"""A plasma has one profile of each of these two kinds."""


class Plasma(Section):
    p_prime: Annotated[Profile, InUnits("Pa/Wb")] | None = Field(
        None,
        description="Pressure gradient dp/dpsi against a flux label, with psi in Wb/rad; below"
        " 0 for a current above 0. By default the file's",
    )
    ff_prime: Annotated[Profile, InUnits("T^2 m^2/Wb")] | None = Field(
        None,
        description="Poloidal current term F dF/dpsi against a flux label, with psi in Wb/rad. By "
        "default the file's",
    )
    pressure: Annotated[Profile, InUnits("Pa")] | None = Field(
        None, description="Pressure against a flux label, in Pa, in place of `p_prime`"
    )
    current_density: Annotated[Profile, InUnits("A/m^2")] | None = Field(
        None,
        description="Toroidal current density <j/R> / <1/R> against a flux label, in A/m^2, in "
        "place of `ff_prime`",
    )
    q: ShapeProfile | None = Field(
        None,
        description="Safety factor against a flux label, in place of `ff_prime`. Beside an X-point"
        " or with coils it is held up to psi_n = 0.95 at least",
    )
    current: Real | None = Field(
        None,
        description="Plasma current, in A. FF', the current density or q is scaled to give it; "
        "with FF', p' is too unless the pressure is given",
    )
    axis_pressure: NonNegative | None = Field(
        None, description="Pressure on the magnetic axis, in Pa. Its profile is scaled to give it"
    )
    edge_pressure: NonNegative | None = Field(
        None, description="Pressure at the boundary, in Pa. By default the file's, or 0"
    )
    toroidal_field: Real | None = Field(
        None, description="Vacuum toroidal field at `reference_radius`, in T. By default the file's"
    )
    reference_radius: Positive | None = Field(
        None,
        description="Major radius at which `toroidal_field` is given, in m. By default the "
        "boundary's middle",
    )

    def chosen(self, kind: tuple[str, ...]) -> list[str]:
        """The keys of this kind that are given."""
        return [key for key in kind if getattr(self, key) is not None]

    @property
    def has_profiles(self) -> bool:
        return bool(self.chosen((*OF_PRESSURE, *OF_CURRENT)))

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind in (OF_PRESSURE, OF_CURRENT):
            if len(given := self.chosen(kind)) > 1:
                raise InputError(f"takes the place of {given[0]}. Keep one of them", given[1])
        if self.pressure is not None and self.edge_pressure is not None:
            raise InputError("is part of the profile `pressure`. Leave it out", "edge_pressure")
        return self

    def check_profiles(self, constants: Mapping[str, float | str], whole: bool) -> None:
        """Refuse bad profiles; and if the plasma must be `whole`, missing ones."""
        for kind in (OF_PRESSURE, OF_CURRENT, ("toroidal_field",)):
            for key in self.chosen(kind):
                if not self.is_against_psi_n(key, constants):
                    check_profile(f"plasma.{key}", getattr(self, key), LABELS, constants)
            if whole and not self.chosen(kind):
                others = f", or {' or '.join(kind[1:])}" if kind[1:] else ""
                meaning = Plasma.model_fields[kind[0]].description
                raise InputError(f"is missing. Add it ({meaning}){others}", f"plasma.{kind[0]}")

    def is_against_psi_n(self, key: str, constants: Mapping[str, float | str]) -> bool:
        """Whether a profile needs no other flux label, so that the solution does not change it."""
        try:
            check_profile(key, getattr(self, key), ["psi_n"], constants)
        except InputError:
            return False
        return True
