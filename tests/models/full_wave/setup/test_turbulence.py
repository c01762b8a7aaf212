import numpy as np
import pytest
from pytest import approx

from alfven.case.origin import Origin
from alfven.case.validate import validate
from alfven.errors import InputError
from alfven.models.full_wave.keys.turbulence import Turbulence
from alfven.models.full_wave.setup.plasma.turbulence import Fluctuations

BOX = [(-0.1, 0.2), (0.0, 0.3), (0.0, 0.1)]
ZERO = np.zeros(1)
SPECTRUM = {"level": 0.05, "correlation_lengths": [0.01, 0.02, 0.03]}


def field(dimensions, periodic=(False,) * 3, **keys):
    section = validate(Turbulence, keys if "file" in keys else SPECTRUM | keys, Origin())
    return Fluctuations(section, BOX[:dimensions], periodic[:dimensions])


def grid(dimensions, points=24):
    return [np.linspace(*BOX[i], points + i) if i < dimensions else ZERO for i in range(3)]


def covariance(dn, at, lag, members):
    moved = [points + step for points, step in zip(at, lag, strict=True)]
    return np.mean([dn(member, *at) * dn(member, *moved) for member in range(members)])


@pytest.mark.parametrize(("dimensions", "members"), [(1, 1500), (2, 150), (3, 60)])
def test_the_level_and_the_correlation_lengths_are_those_asked_for(dimensions, members):
    dn, at = field(dimensions), grid(dimensions)
    assert covariance(dn, at, (0, 0, 0), members) ** 0.5 == approx(0.05, rel=0.02)
    for lag in np.diag(SPECTRUM["correlation_lengths"])[:dimensions]:
        assert covariance(dn, at, lag, members) / 0.05**2 == approx(1 / np.e, abs=0.03)


def test_the_tilt_turns_the_eddies_from_x_towards_y():
    dn, (cos, sin) = field(2, tilt=30.0), (3**0.5 / 2, 0.5)
    for lag in [(0.01 * cos, 0.01 * sin, 0), (-0.02 * sin, 0.02 * cos, 0)]:
        assert covariance(dn, grid(2), lag, 150) / 0.05**2 == approx(1 / np.e, abs=0.03)


def test_a_mean_wavenumber_multiplies_the_correlation_by_its_cosine():
    dn = field(2, wavenumber=[0.0, np.pi / 0.01])
    found = covariance(dn, grid(2), (0, 0.01, 0), 150) / 0.05**2
    assert found == approx(-np.exp(-0.25), abs=0.03)


def test_frames_are_one_pattern_that_moves_and_does_not_come_back():
    dn = field(2, velocity=[1e3, -4e3], frame_interval=1e-6, realisations=400)
    x, y, z = grid(2, 40)
    first = dn(0, x, y, z)
    assert dn(7, x + 7e-3, y - 28e-3, z) == approx(first, abs=1e-13)
    assert max(abs(np.mean(first * dn(n, x, y, z))) for n in range(15, 400)) < 0.4 * 0.05**2


def test_a_value_depends_on_seed_member_and_place_alone():
    x, y, z = grid(3)
    dn = field(3, tilt=20.0)
    whole, other = dn(3, x, y, z), dn(4, x, y, z)
    assert whole.shape == (26, 25, 24)
    assert dn(3, x[5::2], y[3:4], z[7:]) == approx(whole[7:, 3:4, 5::2], abs=1e-14)
    assert np.array_equal(field(3, tilt=20.0)(3, x, y, z), whole)
    for unlike in (other, field(3, tilt=20.0, seed=1)(3, x, y, z)):
        assert abs(np.mean(whole * unlike)) < 0.2 * 0.05**2


def test_only_periodic_axes_join_their_ends():
    dn = field(2, (False, True), tilt=40.0)
    maps = np.array([dn(member, *grid(2))[0] for member in range(200)])
    assert maps[:, 0] == approx(maps[:, -1], abs=1e-13)
    assert abs(np.mean(maps[:, :, 0] * maps[:, :, -1])) < 0.1 * 0.05**2


def test_frames_of_a_file_fade_outside_its_grid_or_are_periodic(tmp_path):
    x, y, frame = np.array([0.0, 0.05, 0.1]), np.array([0.0, 0.1, 0.2]), np.array([10, 20])
    dn = frame[:, None, None] * (1 + x[:, None]) * (1 + y)
    np.savez(path := tmp_path / "a.npz", x=x, y=y, frame=frame, dn=dn)
    keys = {"file": str(path), "variable": "dn"}
    assert Turbulence(**keys).members == 2
    found = field(2, (False, True), **keys)(1, [-0.1, 0.02, 0.125], [0.2, 0.25, 0.5], ZERO)
    assert found[0] == approx(20 * np.outer([1.2, 1.1, 1.2], [0, 1.02, 0.55]))
    with pytest.raises(InputError, match="realisations: is 3, and the file has 2 frames"):
        field(2, realisations=3, **keys)
    with pytest.raises(InputError, match=r"covers x from 0 to 0\.1, and the periodic box"):
        field(2, (True, True), **keys)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"velocity": [0.0, 1.0]}, "frame_interval: is missing"),
        ({"frame_interval": 1.0}, "needs frames"),
        ({"correlation_lengths": [0.01]}, "has one entry"),
        ({"correlation_lengths": [1e-5, 1e-5]}, "Fourier modes, and the limit is"),
        ({"velocity": [0.0, 1e4], "frame_interval": 1.0, "realisations": 9}, "frames travel"),
        ({"file": "a.npz", "level": 0.1}, "level: has no meaning beside a file"),
        ({"file": "absent.npz"}, "cannot be read"),
    ],
)
def test_bad_turbulence_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        field(2, **keys)
