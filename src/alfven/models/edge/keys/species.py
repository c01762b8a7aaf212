"""The keys of an element: its sources, sinks and atomic data."""

from contextlib import suppress
from typing import Any, Literal, Self

from pydantic import (
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from alfven.case.profile import (
    DensityProfile,
)
from alfven.case.schema import FileName, Section
from alfven.errors import InputError
from alfven.models.edge.keys.quantities import Point, Power, Rate, Share

_PERIODIC_TABLE = """
H 1.0 He 4.0 Li 6.9 Be 9.0 B 10.8 C 12.0 N 14.0 O 16.0 F 19.0 Ne 20.2 Na 23.0 Mg 24.3 Al 27.0
Si 28.1 P 31.0 S 32.1 Cl 35.5 Ar 39.9 K 39.1 Ca 40.1 Sc 45.0 Ti 47.9 V 50.9 Cr 52.0 Mn 54.9
Fe 55.8 Co 58.9 Ni 58.7 Cu 63.5 Zn 65.4 Ga 69.7 Ge 72.6 As 74.9 Se 79.0 Br 79.9 Kr 83.8 Rb 85.5
Sr 87.6 Y 88.9 Zr 91.2 Nb 92.9 Mo 96.0 Tc 97.9 Ru 101.1 Rh 102.9 Pd 106.4 Ag 107.9 Cd 112.4
In 114.8 Sn 118.7 Sb 121.8 Te 127.6 I 126.9 Xe 131.3 Cs 132.9 Ba 137.3 La 138.9 Ce 140.1
Pr 140.9 Nd 144.2 Pm 144.9 Sm 150.4 Eu 152.0 Gd 157.2 Tb 158.9 Dy 162.5 Ho 164.9 Er 167.3
Tm 168.9 Yb 173.0 Lu 175.0 Hf 178.5 Ta 180.9 W 183.8 Re 186.2 Os 190.2 Ir 192.2 Pt 195.1
Au 197.0 Hg 200.6 Tl 204.4 Pb 207.2 Bi 209.0 Po 209.0 At 210.0 Rn 222.0 Fr 223.0 Ra 226.0
Ac 227.0 Th 232.0 Pa 231.0 U 238.0
"""
_WORDS = _PERIODIC_TABLE.split()
ELEMENTS = {"D": (1, 2.0), "T": (1, 3.0)} | {
    _WORDS[i]: (i // 2 + 1, float(_WORDS[i + 1])) for i in range(0, len(_WORDS), 2)
}
"""The nuclear charge, and the mass in proton masses."""
SHIPPED = ("H", "D", "T", "He", "Li", "Be", "B", "C", "N", "O", "Ne", "Ar", "W")
"""The elements that need no ADF11 files."""


GASES = ("H", "D", "T", "He", "N", "O", "F", "Ne", "Cl", "Ar", "Kr", "Xe", "Rn")


class Adf11(Section):
    """Each ADAS file that is given replaces that part of the shipped data."""

    scd: FileName | None = Field(None, description="ADF11 file of ionisation rates")
    acd: FileName | None = Field(None, description="ADF11 file of recombination rates")
    plt: FileName | None = Field(None, description="ADF11 file of line radiation")
    prb: FileName | None = Field(
        None, description="ADF11 file of recombination radiation and bremsstrahlung"
    )


class Species(Section):
    """An element or isotope, in all its charge states."""

    element: str = Field(
        description="Chemical symbol of an element up to U, or D or T. All but "
        f"{', '.join(SHIPPED)} need `adf11` files"
    )
    recycling: Share = Field(
        0.99,
        description="Recycling coefficient of the targets: the share of the arriving ions and "
        "atoms that return as atoms. The default is 0 for an element that is not a gas",
    )
    wall_recycling: Share = Field(
        1.0,
        description="Recycling coefficient of the walls: the share of the arriving ions and atoms"
        " that return as atoms. The default is 0 for an element that is not a gas",
    )
    source: Rate = Field(
        0.0, description="Volume source of ions per second, spread as `sources.shape`"
    )
    core_flux: Rate = Field(
        0.0, description="Flux of fully stripped ions from the core, per second"
    )
    core_density: DensityProfile | None = Field(
        None, description="Density of bare ions at `single_null.core`, in place of `core_flux`"
    )
    puff: Rate = Field(0.0, description="Gas puff, in atoms per second")
    puff_at: Literal["wall", "private", "targets"] | Point | list[Point] = Field(
        "wall",
        description="Place of the gas puff: a surface over which it is spread by area, or a point "
        "[R, Z] on the wall, in m, or a list of such points",
    )
    puff_shares: list[Rate] | None = Field(
        None,
        description="Relative strengths of the gas puffs at the points of `puff_at`; equal by "
        "default",
    )
    radiated_power: Power | None = Field(
        None,
        description="Power that an impurity radiates, in W. Its sources are scaled until it does",
    )
    rates: Literal["fits", "simple"] = Field(
        "fits",
        description="Atomic rates: the shipped fits, which are collisional-radiative for hydrogen, "
        "or `simple` ones for hydrogen without recombination",
    )
    radiation: Literal["ions", "coronal"] = Field(
        "ions",
        description="Radiation of an impurity: by charge state, or coronal whatever the charge. "
        "Tungsten's is always coronal",
    )
    adf11: Adf11 = Adf11()

    @property
    def nuclear_charge(self) -> int:
        return ELEMENTS[self.element][0]

    @property
    def mass_number(self) -> float:
        return ELEMENTS[self.element][1]

    @model_validator(mode="after")
    def _check_data(self) -> Self:
        name = self.element
        if name not in ELEMENTS:
            cure = (
                f'Did you mean "{name.title()}"?'
                if name.title() in ELEMENTS
                else 'Give one like "Ne"'
            )
            raise InputError(f'"{name}" is not the symbol of an element up to U. {cure}', "element")
        missing = [kind for kind in ("scd", "acd", "plt") if not getattr(self.adf11, kind)]
        if name not in SHIPPED and missing:
            example = ", ".join(
                f'{kind} = "{kind}89_{name.lower()}.dat"' for kind in Adf11.model_fields
            )
            raise InputError(
                f"lacks {', '.join(missing)}, and no rates are shipped for {name}. "
                f"Give its unresolved ADF11 files from OPEN-ADAS: adf11 = {{ {example} }}",
                "adf11",
            )
        if name == "B" and self.radiation == "coronal":
            raise InputError('has no coronal fit for B. Use "ions"', "radiation")
        return self

    @field_validator("puff_at", mode="wrap")
    @classmethod
    def _check_place(cls, value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        with suppress(ValidationError):
            if place := handler(value):
                return place
        raise InputError('must be "wall", "private", "targets", a point [R, Z] or a list of points')

    @model_validator(mode="after")
    def _check_shares(self) -> Self:
        shares, place = self.puff_shares, self.puff_at
        points = 0 if isinstance(place, str) else len(place) if isinstance(place[0], list) else 1
        if shares is not None and (len(shares) != points or not sum(shares)):
            problem = f"needs a number for each point of puff_at, which has {points}, and not all 0"
            raise InputError(problem, "puff_shares")
        return self

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.core_density and self.core_flux:
            raise InputError("cannot go with core_flux. Give one of them", "core_density")
        if self.rates == "simple" and self.nuclear_charge > 1:
            raise InputError('is only for H, D and T. Use "fits"', "rates")
        if self.radiated_power is not None and (
            self.nuclear_charge == 1 or self.core_density or not self.radiated_power
        ):
            problem = "must be above 0, and is only for an impurity without core_density"
            raise InputError(problem, "radiated_power")
        return self
