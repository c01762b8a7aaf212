"""Parameter scans: `alfven.scan.run("cyclone-itg", {"geometry.shear": [0.4, 0.8]})`."""

from alfven.scan.runner import Scan, run

__all__ = ["Scan", "run"]
