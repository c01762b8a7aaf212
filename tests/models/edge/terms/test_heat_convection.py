from pytest import approx
from scipy.constants import e


def test_each_particle_carries_five_halves_of_its_temperature(slab):
    s = slab()
    s.u[1], s.t[1] = 3e3, 35.0
    due = 2.5 * e * s.t[:, 0] * s.parallel_area * s.density * 3e3
    assert s["energy_flux"][:, s.along] == approx(due)


def test_diffusion_down_the_electrons_pressure_passes_heat_to_the_ions(slab):
    s = slab({"transport.diffusion": 0.4})
    s.n[1] = s.density * (1 - 2 * s.y)
    work = 0.4 * 2 * (-2 * e * s.density * s.temperature) * s.volume  # v_y dpe/dy
    assert s["energy"][:, s.cell] == approx([work, -work], rel=0.02)
