"""A machine, as far as a prediction needs to know it."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from alfven.bench import history
from alfven.case.origin import Origin
from alfven.case.schema import Section
from alfven.case.text import parse_toml, read_text
from alfven.case.validate import validate
from alfven.driver.provenance import provenance
from alfven.errors import AlfvenError, InputError, suggestion
from alfven.parallel import machine as node

SHIPPED = Path(__file__).with_name("machines")

Rate = Annotated[float, Field(ge=1e6, le=1e18)]
Seconds = Annotated[float, Field(ge=0, le=1)]
Cores = Annotated[int, Field(ge=1, le=4096)]


class Machine(Section):
    name: str = Field("a machine", max_length=200, description="For the heading of a plan")
    cores: Cores = Field(description="On a node")
    ranks: Cores = Field(1, description="On a node, unless a plan asks otherwise")
    memory: Rate = Field(description="Bytes on a node")
    cache: float = Field(0.0, ge=0, le=1e18, description="Bytes of a node's last caches")
    vector_width: Literal[2, 4, 8] = Field(8, description="Width of a vector register, in doubles")
    core_flops: Rate = Field(description="A core's peak, in double precision")
    node_flops: Rate | None = Field(None, description="If less than the sum of its cores'")
    core_bandwidth: Rate = Field(description="STREAM triad of one core, in bytes/s")
    node_bandwidth: Rate | None = Field(None, description="If less than the sum of its cores'")
    speed: float = Field(
        1.0, ge=1e-3, le=1e3, description="The kernels' share of the peak, over the usual one"
    )
    node_speed: float | None = Field(
        None, ge=1e-3, le=1e3, description="If it differs with all cores busy"
    )
    shared_latency: Seconds = Field(5e-7, description="Latency of a message within a node, in s")
    shared_bandwidth: Rate = Field(1e10, description="Bandwidth within a node, in bytes/s")
    latency: Seconds | None = Field(None, description="Latency of a message between nodes, in s")
    link_bandwidth: Rate | None = Field(None, description="Bytes/s of one link, each way")
    links: int = Field(1, ge=1, le=64, description="Network links that a node can send on at once")


REFERENCE = {"flops_per_lane": 6.5e9, "bandwidth": 20e9, "transform_share": 0.9}
"""A core of the AMD EPYC (Zen 4) on which the models' efficiencies were fitted."""


def load_machine(source: str | os.PathLike[str]) -> Machine:
    """From a file, or by the name of one that is shipped."""
    shipped, label = {path.stem: path for path in SHIPPED.glob("*.toml")}, os.fspath(source)
    with Origin(label).blamed():
        path = Path(label) if os.path.lexists(label) else shipped.get(label)
        if path is None:
            raise InputError(f"no such file or machine. {suggestion(label, shipped)}")
        return validate(Machine, parse_toml(read_text(path)), Origin(label, path))


def measured_machine() -> Machine | None:
    """This one, if the history has it."""
    with suppress(AlfvenError, ValueError, KeyError):
        if found := history.newest("machine", "ceilings"):
            return Machine.model_validate(found["machine"] | {"memory": node.memory_limit()})
    return None


def guessed_machine() -> Machine:
    """This one's cores and vectors, at the speed of the reference."""
    lanes = provenance()["vector_width"]
    return Machine(
        name=node.cpu_name(),
        cores=node.usable_cores(),
        memory=node.memory_limit(),
        cache=node.cache_bytes(),
        vector_width=lanes,
        core_flops=REFERENCE["flops_per_lane"] * (8 * lanes) ** 0.5,
        core_bandwidth=REFERENCE["bandwidth"],
        node_bandwidth=REFERENCE["bandwidth"] * node.usable_cores() ** 0.6,
    )
