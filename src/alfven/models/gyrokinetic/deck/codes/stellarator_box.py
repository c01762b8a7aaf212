"""The flux tube that stands for that of a nonlinear deck in a stellarator."""

from typing import NamedTuple

import numpy as np

from alfven.errors import InputError
from alfven.models.gyrokinetic.deck.codes.problem import Box
from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator
from alfven.models.gyrokinetic.setup.geometry.stellarator_tube import ends, square_twist

MOST_TURNS = 100
POINTS_IN_A_TURN = 512


class Tube(NamedTuple):
    turns: int
    mean_grad_r: float
    """Over the volume of the tube, as stella and GX take it."""
    note: str


def tube_of(box: Box, geometry: Geometry, place: str) -> Tube:
    """The whole number of turns nearest to the deck's length, cut where the box is square."""
    stellarator, asked = Stellarator(geometry), box.turns
    if (periods := box.field_periods) is not None:
        toroidal = periods / stellarator.wout.field_periods if periods > 0 else 1
        asked = toroidal * abs(stellarator.iota)
    if asked > MOST_TURNS:
        problem = f"has a tube of {asked:.3g} poloidal turns. Shorten it to {MOST_TURNS} or fewer"
        raise InputError(problem, f"the surface at {place}")
    turns = max(1, round(asked))
    twist = square_twist(stellarator, turns)
    try:
        end, jump = ends(stellarator, turns, twist)
    except InputError:
        raise InputError(
            "has no stellarator symmetry about the middle of the tube, so a nonlinear run cannot "
            "join its ends. Use a symmetric equilibrium, and the field line alpha = 0 or pi",
            f"the surface at {place}",
        ) from None
    line = stellarator.line(np.linspace(-end, end, POINTS_IN_A_TURN * turns, endpoint=False))
    spacing = abs(jump) / twist if twist else 1
    note = (
        f"The tube has {end / np.pi:.3g} poloidal turns, where the deck has {asked:.3g}. Its ends "
        f"are joined by the local shear, which makes the spacing of kx {spacing:.3g} times that of "
        "ky. The deck's own boundary condition, jtwist and radial length are not used"
    )
    return Tube(turns, float(np.average(np.sqrt(line.gxx), weights=line.jacobian)), note)
