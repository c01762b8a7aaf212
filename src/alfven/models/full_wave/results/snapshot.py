"""The meshes of a snapshot, over the user's box. An ensemble shows its first group's member."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alfven.models.full_wave.results.heating import Heating
from alfven.models.full_wave.setup.mesh import COMPONENTS, stagger
from alfven.models.full_wave.setup.plasma.dispersion import IMPEDANCE
from alfven.models.full_wave.setup.subdomain import Box, in_blocks, shape_of
from alfven.models.full_wave.step.fields import Fields
from alfven.output.arrays import Array, Chunk, Unit
from alfven.parallel.subdomain import AXES

VOLTS_PER_METRE = Unit(dimension={"L": 1, "M": 1, "T": -3, "I": -1})
AMPERES_PER_METRE = Unit(dimension={"L": -1, "I": 1})

Values = Callable[[Box], NDArray[Any]]


class Meshes:
    def __init__(self, fields: Fields, with_maps: bool) -> None:
        self._fields, self._mesh = fields, fields.plan.mesh
        self._values: dict[str, Values] = {}
        self.arrays: list[Array] = []
        for c in fields.components:
            self._add_field(c, "", "", "At one moment", -fields.plan.dt / 2 * (c >= 3))
            for number, frequency in enumerate(fields.plan.maps if with_maps else ()):
                for part in ("real", "imag"):
                    about = f"The {part} part of the amplitude at {frequency:.9g} Hz"
                    self._add_field(c, f"map{number}_{part}_", f"_{part}_{number}", about, 0.0)
        density = Unit(dimension={"L": -3})
        self._add("density", lambda box: fields.sample(box).density, unit=density)
        if with_maps and fields.plan.maps:
            power, heating = Unit(dimension={"L": -1, "M": 1, "T": -3}), Heating(fields)
            self._add("absorbed_power", lambda box: np.add(*heating.absorbed(box)), unit=power)

    def chunks(self) -> Iterator[Chunk]:
        part, axes = self._fields.part, self._mesh.axes[: self._mesh.dimensions]
        for name, values in self._values.items():
            for box in in_blocks(part.own([axis.box for axis in self._mesh.axes])):
                firsts = zip(part.indices(box), axes, strict=False)
                offset = tuple(int(index[0]) - axis.first for index, axis in firsts)[::-1]
                block = np.broadcast_to(values(box), shape_of(box)).astype(np.float32)
                yield Chunk(name, offset, block[(0,) * (3 - len(axes))])

    def _add_field(self, c: int, prefix: str, suffix: str, about: str, time_offset: float) -> None:
        def values(name: str, box: Box) -> NDArray[Any]:
            return np.asarray(self._fields.view(name, box) / (IMPEDANCE if c >= 3 else 1))

        self._add(
            f"{COMPONENTS[c][0]}{suffix}/{COMPONENTS[c][1]}",
            partial(values, prefix + COMPONENTS[c]),
            stagger(c),
            description=about,
            unit=AMPERES_PER_METRE if c >= 3 else VOLTS_PER_METRE,
            time_offset=time_offset,
        )

    def _add(self, name: str, values: Values, shifts: Any = (0.0, 0.0, 0.0), **about: Any) -> None:
        used = range(self._mesh.dimensions)[::-1]
        axes = {
            AXES[a]: self._mesh.axes[a].at(np.array(self._mesh.axes[a].box), shifts[a])
            for a in used
        }
        position = [shifts[a] for a in used]
        self.arrays.append(Array(name, axes, np.float32, position=position, **about))
        self._values[name] = values
