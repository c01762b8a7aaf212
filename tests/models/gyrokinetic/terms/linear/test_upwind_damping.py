def test_it_is_the_sixth_difference_of_f_at_the_particles_speed(smooth):
    s = smooth("upwind")
    dz = s.grids.dz
    s.agrees(
        "upwind damping", s.along_line * abs(s.v) * dz**5 / 60 * s.slope("z", s.f, 6, dz), 1e-4
    )
