"""The keys of a run's start, steps and end."""

from typing import Literal

from pydantic import Field

from alfven.case.schema import NonNegative, Positive, Section


class Time(Section):
    end: NonNegative = Field(
        100.0,
        description="End time, in R / v0. A linear run's default is 20 over its smallest ky, "
        "within 100 to 400, or else eight periods of its flow shear, up to 4000. "
        "The eigenvalue solver needs none, and without it a nonlinear run goes by `tolerance`",
    )
    tolerance: float | None = Field(
        None,
        ge=0.005,
        le=0.5,
        description="Relative standard error of the fluxes at which a nonlinear run stops, if that "
        "comes before `end`; 0.1 by default if there is no `end`",
    )
    step: Positive | None = Field(
        None, description="Fixed time step, in R / v0; without it the step adapts"
    )
    max_step: Positive | None = Field(
        None, description="Upper bound on the adaptive time step, in R / v0"
    )
    courant: float = Field(
        1.0, ge=1e-6, le=2, description="Courant number: the adaptive time step over its limit"
    )
    adapt_interval: NonNegative = Field(
        0.0, description="Time between updates of the nonlinear step limit; 0 is every step"
    )


class Initial(Section):
    shape: Literal["ballooning", "density", "zonal"] = Field(
        "ballooning",
        description="Initial perturbation: a bump about z = 0 on every ky > 0; such a bump in the "
        "density alone, with no current; or a Maxwellian on ky = 0 at the smallest kx",
    )
    factor: Positive = Field(
        1.0,
        description="Factor on the `amplitude` of all species. By default a nonlinear run that "
        "chooses its own grid starts near saturation",
    )
    random_phases: bool = Field(True, description="Give each (kx, ky) its own phase")
    seed: int = Field(0, ge=0, lt=2**63, description="Seed of the random phases")
    kx_modes: int | None = Field(
        None, ge=0, description="Perturb only this many kx on each side of zero"
    )


class Linear(Section):
    solver: Literal["eigenvalue", "time-stepping"] | None = Field(
        None,
        description="How linear modes are found. By default as eigenvalues, unless the case has "
        "flow shear, a zonal perturbation, or a key that only time stepping has",
    )
    modes: int = Field(
        1, ge=1, le=16, description="Number of modes to find at each ky, from the fastest down"
    )
    tolerance: float | None = Field(
        None,
        gt=0,
        le=0.1,
        description="Relative error to which the eigenvalue solver refines its grids; 0.02 by "
        "default. In time stepping, the largest relative drift of a ky's complex frequency over "
        "the last fifth of the run; 0.001 by default",
    )
    stop_early: bool = Field(
        True, description="Stop the time steps of each ky once it is ten times inside the tolerance"
    )
