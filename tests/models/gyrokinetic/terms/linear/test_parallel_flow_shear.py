def test_the_potentials_carry_the_maxwellian_across_the_shear_of_its_flow(rotating):
    s = rotating
    _, b = s.vectors()
    gradient = 1.3 * s.radius(s.z) * b[..., 2] * s.v / s.species.thermal_speed
    potential = s.at(s.psi) - s.at(s.psi_a)
    s.agrees("parallel flow shear", -1j * s.ky * gradient * s.at(s.maxwellian) * potential, 1e-8)
