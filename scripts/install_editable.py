"""Installs the checkout, editable, in the environment of the Python that runs this script.

Usage: install_editable.py BUILD_FOLDER [EXTRA]...

The build is not isolated, so that its folder stays valid and a rebuild compiles only what changed.
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def pip_install(*arguments: str) -> None:
    if status := subprocess.call([sys.executable, "-m", "pip", "install", "--quiet", *arguments]):
        sys.exit(status)


def main(build_folder: str, *extras: str) -> None:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    tools = project["build-system"]["requires"]
    if os.environ.get("ALFVEN_MPI") != "system":
        tools += project["tool"]["scikit-build"]["build"]["requires"]
    print(f"Installing alfven in {sys.prefix}. The first build takes a few minutes.", flush=True)
    pip_install(*tools, "cmake", "ninja")
    pip_install(
        "--no-build-isolation",
        f"--config-settings=build-dir={build_folder}",
        f"--editable={CHECKOUT}[{','.join(extras)}]" if extras else f"--editable={CHECKOUT}",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
