import numpy as np
import pytest


@pytest.mark.parametrize("finite_radius", [True, False])
def test_collisions_diffuse_and_drag_in_velocity(smooth, finite_radius):
    keys = {"grid.perpendicular": "speed", "collisions.finite_larmor_radius": finite_radius}
    s = smooth("centred", keys)
    x = s.g if finite_radius else s.f
    along_v = s.slope("v", x, 2) + s.v * s.slope("v", x)
    curvature, slope = s.slope("w", x, 2), s.slope("w", x)
    across = curvature + s.w * slope + np.where(s.w > 0, slope / np.maximum(s.w, 1e-9), curvature)
    local = (3 - finite_radius * s.at(s.k_perp_rho) ** 2) * s.at(x)
    s.agrees("collisions", s.species.collision_frequency * (along_v + across + local))
