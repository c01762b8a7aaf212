def test_the_potentials_carry_the_maxwellian_across_its_gradients(smooth):
    s = smooth()
    energy = s.v**2 / 2 + s.mu_b
    gradient = s.species.density_gradient + s.species.temperature_gradient * (energy - 1.5)
    potential = s.at(s.psi) - s.at(s.psi_a)
    s.agrees("gradient drive", -1j * s.ky * gradient * s.at(s.maxwellian) * potential, 1e-12)
