import numpy as np
import pytest


def force(s):
    return s.along_line * s.mu_b * s.line("db_dz") / s.line("b")


def test_the_mirror_force_moves_f_along_v(smooth):
    s = smooth("centred")
    s.agrees("mirror force", force(s) * s.slope("v", s.f))


def test_the_conservative_form_differs_by_the_root_of_the_maxwellian(smooth):
    s = smooth()
    slope = s.slope("v", lambda *point: s.g(*point) / np.sqrt(s.maxwellian(*point)))
    s.agrees("mirror force", force(s) * np.sqrt(s.at(s.maxwellian)) * slope)


def test_the_centrifugal_force_and_the_equilibriums_potential_trap_particles_too(rotating):
    s = rotating
    slope = s.slope("v", lambda *point: s.g(*point) / np.sqrt(s.maxwellian(*point)))
    whole = force(s) + s.along_line * s.slope("z", s.potential_energy)
    s.agrees("mirror force", whole * np.sqrt(s.at(s.maxwellian)) * slope)


@pytest.mark.parametrize(("count", "v_max"), [(4, 2.0), (16, 4.5), (96, 4.5), (8, 12.0)])
def test_its_slope_in_v_is_antisymmetric_and_exact_for_a_maxwellian(start, count, v_max):
    grid = {"grid.nv": count, "grid.v_max": v_max, "grid.nz": 64, "grid.nmu": 16, "grid.turns": 1}
    simulation = start("cyclone_defaults", grid | {"grid.ky": [0.3]})
    (subdomain,), grids, z, mu = simulation.subdomains, simulation.grids, 16, 1

    def on_g(column):
        h = np.zeros_like(subdomain.own_h())
        h[0, 0, z, mu, 0] = column
        subdomain.solver.write((0, 0, 0, 0), h)
        for field in subdomain.by_name.values():
            field[...] = 0
        subdomain.solver.apply_term("mirror force")
        return subdomain.own_h()[0, 0, z, mu, 0].real

    root, line = np.exp(-(grids.v**2) / 4), grids.line
    slope = np.transpose([on_g(column) for column in np.diag(root)]) / root[:, None]
    slope /= grids.du[z] ** 2 / 2 * line.db_dz[z] / (line.b[z] ** 2 * line.jacobian[z])
    slope /= simulation.case.species[0].thermal_speed
    np.testing.assert_allclose(slope, -slope.T, atol=1e-12)
    ratios = slope @ root / (-grids.v * root / 2)
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-9)
    assert ratios[0] == pytest.approx(1, rel=1e-4)
