"""The choices of a hierarchical matrix."""

from typing import Literal

from pydantic import Field

from alfven.case.schema import FileName, Section

Kind = Literal["cholesky", "ldl", "inverse"]


class Options(Section):
    nmin: int = Field(default=32, ge=1, le=4096, description="Most unknowns in a leaf cluster")
    eps: float = Field(
        default=1e-4,
        ge=1e-14,
        lt=1,
        description="Truncation tolerance: a block drops singular values below eps times its "
        "largest",
    )
    eta: float = Field(
        default=2.0,
        gt=0,
        description="Admissibility: a block has low rank if min(diameters) <= eta times the "
        "distance",
    )
    clustering: Literal["nested-dissection", "bisection"] = Field(
        default="nested-dissection", description="How clusters are split"
    )
    stabilise: bool = Field(
        default=True, description="Compensate on the diagonal for what the truncation drops"
    )


class MethodOptions(Options):
    coordinates: FileName | None = Field(
        default=None,
        description="Coordinates of the unknowns, a row for each; by default they come from "
        "the graph",
    )
    picture: FileName | None = Field(default=None, description="A PNG file for the block structure")
    error_steps: int = Field(
        default=5,
        ge=0,
        le=1000,
        description="Steps of the power iteration for |I - M^-1 A|; 0 for none",
    )
