"""Magnetic geometry and plasma profiles, which the fusion models share."""

from alfven.tokamak.equilibrium import Equilibrium
from alfven.tokamak.geqdsk import read_geqdsk, write_geqdsk
from alfven.tokamak.profiles import RadialProfile
from alfven.tokamak.solovev import Solovev
from alfven.tokamak.surfaces import Surface

__all__ = ["Equilibrium", "RadialProfile", "Solovev", "Surface", "read_geqdsk", "write_geqdsk"]
