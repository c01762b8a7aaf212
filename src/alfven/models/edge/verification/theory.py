"""The atomic data and the simple models, without a run."""

from pathlib import Path
from typing import Any

import numpy as np

from alfven.models.edge.keys.species import Species
from alfven.models.edge.results import simple_models
from alfven.models.edge.setup.atomic import rates as atomic
from alfven.models.edge.setup.atomic.adf11 import read_adf11
from alfven.models.edge.setup.atomic.published import mavrin
from alfven.models.edge.setup.atomic.table import rate_table


def two_point(**_: Any) -> dict[str, float]:
    values = simple_models.two_point(1e8, 50, 3e19, gamma=7, kappa=2000, mass_number=2)
    return dict(zip(("T_up", "T_target", "n_target"), values, strict=True))


def hydrogen(ne: float, te: list[float], **_: Any) -> dict[str, Any]:
    species = Species(element="D", source=1.0)
    up, down, radiation = rate_table(0, species, np.array([ne]), np.array(te))[:, :, 0]
    return {
        "ionisation": up[0],
        "recombination": down[1],
        "cost_of_ionisation": radiation[0] / up[0] + atomic.binding("D")[0],
        "radiated_per_recombination": radiation[1] / down[1],
    }


def coronal(element: str, te: list[float], ne_tau: float = np.inf, **_: Any) -> dict[str, Any]:
    at = np.array(te)
    shares, cooling = (
        atomic.charge_states(element, at, ne_tau),
        atomic.ion_cooling(element, at),
    )
    return {
        "fractions": shares,
        "mean_charge": np.arange(len(shares)) @ shares,
        "mavrin_mean_charge": mavrin(element, "mean_charge", at, ne_tau),
        "mavrin_cooling": mavrin(element, "cooling", at),
        "ion_by_ion_cooling": None if cooling is None else (shares * cooling).sum(axis=0),
    }


def adf11(file: str, **_: Any) -> dict[str, Any]:
    table = read_adf11(Path(__file__).with_name(file))
    return {
        "blocks": len(table.blocks),
        "n_density": len(table.densities),
        "n_temperature": len(table.temperatures),
        "rate": [table(z1, np.array([1e19]), np.array([10.0])) for z1 in table.blocks],
    }
