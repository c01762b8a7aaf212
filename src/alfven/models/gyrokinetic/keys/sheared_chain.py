"""The chain of kx on which flow shear moves a mode that is given on one kx."""

import math

from alfven.models.gyrokinetic.keys.grid import Grid

TUBES_ON_A_SIDE, FEWEST_ON_A_SIDE = 4, 2


def chain_keys(grid: Grid) -> dict[str, object]:
    """Tubes of one turn, which give the largest ky as long a line as the grid's, or longer."""
    side = max(grid.turns // 2, FEWEST_ON_A_SIDE) if grid.turns else TUBES_ON_A_SIDE
    keys: dict[str, object] = {"grid.nkx": 2 * side * grid.nky + 1, "grid.turns": 1}
    if grid.nz and grid.turns:
        keys["grid.nz"] = max(2 * math.ceil(grid.nz / grid.turns / 2), 4)
    if grid.ky:
        keys |= {"grid.ky_min": grid.ky[0], "grid.ky": None}
    return keys | {"grid.twist": int(math.copysign(1, grid.twist)), "initial.kx_modes": 0}
