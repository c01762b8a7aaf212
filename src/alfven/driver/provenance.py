"""What built this program and what it runs on."""

from typing import Any

import alfven
from alfven.parallel.machine import cpu_name


def provenance() -> dict[str, Any]:
    from alfven.native import core

    return {"version": alfven.__version__, **core.build_info(), "cpu": cpu_name()}
