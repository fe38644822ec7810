"""Setting a document: as a PDF with Typst, or as one web page that needs no network.

Both templates read the same plain data, so users' text is never part of a template.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache, lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import typst
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from teladi_sim.documents.calculator import Calculator
from teladi_sim.documents.document import (
    Block,
    Document,
    Figure,
    Lead,
    Paragraph,
    Paste,
    Point,
    Points,
    Table,
)
from teladi_sim.figures.draw import draw
from teladi_sim.figures.fonts import BUNDLED_FONTS, FAMILY, fallback_fonts, printable
from teladi_sim.results.charts import Chart

_TEMPLATES = Path(__file__).parent / "templates"
_ROWS_ON_A_PAGE = 250  # a web page scrolls and sorts, so its tables can be longer than on paper
# Ever shorter: the figures in a chapter, the rows in a table or list, and the letters in a text.
_ABRIDGEMENTS = ((2, 12, 1200), (1, 8, 800), (1, 5, 500), (0, 5, 400), (0, 2, 200), (0, 1, 80))
_SQUEEZES = (1, 2, 3)
"""Steps by which the template makes text, figures and margins smaller."""
_WELL_FILLED = 0.5


class _Layout(NamedTuple):
    compiler: typst.Compiler
    pages: int
    filled: float
    """The share of the last page that is used."""
    late_chapter: int | None
    """The last that starts in the lower half of the page before."""


def as_pdf(document: Document) -> tuple[Document, bytes]:
    """The PDF, and the document as it had to be abridged to fit its pages."""
    for version in _ever_shorter(document):
        layout = _laid_out(version)
        if document.most_pages is None or layout.pages <= document.most_pages:
            break
    if layout.pages > 1 and layout.filled < _WELL_FILLED:
        layout = _with_a_better_ending(version, layout)
    pdf = layout.compiler.compile()
    assert isinstance(pdf, bytes)
    return version, pdf


def as_page(document: Document) -> bytes:
    return _page_template().render(_content(document, _ROWS_ON_A_PAGE)).encode()


def _with_a_better_ending(document: Document, plain: _Layout) -> _Layout:
    """Do without a last page that is mostly empty, or else give it a whole chapter more."""
    for squeeze in _SQUEEZES:
        if (tighter := _laid_out(document, squeeze=squeeze)).pages < plain.pages:
            return tighter
    if plain.late_chapter is None:
        return plain
    evened = _laid_out(document, break_before=plain.late_chapter)
    return evened if evened.pages == plain.pages else plain


def _laid_out(document: Document, *, squeeze: int = 0, break_before: int | None = None) -> _Layout:
    text = printable(json.dumps(_content(document), ensure_ascii=False))
    fonts = fallback_fonts(text)
    families = [FAMILY, *(font.name for font in fonts)]
    settings = {
        "pages": document.most_pages,
        "fonts": families,
        "squeeze": squeeze,
        "break-before": break_before,
    }
    compiler = typst.Compiler(
        str(_TEMPLATES / "report.typ"),
        sys_inputs={"content": text, "settings": json.dumps(settings)},
        font_paths=[str(BUNDLED_FONTS), *(str(Path(font.fname).parent) for font in fonts)],
        ignore_system_fonts=True,  # so that the same inputs give the same bytes on any machine
    )
    return _Layout(compiler, **json.loads(compiler.query("<end>", field="value", one=True)))


def _ever_shorter(document: Document) -> Iterator[Document]:
    yield document
    for limits in _ABRIDGEMENTS:
        yield document.with_blocks(partial(_abridged, *limits))


def _abridged(figures: int, rows: int, letters: int, blocks: Sequence[Block]) -> list[Block]:
    def cut(text: str) -> str:
        return text if len(text) <= letters else f"{text[:letters]}…"

    kept: list[Block] = []
    for block in blocks:
        match block:
            case Figure() if sum(isinstance(earlier, Figure) for earlier in kept) >= figures:
                pass
            case Table():
                kept.append(replace(block, rows=min(block.rows, rows)))
            case Lead() | Paragraph():
                kept.append(replace(block, text=cut(block.text)))
            case Points(points):
                kept.append(replace(block, points=[Point(*map(cut, p)) for p in points[:rows]]))
                if len(points) > rows:
                    kept.append(Paragraph(f"The first {rows} of {len(points):,}.", small=True))
            case Paste(lines) if len(lines) > 10 * rows:  # a part of them would be of no use
                kept.append(Paragraph("The lines to paste are on the web page.", small=True))
            case _:
                kept.append(block)
    return kept


@cache
def _page_template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["inline"] = _inline
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html")


def _inline(svg: str) -> str:
    """The drawing alone: without its XML heading, or the ids that every figure has alike."""
    drawing = re.sub(r"(?s)<metadata>.*?</metadata>", "", svg[svg.index("<svg") :])
    return re.sub(r'<g id="[^"]*"', "<g", drawing)


def _content(document: Document, least_rows: int = 0) -> dict[str, Any]:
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
