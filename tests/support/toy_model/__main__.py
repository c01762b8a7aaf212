"""The command line, with the toy as its only model."""

from alfven.cli import main
from alfven.models.registry import MODULES

MODULES.clear()
MODULES["toy"] = "toy_model"
main()
