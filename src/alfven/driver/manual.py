"""The keys of all models, for readers and for editors.

`python -m alfven.driver.manual docs/case.md` keeps the manual's reference current.
"""

import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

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


def json_schema() -> dict[str, Any]:
    schemas = {model.name: model.schema for model in all_models()}
    links, shared = models_json_schema([(schema, "validation") for schema in schemas.values()])
    for name, link in zip(schemas, links.values(), strict=True):
        definition = shared["$defs"][link["$ref"].rpartition("/")[2]]
        definition["properties"]["model"] = {"const": name, "description": "Which model runs it"}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An alfven case",
        "oneOf": list(links.values()),
        **shared,
    }


if __name__ == "__main__":
    path = Path(sys.argv[1])
    path.write_text(with_current_reference(path.read_text("utf-8")), "utf-8")
