import pytest
from pytest import approx


@pytest.mark.parametrize("u", [3e3, -3e3])
def test_ions_flow_along_the_field_with_the_upwind_density(slab, u):
    s = slab()
    s.n[1], s.u[1] = s.density * (1 + 0.01 * s.s), u
    assert s["flux"][1, s.along] == approx(s.parallel_area * s.n[1, s.cell + (u < 0)] * u)


def test_ions_diffuse_across_it_and_into_a_wall_with_a_decay_length(slab):
    s = slab({"transport.diffusion": 0.4, "wall.density_decay": 0.02})
    s.n[1] = s.density * (1 - 5 * s.y)
    assert s["flux"][1, s.across] == approx(s.dx * 0.4 * 5 * s.density)
    assert s["flux"][1, s.wall] == approx(s.dx * 0.4 * s.n[1, -1] / 0.02)
