"""The flux surface on which profiles are taken, in a tokamak or a stellarator."""

from alfven.models.gyrokinetic.keys.geometry import Geometry
from alfven.models.gyrokinetic.setup.geometry.file_surface import FileSurface, surface_in_file
from alfven.models.gyrokinetic.setup.geometry.stellarator_surface import StellaratorSurface

PlasmaSurface = FileSurface | StellaratorSurface


def plasma_surface(geometry: Geometry) -> PlasmaSurface:
    return StellaratorSurface(geometry) if geometry.kind == "vmec" else surface_in_file(geometry)
