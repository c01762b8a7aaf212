import numpy as np
import pytest
from pytest import approx
from scipy.integrate import quad
from scipy.special import expn

from alfven.constants import eV, m_p
from alfven.models.edge.keys.geometry import SingleNull, Slab
from alfven.models.edge.keys.neutrals import Wall
from alfven.models.edge.setup.atomic import molecules, rates
from alfven.models.edge.setup.atomic.breakup import breakup
from alfven.models.edge.setup.geometry import tokamak_mesh
from alfven.models.edge.setup.mesh import Kind, slab_mesh
from alfven.models.edge.setup.vessel import Nature, Vessel
from alfven.models.edge.step.kinetic import met_by_ions
from alfven.models.edge.step.trajectories import (
    ARRIVED,
    ATOMS,
    HEATED,
    LEAKED,
    LEFT,
    MOLECULE_STAY,
    MOLECULES,
    PUMPED_FROM,
    PUSHED,
    STAY,
    Source,
    Trajectories,
    births,
    standard_error,
)
from alfven.parallel.launcher import world

MASS, WALL_TEMPERATURE = 2 * m_p, 0.026
MEAN_SPEED = np.sqrt(8 * eV * WALL_TEMPERATURE / (np.pi * 2 * MASS))
ITER = {"single_null.machine": "iter", "grid.nx": 32, "grid.ny": 8}


def follow(vessel, born, albedo, histories, plasma=(0, 0, 0, 1), bound=None, **keys):
    """Neutrals in a uniform plasma. `bound` has the first of the molecules' rates."""
    ones, keys = np.ones(vessel.mesh.cells), {"element": "D", "wall": Wall()} | keys
    trajectories = Trajectories(vessel, keys.pop("wall"))
    if bound is not None:
        keys["molecules"] = np.outer(np.pad(np.array(bound, float), (0, 11 - len(bound))), ones)
    neutrals = trajectories.of(plasma=np.outer(plasma, ones), albedo=albedo * 1.0, **keys)
    return trajectories.follow(neutrals, born, histories, 32, 1, world())


def box(length=1.0, cells=1):
    """A slab of mirrors with a target at its east end, and that target's surface."""
    mesh = slab_mesh(Slab(length=length, width=1.0), cells, 1, 0)
    mesh.kind[mesh.kind == Kind.WALL] = Kind.CLOSED
    vessel = Vessel(mesh)
    return vessel, np.flatnonzero(vessel.kind == Kind.TARGET)[0]


def within_noise(by_batch, due):
    return (abs(by_batch.mean(axis=0) - due) < 5 * standard_error(by_batch)).all()


def test_atoms_between_mirrors_in_a_torus_stay_uniform_and_none_is_lost():
    mesh = tokamak_mesh(
        SingleNull(major_radius=1.0, current=1e6, core=0.7, wall=1.1, private=0.95), 16, 4, 0
    )
    vessel = Vessel(mesh)
    vessel.nature[:] = Nature.MIRROR
    born = births(Source.RECOMBINED, np.arange(mesh.cells), mesh.volume)
    tallies = follow(vessel, born, np.ones(len(vessel.area)), 30000, (2e4, 1e4, 0, 10)).cells
    assert 2e4 * tallies[..., STAY].sum() / 32 == approx(mesh.volume.sum(), rel=3e-3)
    assert within_noise(2e4 * tallies[..., STAY] / mesh.volume, 1)
    inner = mesh.neighbours >= 0
    crossing = 2e4 * tallies[..., LEFT].mean(axis=0)[inner].sum()
    quarter_speed = np.sqrt(eV * 10 / (2 * np.pi * MASS))
    assert crossing == approx(quarter_speed * mesh.side_areas[inner].sum(), rel=0.02)


@pytest.mark.parametrize("gap", ["real", "none", "thin"])
def test_gas_in_an_empty_vessel_is_uniform_and_none_leaks(gap):
    """Every surface gives off 0.05 nuclei per m^2 and s, and keeps 5% of what arrives."""
    mesh = tokamak_mesh(SingleNull(machine="iter" if gap == "real" else None), 32, 8, 3)
    if gap != "real":
        mesh.wall = Vessel(mesh).ring[:-1]
        free = (
            np.linalg.norm(
                mesh.wall[:, None] - mesh.ends[mesh.kind == Kind.TARGET].reshape(-1, 2), axis=2
            ).min(axis=1)
            > 1e-9
        )
        if gap == "thin":
            mesh.wall[np.where(free, mesh.wall[:, 0], 0).argmax(), 0] += 1e-3
    vessel = Vessel(mesh)
    solid = vessel.nature == Nature.SOLID
    assert (vessel.nature == Nature.OPEN).any() == (gap != "none")
    born = births(Source.PUFFED, np.flatnonzero(solid), 0.05 * vessel.area[solid], face=0)
    cells, surfaces = follow(vessel, born, 1 - 0.05 * solid, 30000, bound=[])
    large = mesh.volume > np.median(mesh.volume)
    density = cells[..., MOLECULE_STAY] / mesh.volume * MEAN_SPEED / 4
    assert within_noise(density[:, large], 1)
    assert (density @ mesh.volume).mean() == approx(mesh.volume.sum(), rel=0.02)
    assert surfaces[..., ARRIVED].sum() / 32 == approx(vessel.area[solid].sum(), rel=0.01)
    assert cells[..., LEAKED].sum() / 32 < 1e-4 * born[:, -1].sum()


def test_a_pump_of_speed_s_holds_the_density_puff_over_s(plasma_of):
    pumps = [{"ends": [[8.3, -0.5], [7.5, 3.1]], "speed": 4000.0}]
    gas = {"element": "D", "puff": 2e20, "puff_at": [4.05, 0.0], "recycling": 1.0}
    keys = {"species": [gas], "pumps": pumps, "wall.pump": 0.0}
    surfaces = plasma_of("iter-divertor", ITER | keys).surfaces
    vessel, [valve] = surfaces.vessel, surfaces.valves[0]
    born = births(Source.VALVE, valve.surface, valve.rate, valve.distance, valve.face)
    _, found = follow(vessel, born, surfaces.albedo[0], 8000, bound=[], pumped=surfaces.pumped)
    assert found[..., PUMPED_FROM].sum() / 32 == approx(2e20, rel=0.01)
    pressure = 2 * found[..., PUSHED].mean(axis=0) @ surfaces.covered[0] / surfaces.opening(0)
    assert pressure / (eV * WALL_TEMPERATURE) == approx(1e20 / 4000, rel=0.02)


def test_each_cell_balances_although_flights_cross_the_vacuum(plasma_of):
    """With no absorption on the way, each history ends whole on the surfaces that take all."""
    vessel = plasma_of("iter-divertor", ITER).surfaces.vessel
    mesh, start = vessel.mesh, np.flatnonzero(vessel.nature == Nature.OPEN)[5]
    born = births(Source.PUFFED, start, 1.0)
    albedo = (vessel.kind != Kind.TARGET) & ~vessel.private
    left = follow(vessel, born, albedo, 2000, (0, 1e4, 0, 10)).cells[..., LEFT].mean(axis=0)
    inner = mesh.neighbours >= 0
    gained = np.bincount(mesh.neighbours[inner], left[inner], mesh.cells) - left.sum(axis=1)
    gained[vessel.cell[start]] += 1
    assert gained == approx(0, abs=1e-12)


def test_the_private_wall_lies_between_the_strike_points(plasma_of):
    vessel = plasma_of("iter-divertor", ITER).surfaces.vessel
    r, z = vessel.middles[vessel.cell < 0].T
    private = vessel.private[vessel.cell < 0]
    assert private.any()
    assert ((z[private] < -3.3) & (r[private] < 5.7)).all()
    assert private[(z < -3.5) & (abs(r - 4.9) < 0.3)].all()


def test_molecules_penetrate_as_the_flux_of_a_maxwellian_and_leave_their_atoms():
    (vessel, target), ionising, breaking = box(0.2, 40), 1e4, 3e4
    born, mirrors = births(Source.PUFFED, target, 1.0), vessel.nature == Nature.MIRROR
    bound = [ionising, 0, 0, breaking, 0, 0, 0, 3.0]
    cells, _ = follow(vessel, born, mirrors, 60000, (1e8, 0, 0, 1), bound)

    def flux(x):
        depth = (ionising + breaking) * x / np.sqrt(eV * WALL_TEMPERATURE / MASS)
        return quad(lambda e: e * np.exp(-e) * 2 * expn(3, depth / np.sqrt(e)), 0, 50)[0]

    lost = (ionising + breaking) * cells[:, ::-1, MOLECULE_STAY].cumsum(axis=1)
    assert within_noise(1 - lost[:, [1, 3, 7]], [flux(x) for x in (0.01, 0.02, 0.04)])
    stay, _, square, _ = cells[..., ATOMS].sum(axis=1).mean(axis=0)
    assert 1e8 * stay == approx(0.75, rel=0.01)
    assert MASS * square / stay / (2 * eV) == approx(3 + WALL_TEMPERATURE, rel=2e-3)


def test_the_ions_lose_the_energy_that_scattered_molecules_gain():
    """Nuclei enter with the wall's temperature each, and end with their mean energy."""
    (vessel, target), ending, scattering, ti = box(1e3), 1e4, 3e4, 2.0
    born, mirrors = births(Source.PUFFED, target, 1.0), vessel.nature == Nature.MIRROR
    cells, surfaces = follow(vessel, born, mirrors, 200000, (0, 0, 0, ti), [ending, scattering])
    moments = cells[:, 0, MOLECULES].T
    gained = MASS / 2 * ending * moments[2] + surfaces[:, target, HEATED] - eV * WALL_TEMPERATURE
    only = breakup(2.0, np.ones(1), np.ones(1))._make([0, 0, 0, 0, 0, scattering, 0, 0, 0])
    met, _, square, _ = met_by_ions(moments, only, 0, eV * ti / MASS, MASS)
    lost = 1.5 * eV * ti * met - MASS / 2 * square
    assert gained.mean() == approx(lost.mean(), rel=0.01)


def test_a_target_keeps_what_it_does_not_reflect_and_the_energy_of_new_molecules():
    vessel, target = box()
    born, wall = births(Source.RECYCLED, target, 1.0, 50.0), Wall(target_material="C")
    mirrors = vessel.nature == Nature.MIRROR
    _, surfaces = follow(vessel, born, mirrors, 50000, (1e9, 0, 0, 1), [1e9], wall=wall)
    energies, table = rates.reflection("D", "C")
    particles, energy = (np.interp(np.log(50), np.log(energies), x) for x in table[:, 0].T)
    due = (1 - particles) * (4.478 / 2 - WALL_TEMPERATURE) - 50 * energy
    assert within_noise(surfaces[:, target, HEATED] / eV, due)


def test_sputtered_atoms_have_thompsons_energies():
    vessel, target = box()
    born, mirrors = births(Source.SPUTTERED, target, 1.0, 60.0), vessel.nature == Nature.MIRROR
    _, surfaces = follow(vessel, born, mirrors, 50000, (1e9, 0, 0, 1), element="W")
    first, second = (quad(lambda e, k=k: e**k / (e + 8.9) ** 3, 0, 60)[0] for k in (1, 2))
    assert within_noise(-surfaces[:, target, HEATED] / eV, second / first)


def test_every_nucleus_of_a_broken_molecule_is_an_atom_or_an_ion():
    ne, te = np.array([1e18, 1e20]), np.geomspace(0.5, 300, 12)
    found = breakup(2.0, ne, te)
    broken = sum(one.rate(ne, te) for one in molecules.OF_MOLECULE.values())
    broken += molecules.ion_conversion(te, np.array([0.1]), 2.0)[:, 0]
    assert found.ionising + found.exchanging + found.to_atoms.sum(axis=0) == approx(
        broken, rel=1e-12, abs=0
    )
    moving = found.to_ions + (found.to_atoms * found.atom_energies).sum(axis=0)
    assert found.breaking == approx(moving + 4.478 / 2 * broken, rel=1e-12, abs=0)
