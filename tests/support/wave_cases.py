"""Changes to the verification's cases that several tests share."""

import numpy as np
from scipy.constants import c, e, epsilon_0, m_e

from alfven.verify.expected import folder_of

GYRATION = e / (2 * np.pi * m_e)
"""In Hz per tesla."""


TURBULENT = {"turbulence": {"level": 0.2, "correlation_lengths": [0.002, 0.002, 0.002]}}


def known(name):
    return folder_of("full-wave") / f"{name}.toml"


def critical(frequency):
    return (2 * np.pi * np.asarray(frequency) / e) ** 2 * epsilon_0 * m_e


def wavenumber(frequency):
    return 2 * np.pi * np.asarray(frequency) / c


def echo(run, prefix=""):
    return np.array(run[f"{prefix}reflection"]) * np.exp(1j * np.array(run[f"{prefix}phase"]))


def warned(run, words):
    return any(words in warning for warning in run.summary["warnings"])


def uniform_across(dimensions, axes="yz", width=4e-4):
    """More axes, periodic and of two cells, so that a plane wave stays as it is in 1-D."""
    added = axes[: dimensions - 1]
    return {f"grid.{a}": [0.0, width] for a in added} | {
        f"boundaries.{a}": "periodic" for a in added
    }


def busy(dimensions):
    """A small case in which every term acts: both currents, PML, metal and receivers."""
    case = {
        "antenna.position": [0.002, 0.001, 0.0],
        "antenna.frequencies": [56e9],
        "antenna.polarisation": 40.0,
        "receivers": [{"position": [0.017, 0.0, 0.001], "facing": "-x", "polarisation": "X"}],
        "plasma.density": "1e19 * (1 + 20 * y - 10 * z)",
        "plasma.edge": 0.004,
        "plasma.field": [0.05, "0.1 + 3 * x", "0.93 + 7 * x"],
        "plasma.temperature": 3000.0,
        "plasma.collision_rate": 1e9,
        "grid.cells": [37, 17, 13][:dimensions],
        "boundaries.pml_cells": 4,
        "boundaries.fade": 0.3,
        "boundaries.metal": "0.0007 - abs(x - 0.0185) - abs(y - 0.001)",
        "diagnostics.probes": [[0.0103, 0.0003, -0.0002]],
        "time.end": 1.5e-10,
    }
    case |= {f"grid.{axis}": [-0.004, 0.004] for axis in "yz"[: dimensions - 1]}
    return case | (
        {"antenna.pattern": "gaussian", "antenna.waist": 0.003} if dimensions > 1 else {}
    )
