"""All that a profile needs of an equilibrium."""

from typing import Protocol

from numpy.typing import ArrayLike

from alfven.array_types import Floats


class FluxLabels(Protocol):
    def label(self, name: str, psi_n: ArrayLike) -> Floats:
        """One of the flux labels, on the surfaces of this normalised poloidal flux."""
