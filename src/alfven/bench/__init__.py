"""Measurements of the machine and of a case, and predictions of runs. See docs/bench.md.

Each function returns a `Study`, and is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from alfven.bench.ceilings import measure_machine
    from alfven.bench.comparison import compare_history
    from alfven.bench.plan import plan_run
    from alfven.bench.replay import replay_phase
    from alfven.bench.roofline import measure_roofline
    from alfven.bench.scaling import measure_scaling
    from alfven.bench.scaling_results import collect_scaling

_HOMES = {
    "collect_scaling": "scaling_results",
    "compare_history": "comparison",
    "measure_machine": "ceilings",
    "measure_roofline": "roofline",
    "measure_scaling": "scaling",
    "plan_run": "plan",
    "replay_phase": "replay",
}
__all__ = [
    "collect_scaling",
    "compare_history",
    "measure_machine",
    "measure_roofline",
    "measure_scaling",
    "plan_run",
    "replay_phase",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'alfven.bench' has no attribute '{name}'")
    return getattr(import_module(f"alfven.bench.{_HOMES[name]}"), name)
