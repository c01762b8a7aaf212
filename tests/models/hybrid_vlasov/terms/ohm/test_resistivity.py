def test_the_field_is_eta_j(helix):
    s = helix({"resistivity": 0.3})
    s.agrees(0.3 * s.strength / s.charge_density * s.j)
