import numpy as np
import pytest
from pic_cases import DIMENSIONS, SMOOTHED, VACUUM, faces
from pytest import approx

LINE = DIMENSIONS[1] | VACUUM | {"grid.nx": 200, "grid.lx": 20.0, "time.step": 0.05}
TRACERS = {"name": "gas", "density": 1e-12, "thermal_speed": 0.1, "particles_per_cell": 2000}
GAS = LINE | {"grid.nx": 20, "grid.lx": 2.0, "time.step": 0.25, "gauss.strength": 0.0}
BOX = {"grid.ny": 6, "grid.ly": 1.5, "gauss.strength": 0.0, "smoothing.passes": 0}
DOUBLE_BOX = BOX | {"grid.ny": 12, "grid.ly": 3.0}


def cold(name, charge, speed, density="1 + 0.2 * cos(k * y)", tangential="1"):
    """Its flow across y = 0 and 1.5 is odd."""
    along = f"{speed} * ({tangential}) * (0.5 + cos(k * y) * sin(2 * pi * x / lx))"
    drift = [along, f"{speed} * sin(k * y / 2) * (1 + 0.5 * cos(2 * pi * x / lx))", f"-{along}"]
    keys = {"name": name, "charge": charge, "mass": 0.1, "particles_per_cell": [2, 4]}
    return keys | {"density": density, "drift": drift}


def assert_same_fields(walled, doubled):
    for name in (f"{field}/{axis}" for field in "EB" for axis in "xyz"):
        assert abs(walled[name]).max() > 1e-5
        assert walled[name] == approx(doubled[name][: len(walled[name])], abs=1e-12)


@pytest.mark.parametrize("more", [{}, SMOOTHED, {"gauss.strength": 0.1}])
def test_a_magnetic_wall_is_a_mirror(after, more):
    species = [cold("a", -1.0, 0.3), cold("b", 1.0, 0.2)]
    fields = {"by": 0.05, "bz": "0.05 * sin(k * y)", "motional": False}
    case = {"constants.k": 2 * np.pi / 1.5, "species": species, "fields": fields}
    walled = after(case | BOX | {"boundaries.y.fields": "magnetic"} | more, 15)
    assert_same_fields(walled, after(case | DOUBLE_BOX | more, 15))


@pytest.mark.parametrize("more", [{}, SMOOTHED])
def test_a_conducting_wall_has_images_of_the_opposite_charge(after, more):
    # The images would not stand for particles that bounce, so these move too little to.
    case = {"constants.k": 2 * np.pi / 1.5, "fields": {"bx": 0.04, "bz": 0.05, "motional": False}}
    case |= {"plasma.background": "local"}
    real, image = cold("a", -1.0, 0.005, "y < 1.5"), cold("b", 1.0, 0.005, "y > 1.5")
    walled = after(case | BOX | {"species": [real], "boundaries.y.fields": "conducting"} | more, 8)
    assert_same_fields(walled, after(case | DOUBLE_BOX | {"species": [real, image]} | more, 8))


def test_a_conductor_keeps_its_normal_magnetic_field(after):
    tracer = TRACERS | {"thermal_speed": 0.0, "drift": [0.0, 0.01, 0.0], "particles_per_cell": 4}
    case = {"species": [tracer], "fields.bx": 0.5, "output.particle_steps": 1}
    end = after(GAS | faces(1, "conducting") | case, 10)
    turned = 10 * 2 * np.arctan(0.5 * 0.25 / 2)
    assert end["particles/gas/momentum/y"] == approx(0.01 * np.cos(turned), rel=1e-8)


@pytest.mark.parametrize(
    ("rule", "reflected"),
    [
        ({"fields": "open"}, 0),
        ({"fields": "open", "wave_speed": 0.5}, 1 / 9),
        ({"fields": "conducting"}, 1),
    ],
)
def test_a_face_reflects_light_as_fresnel_says(history, rule, reflected):
    pulse = {"fields.ey": "exp(-(x - 10)^2)", "fields.ez": "exp(-(x - 10)^2)", "fields.by": 0.1}
    rows = history(LINE | pulse | {"boundaries.x": rule}, 400)
    waves = rows["energy_total"] - rows["energy_by"][0]
    assert waves[-1] / waves[0] == approx(reflected, abs=2e-3)


# A supersonic flow is unstable on this mesh, unless it is smoothed.
@pytest.mark.parametrize("more", [{f"species[{s}].thermal_speed": 0.2 for s in (0, 1)}, SMOOTHED])
def test_a_magnetised_flow_passes_from_an_inflow_to_an_open_face(after, more):
    flow = {"drift": [0.1, 0.0, 0.0], "thermal_speed": 0.02, "particles_per_cell": 4000}
    case = {
        "species": [flow | {"name": "e", "charge": -1.0, "mass": 0.2}, flow | {"name": "i"}],
        "fields": {"bz": 0.05, "ey": 0.005},
        "boundaries": {"x_low": {"fields": "inflow"}, "x_high": {"fields": "open"}},
        "grid.nx": 30,
        "grid.lx": 6.0,
    }
    end = after(GAS | case | {"time.step": 0.5} | more, 240)  # two transits
    assert end["E/y"][0] == approx(0.005, rel=1e-12)
    assert end["B/z"] == approx(0.05, rel=0.15)
    assert end["i_density"] == approx(1, rel=0.15)
    assert end["i_current/x"].mean() == approx(0.1, rel=0.05)


def test_an_absorbing_face_takes_the_thermal_flux(history):
    count = history(GAS | faces(1, "conducting", "absorbing") | {"species": [TRACERS]}, 16)
    lost = 1 - count["particles"][-1] / count["particles"][0]
    assert lost == approx(2 * 0.1 / np.sqrt(2 * np.pi) * 4.0 / 2.0, rel=0.04)


@pytest.mark.parametrize("rule", ["thermal", "injecting", "open"])
def test_a_gas_stays_in_equilibrium_with_a_face(after, rule):
    end = after(GAS | faces(1, "conducting", rule) | {"species": [TRACERS]}, 80)
    density = end["gas_density"] / 1e-12
    assert density == approx(1, rel=0.15)
    for pair in ("xx", "yy", "zz"):
        temperature = end[f"gas_pressure_{pair}"].sum() / end["gas_density"].sum()
        assert temperature == approx(0.1**2, rel=0.06)


def test_an_inflow_fills_an_empty_box_at_its_speed(after):
    beam = TRACERS | {"density": 0.0, "injected_density": 1e-12, "thermal_speed": 0.0}
    rules = {"x_low": {"fields": "inflow"}, "x_high": {"fields": "open"}}
    end = after(GAS | {"species": [beam | {"drift": [0.2, 0.0, 0.0]}], "boundaries": rules}, 21)
    front = 3 + 20 * 0.25 * 0.2 / 0.1
    assert end["gas_density"] / 1e-12 == approx(
        np.clip(front + 0.5 - np.arange(21), 0, 1), abs=0.01
    )


@pytest.mark.parametrize("rule", ["periodic", "reflecting"])
@pytest.mark.parametrize("cells", [-0.5, 0.5, -0.5 - 1e-16, 7.5, -1003.25, 54321.0])
def test_a_particle_lands_where_it_should_however_far_it_moves(after, rule, cells):
    tracer = {"name": "p", "density": 1e-30, "particles_per_cell": 1}
    case = {
        "species": [tracer | {"drift": [np.sign(cells) / 2, 0.0, 0.0]}],
        "grid.nx": 5,
        "grid.lx": 5 / 1024**2,
        "time.step": 2 * abs(cells) / 1024**2,
        "boundaries.x.particles": rule,
        "plasma.ids": True,
        "output.particle_steps": 1,
    }
    end = after(GAS | case, 1)
    place = end["particles/p/position/x"][np.argsort(end["particles/p/id"])] * 1024**2
    free = np.arange(5) + 0.5 + cells
    assert ((place >= 0) & (place < 5)).all()
    if rule == "periodic":
        assert (place - free + 2.5) % 5 == approx(2.5, abs=1e-9)
    else:
        assert place == approx(5 - abs(free % 10 - 5), abs=1e-9)


def _arcade(shift=0):
    """A field with no current, which falls off along y."""
    potential = f"sin(2 * pi * (x / lx + {shift} / nx)) * exp(-2 * pi * y / lx)"
    return {"species": [], "fields": {"az": potential}, "grid.nx": 40, "grid.ny": 40}


def test_open_faces_keep_a_field_that_has_no_current(history):
    energy = history(_arcade() | {"boundaries.y.fields": "open"}, 20)["energy_total"]
    assert energy[-1] == approx(energy[0], rel=0.03)


@pytest.mark.parametrize("fields", ["open", "conducting"])
def test_a_wall_does_not_see_where_a_periodic_axis_begins(start, fields):
    def on_wall(shift):
        solver = start(_arcade(shift) | {"boundaries.y.fields": fields}).subdomain.solver
        held = solver.face_current if fields == "open" else solver.held_magnetic
        return held[:, 0, 0, :40].copy()

    assert on_wall(7) == approx(np.roll(on_wall(0), -7, axis=-1), abs=1e-11)
