"""The keys of the coils, the box, the wall and the targets of a design."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from alfven.case.schema import Real, Section
from alfven.errors import InputError
from alfven.models.equilibrium.keys.fixed_boundary import Cross, Pair

MOST_COILS, MOST_TARGETS, MOST_CELLS, LONGEST_BOX = 512, 1000, 256, 6
Radius = Annotated[float, Field(ge=1e-3, le=1e3)]
Height = Annotated[float, Field(ge=-1e3, le=1e3)]
Size = Annotated[float, Field(ge=0, le=1e3)]


class Coil(Section):
    name: str = Field(min_length=1, max_length=40, description="Name of the coil")
    r: Radius = Field(description="Major radius of the coil's middle, in m")
    z: Height = Field(description="Height of the coil's middle, in m")
    width: Size = Field(0.0, description="Extent of the coil along R, in m; 0 for a filament")
    height: Size = Field(0.0, description="Extent of the coil along Z, in m; 0 for a filament")
    turns: float = Field(
        1.0, ge=-1e6, le=1e6, description="Number of turns; below 0 for a coil that is reversed"
    )
    current: Real | None = Field(
        None, description="Current in each turn, in A. If it is left out, the design finds it"
    )
    min_current: Real | None = Field(None, description="Least current in each turn, in A")
    max_current: Real | None = Field(None, description="Largest current in each turn, in A")
    circuit: str | None = Field(
        None, description="Name of a circuit. Its coils are in series, and have one current"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.name.isprintable():
            raise InputError("must be one line of text", "name")
        if self.width >= 2 * self.r:
            raise InputError("reaches R = 0. It is the whole width, round the middle r", "width")
        if abs(self.turns) < 1e-6:
            raise InputError("cannot be 0. To switch the coil off, set current = 0", "turns")
        return self


class Circuit(NamedTuple):
    members: list[int]
    """The coils, by their place in the case."""
    current: float | None
    least: float
    most: float


def circuits_of(coils: Sequence[Coil]) -> list[Circuit]:
    """A coil that names no circuit is one by itself."""
    groups: dict[str | int, list[int]] = {}
    names = [coil.name for coil in coils]
    for index, coil in enumerate(coils):
        if names.index(coil.name) < index:
            raise InputError(f'"{coil.name}" is taken. Give another', f"coils[{index}].name")
        groups.setdefault(coil.circuit or index, []).append(index)
    return [_circuit(coils, members) for members in groups.values()]


def _circuit(coils: Sequence[Coil], members: list[int]) -> Circuit:
    current, least, most = None, -float("inf"), float("inf")
    for index in members:
        coil, key = coils[index], f"coils[{index}]"
        if coil.current is not None:
            if current not in (None, coil.current):
                problem = f'differs from the {current:g} A of its circuit "{coil.circuit}"'
                raise InputError(f"{problem}. To reverse a coil, negate turns", f"{key}.current")
            current = coil.current
        least = least if coil.min_current is None else max(least, coil.min_current)
        most = most if coil.max_current is None else min(most, coil.max_current)
        if least > most:
            raise InputError(f"has no current left from {least:g} to {most:g} A", key)
        if current is not None and not least <= current <= most:
            raise InputError(f"has {current:g} A, beyond its limits of {least:g} and {most:g}", key)
    return Circuit(members, least if least == most else current, least, most)


def limits_reached(coils: Sequence[Coil], currents: Sequence[float]) -> str:
    """A clause that names the coils whose current was found at a limit, if there are any."""
    names = [
        f'"{coils[index].name}"'
        for circuit in circuits_of(coils)
        for index in circuit.members[: circuit.current is None]
        if any(
            math.isclose(currents[index], x, abs_tol=1e-6) for x in (circuit.least, circuit.most)
        )
    ]
    return f", with {', '.join(names)} at a limit" if names else ""


class TargetShape(Cross):
    major_radius: Radius = Field(description=Cross.model_fields["major_radius"].description)
    minor_radius: Radius = Field(description=Cross.model_fields["minor_radius"].description)
    x_point: Literal["none", "lower", "upper", "both"] = Field(
        "none",
        description="Which tips of the shape are X-points. With none, it touches the wall",
    )
    z: Height = Field(0.0, description="Height of the shape's midplane, in m")


class FreeBoundary(Section):
    r: list[Radius] = Field(
        min_length=2, max_length=2, description="Least and largest R of the box, in m"
    )
    z: list[Height] = Field(
        min_length=2, max_length=2, description="Least and largest Z of the box, in m"
    )
    wall: list[Pair] | None = Field(
        None,
        min_length=3,
        max_length=10000,
        description="Corners of the wall as [R, Z], in m, in order round it. It limits the plasma",
    )
    x_points: list[Pair] = Field(
        [], max_length=MOST_TARGETS, description="Targets: X-points, each as [R, Z], in m"
    )
    isoflux: list[Annotated[list[Real], Field(min_length=4, max_length=4)]] = Field(
        [],
        max_length=MOST_TARGETS,
        description="Targets: pairs of points of equal flux, each as [R1, Z1, R2, Z2], in m",
    )
    shape: TargetShape | None = Field(None, description="Target: the shape of the boundary")
    max_miss: float | None = Field(
        None,
        gt=0,
        le=1e3,
        description="Distance by which a design may miss a target, in m; by default a quarter of "
        "the plasma's minor radius",
    )
    axis: Pair | None = Field(
        None,
        description="First guess of the magnetic axis as [R, Z], in m, where the currents can hold "
        "more than one plasma",
    )
    cells: int | None = Field(
        None,
        ge=12,
        le=MOST_CELLS,
        description="Number of cells along the shorter side of the box. By default they double "
        "until the axis, q and the currents settle to 0.3%",
    )

    @property
    def has_targets(self) -> bool:
        return bool(self.x_points or self.isoflux or self.shape)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, (low, high) in (("r", self.r), ("z", self.z)):
            if high - low < 1e-3:
                raise InputError("must rise, as [least, largest]", key)
        short, long = sorted([self.r[1] - self.r[0], self.z[1] - self.z[0]])
        if long > LONGEST_BOX * short:
            raise InputError(f"has one side over {LONGEST_BOX} times the other. Widen it")
        places = {f"x_points[{i}]": point for i, point in enumerate(self.x_points)}
        places |= {f"isoflux[{i}]": pair for i, pair in enumerate(self.isoflux)}
        for key, values in (places | {"axis": self.axis or []}).items():
            self.check_inside(key, values[::2], values[1::2])
        return self

    def check_inside(self, key: str, r: Sequence[float], z: Sequence[float]) -> None:
        for name, values, (low, high) in (("R", r, self.r), ("Z", z, self.z)):
            if outside := [value for value in values if not low < value < high]:
                problem = f"has {name} = {outside[0]:.4g} m, and the box {low:g} to {high:g}"
                raise InputError(f"{problem}. Move it inside, or widen the box", key)
