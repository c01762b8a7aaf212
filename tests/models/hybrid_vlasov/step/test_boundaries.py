import numpy as np
import pytest
from pytest import approx
from vlasov_cases import LEVEQUE, PLASMA, alone, box

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.hybrid_vlasov.setup.geometry import BODY, OUTFLOW, Geometry

GRID = box(8, 9e5)
WIND = {"density": 1e6, "velocity": [2e5, 0, 0], "temperature": 5e5}
CHANNEL = {
    "grid": {"nx": 12, "x": [0, 6e6]},
    "boundaries": {"x_low": "inflow", "x_high": "outflow"},
    "time.field_subcycles": 100,
}


@pytest.mark.parametrize("scheme", [{}, LEVEQUE])
def test_a_uniform_magnetised_wind_passes_every_kind_of_face(after, scheme):
    inflows = [{"rows": [[0, 1e6, 5e5, 2e5, 0, 0, 1e-9, 2e-9, 3e-9]]}]
    case = alone([WIND], GRID, inflows=inflows) | CHANNEL | scheme
    case |= {"grid.nz": 6, "grid.z": [0, 3e6], "fields": {"bx": 1e-9, "by": 2e-9, "bz": 3e-9}}
    subdomain = after(
        case | {"boundaries.z_low": "outflow", "boundaries.z_high": "frozen"}, 6
    ).subdomain
    fields, moments = subdomain.fields(), subdomain.moments(0)
    assert moments["density"] == approx(1e6, rel=0.01)
    assert moments["velocity"][0] == approx(2e5, rel=0.01)
    assert abs(fields["B"].reshape(3, -1).T - [1e-9, 2e-9, 3e-9]).max() < 3e-11
    assert fields["E"][1, 2:-2, :, 2:-2] == approx(2e5 * 3e-9, rel=0.02)


@pytest.mark.parametrize(("interval", "lag"), [(0.0, 0.0), (2.0, 0.75)])
def test_an_inflow_follows_its_file(after, tmp_path, interval, lag):
    file = tmp_path / "wind.dat"
    file.write_text("# t n T V B\n0 1e6 5e5 2e5 0 0 0 0 1e-9\n10 3e6 5e5 2e5 0 0 0 0 2e-9\n")
    case = alone([WIND], GRID, inflows=[{"file": str(file), "interval": interval}]) | CHANNEL
    subdomain = after(case | {"time.step": 0.5, "fields.bz": 1e-9}, 5).subdomain
    assert subdomain.solver.moment_table(0)[0, 0] == approx(1e6 + 2e5 * (2.75 - lag), rel=1e-4)
    assert subdomain.fields()["B"][2, 0, 0, :2] == approx(1e-9 + 1e-10 * (2 if lag else 2.5))


def test_a_wind_fills_a_vacuum(after):
    case = alone([], GRID, inflows=[{"rows": [[0, 1e6, 5e5, 3e5, 0, 0, 0, 0, 0]]}]) | CHANNEL
    case["populations[0].velocity"] = box(10, 1.1e6)
    assert after(case, 120).subdomain.moments(0)["density"] == approx(1e6, rel=0.01)


@pytest.mark.parametrize(("fluffiness", "least", "most"), [(0.0, 0, 0.6), (1.0, 0.9, 1.1)])
def test_a_body_casts_a_wake_unless_it_is_fluffy(after, fluffiness, least, most):
    case = alone([WIND], GRID, body={"fluffiness": fluffiness}) | {
        "grid": {"nx": 9, "ny": 7, "x": [-9e5, 9e5], "y": [-7e5, 7e5]},
        "boundaries.body": {"radius": 2.5e5, "shape": "cube"},
        "numerics": {"accelerate": False, "advance_fields": False},
    }
    density = after(case, 12).subdomain.moments(0)["density"][0, 0]
    assert least <= density[3, 6] / density[0].mean() <= most


@pytest.mark.parametrize(
    ("kind", "cells", "formula"),
    [
        (
            "point",
            12,
            lambda x, y, z, r: -8e15 * np.array([3 * x * z, 3 * y * z, 3 * z**2 - r**2]) / r**5,
        ),
        ("line", 1, lambda x, y, z, r: 126.2e6 * np.array([-2 * x * z, 0 * y, x**2 - z**2]) / r**4),
    ],
)
def test_a_dipole_has_its_field_and_drives_nothing_at_rest(after, kind, cells, formula):
    still = WIND | {"velocity": [0, 0, 0]}
    case = alone([still], box(2, 4e5, wall_margin=0), body=still) | {
        "grid": {"nx": 12, "ny": cells, "nz": 12, **{axis: [-1.2e8, 1.2e8] for axis in "xyz"}},
        "background.dipoles": [{"kind": kind}],
        "boundaries": {"body": {"radius": 5e7}},
        "numerics": {"translate": False, "accelerate": False},
        "time.step": 5.0,
    }
    fields = after(case, 2).subdomain.fields()
    x, y, z = 9e7, 3e7 * (cells > 1), -7e7
    expected = formula(x, y, z, np.linalg.norm([x, y, z]))
    assert fields["B"][:, 2, 7 * (cells > 1), 10] == approx(expected, rel=5e-3, abs=1e-15)
    assert abs(fields["B1"]).max() < 1e-9 * abs(expected).max()


@pytest.mark.parametrize(
    ("shape", "count"), [("sphere", 81), ("cylinder", 189), ("cube", 125), ("diamond", 25)]
)
def test_a_body_has_its_shape(shape, count):
    grid = {**{f"n{axis}": 9 for axis in "xyz"}, **{axis: [-4.5, 4.5] for axis in "xyz"}}
    case = alfven.load(PLASMA, {"grid": grid, "boundaries.body": {"radius": 2.5, "shape": shape}})
    assert np.sum(Geometry(case).kinds == BODY) == count


@pytest.mark.parametrize(
    ("first", "second", "corner"), [("outflow", "inflow", OUTFLOW), ("inflow", "outflow", 0)]
)
def test_the_first_in_precedence_has_the_corner(first, second, corner):
    faces = {"x_low": "inflow", "x_high": "outflow", "y_low": "outflow", "y_high": "outflow"}
    case = alfven.load(PLASMA, {"boundaries": faces | {"precedence": [first, second, "body"]}})
    assert Geometry(case).kinds[0] == corner


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"boundaries.x_low": "inflow"}, "x_high: has no boundary condition"),
        ({"boundaries": {"z_low": "outflow", "z_high": "outflow"}}, "grid.nz must be above 4"),
        (CHANNEL | {"populations[1].inflows": []}, r"populations\[1\].inflows: has none for x_low"),
        ({"boundaries.body": {"radius": 1e9}}, "covers all cells"),
        ({"populations[0].peaks[0].temperature": 1e4}, "thermal speeds wide"),
        ({"populations[0].peaks[0].velocity": [2e6, 0, 0]}, "outside the velocity box"),
        ({"populations[0].peaks[0].density": "x - 1e6"}, r"density: is -850000 at x = 150000"),
        ({"populations[0].sparse.threshold": 1e-40}, "1e18 times below"),
        ({"populations[0].velocity.blocks": [9, 8, 999]}, "at most 256"),
        ({"time.step": 5.0}, "time.step: lets the fastest ions cross"),
        ({"time.end": None}, "time.end: is missing"),
        ({"grid.nz": 2**26}, "the limit is"),
        ({"grid.x": [1, 0]}, "first below the second"),
        ({"background.bx": 1e9}, "Fields are in T"),
        ({"parallel.ranks": {"x": 2}}, "any number of ranks"),
        ({"output.distribution_points": [[0, 0, -1]]}, "outside the box"),
    ],
)
def test_bad_input_is_refused_before_anything_is_allocated(overrides, message):
    with pytest.raises(InputError, match=message):
        estimate(alfven.load(PLASMA, overrides))
