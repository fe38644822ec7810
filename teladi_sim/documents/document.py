"""A report as data: chapters of text, figures and tables. Knows no game and no file format."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from teladi_sim.documents.calculator import Calculator
from teladi_sim.results.charts import Chart
from teladi_sim.results.result import About, Result
from teladi_sim.results.units import Unit

TABLE_ROWS = 40

T = TypeVar("T")


@dataclass(frozen=True)
class Lead:
    """A conclusion, set to stand out, perhaps after the question that it answers."""

    text: str
    question: str = ""


@dataclass(frozen=True)
class Paragraph:
    text: str
    small: bool = False


@dataclass(frozen=True)
class Heading:
    text: str


class Point(NamedTuple):
    opening: str
    """Set in bold."""
    text: str = ""


@dataclass(frozen=True)
class Points:
    points: Sequence[Point]
    numbered: bool = False


@dataclass(frozen=True)
class Paste:
    """Lines to copy into a file."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Figure:
    chart: Chart


@dataclass(frozen=True, eq=False)
class Table:
    """Past `rows`, a line says how many are left out. Prose columns go beneath their row.

    A web page has room for more, and also shows a table that has 0 rows on paper.
    """

    result: Result
    rows: int = TABLE_ROWS


@dataclass(frozen=True)
class Form:
    """A table to fill in with a pencil, which takes up the rest of a printed page."""

    columns: Sequence[str]


@dataclass(frozen=True)
class Basis:
    """What the blocks above it rest on. `outline.footnoted` turns these into words."""

    about: Sequence[About]


Block: TypeAlias = (
    Lead | Paragraph | Heading | Points | Paste | Figure | Table | Form | Basis | Calculator
)


class Chapter(NamedTuple):
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    name: str
    """The file's name, without its suffix."""
    title: str
    subtitle: str
    chapters: Sequence[Chapter]
    most_pages: int | None = None
    """A PDF is abridged until it fits. With no limit, it has a table of contents."""

    def with_blocks(self, change: Callable[[Sequence[Block]], list[Block]]) -> Self:
        """The document with each chapter's blocks changed."""
        chapters = [Chapter(one.title, change(one.blocks)) for one in self.chapters]
        return replace(self, chapters=chapters)

    def figures(self) -> Iterator[Figure]:
        blocks = (block for chapter in self.chapters for block in chapter.blocks)
        return (block for block in blocks if isinstance(block, Figure))


def section(
    result: Result,
    *explanation: str,
    heading: str = "",
    charts: Sequence[int] | None = None,
    table: Result | None = None,
    rows: int = TABLE_ROWS,
) -> list[Block]:
    """A result in the house order: its conclusion, its figures, then its table and notes.

    `charts` picks figures by number. `table` is shown instead of the result; 0 `rows` shows none.
    """
    about = result.about
    chosen = [chart for n, chart in enumerate(about.charts) if charts is None or n in charts]
    return [
        *([Heading(heading)] if heading else []),
        Lead(about.headline),
        *map(Paragraph, explanation),
        *map(Figure, chosen),
        *([Table(result if table is None else table, rows)] if rows else []),
        *small_print(*about.notes),
        Basis([about]),
    ]


def pictured(about: About, *explanation: str) -> list[Block]:
    """Less than a `section`: a conclusion and its first figure."""
    figures = map(Figure, about.charts[:1])
    return [Lead(about.headline), *map(Paragraph, explanation), *figures, Basis([about])]


def headlines(answers: Mapping[str, About]) -> list[Block]:
    """Several conclusions as one list, each after the words that open it."""
    points = [Point(opening, about.headline) for opening, about in answers.items()]
    return [Points(points), Basis(list(answers.values()))]


def listing(texts: Iterable[str], *, numbered: bool = False) -> Points:
    return Points([Point("", text) for text in texts], numbered)


def small_print(*notes: str) -> list[Block]:
    text = " ".join(filter(None, notes))
    return [Paragraph(text, small=True)] if text else []


def table_of(rows: Any, most: int = TABLE_ROWS, units: Mapping[str, Unit] | None = None) -> Table:
    """From anything that makes a DataFrame. An underscore in a column's name shows as a space."""
    return Table(Result.of(rows, About(units=units or {})), most)


def thinned(values: Sequence[T], most: int) -> Sequence[T]:
    """Every value, or every second, fifth, tenth and so on: round ones stay round."""
    strides = (each * 10**power for power in count() for each in (1, 2, 5))
    return values[:: next(one for one in strides if len(values) <= (most - 1) * one + 1)]
