def test_the_drift_turns_g(smooth):
    s = smooth()
    across = (s.v**2 + s.mu_b) * s.kx * s.line("drift_x")
    along = (s.v**2 * s.line("curvature_y") + s.mu_b * s.line("drift_y")) * s.ky
    s.agrees("magnetic drift", -1j * s.t_over_e * (across + along) * s.at(s.g), 1e-12)
