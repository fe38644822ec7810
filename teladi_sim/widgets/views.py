"""What a notebook shows of a result: its conclusion, then its figure, then its table."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import TypeAlias

import pandas as pd

from teladi_sim.figures.draw import draw
from teladi_sim.results.charts import Chart
from teladi_sim.results.result import Result

View: TypeAlias = str | bytes
"""HTML, or a PNG."""


def headline(result: Result) -> str:
    return sentence(result.about.headline)


def sentence(text: str) -> str:
    return f'<p class="teladi-headline">{escape(text)}</p>'


def note(text: str) -> str:
    return f"<p><small>{escape(text)}</small></p>"


def footnotes(result: Result) -> str:
    return note(" ".join(result.about.footnotes))


def figure(chart: Chart) -> bytes:
    return draw(chart).png()


def table(result: Result, rows: pd.DataFrame | None = None) -> str:
    """The table, or these rows of it, with the result's footnotes."""
    shown = result if rows is None else rows
    if shown.empty:
        return footnotes(result)
    return Result.of(shown, replace(result.about, headline=""))._repr_html_()


def pictured(result: Result, chart: int = 0) -> Iterator[View]:
    yield headline(result)
    yield figure(result.about.charts[chart])
    yield footnotes(result)


def in_full(result: Result, chart: int = 0) -> Iterator[View]:
    yield headline(result)
    yield figure(result.about.charts[chart])
    yield table(result)
