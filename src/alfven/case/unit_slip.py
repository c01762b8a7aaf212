"""The message for a value that no such plasma has, and that a slip of the unit explains."""

from alfven.errors import InputError

JOULES_PER_EV = 1.602176634e-19
HOTTEST_TOKAMAK = 150e3
"""In eV, of a thermal species. The record is near 50 keV."""
THINNEST_TOKAMAK = 1e15
"""In m^-3. The density of any tokamak is below this number when it is written in cm^-3."""
THINNEST_IMPURITY = 1e12
"""In m^-3, for an impurity in a tokamak."""


def unit_slip(key: str, value: float, unit: str, why: str, *suspects: str) -> InputError:
    """`why` follows the value in the message, and `suspects` are the units that it may be in."""
    return InputError(
        f"is {value:.3g} {unit} {why}. This key is in {unit}: are the numbers in "
        f"{' or '.join(suspects)}? Convert them, or give a table its unit, as in "
        f'unit = "{suspects[0]}" with no scale',
        key,
    )
