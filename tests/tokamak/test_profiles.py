import numpy as np
import pytest
from pytest import approx

from alfven.errors import InputError
from alfven.tokamak import RadialProfile, Solovev

RHO = np.linspace(0, 1, 21)


def test_the_labels_agree_in_a_thin_torus():
    thin = Solovev(epsilon=0.02, elongation=1.5, current=1e4).equilibrium
    assert thin.label("rho_pol", 0.09) == approx(0.3)
    ratios = [thin.label(name, 0.04) / thin.label(name, 0.01) for name in ("rho_tor", "r_over_a")]
    assert ratios == approx([2, 2], rel=0.01)


@pytest.mark.parametrize("name", ["rho_pol", "rho_tor", "r_over_a"])
def test_a_label_is_finite_on_the_axis_and_rises_beyond_the_boundary(exact, name):
    assert exact.label(name, [-1e-15, 1, 4]) == approx([0, 1, 2])


def test_rho_tor_is_the_root_of_the_toroidal_flux(exact):
    r, z = np.meshgrid(*exact.window.axes(400, 500))
    within = (z > exact.x_points[0].z) * exact.field(r, z)[1]
    fluxes = [within[exact.psi_n(r, z) < level].sum() for level in (0.4, 1)]
    assert exact.label("rho_tor", 0.4) == approx(np.sqrt(fluxes[0] / fluxes[1]), rel=2e-3)


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("rho_pol,n\n", "{:.2f},{:.9f}\n"),
        ("Shot 12; density\r\nRHO_POL;n_e\r\n", "{:.2f};{:.9f}\r\n"),
        ("Rho Pol [-];n [m^-3]\n", "{:.2f};{:.9f}\n"),
        ("rhopol (1) n (m^-3)\n", "{:.2f} {:.9f}\n"),
        ("# rho_pol\tn\r", "{:.2f}\t{:.9f}\r"),
        ("A title\n\n  rho_pol   n\n", "  {:.2f}   {:.9f}  # fitted\n"),
    ],
)
def test_a_table_as_people_save_it_gives_the_formulas_gradient(exact, tmp_path, head, row):
    rows = "".join(row.format(rho, np.exp(-(rho**2))) for rho in RHO)
    (file := tmp_path / "n.csv").write_text(head + (rows.replace(".", ",") if ";" in row else rows))
    for profile in (RadialProfile(file, exact), RadialProfile("exp(-rho_pol^2)", exact)):
        assert profile(0.3) == approx(np.exp(-0.3), rel=1e-4)
        assert profile.logarithmic_slope(0.3) == approx(-1, rel=5e-3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0,1\n1,0.5\n", "no header"),
        ("rho,n\n0,1\n1,0.5\n", "cannot use the header .* as in psi_n,value"),
        ("psi_n [Wb],n\n0,1\n100,0.5\n", "psi_n has no unit"),
        ("psi_n,rho_pol,n\n0,0,2\n0.25,0.5,1\n1,1,1\n", "keep only one"),
        ("psi_n,ne,Te\n0,1,2\n1,1,1\n", 'variable = "ne"'),
        ("psi_n,n\n0,1,5\n1,0,5\n", "3 values for 2 columns"),
        ("psi_n,n\n0,1\n0,2\n1,1\n", "both give"),
        ("psi_n,n\n0,1\n0.1,1\n", "outside that range"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_reason(exact, tmp_path, content, message):
    (file := tmp_path / "n.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        RadialProfile(file, exact)(0.5)
