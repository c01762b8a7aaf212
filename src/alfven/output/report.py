"""report.html: one file that holds a run's results, figures, warnings and timing."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from alfven.output.files import format_bytes

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em;
       color: #1b1f24; background: #fff }
h1 { font-size: 1.6em; line-height: 1.25 } h2 { font-size: 1.2em; margin-top: 1.8em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .8em 0 }
th, td { text-align: left; padding: .2em 1.4em .2em 0; border-bottom: 1px solid #d8dee4 }
figure { margin: 1.5em 0 } img { max-width: 100% } figcaption { color: #57606a }
.warning { background: #fff8c5; border-left: 4px solid #d4a72c; padding: .5em 1em }
pre { background: #f6f8fa; padding: 1em; overflow-x: auto }
"""


def render_report(
    title: str,
    summary: Mapping[str, Any],
    table: Sequence[Sequence[str]],
    inputs: Sequence[Sequence[Sequence[str]]],
    figures: Sequence[tuple[str, bytes]],
    case: str,
) -> str:
    """The report's HTML. `inputs` are parameter tables; `figures` are captions with PNGs."""
    state = f"{summary['status']} at step {summary['steps']}, time {summary['time']:.6g}"
    notices = filter(None, [summary.get("error"), *summary["warnings"]])
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head><body>",
        f"<h1>{escape(title)}</h1><p>{escape(summary['model'])} model, {escape(state)}</p>",
        *(f'<p class="warning">{escape(notice)}</p>' for notice in notices),
        "<h2>Results</h2>",
        _table(table),
        *(["<h2>Parameters</h2>", *map(_table, inputs), "<h2>Figures</h2>"] if inputs else []),
        *(_figure(caption, image) for caption, image in figures),
        *_changes(summary.get("changes", ())),
        "<h2>Timing</h2>",
        *map(_table, _timing(summary)),
        "<h2>Provenance</h2>",
        _table([("item", "value"), *summary["provenance"].items()]),
        f"<h2>Case</h2><details><summary>case.toml</summary><pre>{escape(case)}</pre></details>",
        "</body></html>\n",
    ]
    return "\n".join(parts)


def _changes(changes: Sequence[Mapping[str, Any]]) -> list[str]:
    rows = [
        (change["step"], key, values["from"], values["to"], change["earlier"])
        for change in changes
        for key, values in change["keys"].items()
    ]
    header = ("at step", "key", "from", "to", "the earlier result")
    return ["<h2>Changes at restarts</h2>", _table([header, *rows])] if rows else []


def _timing(summary: Mapping[str, Any]) -> list[Sequence[Sequence[object]]]:
    timing = summary["timing"]
    totals = [
        ("item", "value"),
        ("ranks x threads", f"{summary['ranks']} x {summary['threads']}"),
        ("seconds per step", f"{timing['seconds_per_step']:.4g}"),
        (f"ns per {timing['unit']} and step", f"{timing['ns_per_unit_step']:.4g}"),
        ("peak memory", format_bytes(summary["peak_memory_bytes"])),
    ]
    phases = [
        (name, *(f"{1e3 * spread[key]:.4g}" for key in ("min", "mean", "max")))
        for name, spread in timing["phases"].items()
    ]
    header = ("phase, ms per step", "fastest rank", "mean", "slowest rank")
    return [totals, [header, *phases] if phases else []]


def _table(rows: Iterable[Sequence[object]]) -> str:
    lines = []
    for index, row in enumerate(rows):
        tag = "td" if index else "th"
        lines.append("".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in row))
    return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _figure(caption: str, image: bytes) -> str:
    source, text = f"data:image/png;base64,{b64encode(image).decode()}", escape(caption)
    return f'<figure><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'
