import numpy as np
import pytest
from pytest import approx


@pytest.mark.parametrize("u", [3e3, -3e3])
@pytest.mark.parametrize("convection", ["second_order", "upwind"])
def test_ions_flow_along_the_field_with_the_density_at_the_face_or_upwind(slab, u, convection):
    s = slab({"solver.convection": convection})
    s.n[1], s.u[1] = s.density * np.exp(0.01 * s.s), u
    n = s.n[1, s.cell + (u < 0)] if convection == "upwind" else s.density
    assert s["flux"][1, s.along] == approx(s.parallel_area * n * u, rel=2e-6)


def test_the_diffusivity_may_have_a_profile(slab):
    s = slab({"transport.diffusion": "0.1 + 10 * y"})
    s.n[1] = s.density * (1 - 5 * s.y)
    assert s["flux"][1, s.across] == approx(s.dx * (0.1 + 10 * 2 * s.dy) * 5 * s.density)


def test_ions_diffuse_across_it_and_into_a_wall_with_a_decay_length(slab):
    s = slab({"transport.diffusion": 0.4, "wall.density_decay": 0.02})
    s.n[1] = s.density * (1 - 5 * s.y)
    assert s["flux"][1, s.across] == approx(s.dx * 0.4 * 5 * s.density)
    assert s["flux"][1, s.wall] == approx(s.dx * 0.4 * s.n[1, -1] / 0.02)
