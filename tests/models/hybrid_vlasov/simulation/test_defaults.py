"""A case that sets only its physics and its grids gets the right answer."""

import tomllib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import constants
from scipy.optimize import fsolve
from vlasov_cases import LEVEQUE, OPEN, PLASMA, SHAPES, alone, box

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.hybrid_vlasov import MODEL
from alfven.models.hybrid_vlasov.results.ledger import SOURCES
from alfven.parallel.launcher import world

pytestmark = pytest.mark.usefixtures("no_figures")

directions = st.tuples(st.floats(0, np.pi), st.floats(0, 2 * np.pi)).map(
    lambda a: np.array([np.sin(a[0]) * np.cos(a[1]), np.sin(a[0]) * np.sin(a[1]), np.cos(a[0])])
)


class Units:
    """Those of a proton plasma: by default the solar wind's."""

    def __init__(self, density=1e6, field=5e-9):
        self.density, self.field = density, field
        self.speed = field / np.sqrt(constants.mu_0 * density * constants.m_p)
        self.time = constants.m_p / (constants.e * field)
        self.length = self.speed * self.time
        self.temperature = constants.m_p * self.speed**2 / constants.k


plasmas = st.sampled_from([Units(), Units(1e5, 2e-8), Units(1e19, 0.1)])


def along(table, vector):
    return {f"{table}.b{axis}": float(b) for axis, b in zip("xyz", vector, strict=True)}


def rows_until(end, overrides):
    """The history of the test plasma with these changes, which must leave it no numerical key."""
    case = alfven.load(PLASMA, {"time": {"end": end}} | overrides)
    simulation = MODEL.start(case, world())
    rows = [simulation.scalars()]
    while not simulation.finished:
        simulation.advance(4, np.inf)
        rows.append(simulation.scalars())
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


@settings(max_examples=6)
@given(units=plasmas, field=directions, drift=directions, mach=st.sampled_from([0, 0.4, 3]))
def test_a_maxwellian_on_cells_of_a_thermal_speed_stays_as_it_is(units, field, drift, mach):
    velocity = (mach * units.speed * drift).tolist()
    peak = {"density": units.density, "velocity": velocity, "temperature": units.temperature}
    case = alone([peak], box(10, 20 * units.speed)) | along("background", units.field * field)
    rows = rows_until(20 * 2 * np.pi * units.time, case)
    unit = units.density * constants.k * units.temperature
    assert rows["energy_thermal_0"] == approx(1.5 * unit, rel=0.01, abs=0)
    assert np.sqrt(2 * rows["energy_flow_0"] / unit) == approx(mach, abs=0.01)
    assert rows["number_0"] == approx(units.density, rel=1e-3)


@settings(max_examples=4)
@given(units=plasmas, field=directions, beta=st.sampled_from([0.3, 2]))
def test_a_steepening_wave_keeps_its_energy(units, field, beta):
    speed = units.speed * np.sqrt(beta / 2)
    push = [f"{0.6 * units.speed} * sin(2 * pi * x / lx)", 0, 0]
    peak = {"density": units.density, "velocity": push, "temperature": units.temperature * beta / 2}
    case = alone([peak], box(10, 18 * speed)) | along("background", units.field * field)
    case |= {"grid": {"nx": 12, "x": [0, 16 * units.length]}}
    case["fields"] = {"by": f"{0.5 * units.field} * cos(2 * pi * x / lx)"}
    rows = rows_until(6 * units.time, case)
    total = rows["energy_total"]
    assert rows["energy_dissipation"][-1] < -2e-3 * total[0]
    assert total == approx(total[0], rel=1e-3, abs=0)


@pytest.mark.parametrize("scheme", [{}, LEVEQUE, {"numerics.conserve_energy": False}])
@pytest.mark.parametrize("shape", [SHAPES["xyz"], OPEN], ids=["periodic", "open"])
def test_the_energy_ledger_closes(after, shape, scheme):
    simulation = after(shape | scheme | {"populations[0].sparse.halo": 0})
    first = simulation.scalars()
    simulation.advance(3, np.inf)
    last = simulation.scalars()
    gained = sum(last[name] for name in SOURCES)
    assert last["energy_total"] - gained == approx(first["energy_total"], rel=1e-7)
    assert last["energy_dissipation"] < 0
    assert abs(last["energy_splitting"]) < 1e-3 * last["energy_total"]
    for name in ("energy_face_particles", "energy_face_fields"):
        assert (last[name] != 0) == (shape is OPEN)


def test_resistive_heat_is_that_of_the_current(after):
    units, wave = Units(), "2e-9 * {}(2 * pi * x / lx)"
    peak = {"density": 1e6, "temperature": units.temperature}
    case = alone([peak], box(10, 12 * units.speed)) | {"grid": {"nx": 32, "x": [0, 2e7]}}
    case["fields"] = {"by": wave.format("sin"), "bz": wave.format("cos")}  # free of force
    first, last = (
        after(case | {"ohm.resistivity": 5.0, "time.step": 0.5}, n).scalars() for n in (0, 20)
    )
    rate = 5 * 2e-9 / (1e6 * constants.e * constants.mu_0) * (2 * np.pi / 2e7) ** 2
    heat = first["energy_magnetic"] * (1 - 1 / (1 + rate * 10) ** 2)  # the resistivity goes as |B|
    assert last["energy_thermal_0"] - first["energy_thermal_0"] == approx(heat, rel=0.02)


def test_heat_from_a_wave_of_too_few_cells_is_flagged(run_example):
    units = Units()
    peak = {"density": 1e6, "temperature": units.temperature / 10}
    case = alone([peak], box(12, 7 * units.speed)) | {"grid": {"nx": 4, "x": [0, 2e6]}}
    case |= {"background.bx": 5e-9, "fields.by": "2e-9 * sin(2 * pi * x / lx)", "time.end": 10.0}
    run = run_example(alfven.load(PLASMA, case))
    first, *_, last = run.history["energy_total"].values
    assert last == approx(first, rel=1e-3)
    assert any("the mesh has dissipated" in warning for warning in run.warnings)


TURNING = [[time, 5e6, 2e5, -4.5e5, 0, 0, 0, *b] for time, b in ((0, (5e-9, 0)), (4, (0, 5e-9)))]
SIDES = alone(
    [{"density": 5e6, "velocity": [-4.5e5, 0, 0], "temperature": 2e5}],
    box(8, 6e5) | {"vx": [-1.05e6, 1.5e5]},
    inflows=[{"rows": TURNING}],
) | {
    "grid": {"nx": 9, "ny": 7, "x": [0, 9e6], "y": [0, 7e6]},
    "fields": {"by": 5e-9},
    "boundaries": {"x_low": "outflow", "x_high": "inflow", "y_low": "outflow", "y_high": "outflow"},
}


def test_a_turning_wind_between_outflows_makes_no_field_along_it(after):
    bx, _, bz = after(SIDES, 12).subdomain.fields()["B"][:, 0]
    assert abs(bx).max() < 1e-20
    assert np.ptp(bz, axis=0).max() < 1e-20
    assert bz[:, -3] == approx(5e-9, rel=0.1)


def test_corners_that_a_case_gives_to_an_outflow_are_flagged():
    case = alfven.load(PLASMA, SIDES | {"boundaries.precedence": ["outflow", "inflow", "body"]})
    assert any("false field" in warning for warning in estimate(case).warnings)


def test_a_magnetised_wind_fills_a_vacuum(after):
    rows = [[0, 5e6, 2e5, -4.5e5, 0, 0, 0, 5e-9, 0]]
    case = SIDES | {"grid.ny": 1, "boundaries": {"x_low": "outflow", "x_high": "inflow"}}
    case |= {"populations[0].peaks": [], "populations[0].inflows": [{"rows": rows}]}
    case |= {"populations[0].velocity": box(16, 1.3e6), "time.end": 40.0}
    simulation = after(case, 400)
    assert simulation.finished
    assert simulation.subdomain.moments(0)["density"] == approx(5e6, rel=0.01)


def jump(mach, angle, beta, anisotropy):
    """Rankine-Hugoniot for a bi-Maxwellian downstream: n, Bz, vz and the pressure along B.

    Hudson, Planet. Space Sci. 18, 1611 (1970), in upstream units and for normal incidence.
    """
    bx, bz, pressure = np.cos(angle), np.sin(angle), beta / 2

    def misses(state):
        n, b, w, parallel = state
        u, across = mach / n, anisotropy * parallel
        stress = (parallel - across) / (bx**2 + b**2)
        enthalpy = u * (2 * across + parallel / 2) + stress * bx * (u * bx + w * b)
        return [
            mach * w - bx * b * (1 - stress) + bx * bz,
            u * b - w * bx - mach * bz,
            mach * (u - mach) + across + stress * bx**2 - pressure + (b**2 - bz**2) / 2,
            mach * ((u**2 + w**2 - mach**2) / 2 + bz * (b - bz) - 2.5 * pressure) + enthalpy,
        ]

    return fsolve(misses, [3, 3 * bz, 0, mach**2 / 2 / anisotropy])


def shock(mach, angle, beta, cells, gyrations, anisotropy):
    """It starts from the jump for this anisotropy, with 40 ion lengths round it."""
    units, behind = Units(), "(1 - tanh(x / 227710)) / 2"
    n, b, w, parallel = jump(mach, angle, beta, anisotropy)
    cold, speed = units.temperature * beta / 2, units.speed
    hot = units.temperature * parallel / n * np.array([anisotropy, anisotropy, 1])
    density = f"(1 + {n - 1} * {behind})"
    peak = {
        "density": f"1e6 * {density}",
        "velocity": [f"{-mach * speed} / {density}", 0, f"{-w * speed} * {behind}"],
        "temperature": [f"{cold} + {t - cold} * {behind}" for t in hot],
    }
    inflows = [{"rows": [[0, 1e6, cold, -mach * speed, 0, 0, 0, 0, 0]]}]
    grid = box(int(2.4 * mach / np.sqrt(beta / 2)), 4.4 * mach * speed, wall_margin=0)
    end, length = gyrations * units.time, units.length
    return alone([peak], grid, inflows=inflows) | {
        "grid": {"nx": cells, "x": [-28 * length, 12 * length]},
        "time": {"end": end, "field_subcycles": 200},
        "background": {"bx": 5e-9 * np.cos(angle), "bz": 5e-9 * np.sin(angle)},
        "fields": {"bz": f"{5e-9 * (b - np.sin(angle))} * {behind}"},
        "boundaries": {"x_low": "frozen", "x_high": "inflow"},
        "diagnostics.region": {"x": [-20 * length, -6 * length], "window": [end * 2 / 3, end]},
    }


@pytest.mark.parametrize(
    ("degrees", "cells", "anisotropy"),
    [
        (90, 40, 12),
        *(
            pytest.param(*case, marks=pytest.mark.slow)
            for case in ((45, 80, 1), (70, 80, 1), (70, 160, 1))
        ),
    ],
)
def test_a_shock_meets_rankine_hugoniot(run_example, degrees, cells, anisotropy):
    """A kinetic shock chooses its own anisotropy, and then its own speed."""
    angle, case = np.radians(degrees), shock(3, np.radians(degrees), 1, cells, 30, anisotropy)
    run = run_example(alfven.load(PLASMA, case | {"checkpoint.at_end": False}), threads=1)
    mean = run.history.where(run.history["time"] > 20 * Units().time).mean()
    pressure = np.array([[mean[f"region_p{min(a, b)}{max(a, b)}_0"] for a in "xyz"] for b in "xyz"])
    field, n = np.array(run["region_b"]) / 5e-9, run["region_density"][0] / 1e6
    parallel = field @ pressure @ field / (field @ field)
    mach = (3 + float(mean["region_vx_0"]) / Units().speed) * n / (n - 1)
    expected = jump(mach, angle, 1, (pressure.trace() / parallel - 1) / 2)
    assert [n, field[2]] == approx(expected[:2], rel=0.03)
    assert run["energy_unexplained"] < 1e-6


def test_the_step_resolves_the_sound_of_electrons_far_hotter_than_the_ions(run_example):
    """This sound wave crosses three cells while the fastest ions cross one."""
    electrons, ions, length = 1e7, 1e4, 6.4e6
    path = MODEL.folder / "verification" / "ion_acoustic.toml"
    tables = tomllib.loads(path.read_text())
    tables["time"], tables["background"] = {"end": 50.0}, {}
    tables["ohm"]["electrons"]["temperature"] = electrons
    tables["diagnostics"] = {"mode": {"field": "density", "waves": 2}}
    tables["output"] = {"history_steps": 1}
    (protons,) = tables["populations"]
    protons["velocity"] = {"blocks": [10] * 3} | {v: [-1e5, 1e5] for v in ("vx", "vy", "vz")}
    protons["peaks"] = [{"density": "1e6 + 1e2 * cos(2*pi * x / lx)", "temperature": ions}]

    result = run_example(MODEL.schema.model_validate(tables))
    speed = np.sqrt(constants.k * (electrons + 3 * ions) / constants.m_p)
    assert np.abs(result["frequency"]) == approx(2 * np.pi / length * speed, rel=0.01)

    tables["time"]["step"] = 2.0
    with pytest.raises(InputError, match=r"time\.step: is unstable: ion sound waves"):
        run_example(MODEL.schema.model_validate(tables))
