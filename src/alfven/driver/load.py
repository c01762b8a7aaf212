"""From a file, an example's name or another code's deck to a typed case."""

import os
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from alfven.case.migrations import move_stored_keys
from alfven.case.origin import Origin
from alfven.case.overrides import Overrides, as_pairs, assign, lookup, split_key
from alfven.case.schema import Case
from alfven.case.text import parse_toml, read_text
from alfven.case.validate import validate
from alfven.driver.moved import find_moved_inputs
from alfven.errors import InputError, suggestion
from alfven.models.protocol import Deck
from alfven.models.registry import MODULES, all_models, examples, find_model
from alfven.output.directory import Directory
from alfven.output.record import Record

Source = Case | Mapping[str, Any] | str | os.PathLike[str]


if TYPE_CHECKING:

    class AnyCase(Case):
        """A case of whichever model its file names, so that its tables are not known beforehand."""

        def __getattr__(self, name: str) -> Any: ...


def load(source: Source, overrides: Overrides | None = None) -> "AnyCase":
    """Read and validate a case: a TOML file, an example, a deck, a dict, or a case to change.

    `overrides` is `{"grid.nkx": 41}` or `["grid.nkx=41"]`. Bad input raises `InputError`.
    """
    return load_through(read_file, source, overrides)


def load_through(
    read: Callable[[Path], Deck], source: Source, overrides: Overrides | None
) -> "AnyCase":
    """`load`, with another way to come by the file's tables, such as from one rank for all."""
    if isinstance(source, Case):
        origin, deck = source.origin, Deck(source.model_dump(exclude_none=True))
        for key in origin.chosen:
            assign(deck.tables, key, None)
    elif isinstance(source, Mapping):
        origin, deck = Origin(), Deck({})
        for key, value in as_pairs(source):
            assign(deck.tables, key, value)
    else:
        label = os.fspath(source)
        with Origin(label).blamed():
            path = _locate(label)
            deck = read(path)
        origin = Origin(label, path.absolute(), deck.notes, deck.sources)
        record = Record(Directory(path.absolute().parent))
        with origin.blamed():
            if origin.path == record.directory.case and record.holds_run:
                move_stored_keys(deck.tables)
                origin = find_moved_inputs(deck.tables, origin, record)

    with origin.blamed():
        pairs = as_pairs(overrides)
    changed = dict(pairs)
    origin = replace(
        origin,
        sources={key: name for key, name in origin.sources.items() if key not in changed},
        typed=list(_strings(changed)),
    )
    with origin.blamed():
        tables = deepcopy(deck.tables)
        for key, value in pairs:
            assign(tables, key, value)
        for key, message in deck.missing.items():
            if lookup(tables, split_key(key)) is None:
                raise InputError(message, key)
        if "model" not in tables:
            choices = " or ".join(f'model = "{name}"' for name in MODULES)
            raise InputError(f"is missing. Begin the file with {choices}", "model")
        case: AnyCase = validate(find_model(tables["model"]).schema, tables, origin)
    return case


def file_of(source: Source) -> Path | None:
    """The path of a case's file, without reading it."""
    if isinstance(source, Case):
        return source.origin.path
    if isinstance(source, Mapping):
        return None
    with Origin(os.fspath(source)).blamed():
        return _locate(os.fspath(source)).absolute()


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _strings(entry)


def _locate(name: str) -> Path:
    path = Path(name)
    try:
        if path.exists() and not path.is_dir():
            return path
    except OSError:
        return path  # reading it gives the cause
    shipped = examples()
    if name in shipped:
        return shipped[name]
    if name and path.is_dir():
        raise InputError("is a directory. Give a case file, such as the case.toml of a run")
    if os.sep in name:
        raise InputError("no such file")
    raise InputError(f"no such file or example. {suggestion(name, shipped)}")


def read_file(path: Path) -> Deck:
    """A file is a case if it is TOML and names a model; otherwise it may be a deck."""
    text = read_text(path)
    try:
        tables = parse_toml(text)
    except InputError:
        if deck := _as_deck(path, text):
            return deck
        raise
    return Deck(tables) if "model" in tables else _as_deck(path, text) or Deck(tables)


def _as_deck(path: Path, text: str) -> Deck | None:
    for model in all_models():
        if model.read_deck and (deck := model.read_deck(path, text)):
            return replace(deck, tables={"model": model.name, **deck.tables})
    return None
