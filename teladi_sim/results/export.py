"""A result as text: an aligned table for people, or CSV or JSON for programs."""

import codecs
import csv
import io
import json
import math
import textwrap
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from teladi_sim.results.result import VERBATIM, Result, each_written

_PROSE_WIDTH = 100
_ROWS_A_PART = 50_000
_UNBROKEN_EQUALS = "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"


def as_csv(table: pd.DataFrame) -> Iterator[str]:
    """CSV in which a spreadsheet takes no name for a formula: those get a leading apostrophe."""
    yield _csv_lines([map(_csv_cell, table.columns)])
    for part in _in_parts(table):
        yield _csv_lines(zip(*(each_written(c, _csv_cell) for _, c in part.items()), strict=True))


def as_csv_file(table: pd.DataFrame) -> Iterator[bytes]:
    """Excel takes a file for UTF-8 only if it starts with a mark. Plain ASCII needs none."""
    texts = (column.unique() for _, column in table.items() if column.dtype.kind not in "bif")
    if not all(str(text).isascii() for text in chain(table.columns, *texts)):
        yield codecs.BOM_UTF8
    yield from map(str.encode, as_csv(table))


def _in_parts(table: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The text of millions of rows would take gigabytes at once."""
    return (table.iloc[row : row + _ROWS_A_PART] for row in range(0, len(table), _ROWS_A_PART))


def _csv_lines(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _csv_cell(value: object) -> str:
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return "" if value is None else f"'{value}" if is_formula else str(value)


def as_json(table: pd.DataFrame) -> Iterator[str]:
    """A list of records, one to a line. Floats keep every digit, and a missing value is null."""
    yield "["
    for number, part in enumerate(_in_parts(table)):
        fields = [each_written(column, partial(_json_field, name)) for name, column in part.items()]
        records = ",".join(f"\n{{{', '.join(row)}}}" for row in zip(*fields, strict=True))
        yield f",{records}" if number else records
    yield "\n]\n"


def _json_field(name: object, value: object) -> str:
    value = value.item() if isinstance(value, np.generic) else value
    known = None if value in (math.inf, -math.inf) else value  # JSON has no infinity
    return f"{json.dumps(str(name))}: {json.dumps(known)}"


def as_table(result: Result) -> str:
    """The headline, aligned columns with any sentences beneath their row, and the notes."""
    about, (cells, beneath) = result.about, result.in_rows()
    columns = [
        _aligned([str(name).replace("_", " "), *cells[name]], right=result[name].dtype.kind in "if")
        for name in cells
    ]
    header, *rows = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    rule = "-" * (sum(_width(column[0]) + 2 for column in columns) - 2)
    rows = [
        "\n".join([row, *(_wrapped(text, indent="    ") for text in texts)])
        for row, texts in zip(rows, beneath, strict=True)
    ]
    table = "\n".join([header, rule, *rows])
    notes = "\n".join(map(_wrapped, about.footnotes))
    parts = (_wrapped(about.headline), table if rows else "", notes)
    return "\n\n".join(part for part in parts if part) + "\n"


def _wrapped(text: str, indent: str = "") -> str:
    """What may be copied stays whole: a line to paste, a long path, and `key = value`."""
    wrapper = textwrap.TextWrapper(
        _PROSE_WIDTH, indent, indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(
        indent + line
        if line.startswith(VERBATIM)
        else wrapper.fill(line.replace(" = ", _UNBROKEN_EQUALS)).replace(_UNBROKEN_EQUALS, " = ")
        for line in text.split("\n")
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
