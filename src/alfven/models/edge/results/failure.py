"""Why a run has found no steady state, from where it has got to."""

from alfven.models.edge.results import ledger
from alfven.models.edge.results.analysis import MOST_MISMATCH
from alfven.models.edge.setup.equations import Plasma
from alfven.models.edge.step.iteration import NEARLY_STEADY_STEP
from alfven.models.edge.step.newton import FIRST_STEP, STEADY_STEP
from alfven.models.edge.step.progress import LEAST_RELAXATION, Progress

SHORTEST_STEP = 1e-6 * FIRST_STEP
COLLAPSED, DETACHED = 5.0, 1.0
"""The Te in eV of a collapsed plasma upstream, and of a detached target at its hottest."""
TRAPPED = (
    "Impurities pile up in a slab. Let walls take them up, with wall.density_decay and a "
    "wall_recycling below 1"
)


def failure(plasma: Plasma, now: Progress, balances: dict[str, float]) -> str:
    case, names = plasma.case, plasma.mixture.names
    errors = ", ".join(f"{name} {balances[f'particle_error_{name}']:.2g}" for name in names)
    cause = _cause(plasma, now, balances)
    kept = (one.wall_recycling == 1 for one in case.species[case.hydrogens :])
    if (
        case.slab
        and case.impure
        and now.change > 1e-2
        and (any(kept) or not case.wall.density_decay)
    ):
        cause += f". {TRAPPED}"
    return (
        f"no steady state after {now.step} steps: {now.worst} still changes by "
        f"{now.change:.2g}, with a pseudo-time step of {now.dt:.2g} s. The balances' relative "
        f"errors are: power {balances['power_error']:.2g}, {errors}. {cause}"
    )


def _cause(plasma: Plasma, now: Progress, balances: dict[str, float]) -> str:
    case, mesh, te = plasma.case, plasma.mesh, plasma.t[0]
    impurities = plasma.mixture.names[case.hydrogens :] if now.seeded else []
    brightest = max(impurities, key=lambda name: balances[f"radiated_{name}"], default=None)
    less = "less gas"
    if brightest and (share := balances[f"radiated_{brightest}"] / balances["power_in"]) > 0.3:
        less = f"less {brightest}, which radiates {min(share, 1):.0%} of the power,"
    if (upstream := ledger.probes(plasma)["Te_up"]) < min(COLLAPSED, case.initial.temperature / 2):
        return f"The plasma has collapsed, to {upstream:.2g} eV upstream. Give {less} or more power"
    if now.change < 1e-2 and now.dt >= STEADY_STEP:
        key = "impurity_tolerance" if case.impure else "tolerance"
        return (
            f"It is nearly steady. If that is near enough, raise solver.{key}. If not, raise "
            "solver.max_steps. Then restart"
        )
    if (target := min(te[mesh.inside[faces]].max() for faces in mesh.targets.values())) < DETACHED:
        return (
            f"A target has detached, at {target:.2g} eV, and such a plasma may have no steady "
            f"state. Restart from a case with {less} or with more power"
        )
    if now.dt < SHORTEST_STEP:
        return (
            "The pseudo-time step has collapsed. Restart from a solved case that is near this one"
        )
    if now.passes > 4 and now.mismatch > max(3 * now.noise, MOST_MISMATCH):
        return (
            f"After {now.passes} passes the atoms' trajectories still miss the plasma by "
            f"{now.mismatch:.0%}, as when a target swings between a hot and a cold state. "
            "Raise grid.nx or neutrals.histories"
        )
    radiated = sum(balances[f"radiated_{name}"] for name in impurities) / balances["power_in"]
    if now.relaxation < 2 * LEAST_RELAXATION and radiated < 0.02:
        return "The plasma and its impurities go round in a cycle. Try another grid.nx or [initial]"
    if now.relaxation < 2 * LEAST_RELAXATION:
        return (
            "The impurities' radiation and the temperature swing against each other. "
            f"Restart from a case with {less} or with more power"
        )
    for name in impurities:
        if (error := balances[f"particle_error_{name}"]) > 0.5 and now.dt >= NEARLY_STEADY_STEP:
            return (
                f"{name} is still piling up: its sinks take only {1 - error:.0%} of its source. "
                "Raise solver.max_steps and restart, or lower its wall_recycling"
            )
    return "The steps ran out before the plasma settled. Raise solver.max_steps, and restart"
