def test_particles_keep_mu_on_a_grid_of_fixed_speeds(smooth):
    s = smooth("centred", {"grid.perpendicular": "speed"})
    slope = s.slope("w", s.f) + s.at(s.maxwellian) / s.t_over_e * s.slope("w", s.psi)
    speed = s.along_line * s.v * s.w * s.line("db_dz") / (2 * s.line("b"))
    s.agrees("motion in u", -speed * slope)
