"""What a design asks of the flux, and the currents that come closest to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from alfven.array_types import Floats
from alfven.constants import mu_0
from alfven.models.equilibrium.keys.free_boundary import FreeBoundary, TargetShape
from alfven.models.equilibrium.setup.outline import miller
from alfven.tokamak.flux import Flux

DAMPING = 3e-3
"""What a turn's current costs in a fit, as a share of the flux mu0 R I / (2 pi)."""
SHAPE_POINTS = 24
SHOULDER, GUIDES, GUIDE_WEIGHT = 0.3, np.array([0.5, 0.7, 0.85]), 0.3
"""Towards an X-point, whose legs cross at an angle of their own, a shape ends at this share of the
height. At the later ones it is only a guide, which keeps other X-points out."""
BALANCE_WEIGHT = 30
"""The weight of equal flux at the two X-points of a shape."""
X_POINT_WEIGHT = 3
"""The weight of grad psi at a shape's X-point against psi on its outline, in minor radii."""


@dataclass(frozen=True)
class Targets:
    nulls: Floats
    """Where the poloidal field must vanish, as [point, axis]."""
    null_weights: Floats
    """The factor of grad psi at each. With 1 / R, a tesla counts as much as a Wb/rad."""
    pairs: Floats
    """Points of equal flux, as [pair, end, axis]."""
    names: Sequence[str] = ()
    """Of the nulls, and then of the pairs."""
    on_boundary: int = 0
    """How many of the last pairs have a first end that must lie on the plasma's boundary."""
    guides: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    """More pairs, which count for little in a fit and cannot be missed."""

    @classmethod
    def of(cls, given: FreeBoundary) -> Targets:
        nulls, pairs = np.reshape(given.x_points, (-1, 2)), np.reshape(given.isoflux, (-1, 2, 2))
        names = [f"x_points[{i}], {_at(point)}" for i, point in enumerate(nulls)]
        later = [f"isoflux[{i}], {_at(a)} and {_at(b)}" for i, (a, b) in enumerate(pairs)]
        weights = 1 / nulls[:, 0]
        if not given.shape:
            return cls(nulls, weights, pairs, names + later)
        x_points, outline, guides = _shape_points(given.shape)
        given.check_inside("free_boundary.shape", *outline.T.tolist())
        names += [f"the X-point of the shape {_at(point)}" for point in x_points]
        later += [f"the point of the shape {_at(point)}" for point in outline[1:]]
        return cls(
            np.vstack([nulls, x_points]),
            np.append(weights, [X_POINT_WEIGHT * given.shape.minor_radius] * len(x_points)),
            np.vstack([pairs, _paired(outline[1:], outline[0])]),
            names + later,
            len(outline) - 1,
            _paired(guides, outline[0]),
        )

    @cached_property
    def points(self) -> Floats:
        """As [axis, point]: the nulls, and then the ends of the pairs and of the guides."""
        return np.vstack([self.nulls, *self.pairs, *self.guides]).T.copy()

    @cached_property
    def _pair_weights(self) -> Floats:
        weights = np.append(np.ones(len(self.pairs)), np.full(len(self.guides), GUIDE_WEIGHT))
        if self.on_boundary and (self.pairs[-self.on_boundary, 0] == self.nulls).all(axis=1).any():
            weights[len(self.pairs) - self.on_boundary] = BALANCE_WEIGHT
        return weights

    @property
    def damping(self) -> float:
        """In Wb/rad per A."""
        return float(DAMPING * mu_0 * self.points[0].mean() / (2 * np.pi))

    def misfit(self, flux: Flux) -> Floats:
        """Linear in the flux, and zero where it meets the targets."""
        samples, count = flux(*self.points), len(self.nulls)
        fields = (samples[1:, :count] * self.null_weights).ravel()
        fluxes = samples[0, count::2] - samples[0, count + 1 :: 2]
        return np.append(fields, fluxes * self._pair_weights)

    def furthest(self, flux: Flux) -> int:
        """The target with the largest misfit."""
        fields, fluxes = np.split(self.misfit(flux), [2 * len(self.nulls)])
        return int(
            np.argmax(np.append(np.hypot(*fields.reshape(2, -1)), abs(fluxes[: len(self.pairs)])))
        )

    def misses(self, flux: Flux, saddles: Floats, edge: float, slope: float) -> Floats:
        """The distance to each target, given psi on the boundary and its mean slope up to there."""
        count = len(self.nulls)
        samples = flux(*self.points)[:, : count + 2 * len(self.pairs)]
        apart = np.linalg.norm(self.nulls[:, None] - saddles, axis=2).min(axis=1, initial=np.inf)
        paired = (self.nulls[:, None] == self.pairs.reshape(-1, 2)).all(axis=2).any(axis=1)
        if paired.any():  # The flux through those is meant for the boundary.
            off = np.where(paired, abs(samples[0, :count] - edge), np.inf)
            apart[np.argmin(off)] += off.min() / slope
        psi, slopes = (x[count:].reshape(-1, 2) for x in (samples[0], np.hypot(*samples[1:])))
        of_shape = np.s_[len(psi) - self.on_boundary :, 1]
        psi[of_shape], slopes[of_shape] = edge, 0
        return np.append(apart, np.ptp(psi, axis=1) / slopes.max(axis=1, initial=slope / 2))


def _at(point: Floats) -> str:
    return f"at R = {point[0]:.3f} m, Z = {point[1]:.3f} m"


def _paired(points: Floats, other: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(points, other), axis=1)


def _shape_points(shape: TargetShape) -> tuple[Floats, Floats, Floats]:
    """The X-points, at the tips of Miller's curve; those and the curve's points; the guides."""
    angles = 2 * np.pi * np.arange(SHAPE_POINTS) / SHAPE_POINTS
    tips = np.array({"none": [], "lower": [-1], "upper": [1], "both": [-1, 1]}[shape.x_point])
    kept = (np.outer(np.sin(angles), tips) < SHOULDER).all(axis=1)
    points = miller(shape, np.append(tips * np.pi / 2, angles[kept])) + np.array([0, shape.z])
    guides = [
        (side * (1 - y**2) ** 0.9 - shape.triangularity * y**2, shape.elongation * y)
        for y in np.outer(tips, GUIDES).ravel()
        for side in (-1, 1)
    ]
    middle = np.array([shape.major_radius, shape.z])
    return points[: len(tips)], points, middle + shape.minor_radius * np.reshape(guides, (-1, 2))


class Fit:
    """The currents within their limits for which |misfit|^2 + |damping x currents|^2 is least."""

    def __init__(
        self, targets: Targets, fluxes: Sequence[Flux], damping: Floats, limits: Floats
    ) -> None:
        """`fluxes` are those of 1 A, and `limits` the least and the largest currents."""
        self.targets, self._damping = targets, damping
        response = np.column_stack([targets.misfit(flux) for flux in fluxes]) / damping
        orthogonal, self._triangle = np.linalg.qr(np.vstack([response, np.eye(len(damping))]))
        self._projection, self._limits = -orthogonal[: len(response)].T, limits * damping
        self._inverse = np.linalg.inv(self._triangle)

    def __call__(self, others: Flux) -> Floats:
        """`others` is the flux of the plasma and of the currents that are given."""
        wanted, (least, most) = self._projection @ self.targets.misfit(others), self._limits
        best = self._inverse @ wanted
        if ((best < least) | (best > most)).any():
            from scipy.optimize import lsq_linear

            size = np.linalg.norm(best) + np.linalg.norm(best.clip(least, most))
            bounds = least / size, most / size
            best = size * lsq_linear(self._triangle, wanted / size, bounds, "bvls", 1e-14).x
        return np.asarray(best / self._damping)
