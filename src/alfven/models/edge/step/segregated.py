"""B2's segregated iteration: momentum, pressure correction, atoms and temperatures in turn.

Each of these five-point systems is a block of the Jacobian, which is found anew for every pass.
"""

import numpy as np
from scipy import sparse

from alfven.array_types import Floats
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.setup.stencils import factorise
from alfven.models.edge.step.jacobian import Jacobian
from alfven.models.edge.step.newton import MOST_CHANGE

RELAXATION = 0.5
TE, TI, ATOMS, DENSITY, VELOCITY = range(5)


class Simple:
    def __init__(self, plasma: Plasma) -> None:
        self._plasma, self._jacobian = plasma, Jacobian(plasma)

    def sweep(self, dt: float) -> Floats:
        """Returns the changes, before their relaxation."""
        plasma, order, fields = self._plasma, self._jacobian.order, self._plasma.fields
        left = plasma.rates()[order]
        matrix = sparse.csr_array(sparse.eye_array(len(order)) / dt - self._jacobian())
        step = np.zeros_like(left)

        def block(row: int, column: int) -> sparse.csr_array:
            return matrix[row::fields][:, column::fields]

        def unmet(row: int) -> Floats:
            return np.asarray((left - matrix @ step)[row::fields])

        def solve(*common: int) -> None:
            """Solve for one change that all these fields share."""
            system = sum(block(row, column) for row in common for column in common)
            change = factorise(sparse.csc_array(system)).solve(sum(map(unmet, common)))
            for field in common:
                step[field::fields] += change

        hydrogens = range(0, fields - 2, 3)
        for h in hydrogens:
            solve(VELOCITY + h)
        if len(hydrogens) > 1:  # friction locks them together
            solve(*(VELOCITY + h for h in hydrogens))
        for n, u in ((DENSITY + h, VELOCITY + h) for h in hydrogens):
            response = sparse.diags_array(-1 / block(u, u).diagonal()) @ block(u, n)
            change = factorise(sparse.csc_array(block(n, n) + block(n, u) @ response)).solve(
                unmet(n)
            )
            step[n::fields] += change
            step[u::fields] += response @ change
        for h in hydrogens:
            solve(ATOMS + h)
        for common in ((TE, TI), (TE,), (TI,)):
            solve(*common)

        step[order] = step.copy()
        plasma.equations.change(np.clip(RELAXATION * step, -MOST_CHANGE, MOST_CHANGE))
        return np.asarray(step)
