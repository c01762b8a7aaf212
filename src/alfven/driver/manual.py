"""Keeps the key reference current: `python -m alfven.driver.manual docs/case.md`."""

import sys
from pathlib import Path

from alfven.case.reference import reference
from alfven.case.schema import Case
from alfven.models.registry import all_models

MARK = "<!-- The rest is generated: python -m alfven.driver.manual docs/case.md -->\n"


def with_current_reference(page: str) -> str:
    parts = [page.partition(MARK)[0] + MARK, "## Keys of every model\n", reference(Case)]
    for model in all_models():
        parts += [f'## Keys of `model = "{model.name}"`\n']
        parts += [reference(model.schema, common=Case)]
    return "\n".join(parts)


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_current_reference(path.read_text("utf-8")), "utf-8")
