"""A field line of a VMEC file, against differential geometry and force balance."""

import numpy as np
import pytest
import xarray as xr
from pytest import approx

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.gyrokinetic import MODEL
from alfven.models.gyrokinetic.checks import warnings
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.grids import Grids
from alfven.verify import Verifier, select

pytestmark = pytest.mark.usefixtures("no_figures")

EXAMPLE, WOUT = "stellarator-itg", MODEL.folder / "examples" / "wout_small_stellarator.nc"
Z = np.linspace(-4, 4, 801)
BOX = {"mode": "nonlinear", "grid": {"nkx": 9, "nky": 2, "ky_min": 0.3, "nv": 8, "nmu": 4}}


def stellarator(**keys):
    overrides = {f"geometry.{key}": value for key, value in keys.items()}
    return Stellarator(alfven.load(EXAMPLE, overrides).geometry)


def assert_same_line(ours, theirs):
    for name, table in vars(theirs).items():
        assert getattr(ours, name) == approx(table, abs=1e-9), name


@pytest.fixture
def changed(tmp_path):
    """The shipped file after a change to its variables."""

    def write(change, engine="scipy"):
        change(xr.load_dataset(WOUT, engine="scipy")).to_netcdf(tmp_path / "w.nc", engine=engine)
        return str(tmp_path / "w.nc")

    return write


@pytest.fixture(params=["vacuum", "w7x"])
def off_centre(request):
    file = WOUT
    if request.param == "w7x":
        file = request.getfixturevalue("shared") / "reference/gyrokinetic/experiments"
        file /= "wout_w7x_kjm.nc"
    return stellarator(file=str(file), poloidal_angle=0.7, toroidal_angle=0.2)


def test_the_metric_gives_b_and_the_slope_is_its_derivative(off_centre):
    line = off_centre.line(Z)
    assert line.gxx * line.gyy - line.gxy**2 == approx(line.b**2, rel=5e-3)
    assert np.gradient(line.b, Z)[1:-1] == approx(line.db_dz[1:-1], abs=0.01 * line.db_dz.max())


def test_the_length_and_the_curvature_are_those_of_the_line_in_space(off_centre):
    """By force balance the curvature is the gradient of B and the pressure across the line."""
    wout, rho, zeta = off_centre.wout, 0.5**0.5, 0.2 + Z / off_centre.iota
    theta = off_centre._vmec_angle(0.7 + Z, zeta)
    r, height = (series(rho, theta, zeta).value / wout.major_radius for series in (wout.r, wout.z))
    tangent = np.gradient([r * np.cos(zeta), r * np.sin(zeta), height], Z, axis=1)
    length = np.linalg.norm(tangent, axis=0)
    curvature = np.linalg.norm(np.gradient(tangent / length, Z, axis=1), axis=0) / length

    line, inner = off_centre.line(Z), slice(2, -2)
    x, y = line.drift_x, line.curvature_y
    from_drifts = np.sqrt(line.gyy * x**2 - 2 * line.gxy * x * y + line.gxx * y**2)
    assert (line.b * line.jacobian)[inner] == approx(length[inner], rel=5e-3)
    assert from_drifts[inner] == approx(curvature[inner], abs=0.05 * curvature.max())


def test_a_turned_equilibrium_without_symmetry_has_the_same_line(changed):
    def turn(wout, angle=0.3):
        for name in ("rmnc", "zmns", "lmns", "bmnc"):
            phase = angle * wout["xn_nyq" if name == "bmnc" else "xn"].values
            other, sign = (name[:-1] + "s", -1) if name[-1] == "c" else (name[:-1] + "c", 1)
            wout[other], wout[name] = sign * wout[name] * np.sin(phase), wout[name] * np.cos(phase)
        return wout.assign(lasym__logical__=1)

    turned = stellarator(file=changed(turn, "h5netcdf"), toroidal_angle=0.3)
    assert_same_line(turned.line(Z), stellarator().line(Z))


def test_a_mirror_image_with_the_field_reversed_has_the_same_line(changed):
    def mirror(wout):
        return wout.assign({name: -wout[name] for name in ("xn", "xn_nyq", "iotas", "phi")})

    assert_same_line(stellarator(file=changed(mirror)).line(Z), stellarator().line(Z))


@pytest.mark.parametrize("more", [{}, {"grid.turns": 2}, {"geometry.poloidal_angle": np.pi}])
def test_k_perp_is_continuous_where_the_ends_join(more):
    grids = Grids(alfven.load(alfven.load(EXAMPLE, BOX), more))
    ends = Stellarator(grids.case.geometry).line(grids.length * np.array([0.5, -0.5]))
    kx, ky = grids.kx_min * np.array([1, 1 + grids.kx_shifts[2]]), grids.ky[2:]
    top, bottom = ends.k_perp_squared(kx, ky, slice(None))[:, 0].diagonal()
    assert top == approx(bottom, rel=1e-9)
    assert grids.box[0] == approx(grids.box[1])
    assert grids.length == approx(2 * np.pi * grids.turns, rel=0.25)


def test_the_entropy_balance_of_turbulence_closes(run_example):
    history = run_example(EXAMPLE, BOX | {"species[0].amplitude": 1.0}, steps=3).history
    assert abs(history["balance_residual"]).max() < 1e-10 * abs(history["drive"]).max()


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        (BOX | {"geometry.poloidal_angle": 1.0}, "no stellarator symmetry"),
        ({"geometry.shear": 0.5}, "geometry.shear: comes from the file"),
        ({"geometry.psi_n": 0.5}, 'psi_n: has no meaning for kind = "vmec"'),
        ({"geometry.toroidal_flux": None}, "toroidal_flux: is missing"),
        ({"geometry.file": "iter-single-null.geqdsk"}, "is no netCDF file"),
        ({"geometry.file": "absent.nc"}, "absent.nc: cannot be read"),
    ],
)
def test_a_case_that_cannot_work_is_refused(overrides, said):
    with pytest.raises(InputError, match=said):
        estimate(alfven.load(EXAMPLE, overrides), 1)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda wout: wout.drop_vars("bmnc"), "has no variable bmnc"),
        (lambda wout: wout.assign(iotas=0 * wout["iotas"]), "rotational transform of 0"),
        (lambda wout: wout.assign(rmnc=np.nan * wout["rmnc"]), "rmnc has missing values"),
    ],
)
def test_a_damaged_file_is_refused(changed, change, said):
    with pytest.raises(InputError, match=said):
        stellarator(file=changed(change))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["w7x_itg_ky", "w7x_itg_kx"])
def test_w7x_agrees_with_gene_and_stella(shared, name):
    ((model, case),), _ = select("gyrokinetic", names=[name])
    rows = Verifier(inputs=shared / "reference/gyrokinetic/experiments").check(model, case)
    assert rows
    assert [row for row in rows if not row.passed] == []


@pytest.mark.parametrize(("beta", "count"), [(0.0, 0), (0.01, 1)])
def test_a_finite_beta_in_a_vacuum_field_is_flagged(beta, count):
    ion = {"name": "ion", "temperature_gradient": 20.0}
    electron = ion | {"name": "electron", "charge": -1.0, "mass": 1 / 1836}
    case = alfven.load(EXAMPLE, {"species": [ion, electron], "plasma.beta": beta})
    assert sum("the species contradict" in text for text in warnings(Grids(case))) == count
