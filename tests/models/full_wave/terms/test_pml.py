import numpy as np
from pytest import approx
from scipy.constants import c


def test_a_derivative_across_the_layer_decays_at_the_conductivity(one_step):
    """A step in dE/dx acts with the factor exp(-sigma t / eps0)."""
    s = one_step()
    gradient = np.zeros((3, 3))
    gradient[1, 0] = 1
    axis, changes = s.mesh.axes[0], []
    for _ in range(3):
        s.set("E", gradient=gradient)
        s.set("H")
        s.advance()
        changes.append(s.arrays["Hz"][1][s.middle[2], s.middle[1], :12].copy())
    decay = axis.pml_decay(np.arange(12), 0.5, 0, s.mesh.courant[0])
    assert decay.min() < 0.5
    assert np.array(changes) == approx(-c * s.dt * decay ** np.c_[1:4], rel=1e-9)
