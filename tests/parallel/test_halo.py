import pytest

RING = """
import numpy as np
from alfven.parallel.launcher import world
comm = world()
from alfven.native import core
from alfven.parallel.grid import Extent

total, ghosts = 40_001, 2
mine = Extent.share(total, comm.size, comm.rank)
index = np.arange(mine.first - ghosts, mine.first + mine.count + ghosts) % total
lines = [index + 0.0, -2.0 * index]
for line in lines:
    line[:ghosts] = line[-ghosts:] = np.nan
core.exchange_ring(comm.py2f(), lines, ghosts, False)
np.testing.assert_array_equal(lines, [index, -2 * index])

core.exchange_ring(comm.py2f(), lines, ghosts, True)
copies = np.ones(mine.count)
copies[:ghosts] = copies[-ghosts:] = 2
np.testing.assert_array_equal(lines[0][ghosts:-ghosts], copies * index[ghosts:-ghosts])
"""


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_ghosts_are_filled_from_the_neighbours_and_summed_back(python, ranks):
    done = python("-m", "mpi4py", "-c", RING, ranks=ranks)
    assert done.returncode == 0, done.stderr
