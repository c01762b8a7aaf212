import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from alfven.driver.cost import estimate
from alfven.errors import InputError

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"grid.nkx": 8}, r"grid\.nkx: must be odd"),
        ({"grid.nv": 15}, r"grid\.nv: must be even"),
        ({"grid.nkx": 1}, r"grid\.nkx: a nonlinear run needs at least 3"),
        ({"grid.nky": 4096, "grid.nz": 16384}, "the limit is"),
        ({"species[1].density": 0.5}, "species: the plasma is not neutral"),
        ({"species[1].name": "electron"}, r"species\[1\]\.name: .* twice"),
        ({"species[1].name": "=cmd()"}, r"species\[1\]\.name"),
        ({"species[0].charge": 0.0}, r"species\[0\]\.charge: must not be zero"),
        ({"species[0].charge": 1.0}, r"plasma\.beta: adiabatic electrons carry no current"),
        ({"species[0].temperature": -1.0}, r"species\[0\]\.temperature"),
        ({"geometry.miller.elongation": 2.0}, r"geometry\.miller: has no meaning for kind"),
        ({"geometry.pressure_gradient": 0.1}, r"geometry\.pressure_gradient: has no meaning"),
        ({"species[1].density_gradient": 0.0}, "species: the density gradients break neutrality"),
        ({"time.step": 0.1}, r"time\.step: 0\.1 is unstable: electron streaming"),
        ({"species[1].collision_frequency": 50.0}, "unstable: ion collisions"),
    ],
)
def test_an_unphysical_case_is_refused_by_key(load, overrides, message):
    with pytest.raises(InputError, match=message):
        estimate(load("nonlinear_short", overrides), 1)


@pytest.mark.slow
def test_a_case_beyond_memory_is_reported_by_check_and_refused_by_run(cli, tmp_path):
    assert cli("check", "multiscale-turbulence").returncode == 0
    refused = cli("run", "multiscale-turbulence", "-o", "big")
    assert refused.returncode == 2
    assert "of memory" in refused.stderr
    assert not (tmp_path / "big").exists()


def test_a_restart_with_another_grid_or_species_is_refused(run_example, tmp_path):
    options = {"output": tmp_path / "run", "restart": True}
    run_example("cyclone-itg", steps=1, **options)
    for key, value in (("grid.nv", 24), ("species[0].temperature_gradient", 9.0)):
        with pytest.raises(InputError) as refusal:
            run_example("cyclone-itg", {key: value}, steps=2, **options)
        assert key in str(refusal.value)


@settings(max_examples=40)
@example(  # collisions on a coarse grid, whose error a small k_perp magnifies
    {
        "geometry": {"kind": "circular", "shear": 0.0, "epsilon": 0.5},
        "grid.ky_min": 0.01,
        "plasma.beta": 0.0,
        "species[0].mass": 1.0,
        "species[0].collision_frequency": 30.0,
        "collisions.operator": "lenard-bernstein",
    }
)
@given(
    st.fixed_dictionaries(
        {
            "geometry.kind": st.sampled_from(["s-alpha", "circular", "miller", "slab"]),
            "geometry.shear": st.sampled_from([-1.0, 0.0, 0.3, 2.5]),
            "geometry.epsilon": st.floats(0.01, 0.5),
            "grid.ky_min": st.floats(0.01, 5),
            "grid.perpendicular": st.sampled_from(["mu", "speed"]),
            "numerics.z_scheme": st.sampled_from(["conservative", "centred", "upwind"]),
            "numerics.z_diffusion": st.sampled_from([0.0, 0.1, 100.0]),
            "plasma.beta": st.sampled_from([0.0, 1e-4, 0.01]),
            "species[0].mass": st.floats(2e-4, 1),
            "species[0].collision_frequency": st.sampled_from([0.0, 0.1, 30.0]),
            "collisions.operator": st.just("lenard-bernstein"),
            "time.courant": st.sampled_from([1.0, 2.0]),
        }
    )
)
def test_the_adaptive_step_is_stable_for_any_plasma(start, overrides):
    """An unstable step would grow what a much shorter one does not."""
    small = {"grid.nky": 1, "grid.nkx": 3, "grid.turns": 1, "grid.nz": 16}
    small |= {"grid.nv": 16, "grid.nmu": 8}
    adaptive = start("kinetic-ballooning", overrides | small)
    adaptive.advance(60, np.inf)
    short = start("kinetic-ballooning", overrides | small | {"time.step": adaptive.time / 400})
    short.advance(400, np.inf)
    assert adaptive.scalars()["free_energy"] < 1.5 * short.scalars()["free_energy"]
