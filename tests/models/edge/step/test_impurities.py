from mpi4py import MPI
from numpy.testing import assert_array_equal

from alfven.models.edge.step.impurities import Impurities
from alfven.parallel.threads import start_threads


def test_an_update_of_the_impurities_is_the_same_on_any_threads(plasma_of):
    found = []
    for threads in (1, 3):
        start_threads(MPI.COMM_SELF, threads)
        plasma = plasma_of("single-null-divertor", {"grid": {"nx": 40, "ny": 16}})
        assert Impurities(plasma, MPI.COMM_SELF).update(1.0).any()
        found.append(plasma.n.copy())
    assert (found[0] > 0).all()
    assert_array_equal(*found)
