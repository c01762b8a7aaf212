"""Writes the type stubs of the core that has just been built.

Usage: python -S write_stubs.py STUBGEN LIBRARY_FOLDER STUBS_FOLDER

Without the site's packages, `alfven` is the folder of the new core and not an earlier install.
"""

import runpy
import sys
from pathlib import Path

stubgen, library, stubs = sys.argv[1:]
options = ["--quiet", "--recursive", "--module", "alfven._core", "--import", library]
runpy.run_path(stubgen)["main"]([*options, "--output-dir", stubs])
# NumPy's own stubs lose an array's precision in most arithmetic, so it cannot be checked.
for path in Path(stubs).rglob("*.pyi"):
    path.write_text(path.read_text().replace("numpy.float64", "numpy.floating"))
