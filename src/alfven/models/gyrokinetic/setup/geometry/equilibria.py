"""The field line of each kind of equilibrium."""

from dataclasses import replace

import numpy as np

from alfven.array_types import Floats
from alfven.errors import InputError
from alfven.models.gyrokinetic.keys.case import GyrokineticCase
from alfven.models.gyrokinetic.keys.geometry import WITH_A_WELL, Geometry, Helical
from alfven.models.gyrokinetic.setup.geometry.field_line import FieldLine
from alfven.models.gyrokinetic.setup.geometry.local_equilibrium import Contour, local_equilibrium
from alfven.models.gyrokinetic.setup.geometry.miller import miller_contour


def field_line(case: GyrokineticCase, z: Floats) -> FieldLine:
    line = _in_axis_units(case, z) if case.geometry.units else _of_the_equilibrium(case, z)
    if case.compressible:
        if case.geometry.kind in WITH_A_WELL:
            return line
        # The third field acts against the well that the pressure digs in B, so both must be there.
        return replace(line, drift_y=line.curvature_y + case.pressure_gradient / line.b**2)
    if case.geometry.grad_b_drift == "true" or not case.pressure_gradient:
        return line
    # At long wavelengths the third field, which this case leaves out, cancels the pressure's part
    # of the grad-B drift. Leaving out both is far better than leaving out one. It cancels no more
    # than the pressure of the kinetic species, and so nothing at beta = 0.
    share = np.clip(case.plasma.beta * case.species_gradient / case.pressure_gradient, 0, 1)
    return replace(line, drift_y=share * line.curvature_y + (1 - share) * line.drift_y)


def shear_along_x(case: GyrokineticCase) -> float:
    """The mean slope of gxy / gxx along z. On a shaped surface it is the shear over dx/dr."""
    if case.geometry.kind not in ("miller", "file"):
        return case.geometry.shear
    ends = field_line(case, np.array([-np.pi, np.pi]))
    return float(np.diff(ends.gxy / ends.gxx)[0] / (2 * np.pi))


def contour_of(case: GyrokineticCase) -> Contour:
    """The surface of `miller` or `file`, seen so that the ions' grad-B drift is downwards.

    Turning it over is the same as reversing the rotation. So without one it stays as it is.
    """
    if case.geometry.kind == "miller":
        return miller_contour(case.geometry)
    from alfven.models.gyrokinetic.setup.geometry.file_surface import surface_in_file

    surface = surface_in_file(case.geometry)
    drifts_upwards = surface.equilibrium.f(surface.psi_n) > 0
    return (
        surface.contour.upside_down() if drifts_upwards and case.has_rotation else surface.contour
    )


def _in_axis_units(case: GyrokineticCase, z: Floats) -> FieldLine:
    from alfven.models.gyrokinetic.setup.geometry.axis_units import rescaling

    factors = rescaling(case.geometry)
    own = case.model_copy(update={"geometry": factors.undone(case.geometry)})
    return factors.line(_of_the_equilibrium(own, z))


def _of_the_equilibrium(case: GyrokineticCase, z: Floats) -> FieldLine:
    geometry = case.geometry
    match geometry.kind:
        case "slab":
            return _slab(z)
        case "circular":
            return _circular(geometry, z)
        case "miller" | "file":
            return local_equilibrium(contour_of(case), geometry, case.pressure_gradient, z)
        case "vmec":
            from alfven.models.gyrokinetic.setup.geometry.stellarator import Stellarator

            return Stellarator(geometry).line(z)
        case "s-alpha-shift":
            return _s_alpha(geometry, z, alpha=2 * geometry.q**2 * case.pressure_gradient)
        case "s-alpha" | "helical":
            return _s_alpha(geometry, z, alpha=0.0)


def _slab(z: Floats) -> FieldLine:
    one, zero = np.ones_like(z), np.zeros_like(z)
    return FieldLine(one, zero, one, one, zero, one, zero, zero, zero)


def _s_alpha(geometry: Geometry, z: Floats, alpha: float) -> FieldLine:
    """Large aspect ratio. Without helical harmonics, B = 1 - epsilon cos z."""
    helical = geometry.helical or Helical()
    numbers = helical.poloidal_number + np.array([-1, 0, 1])
    pitches = numbers - helical.field_periods * geometry.q
    phases = np.outer(z, pitches) - helical.phase
    amplitudes = np.array(helical.amplitudes)

    b = 1 - geometry.epsilon * (np.cos(z) + np.cos(phases) @ amplitudes)
    if b.min() <= 0:
        raise InputError("make B negative. Use smaller ones", "geometry.helical.amplitudes")
    local_shear = geometry.shear * z - alpha * np.sin(z)
    geodesic = np.sin(z) + np.sin(phases) @ (amplitudes * numbers)
    normal = helical.average_slope + helical.toroidal_slope * np.cos(z)
    normal += np.cos(phases) @ np.array(helical.slopes)
    drift_y = -helical.drift_scale * (normal + local_shear * geodesic)
    return FieldLine(
        b=b,
        db_dz=geometry.epsilon * (np.sin(z) + np.sin(phases) @ (amplitudes * pitches)),
        jacobian=geometry.q / b,
        gxx=np.ones_like(z),
        gxy=local_shear,
        gyy=1 + local_shear**2,
        drift_x=-helical.drift_scale * geodesic,
        drift_y=drift_y,
        curvature_y=drift_y,
    )


def circle(epsilon: float, z: Floats) -> tuple[Floats, Floats, Floats]:
    """R, and the cosine and sine of the angle round the centre, at a straight-field-line angle."""
    root = (1 - epsilon**2) ** 0.5
    radius = root**2 / (1 - epsilon * np.cos(z))
    return radius, (np.cos(z) - epsilon) * radius / root**2, np.sin(z) * radius / root


def _circular(geometry: Geometry, z: Floats) -> FieldLine:
    """Concentric circles, with z the straight-field-line angle."""
    q, shear, eps = geometry.q, geometry.shear, geometry.epsilon
    root = (1 - eps**2) ** 0.5
    pitch_squared = (q * root) ** 2 + eps**2
    strength, dx_dr = pitch_squared**0.5 / (q * root), 1 / root
    radius, cosine, sine = circle(eps, z)
    wobble = np.sin(z) / root**2
    local_shear = dx_dr * shear * z - eps * wobble
    poloidal = eps * radius * (1 - shear + (eps * dx_dr) ** 2) / pitch_squared
    return FieldLine.from_metric(
        b=strength / radius,
        db_dx=-strength / radius**2 * (cosine - poloidal - eps * (sine / root) ** 2),
        db_dz=strength * eps * wobble,
        jacobian=q * radius**2,
        gxx=np.full_like(z, dx_dr**2),
        gxy=dx_dr * local_shear,
        gyy=local_shear**2 + pitch_squared / (q * radius) ** 2,
        gxz=-dx_dr * wobble,
        gyz=1 / (eps * (dx_dr * radius) ** 2) - wobble * local_shear,
    )
