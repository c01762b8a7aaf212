"""Tells the build backend to depend on the `mpich` wheel, unless ALFVEN_MPI=system."""

import os
from collections.abc import Mapping
from typing import Any


def dynamic_metadata(_settings: Mapping[str, Any], _project: Mapping[str, Any]) -> dict[str, Any]:
    system = os.environ.get("ALFVEN_MPI") == "system"
    return {"dependencies": [] if system else ["mpich>=4.3,<6"]}


def dynamic_wheel(_settings: Mapping[str, Any]) -> dict[str, bool]:
    """A wheel's dependencies may differ from those of the source archive that it came from."""
    return {"dependencies": True}
