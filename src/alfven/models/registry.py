"""The models. Each is imported only when it is asked for."""

from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from alfven.errors import InputError, suggestion
from alfven.models.protocol import Model

MODULES = {
    "gyrokinetic": "alfven.models.gyrokinetic",
    "pic": "alfven.models.pic",
    "hybrid-vlasov": "alfven.models.hybrid_vlasov",
    "full-wave": "alfven.models.full_wave",
    "equilibrium": "alfven.models.equilibrium",
    "drift-kinetic": "alfven.models.drift_kinetic",
    "edge": "alfven.models.edge",
}


def find_model(name: object) -> Model[Any]:
    if not isinstance(name, str) or name not in MODULES:
        raise InputError(f'no model is called "{name}". {suggestion(str(name), MODULES)}', "model")
    model: Model[Any] = import_module(MODULES[name]).MODEL
    return model


def all_models() -> Iterator[Model[Any]]:
    return map(find_model, MODULES)


def examples() -> dict[str, Path]:
    """The shipped cases by name. No model is imported to find them."""
    packages = (find_spec(module) for module in MODULES.values())
    folders = (Path(spec.origin).parent for spec in packages if spec and spec.origin)
    return {
        path.stem: path for folder in folders for path in sorted(folder.glob("examples/*.toml"))
    }
