import numpy as np
import pytest
from pytest import approx
from scipy import constants
from scipy.integrate import cumulative_trapezoid

import alfven
from alfven.driver.cost import estimate
from alfven.errors import InputError
from alfven.models.gyrokinetic.setup.geometry.equilibria import field_line
from alfven.tokamak import Solovev, write_geqdsk
from alfven.tokamak.rays import Rays

pytestmark = pytest.mark.usefixtures("no_figures")
PSI_N = 0.3


@pytest.fixture(scope="module")
def solovev(tmp_path_factory):
    """Its geometry table, and the surface with its two neighbours."""
    exact, path = Solovev().equilibrium, tmp_path_factory.mktemp("solovev") / "solovev.geqdsk"
    write_geqdsk(path, exact, (65, 65))
    levels = PSI_N + np.array([-0.01, 0, 0.01])
    table = {"kind": "file", "file": str(path), "psi_n": PSI_N}
    return table, [exact.surface(level) for level in levels], exact.q(levels)


def test_growth_rates_from_a_file_and_from_its_miller_parameters_agree(run_example, solovev):
    table, (inner, here, outer), q = solovev
    table = table | {"pressure_gradient": 0.0}
    big, dr = here.major_radius, outer.minor_radius - inner.minor_radius

    def slope(name):
        return (getattr(outer, name) - getattr(inner, name)) / dr

    shape = {name: getattr(here, name) for name in ("elongation", "triangularity")}
    shape |= {f"{name}_slope": big * slope(name) for name in shape}
    miller = {
        "kind": "miller",
        "q": q[1],
        "shear": here.minor_radius / q[1] * (q[2] - q[0]) / dr,
        "epsilon": here.minor_radius / big,
        "miller": shape | {"shift_slope": slope("major_radius")},
    }
    case = {"grid": {"ky": [0.3]}, "species[0].temperature_gradient": 9.0}
    by_file, by_miller = (
        run_example("cyclone-itg", case | {"geometry": g}) for g in (table, miller)
    )
    assert by_miller["growth_rate"][0] > 0.1
    assert by_file["growth_rate"] == approx(by_miller["growth_rate"], rel=0.05)
    assert by_file["frequency"] == approx(by_miller["frequency"], rel=0.05)


def test_profiles_give_gradients_beta_and_collisions(solovev):
    table, (_, here, _), q = solovev
    profiles = {
        "density_profile": "5e19 * exp(-psi_n)",
        "temperature_profile": "4 * exp(-3 * psi_n)",
    }
    electron = profiles | {"name": "e", "charge": -1, "mass": 5e-4, "temperature_profile": 2.0}
    case = alfven.load(
        "cyclone-itg", {"geometry": table, "species": [profiles | {"name": "i"}, electron]}
    )
    ion, electrons = case.species
    field = Solovev().equilibrium.f(PSI_N) / here.major_radius
    dpsi_dx = field * here.minor_radius / q[1]
    steepness = here.major_radius * dpsi_dx / 8.40216
    assert [ion.density_gradient, ion.temperature_gradient] == approx(
        [steepness, 3 * steepness], rel=1e-3
    )
    density, kev = 5e19 * np.exp(-PSI_N), 4 * np.exp(-3 * PSI_N)
    assert (electrons.density, electrons.temperature, electrons.temperature_gradient) == approx(
        (1, 2 / kev, 0)
    )
    assert case.plasma.beta == approx(
        constants.mu_0 * density * kev * 1e3 * constants.e / field**2, rel=1e-4
    )
    # The formulary's ion collision rate, 4.8e-8 n ln L / T^1.5, is 4 / (3 sqrt(2 pi)) of this one.
    formulary = 4.8e-8 * density / 1e6 * 18.1 / (kev * 1e3) ** 1.5
    unit = np.sqrt(kev * 1e3 * constants.e / constants.m_p) / here.major_radius
    assert ion.collision_frequency * unit == approx(
        formulary * 3 * np.sqrt(2 * np.pi) / 4, rel=0.05
    )


def test_profiles_give_electrons_their_frequency_on_each_ion(solovev):
    """It goes as n Z^2, since the Coulomb logarithms of e-e and e-i are all but equal."""
    species = [
        {
            "name": name,
            "charge": charge,
            "mass": mass,
            "density_profile": density,
            "temperature_profile": 2.7,
        }
        for name, charge, mass, density in (
            ("e", -1, 5e-4, 1e20),
            ("d", 1, 2, 7e19),
            ("c", 6, 12, 5e18),
        )
    ]
    overrides = {"geometry": solovev[0], "species": species, "collisions.operator": "conserving"}
    electrons, *ions = alfven.load("cyclone-itg", overrides).species
    own = electrons.collision_frequency
    assert electrons.scattering == approx({"d": 0.7 * own, "c": 1.8 * own}, rel=0.01)
    assert [ion.scattering for ion in ions] == [None, None]


def test_by_default_the_field_line_is_that_of_the_exact_flux(solovev):
    exact, table = Solovev().equilibrium, solovev[0]
    case = alfven.load("cyclone-itg", {"geometry": table})
    theta = np.linspace(0, 2 * np.pi, 513)
    line = field_line(case, theta)

    rays, step = Rays(exact.axis, theta), 1e-4

    def on_surface(psi_n):
        """The points, B, the gradient of psi, and the toroidal angle along a field line."""
        distance = rays.first_crossing(exact.normalised, psi_n, rays.reach(exact.window))[0]
        r, z = rays.at(distance)
        pitch = exact.f(psi_n) * distance / (r * rays.sample(exact.flux, distance)[1])
        angle = cumulative_trapezoid(pitch, theta, initial=0)
        return np.array([r, z, np.linalg.norm(exact.field(r, z), axis=0), angle])

    inner, here, outer = (on_surface(PSI_N + k * step) for k in (-1, 0, 1))
    across = (outer - inner) / (2 * step * abs(exact.psi_axis))
    along = np.gradient(here, theta, axis=1, edge_order=2)
    slip = (across[:2] * along[:2]).sum(axis=0) / (along[:2] ** 2).sum(axis=0)
    _, _, db_dpsi, dangle_dpsi = across - slip * along  # along the normal

    big = solovev[1][1].major_radius
    b0, geometry = exact.f(PSI_N) / big, case.geometry
    dpsi_dx = geometry.epsilon / geometry.q
    assert line.b == approx(here[2] / b0, rel=1e-4)
    shear = b0 * big**2 * (dangle_dpsi - dangle_dpsi[0])
    assert line.gxy / line.gxx / dpsi_dx**2 == approx(shear, abs=2e-3 * abs(shear).max())
    drift = big**2 * dpsi_dx * db_dpsi / line.b
    assert line.drift_y[0] == approx(drift[0], rel=2e-3)


@pytest.mark.parametrize("electrons", [[], [{"name": "e", "charge": -1, "mass": 5e-4}]])
def test_profiles_that_contradict_the_files_pressure_are_reported(solovev, electrons):
    kev = float(Solovev().equilibrium.pressure(0)) / (2e20 * 1e3 * constants.e)

    def warnings(temperature):
        profiles = {"density_profile": 1e20, "temperature_profile": temperature}
        species = [profiles | one for one in ({"name": "i"}, *electrons)]
        case = alfven.load("cyclone-itg", {"geometry": solovev[0], "species": species})
        return "".join(estimate(case, 1).warnings)

    assert warnings(f"{kev} * (1 - psi_n)") == ""
    assert "their pressure gradient" in warnings(f"{kev} * (1 - psi_n) / 3")
    assert "their pressure, " in warnings(f"{kev} * (2 - psi_n)")


def test_physical_units_follow_from_the_exact_flux_and_the_profiles(run_example, solovev):
    table, (inner, here, outer), q = solovev
    exact, big = Solovev().equilibrium, here.major_radius
    ion = {"name": "d", "mass": 2.0, "density_profile": "5e19 * exp(-psi_n)"}
    ion["temperature_profile"] = "4 * exp(-3 * psi_n)"
    case = {"geometry": table, "species": [ion], "grid.nkx": 5, "grid.nky": 2, "grid.nz": 32}
    density, joules = 5e19 * np.exp(-PSI_N), 4e3 * np.exp(-3 * PSI_N) * constants.e
    speed, field = np.sqrt(joules / constants.m_p), exact.f(PSI_N) / big
    rho = constants.m_p * speed / (constants.e * field)

    one_mode = {"mode": "linear", "grid": {"ky": 0.2}, "species[0].temperature_gradient": 9.0}
    linear = run_example("cyclone-turbulence", case | one_mode)
    assert linear["growth_rate"][0] > 0
    assert linear["growth_rate_per_s"] == approx(
        np.array(linear["growth_rate"]) * speed / big, 1e-4
    )
    numbers = np.array(linear["ky"]) / rho * here.minor_radius / q[1]
    assert linear["toroidal_mode_number"] == approx(numbers, rel=1e-3)

    run = run_example("cyclone-turbulence", case, steps=30)
    depth = abs(exact.psi_boundary - exact.psi_axis)
    dv_dpsi = (outer.volume - inner.volume) / (0.02 * depth)
    gyro_bohm = density * joules * speed * (rho / big) ** 2
    watts = run["heat_flux"][0] * gyro_bohm * dv_dpsi * field * here.minor_radius / q[1]
    assert watts != 0
    assert run["power_MW"] == approx([watts / 1e6], rel=1e-3)
    # Fourier's law with psi as the label, in which dT/dpsi = -3 T / depth.
    conducted = dv_dpsi * here.average(here.grad_psi**2) * density * 3 * joules / depth
    assert run["heat_diffusivity_m2_per_s"] == approx([watts / conducted], rel=2e-3)


def test_derived_keys_follow_the_surface_unless_the_case_gives_them():
    first = alfven.load("iter-core-stability", {"species[0].density_gradient": 2.0})
    moved = alfven.load(first, {"geometry.psi_n": 0.7})
    assert moved.geometry.q > first.geometry.q
    assert moved.species[0].density_gradient == 2.0
    assert moved.species[0].temperature_gradient != first.species[0].temperature_gradient


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"geometry.q": 2.0}, "geometry.q: comes from the file"),
        ({"geometry.psi_n": None}, "geometry.psi_n: is missing"),
        ({"geometry.file": "absent"}, "geometry.file: .*cannot be read"),
        ({"geometry": {}}, "profiles need geometry.kind"),
        ({"species[0].density_profile": None}, "density_profile: is missing"),
        ({"species[0].density_profile": 10.0}, r"is in m\^-3"),
        ({"species[0].density_profile": 5e13}, r"is in m\^-3"),
        ({"species[0].temperature_profile": 300.0}, "is in keV"),
        ({"species[0].temperature_profile": "1 - 4 * psi_n"}, "must be above 0"),
    ],
)
def test_bad_input_is_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        alfven.load("iter-core-stability", overrides)
