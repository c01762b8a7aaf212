import numpy as np


def test_with_the_gradient_drive_it_gives_the_maxwellians_slope_at_fixed_total_energy(rotating):
    s, one, step = rotating, rotating.species, 1e-5
    widening = 1 / np.sqrt(s.line("gxx", np.zeros(1)))
    local = one.temperature * (s.v**2 / 2 + s.mu_b + s.potential_energy(s.z))

    def logarithm(x):
        temperature = one.temperature * (1 - x * one.temperature_gradient)
        outer = s.radius(0) + x * widening
        # The energy is that in this surface's frame, and the parallel flow has a term of its own.
        moved = 0.7**2 * (outer**2 - s.radius(0) ** 2)
        faster = ((0.7 - 1.3 * x) ** 2 - 0.7**2) * (s.radius(s.z) ** 2 - outer**2)
        energy = local + one.mass * (moved - faster) / 2
        return -x * one.density_gradient - 1.5 * np.log(temperature) - energy / temperature

    slope = (logarithm(step) - logarithm(-step)) / (2 * step)
    whole = 1j * s.ky * slope * s.at(s.maxwellian) * (s.at(s.psi) - s.at(s.psi_a))
    s.agrees("centrifugal drive", whole - s.rate("gradient drive"), 1e-7)
