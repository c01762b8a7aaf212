"""What the faces of the box do to fields and particles."""

from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from alfven.case.schema import Section
from alfven.errors import InputError
from alfven.parallel.subdomain import AXES

SIDES = ("low", "high")

FieldRule = Literal["periodic", "conducting", "magnetic", "inflow", "open"]
ParticleRule = Literal["periodic", "reflecting", "absorbing", "thermal", "injecting", "open"]

_USUAL: dict[FieldRule, ParticleRule] = {
    "periodic": "periodic",
    "conducting": "reflecting",
    "magnetic": "reflecting",
    "inflow": "injecting",
    "open": "open",
}

LAYERS = 3
"""The layers of cells that an injecting face refills and an open face copies."""


class Face(Section):
    fields: FieldRule = Field(
        "periodic",
        description="Boundary condition of the fields. Tangential E is zero on a conducting face "
        "and -u x B on an inflow; tangential B is zero on a magnetic one; an open one"
        " absorbs waves",
    )
    particles: ParticleRule | None = Field(
        None,
        description="Boundary condition of the particles. By default reflecting on conducting and"
        " magnetic faces, injecting on an inflow, and otherwise as the fields",
    )
    wave_speed: float = Field(
        1.0,
        ge=1e-6,
        le=1,
        description="Phase speed of the waves that an open face absorbs best, in c. If left out, "
        "the Alfven speed plus the outflow in a magnetised plasma with omega_p dt "
        "above 1",
    )


class Rules(NamedTuple):
    key: str
    """The table of `[boundaries]` that gave these rules."""
    fields: FieldRule
    particles: ParticleRule
    wave_speed: float


class Boundaries(Section):
    x: Face = Field(Face(), description="Boundary conditions of both faces across x")
    y: Face = Field(Face(), description="Boundary conditions of both faces across y")
    z: Face = Field(Face(), description="Boundary conditions of both faces across z")
    x_low: Face | None = Field(None, description="The face at x = 0, in place of `x`")
    x_high: Face | None = Field(None, description="The face at x = `lx`, in place of `x`")
    y_low: Face | None = Field(None, description="The face at y = 0, in place of `y`")
    y_high: Face | None = Field(None, description="The face at y = `ly`, in place of `y`")
    z_low: Face | None = Field(None, description="The face at z = 0, in place of `z`")
    z_high: Face | None = Field(None, description="The face at z = `lz`, in place of `z`")

    def rules(self, axis: int, side: int) -> Rules:
        key = f"{AXES[axis]}_{SIDES[side]}"
        if getattr(self, key) is None:
            key = AXES[axis]
        face: Face = getattr(self, key)
        return Rules(key, face.fields, face.particles or _USUAL[face.fields], face.wave_speed)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for axis, name in enumerate(AXES):
            faces = self.rules(axis, 0), self.rules(axis, 1)
            for what in ("fields", "particles"):
                walls = [face for face in faces if getattr(face, what) != "periodic"]
                if len(walls) == 1:
                    raise InputError(
                        f"is not periodic, but the opposite face is. Give both {name}_low and "
                        f"{name}_high, or {name} for the two",
                        f"{walls[0].key}.{what}",
                    )
        return self
