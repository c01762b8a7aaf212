"""One plasma in the decks of CGYRO, GS2, GENE, stella and GX.

It is given in SI units, and written in each code's form from that code's definitions, with other
references for each.
"""

from math import asin, pi, sqrt

import numpy as np
from scipy.constants import e, m_e, m_p, mu_0

from alfven.case.overrides import flattened

R, A, MINOR, B0, Q, SHEAR, MODE = 2.5, 0.9, 0.5, 2.0, 1.8, 1.1, 30
KAPPA, KAPPA_R, DELTA, DELTA_R, SHIFT = 1.6, 0.3, 0.3, 0.5, -0.15
N, TE, TI, MI, NU_EE = 4e19, 2000 * e, 1500 * e, 2 * m_p, 3e4
BY_LN, BY_LTI, BY_LTE, ANGLE = 1.1, 3.2, 2.4, 0.4
NU_II = NU_EE * sqrt(m_e / MI) * (TE / TI) ** 1.5
PRESSURE_SLOPE = N * (TI * (BY_LN + BY_LTI) + TE * (BY_LN + BY_LTE))


def _surface(step=1e-6):
    """B_unit and the mean of |grad r|, from the areas between neighbouring surfaces."""
    theta = np.linspace(0, 2 * pi, 512, endpoint=False)

    def point(dr, dt):
        r, t = MINOR + dr, theta + dt
        major = R + SHIFT * dr + r * np.cos(t + asin(DELTA + DELTA_R * dr) * np.sin(t))
        return major + 1j * (KAPPA + KAPPA_R * dr) * r * np.sin(t)

    across = (point(step, 0) - point(-step, 0)) / (2 * step)
    along = (point(0, step) - point(0, -step)) / (2 * step)
    area, major = (across.conj() * along).imag, point(0, 0).real
    return R * B0 * np.mean(area / major) / MINOR, np.mean(abs(along) * major) / np.mean(
        area * major
    )


B_UNIT, GRAD_R = _surface()
PSI_R = MINOR * B_UNIT / Q


class References:
    def __init__(self, length, field, density, temperature, mass, factor):
        self.length, self.field, self.density = length, field, density
        self.temperature, self.mass = temperature, mass
        self.speed = sqrt(factor * temperature / mass)
        self.rho, self.rate = mass * self.speed / (e * field), self.speed / length
        self.beta = 2 * mu_0 * density * temperature / field**2
        self.beta_slope = 2 * mu_0 * PRESSURE_SLOPE * length / field**2
        self.ky = MODE * field / PSI_R * self.rho
        self.flux = density * self.speed * (self.rho / length) ** 2

    def species(self):
        """Charge, mass, density, temperature, their two gradients, and collision frequency."""
        return [
            (z, m / self.mass, N / self.density, t / self.temperature, BY_LN * self.length,
             by_lt * self.length, nu / self.rate)
            for z, m, t, by_lt, nu in ((1, MI, TI, BY_LTI, NU_II), (-1, m_e, TE, BY_LTE, NU_EE))
        ]  # fmt: skip


UNITS = {
    "CGYRO": References(A, B_UNIT, N, TE, MI, 1),
    "GS2": References(A, 1.7, 1e19, TI, m_p, 2),
    "GENE": References(R, B0, 2e19, TE, m_p, 1),
    "stella": References(A, 2.2, N, 1000 * e, MI, 2),
    "GX": References(A, 1.9, N, TI, MI, 1),
}
OURS = References(R, B0, N, TI, MI, 1)
C = B_UNIT / B0


def cgyro(u=UNITS["CGYRO"]):
    names = "Z", "MASS", "DENS", "TEMP", "DLNNDR", "DLNTDR"
    species = [
        f"{name}_{n}={value}"
        for n, one in enumerate(u.species(), 1)
        for name, value in zip(names, one, strict=False)
    ]
    return "\n".join(species) + f"""
N_SPECIES=2
N_FIELD=2
KY={MODE * Q / MINOR * u.rho}
PX0={-ANGLE / (2 * pi)}
RMIN={MINOR / A}
RMAJ={R / A}
Q={Q}
S={SHEAR}
SHIFT={SHIFT}
KAPPA={KAPPA}
S_KAPPA={MINOR * KAPPA_R / KAPPA}
DELTA={DELTA}
S_DELTA={MINOR * DELTA_R}
BETAE_UNIT={u.beta}
NU_EE={NU_EE / u.rate}
"""  # fmt: skip


def _species_groups(u, collisions):
    return "".join(
        f"&species_parameters_{n} z={z}, mass={m}, dens={d}, temp={t}, fprim={f}, tprim={g}"
        + f", vnewk={nu}" * collisions
        + " /\n"
        for n, (z, m, d, t, f, g, nu) in enumerate(u.species(), 1)
    )


def gs2(u=UNITS["GS2"]):
    return f"""&kt_grids_knobs grid_option='single' /
&kt_grids_single_parameters aky={u.ky}, theta0={ANGLE} /
&theta_grid_parameters rhoc={MINOR / A}, rmaj={R / A}, r_geo={R * B0 / (A * u.field)}, qinp={Q}
 shift={SHIFT}, akappa={KAPPA}, akappri={KAPPA_R * A}
 tri={asin(DELTA)}, tripri={DELTA_R * A / sqrt(1 - DELTA**2)} /
&theta_grid_eik_knobs bishop=4, s_hat_input={SHEAR}, beta_prime_input={-u.beta_slope} /
&knobs fphi=1.0, fapar=1.0, fbpar=0.0, beta={u.beta} /
&dist_fn_knobs adiabatic_option='iphi00=2' /
{_species_groups(u, True)}"""


def stella(u=UNITS["stella"]):
    nu = NU_II / u.rate * sqrt(MI / u.mass) * (TI / u.temperature) ** 1.5 * u.density / N
    return f"""&kxky_grid_range aky_min={u.ky}, akx_min={u.ky * SHEAR * ANGLE} /
&geometry_miller rhoc={MINOR / A}, rmaj={R / A}, rgeo={R * B0 / (A * u.field)}, qinp={Q}
 shat={SHEAR}, shift={SHIFT}, kappa={KAPPA}, kapprim={KAPPA_R * A}, betaprim={u.beta_slope / 2}
 tri={asin(DELTA)}, triprim={DELTA_R * A / sqrt(1 - DELTA**2)} /
&gyrokinetic_terms include_electromagnetic=.true. /
&electromagnetic include_bpar=.false., beta={u.beta} /
&dissipation_and_collisions_options include_collisions=.true., vnew_ref={nu} /
{_species_groups(u, False)}"""


def gene(u=UNITS["GENE"]):
    species = "".join(
        f"&species charge={z}, mass={m}, dens={d}, temp={t}, omn={f}, omt={g} /\n"
        for z, m, d, t, f, g, _ in u.species()
    )
    coll = NU_EE / u.rate * sqrt(m_e / u.mass) * u.density / N / 4
    kx = MODE * Q * SHEAR / MINOR * ANGLE * u.rho
    return f"""&box n_spec=2, nky0=1, kymin={u.ky}, kx_center={-kx} /
&general beta={u.beta}, collision_op='sugama', coll={coll} /
&geometry magn_geometry='miller', major_R=1.0, minor_r={A / R}, trpeps={MINOR / R}, q0={Q}
 shat={SHEAR}, drR={SHIFT}, kappa={KAPPA}, s_kappa={MINOR * KAPPA_R / KAPPA}, delta={DELTA}
 s_delta={MINOR * DELTA_R / sqrt(1 - DELTA**2)}, amhd={Q**2 * u.beta_slope}
 dpdx_term='full_drift' /
{species}"""


def gx(u=UNITS["GX"]):
    names = "z", "mass", "dens", "temp", "fprim", "tprim", "vnewk"
    columns = zip(names, zip(*u.species(), strict=True), strict=True)
    return f"""[Dimensions]
nspecies = 2
nkx = 1
nky = 2
[Domain]
y0 = {1 / u.ky}
[Physics]
beta = {u.beta}
fbpar = 0.0
[Geometry]
geo_option = "miller"
rhoc = {MINOR / A}
Rmaj = {R / A}
R_geo = {R * B0 / (A * u.field)}
qinp = {Q}
shat = {SHEAR}
shift = {SHIFT}
akappa = {KAPPA}
akappri = {KAPPA_R * A}
tri = {DELTA}
tripri = {DELTA_R * A}
betaprim = {-u.beta_slope}
[species]
""" + "".join(f"{name} = {list(map(float, column))}\n" for name, column in columns)


DECKS = {"CGYRO": cgyro(), "GS2": gs2(), "GENE": gene(), "stella": stella(), "GX": gx()}
OUR_COLLISIONS = {"collisions.operator": "sugama"}
WHOLE_FRAME = "with_coriolis=T, with_centrifugal=T, with_comoving_other=T, with_bxphi0=T"


def _box(rate):
    return f"nx=32, ny=24, y0=10, jtwist=4 /\n&dist_fn_knobs omprimfac=0, g_exb={-rate} /\n!"


SHEARING = 5e4
NONLINEAR = {
    "CGYRO": {
        "KY=": "NONLINEAR_FLAG=1\nN_RADIAL=22\nN_TOROIDAL=8\nBOX_SIZE=4\nKY=0.1\n"
        f"GAMMA_E={SHEARING / UNITS['CGYRO'].rate}\n#"
    },
    "GS2": {
        "'single' /": "'box' /\n&nonlinear_terms_knobs nonlinear_mode='on' /\n"
        f"&kt_grids_box_parameters {_box(SHEARING / UNITS['GS2'].rate)}"
    },
    "GENE": {
        "nky0=1": f"nky0=8, nx0=22, kymin=0.1, lx={4 / (0.1 * SHEAR * C)} /\n!",
        "&general": f"&external_contr ExBrate={SHEARING / UNITS['GENE'].rate} /\n"
        "&general nonlinear=T",
    },
    "stella": {
        "&gyrokinetic_terms": "&kxky_grid_option grid_option='box' /\n"
        f"&kxky_grid_box {_box(SHEARING / UNITS['stella'].rate)}\n"
        "&gyrokinetic_terms include_nonlinear=T"
    },
    "GX": {
        "nkx = 1\nnky = 2": "nx = 32\nny = 24",
        "y0 = ": "jtwist = 4\ny0 = 10.0 #",
        "fbpar": f"nonlinear_mode = true\ng_exb = {-SHEARING / UNITS['GX'].rate}\nfbpar",
    },
}


def numbers(case, tables):
    values = flattened(case.model_dump(include=tables))
    return {key: value for key, value in values.items() if isinstance(value, int | float)}
