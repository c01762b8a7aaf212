from pytest import approx
from scipy.constants import c


def test_e_changes_by_the_curl_of_h(one_step, gradient_and_curl):
    s, (gradient, curl) = one_step(), gradient_and_curl
    s.set("H", gradient=gradient)
    s.advance()
    assert s.get("E") == approx(c * s.dt * curl, rel=1e-10)
