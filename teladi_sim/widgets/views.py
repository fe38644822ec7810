"""What a notebook shows of a result: its conclusion, then its figure, then its table."""

from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from typing import Any, TypeAlias

from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.figures.draw import draw
from teladi_sim.results.charts import Chart
from teladi_sim.results.result import About, Result
from teladi_sim.results.units import Unit

View: TypeAlias = str | bytes
"""HTML, or a PNG."""

_IMAGE = '<img alt="A chart of the conclusion above" src="data:image/png;base64,{}">'

QUICK: SamplingOptions = {"trials": 100_000}
"""Takes about a millisecond, and still gives an answer where the exact one is out of reach."""


def headline(result: Result) -> str:
    return sentence(result.about.headline)


def sentence(text: str) -> str:
    return f'<p class="teladi-headline"><b>{escape(text)}</b></p>'


def footnotes(result: Result) -> str:
    return f"<p><small>{escape(' '.join(result.about.footnotes))}</small></p>"


def figure(chart: Chart) -> bytes:
    return draw(chart).png()


def rows(data: Any, units: Mapping[str, Unit] | None = None) -> str:
    """A bare table."""
    return Result.of(data, About(units=units or {}))._repr_html_()


def side_by_side(*tables: str) -> str:
    return f'<div class="teladi-abreast">{"".join(tables)}</div>'


def table(result: Result, data: Any = None) -> str:
    """The table, or `data` in its place, with the result's footnotes."""
    about = replace(result.about, headline="")
    return Result.of(result if data is None else data, about)._repr_html_()


def pictured(result: Result, chart: int = 0) -> Iterator[View]:
    yield headline(result)
    yield figure(result.about.charts[chart])
    yield footnotes(result)


def in_full(result: Result) -> Iterator[View]:
    yield headline(result)
    yield figure(result.about.charts[0])
    yield table(result)


@dataclass(frozen=True)
class Shown:
    """Views that stay as they are, and so can be read later without running the notebook."""

    views: tuple[View, ...]

    def _repr_html_(self) -> str:
        parts = (
            view if isinstance(view, str) else _IMAGE.format(b64encode(view).decode())
            for view in self.views
        )
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def show(result: Result, chart: int = 0) -> Shown:
    """A result's conclusion and its figure, without the table."""
    return Shown(tuple(pictured(result, chart)))
