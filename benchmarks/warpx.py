"""The plasma of pic.py as an input for WarpX, github.com/BLAST-WarpX/warpx, and its timing.

WarpX takes its explicit scheme at the Courant limit, with linear shapes, its default deposit and
no filter. Its second axis in 2-D is z, so the sheets lie across z. They have no perturbation,
which does not change the cost.
"""

import math
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from scipy.constants import c, e, epsilon_0, m_e

STEPS = 8
DENSITY, MASS_RATIO = 1e18, 25
ION_FREQUENCY = math.sqrt(DENSITY * e**2 / (epsilon_0 * MASS_RATIO * m_e))
SKIN_DEPTH = c / ION_FREQUENCY
FIELD = 0.1 * MASS_RATIO * m_e * ION_FREQUENCY / e
SHEETS = "1 / cosh((z - low) / width)^2 + 1 / cosh((z - high) / width)^2"
SPECIES = {  # charge, density and drift
    "sheet_electrons": (-1, SHEETS, 0.033333333),
    "sheet_ions": (1, SHEETS, -0.16666667),
    "electrons": (-1, "0.2", 0.0),
    "ions": (1, "0.2", 0.0),
}


def _listed(values: Sequence[object]) -> str:
    """Takes them along alfven's axes. A third of 1 is left out."""
    return " ".join(str(values[axis]) for axis in ((0, 2, 1) if len(values) == 3 else (0, 1)))


def write_input(folder: Path, cells: Sequence[int], per_cell: Sequence[int], cell: float) -> Path:
    """`cell` is a cell's side, in ion skin depths."""
    lengths = [count * cell * SKIN_DEPTH for count in cells]
    keys: dict[str, object] = {
        "max_step": STEPS,
        "geometry.dims": len(cells),
        "geometry.prob_lo": _listed([0] * len(cells)),
        "geometry.prob_hi": _listed(lengths),
        "amr.n_cell": _listed(cells),
        "amr.max_level": 0,
        "amr.max_grid_size": 1024,
        **{f"boundary.field_{side}": _listed(["periodic"] * len(cells)) for side in ("lo", "hi")},
        "algo.particle_shape": 1,
        "warpx.cfl": 0.999,
        "warpx.use_filter": 0,
        "warpx.verbose": 1,
        "my_constants.low": lengths[1] / 4,
        "my_constants.high": 3 * lengths[1] / 4,
        "my_constants.width": SKIN_DEPTH / 2,
        "warpx.B_ext_grid_init_style": "parse_B_ext_grid_function",
        "warpx.Bx_external_grid_function(x,y,z)": (
            f'"{FIELD} * (tanh((z - low) / width) - tanh((z - high) / width) - 1)"'
        ),
        **{f"warpx.B{axis}_external_grid_function(x,y,z)": 0 for axis in "yz"},
        "particles.species_names": " ".join(SPECIES),
    }
    for name, (charge, density, drift) in SPECIES.items():
        spread = 0.14433757 if charge < 0 else 0.064549722
        own = {
            "charge": charge * e,
            "mass": m_e if charge < 0 else MASS_RATIO * m_e,
            "injection_style": "NUniformPerCell",
            "num_particles_per_cell_each_dim": _listed(per_cell),
            "profile": "parse_density_function",
            "density_function(x,y,z)": f'"{DENSITY} * ({density})"',
            "momentum_distribution_type": "maxwellian",
            "maxwellian_u_std_distribution_type": "constant",
            "maxwellian_u_mean_distribution_type": "parser",
            **{f"u{axis}_std": spread for axis in "xyz"},
            **{f"u{axis}_mean_function(x,y,z)": 0 for axis in "xz"},
            "uy_mean_function(x,y,z)": f'"{drift} * if(2 * z < low + high, -1, 1)"',
        }
        keys |= {f"{name}.{key}": value for key, value in own.items()}
    path = folder / "warpx_input"
    path.write_text("".join(f"{key} = {value}\n" for key, value in keys.items()))
    return path


def seconds_per_unit_time(executable: Path, path: Path) -> float:
    """By its own clock, without the first step. The unit is the inverse ion plasma frequency."""
    done = subprocess.run(
        [str(executable.resolve()), path.name],
        cwd=path.parent,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = [float(step) for step in re.findall(r"This step = (\S+) s", done.stdout)]
    step = re.search(r"DT = (\S+)", done.stdout)
    if done.returncode or len(seconds) != STEPS or not step:
        sys.exit(f"{done.stderr}{executable} did not take {STEPS} steps")
    return sum(seconds[1:]) / (STEPS - 1) / (float(step[1]) * ION_FREQUENCY)
