"""How far a run has come on its mesh, and the step lengths and weights that follow from that."""

from dataclasses import dataclass, field

import numpy as np

from alfven.array_types import Floats
from alfven.models.edge.step.impurities import RELAXATION
from alfven.models.edge.step.newton import FIRST_STEP, STEADY_STEP, Move

REVERSAL, RECOVERY, LEAST_RELAXATION = 0.5, 1.2, 0.03
"""An update that undoes this share of the last halves the relaxation; one that adds raises it."""
STALLED, LEAST_PASS_WEIGHT = 0.9, 0.25
DRIFT_PASSES, MOST_DRIFT = 3, 0.01
CHATTER, QUIET_STEPS = 3e-3, 60
MOST_ESCAPES, HELD_MOVES = 2, 80


@dataclass
class Progress:
    step: int = 0
    dt: float = FIRST_STEP
    change: float = 1.0
    """The largest relative change that the last step asked for."""
    worst: str = ""
    begun: int = 0
    """The step at which this mesh was taken up."""
    coarser: dict[str, float] = field(default_factory=dict)
    """The probes in the steady state of the mesh before."""
    trend: list[dict[str, float]] = field(default_factory=list)
    """The probes before each of the last passes of kinetic atoms."""
    seeded: bool = False
    passes: int = 0
    """The passes of the kinetic atoms, on this mesh."""
    averaged: int = 0
    """The passes since their changes fell to the noise."""
    pass_weight: float = 0.75
    """The share of a new pass in the tallies, until they are averaged."""
    radiated: float = 0.0
    """The power that the plasma radiated at the last pass."""
    strayed: int = 0
    """The sign of its last large change between two passes."""
    mismatch: float = 0.0
    noise: float = 0.0
    converged: bool = False
    unstable: bool = False
    escapes: int = 0
    held: int = 0
    """For so many moves more, the step does not exceed `ceiling`."""
    ceiling: float = 0.0
    relaxation: float = RELAXATION
    """The share of the impurities' changes that is taken."""
    swing: list[float] = field(default_factory=list)
    """What their last update did to the radiation of each part of the mesh, in W."""

    quiet_steps: int = 0
    quiet_time: float = 0.0
    """The last steps in a row that changed less than `CHATTER`, and their pseudo-time."""

    @property
    def chatters(self) -> bool:
        """Whether the flux limits switch to and fro, as they do in a collisionless plasma."""
        lasting = self.quiet_steps >= QUIET_STEPS and self.quiet_time >= STEADY_STEP
        return lasting and self.change < CHATTER / 30

    @property
    def drifts(self) -> bool:
        """Whether the last passes have all moved the plasma one way, as a creeping front does."""
        for name in ("n_up", "flux_target"):
            changes = np.diff(np.log([probes[name] for probes in self.trend]))
            if abs(np.sign(changes).sum()) == len(changes) > 0 and abs(changes.mean()) > MOST_DRIFT:
                return True
        return False

    def count_pass(self, earlier_mismatch: float) -> None:
        """Passes count less if their mismatch stalls, since they may swing a front to and fro."""
        self.passes += 1
        if self.passes > 2 and self.mismatch > max(STALLED * earlier_mismatch, 2 * self.noise):
            self._weigh_less()

    def stray(self, sign: int) -> None:
        """Begin the averaging anew. Radiation that strays to and fro follows the passes' noise."""
        if sign == -self.strayed:
            self._weigh_less()
        self.strayed, self.averaged = sign, 0

    def _weigh_less(self) -> None:
        self.pass_weight = max(0.6 * self.pass_weight, LEAST_PASS_WEIGHT)

    def count_quiet(self) -> None:
        quiet = self.change < CHATTER
        self.quiet_steps = quiet * (self.quiet_steps + 1)
        self.quiet_time = quiet * (self.quiet_time + self.dt)

    def damp(self, swing: Floats) -> None:
        """Shorten the impurities' updates if their radiation undoes itself in a cycle."""
        before = np.array(self.swing or 0 * swing)
        if swing @ before < -REVERSAL * (before @ before):
            self.relaxation = max(self.relaxation / 2, LEAST_RELAXATION)
        elif swing @ before > 0:
            self.relaxation = min(self.relaxation * RECOVERY, RELAXATION)
        self.swing = swing.tolist()

    def leave(self, growth_time: float | None) -> None:
        """Leave an unstable steady state, by steps short enough for its growing mode to lead
        away."""
        self.unstable = growth_time is not None
        if growth_time and self.escapes < MOST_ESCAPES:
            self.escapes, self.held = self.escapes + 1, HELD_MOVES
            self.dt = self.ceiling = 0.8 * growth_time

    def adapt(self, move: Move) -> None:
        self.dt = move.next_step(self.dt)
        if self.held:
            self.dt, self.held = min(self.dt, self.ceiling), self.held - 1
