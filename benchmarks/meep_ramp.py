"""The other half of full_wave.py, run by Meep's own Python. Prints its seconds per step."""

import json
import sys
import time

import meep

SLABS = 32
"""The ramp is a staircase, which costs the same in a step and far less to set up."""
X_AT_TOP, Y_PER_TESLA = 0.67, 0.467

keys = json.loads(sys.argv[1])
resolution = keys["resolution"]  # the unit of length is a wavelength
whole = [count / resolution for count in keys["cells"]]
inner = [side - 2 * keys["pml"] / resolution for side in whole]
edge = -inner[0] / 2 + keys["vacuum"] / resolution
width = (inner[0] / 2 - edge) / SLABS
bias = meep.Vector3(*keys["field"]) * Y_PER_TESLA


def slab(number: int) -> meep.Block:
    sigma = X_AT_TOP * (number + 0.5) / SLABS
    electrons = meep.GyrotropicDrudeSusceptibility(frequency=1, gamma=5e-4, sigma=sigma, bias=bias)
    return meep.Block(
        size=meep.Vector3(width, *inner[1:]),
        center=meep.Vector3(edge + (number + 0.5) * width),
        material=meep.Medium(E_susceptibilities=[electrons]),
    )


source = meep.Source(
    meep.ContinuousSource(1, width=2),
    meep.Ey,
    center=meep.Vector3(edge - keys["vacuum"] / resolution / 2),
    size=meep.Vector3(0, *inner[1:]),
)
meep.verbosity(0)
simulation = meep.Simulation(
    cell_size=meep.Vector3(*whole),
    resolution=resolution,
    boundary_layers=[meep.PML(keys["pml"] / resolution)],
    geometry=[slab(number) for number in range(SLABS)],
    sources=[source],
    eps_averaging=False,
)
simulation.init_sim()
for _ in range(3):
    simulation.fields.step()
steps, start = keys["steps"] // 10, time.perf_counter()
for _ in range(steps):
    simulation.fields.step()
print((time.perf_counter() - start) / steps, file=sys.stderr)
