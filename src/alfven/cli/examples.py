import json
from pathlib import Path
from typing import Annotated

import typer

from alfven.errors import InputError, suggestion


def examples(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The example to print.")
    ] = None,
) -> None:
    """List the examples, or print one."""
    from alfven.case.text import parse_toml, read_text
    from alfven.driver.screen import Screen
    from alfven.models import registry

    shipped = registry.examples()
    if name is None:
        cases = {example: parse_toml(read_text(path)) for example, path in shipped.items()}
        rows = [(example, case["model"], case["title"]) for example, case in cases.items()]
        Screen().table([("example", "model", "title"), *rows])
    elif name in shipped:
        print(_portable(read_text(shipped[name]), shipped[name].parent), end="")
    else:
        raise InputError(f"no such example. {suggestion(name, shipped)}", name)


def _portable(text: str, folder: Path) -> str:
    """An example's text with absolute paths for its files, so that a copy of it finds them."""
    for file in folder.iterdir():
        text = text.replace(f'"{file.name}"', json.dumps(str(file), ensure_ascii=False))
    return text
