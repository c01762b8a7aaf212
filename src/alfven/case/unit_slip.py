"""The message for a value that no such plasma has, and that a slip of the unit explains."""

from alfven.errors import InputError

HOTTEST_TOKAMAK = 150e3
"""The highest plausible temperature of a thermal species, in eV. The record is near 50 keV."""
THINNEST_TOKAMAK = 1e15
"""The lowest plausible density, in m^-3. Any tokamak's density in cm^-3 is a smaller number."""
THINNEST_IMPURITY = 1e12
"""The lowest plausible density of an impurity in a tokamak, in m^-3."""


def unit_slip(
    key: str,
    value: float,
    unit: str,
    why: str,
    *suspects: str,
    cure: str | None = None,
    may_be_true: bool = False,
) -> InputError:
    """The error for a value that looks as if it were in one of the units `suspects`.

    `cure` is for a key that takes no `unit`. With `may_be_true`, a stated unit is believed.
    """
    cure = cure or f'give a table its unit, as in unit = "{suspects[0]}" with no scale'
    if may_be_true:
        cure += f'. If the value is true, give it as a table with unit = "{unit}"'
    return InputError(
        f"is {value:.3g} {unit} {why}. This key is in {unit}: are the numbers in "
        f"{' or '.join(suspects)}? Convert them, or {cure}",
        key,
    )
