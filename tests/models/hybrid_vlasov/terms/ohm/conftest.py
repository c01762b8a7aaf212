"""Protons in a field that turns along x, on which each term must agree with its formula."""

import numpy as np
import pytest
from scipy.constants import e, m_p, mu_0
from vlasov_cases import alone, box

from alfven.models.hybrid_vlasov.checks.initial_state import Checks

CELLS, LENGTH, WAVE, GUIDE = 48, 4.8e6, 2e-9, 5e-9
K = 2 * np.pi / LENGTH


class Helix:
    """Vectors are [component, cell]. `density` is the mean, which the cells follow by `ripple`."""

    density, dx, k = 1e6, LENGTH / CELLS, K
    strength = np.hypot(WAVE, GUIDE)
    alfven_speed = strength / np.sqrt(mu_0 * m_p * density)
    x = (np.arange(CELLS) + 0.5) * dx
    b = np.array([GUIDE + 0 * x, WAVE * np.cos(K * x), WAVE * np.sin(K * x)])
    j = -K / mu_0 * b * np.c_[[0, 1, 1]]
    charge_density = e * density

    def __init__(self, after, ohm, velocity=(0, 0, 0), ripple=0):
        density = f"{self.density} * (1 + {ripple} * sin({K} * x))"
        peak = {"density": density, "velocity": list(velocity), "temperature": 1e5}
        case = alone([peak], box(6, 2.6e5, wall_margin=0), sparse={"threshold": 1e-18})
        case |= {"grid": {"nx": CELLS, "x": [0.0, LENGTH]}, "background": {"bx": GUIDE}, "ohm": ohm}
        case["fields"] = {"by": f"{WAVE} * cos({K} * x)", "bz": f"{WAVE} * sin({K} * x)"}
        self.subdomain = after(case | {"time.step": 1e-6, "numerics.upwind": False}).subdomain

    @property
    def predicted_wave_speed(self):
        return Checks(self.subdomain.case).field_waves * self.dx

    @property
    def wave_speed(self):
        return self.subdomain.solver.rates.field_waves * self.dx

    def agrees(self, formula):
        """The tolerance is for differences and means of second order."""
        electric = self.subdomain.fields()["E"].reshape(3, CELLS)
        np.testing.assert_allclose(electric, formula, rtol=0, atol=0.01 * abs(formula).max())


@pytest.fixture
def helix(after):
    return lambda ohm, **options: Helix(after, {"hall": False} | ohm, **options)
