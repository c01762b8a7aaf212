from pytest import approx
from scipy.constants import c


def test_h_changes_by_minus_the_curl_of_e(one_step, gradient_and_curl):
    s, (gradient, curl) = one_step(), gradient_and_curl
    s.set("E", gradient=gradient)
    s.advance()
    assert s.get("H") == approx(-c * s.dt * curl, rel=1e-10)
