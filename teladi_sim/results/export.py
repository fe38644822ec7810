"""A result as text: an aligned table for people, or CSV or JSON for programs."""

import json
import textwrap

import pandas as pd

from teladi_sim.results.result import Result

_PROSE_WIDTH = 100


def as_csv(table: pd.DataFrame) -> str:
    """CSV in which a spreadsheet takes no name for a formula: those get a leading apostrophe."""
    guarded = {
        name: column.astype("category").map(_as_plain_text, na_action="ignore")
        for name, column in table.items()
        if not pd.api.types.is_numeric_dtype(column)
    }
    safe = pd.DataFrame({name: guarded.get(name, column) for name, column in table.items()})
    return safe.rename(columns=_as_plain_text).to_csv(index=False, lineterminator="\n")


def _as_plain_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell


def as_json(table: pd.DataFrame) -> str:
    """A list of records, one to a line. Floats keep every digit, and a missing value is null."""
    fields = []
    for name, column in table.items():
        codes, distinct = pd.factorize(column)
        key = json.dumps(str(name))
        texts = [f"{key}: {json.dumps(value)}" for value in [*distinct.tolist(), None]]
        fields.append([texts[code] for code in codes.tolist()])
    return "[" + ",".join(f"\n{{{', '.join(row)}}}" for row in zip(*fields, strict=True)) + "\n]\n"


def as_table(result: Result) -> str:
    """The headline, aligned columns with any sentences beneath their row, and the notes."""
    cells = result.as_text()
    prose = [name for name in cells if result.about.units.get(str(name)) == "prose"]
    columns = [
        _aligned([str(name).replace("_", " "), *cells[name]], right=result[name].dtype.kind in "if")
        for name in cells
        if name not in prose
    ]
    header, *rows = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    rule = "-" * (sum(_width(column[0]) + 2 for column in columns) - 2)
    for name in prose:
        for index, sentence in enumerate(cells[name]):
            if sentence:
                lead = "" if name == prose[0] else f"{str(name).capitalize()}: "
                rows[index] += "\n" + _wrapped(lead + sentence, indent="    ")
    table = "\n".join([header, rule, *rows])
    notes = "\n".join(map(_wrapped, result.about.footnotes))
    parts = (_wrapped(result.about.headline), table if rows else "", notes)
    return "\n\n".join(part for part in parts if part) + "\n"


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, _PROSE_WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def _aligned(cells: list[str], *, right: bool) -> list[str]:
    widths = {cell: _width(cell) for cell in set(cells)}
    widest = max(widths.values())
    padded = {
        cell: " " * (widest - width) + cell if right else cell + " " * (widest - width)
        for cell, width in widths.items()
    }
    return [padded[cell] for cell in cells]


def _width(text: str) -> int:
    """Terminal cells. Every character before the combining accents takes exactly one."""
    if max(text, default=" ") < "\u0300":
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))
