"""A document as plain data, which both templates read. Users' text is never part of a template."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import lru_cache
from itertools import count
from typing import Any

import pandas as pd

from teladi_sim.documents.calculator import Calculator
from teladi_sim.documents.document import Block, Document, Figure, Points, Table
from teladi_sim.figures.draw import draw
from teladi_sim.results.charts import Chart


def content(document: Document, least_rows: int = 0) -> dict[str, Any]:
    """With `least_rows`, a table shows that many even if it asks for fewer."""
    numbers = count(1)
    chapters = [
        {"title": chapter.title, "blocks": [_block(b, numbers, least_rows) for b in chapter.blocks]}
        for chapter in document.chapters
    ]
    return {"title": document.title, "subtitle": document.subtitle, "chapters": chapters}


def _block(block: Block, numbers: Iterator[int], least_rows: int) -> dict[str, Any]:
    details: dict[str, Any]
    match block:
        case Figure(chart):
            details = {"svg": _drawn(chart), "number": next(numbers), "alt": chart.title}
        case Table():
            details = _table(block, max(block.rows, least_rows))
        case Points(points, numbered):
            details = {"points": [point._asdict() for point in points], "numbered": numbered}
        case Calculator(controls, sides, tree):
            details = {"controls": controls, "sides": sides, "nodes": tree.nodes()}
        case _:
            details = asdict(block)
    return {"kind": type(block).__name__.lower(), **details}


@lru_cache(maxsize=64)  # several documents show the same chart
def _drawn(chart: Chart) -> str:
    return draw(chart).svg().decode()


def _table(table: Table, rows: int) -> dict[str, Any]:
    whole = table.result
    shown = whole.head(rows)
    cells, beneath = shown.in_rows()
    columns = list(cells)
    return {
        "header": [str(name).replace("_", " ") for name in columns],
        "numeric": [whole[name].dtype.kind in "if" for name in columns],
        "widths": [_width(str(name), cells[name]) for name in columns],
        "rows": cells.to_numpy().tolist(),
        "ranks": [_ranks(shown[name]) for name in columns],
        "prose": list(map(" ".join, beneath)),
        "caption": f"The first {len(cells)} rows of {len(whole):,}." if len(whole) > rows else "",
    }


def _width(title: str, cells: Iterable[str]) -> int:
    """In letters. A title may break between its words."""
    return max(map(len, [*re.split("[_ ]", title), *"\n".join(cells).splitlines()]))


def _ranks(column: "pd.Series[Any]") -> list[int]:
    """Each cell's place when the column is sorted: by value, not as it is written."""
    values = column if column.dtype.kind in "ifb" else column.astype(str).str.casefold()
    return values.rank(method="dense", na_option="bottom").astype(int).tolist()
