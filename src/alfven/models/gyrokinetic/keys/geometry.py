"""The keys of a case's field line."""

import os
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from alfven.case.conversion import LABELS
from alfven.case.schema import Cocos, FileName, Positive, Real, Section
from alfven.errors import InputError

FILE_KEYS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "file": (("file",), (*LABELS, "cocos", "units")),
    "vmec": (("file",), ("toroidal_flux", "rho_tor", "poloidal_angle", "toroidal_angle", "units")),
}
"""The kinds that read a file, each with the keys that it needs and those that it may have."""
LEAST_TOROIDAL_FLUX = 1e-3
WITH_A_WELL = ("miller", *FILE_KEYS)
"""The kinds whose B is in force balance with their pressure."""
WITH_PRESSURE = ("s-alpha-shift", *WITH_A_WELL)


def _or_shipped(name: str) -> str:
    """The file, or the shipped one of that name, so that a copy of an example still finds it."""
    shipped = Path(__file__).parents[1] / "examples" / Path(name).name
    return str(shipped) if not os.path.lexists(name) and os.path.isfile(shipped) else name  # noqa: PTH113


ShippedFileName = Annotated[FileName, AfterValidator(_or_shipped)]


def _or_a_list(schema: dict[str, Any]) -> None:
    """For editors. The case takes a list apart before it comes here."""
    schema["anyOf"].append({"type": "array", "items": schema["anyOf"][0]})


def _radius(meaning: str, **bounds: Any) -> Any:
    about = f"{meaning}; or a rising list of them, for linear modes"
    return Field(None, description=about, json_schema_extra=_or_a_list, **bounds)


class Miller(Section):
    elongation: float = Field(
        1.0, ge=0.1, le=10, description="Elongation kappa of the flux surface"
    )
    elongation_slope: Real = Field(
        0.0, description="Radial derivative of the elongation, R d kappa / dr"
    )
    triangularity: float = Field(
        0.0, gt=-1, lt=1, description="Triangularity delta of the flux surface"
    )
    triangularity_slope: Real = Field(
        0.0, description="Radial derivative of the triangularity, R d delta / dr"
    )
    shift_slope: float = Field(
        0.0, gt=-1, lt=1, description="Radial derivative of the Shafranov shift, dR0 / dr"
    )


class Helical(Section):
    poloidal_number: Real = Field(0.0, description="Poloidal number L of the main harmonic")
    field_periods: Real = Field(0.0, description="Number M of toroidal field periods")
    phase: Real = Field(
        0.0, description="Phase of the helical harmonics on this field line, in radians"
    )
    amplitudes: list[Real] = Field(
        [0.0, 0.0, 0.0],
        min_length=3,
        max_length=3,
        description="Amplitudes of the harmonics L - 1, L and L + 1 of B, over `epsilon`",
    )
    slopes: list[Real] = Field(
        [0.0, 0.0, 0.0],
        min_length=3,
        max_length=3,
        description="Coefficients of the three harmonics in the normal curvature; 1 is the size "
        "of a tokamak's cos z term",
    )
    average_slope: Real = Field(
        0.0,
        description="Constant part of the normal curvature; 1 is the size of a tokamak's cos z "
        "term",
    )
    toroidal_slope: Real = Field(
        1.0, description="Coefficient of cos z in the normal curvature; 1 for a tokamak"
    )
    drift_scale: Real = Field(1.0, description="Factor on the magnetic drift")


class Geometry(Section):
    kind: Literal[
        "s-alpha", "s-alpha-shift", "helical", "circular", "miller", "slab", "file", "vmec"
    ] = Field(
        "s-alpha",
        description="Kind of equilibrium. `s-alpha-shift` takes alpha from the pressure gradient",
    )
    q: Positive = Field(1.4, description="Safety factor; a slab has 1")
    shear: Real = Field(0.8, description="Magnetic shear; a slab has none")
    epsilon: float = Field(
        0.18, ge=0, lt=1, description="Inverse aspect ratio r / R of the flux surface"
    )
    pressure_gradient: Real | None = Field(
        None,
        description="Pressure gradient of the equilibrium, -R d/dx of mu0 p / B0^2. By default it "
        "is the file's, or else beta times the species' sum of n T (R/L_n + R/L_T)",
    )
    grad_b_drift: Literal["curvature", "true"] = Field(
        "curvature",
        description="Form of the grad-B drift without `plasma.b_parallel`. `curvature` takes the"
        " species' pressure out of it, as the third field would. `true` keeps the well that the"
        " pressure digs in B",
    )
    miller: Miller | None = Field(
        None, description='Shape of the flux surface, for `kind` = "miller"'
    )
    helical: Helical | None = Field(
        None, description='Harmonics of the field strength, for `kind` = "helical"'
    )
    file: ShippedFileName | None = Field(
        None,
        description='A G-EQDSK file for `kind` = "file", or the netCDF `wout` file of VMEC for '
        '"vmec". It gives `q`, `shear` and `epsilon`',
    )
    psi_n: float | None = _radius(
        "Normalised poloidal flux of the surface in `file`", ge=1e-3, le=0.999
    )
    rho_pol: float | None = _radius(
        "Square root of the normalised poloidal flux, for `psi_n`", gt=0, lt=1
    )
    rho_tor: float | None = _radius(
        "Square root of the normalised toroidal flux, for `psi_n` or `toroidal_flux`", gt=0, lt=1
    )
    r_over_a: float | None = _radius(
        "Width of the surface over that of the plasma, for `psi_n`", gt=0, lt=1
    )
    cocos: Cocos = None
    units: Literal["axis"] | None = Field(
        None,
        description="`axis` takes GKV's units in the equilibrium of `file`: R and B0 are those of "
        "the magnetic axis, and x goes as the square root of the toroidal flux",
    )
    toroidal_flux: float | None = _radius(
        'Normalised toroidal flux s of the surface, for `kind` = "vmec"',
        ge=LEAST_TOROIDAL_FLUX,
        le=1,
    )
    poloidal_angle: float | None = Field(
        None,
        ge=-7,
        le=7,
        description="Straight-field-line poloidal angle in the middle of a VMEC flux tube, in "
        "radians: the label alpha of its field line. 0 by default",
    )
    toroidal_angle: float | None = Field(
        None,
        ge=-7,
        le=7,
        description="Toroidal angle in the middle of a VMEC flux tube, in radians. 0 by default",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        for kind, table in (("miller", self.miller), ("helical", self.helical)):
            if table is not None and self.kind != kind:
                raise InputError(f'has no meaning for kind = "{self.kind}". Use "{kind}"', kind)
        needed, optional = FILE_KEYS.get(self.kind, ((), ()))
        for kind, keys in FILE_KEYS.items():
            for key in chain(*keys):
                if getattr(self, key) is not None and key not in (*needed, *optional):
                    raise InputError(f'has no meaning for kind = "{self.kind}". Use "{kind}"', key)
        for key in needed:
            if getattr(self, key) is None:
                raise InputError(
                    f'is missing. kind = "{self.kind}" needs a file and a surface', key
                )
        if self.kind == "file" and all(getattr(self, label) is None for label in LABELS):
            raise InputError(f"is missing. Give the surface's {' or '.join(LABELS)}", "psi_n")
        if self.kind == "vmec" and self.toroidal_flux is None and self.rho_tor is None:
            raise InputError(
                "is missing. Give the surface's toroidal_flux or rho_tor", "toroidal_flux"
            )
        if self.pressure_gradient and self.kind not in WITH_PRESSURE:
            problem = f'has no meaning for kind = "{self.kind}"'
            raise InputError(f'{problem}. Use "s-alpha-shift" or "miller"', "pressure_gradient")
        if self.kind in ("circular", "miller") and self.epsilon < 1e-6:
            raise InputError(f'must be at least 1e-6 for kind = "{self.kind}"', "epsilon")
        return self
