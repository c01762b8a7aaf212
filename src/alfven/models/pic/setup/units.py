"""The model's units in SI, for openPMD."""

import math

from alfven import constants
from alfven.models.pic.keys.case import Units
from alfven.output.arrays import Unit


class Scales:
    def __init__(self, reference: Units) -> None:
        c, e, n = constants.c, constants.e, reference.density
        m = reference.mass * constants.m_p
        frequency = math.sqrt(n * e**2 / (constants.epsilon_0 * m))
        self.time = 1 / frequency
        self.length = Unit(c / frequency, {"L": 1})
        self.particles = n * self.length.si**3
        """Real particles in a unit of volume at the unit of density."""
        self.charge = Unit(e, {"T": 1, "I": 1})
        self.mass = Unit(m, {"M": 1})
        self.momentum = Unit(m * c, {"L": 1, "M": 1, "T": -1})
        self.meshes = {
            "E": Unit(m * c * frequency / e, {"L": 1, "M": 1, "T": -3, "I": -1}),
            "B": Unit(m * frequency / e, {"M": 1, "T": -2, "I": -1}),
            "rho": Unit(e * n, {"L": -3, "T": 1, "I": 1}),
            "J": Unit(e * n * c, {"L": -2, "I": 1}),
            "density": Unit(n, {"L": -3}),
            "current": Unit(e * n * c, {"L": -2, "I": 1}),
            "pressure": Unit(n * m * c**2, {"L": -1, "M": 1, "T": -2}),
            "energy_flux": Unit(n * m * c**3, {"M": 1, "T": -3}),
        }
