"""The models. Each is imported only when it is asked for."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from alfven.errors import InputError, suggestion
from alfven.models.protocol import Model

MODULES = {
    "gyrokinetic": "alfven.models.gyrokinetic.entry",
    "pic": "alfven.models.pic.entry",
    "hybrid-vlasov": "alfven.models.hybrid_vlasov.entry",
    "full-wave": "alfven.models.full_wave.entry",
    "equilibrium": "alfven.models.equilibrium.entry",
    "drift-kinetic": "alfven.models.drift_kinetic.entry",
    "edge": "alfven.models.edge.entry",
}


def find_model(name: object) -> Model[Any]:
    if not isinstance(name, str) or name not in MODULES:
        raise InputError(f'no model is called "{name}". {suggestion(str(name), MODULES)}', "model")
    model: Model[Any] = import_module(MODULES[name]).MODEL
    return model


def all_models() -> Iterator[Model[Any]]:
    return map(find_model, MODULES)


def examples() -> dict[str, Path]:
    return {
        path.stem: path
        for model in all_models()
        for path in sorted((model.folder / "examples").glob("*.toml"))
    }
