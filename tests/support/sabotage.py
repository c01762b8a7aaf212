"""`python -m sabotage HOW ARGUMENTS...` is the command line, on a machine that lets it down."""

import itertools
import os
import resource
import signal
import sys

import alfven.native  # noqa: F401  MPI needs its shared memory before the disk fills
from alfven.cli import main


def kill():
    """Just before the third checkpoint would count, when all output has gone beyond the second."""
    manifests = itertools.count(1)

    def watch(event, arguments):
        counts = event == "os.rename" and str(arguments[1]).endswith("manifest.json")
        if counts and next(manifests) == 3:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))


{"kill": kill, "full-disk": full_disk}[sys.argv.pop(1)]()
main()
