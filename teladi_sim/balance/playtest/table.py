"""Finding a log's table in a CSV file or a workbook. Its cells are still text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.files import label
from teladi_sim.inputs.names import clean, fold, listed, pick
from teladi_sim.inputs.sheets import is_workbook, read_sheets

MAX_ROWS = 2_000_000
_ROWS_ABOVE_THE_HEADER = 50
_ROWS_AT_ONCE = 500

# What else people call each column, the likeliest first.
OTHER_NAMES = {
    "session": "session no, session number, episode, evening, date",
    "who": "character, character name, pc, roller, player, name",
    "stat": "skill, attribute, trait, ability, type of roll, roll type",
    "value": "stat value, skill value, rating, modifier, mod, bonus",
    "difficulty": "diff, dc, target number, tn, target",
    "roll": "natural roll, natural value, natural, die roll, dice roll, die, dice, rolled",
    "outcome": "ruling, result",
    "check": "kind of check, stress",
    "best_of": "tries",
}


class Column(NamedTuple):
    """Cells repeat, so each different one is kept, and later read, only once."""

    texts: list[str]
    codes: Array
    """For each row, the index of its text."""

    def where(self, test: Callable[[str], object]) -> Array:
        return np.array([bool(test(text)) for text in self.texts], bool)[self.codes]


@dataclass(frozen=True)
class Table:
    first_row: int
    """The number that a spreadsheet shows beside the row under the header."""
    columns: dict[str, Column]
    titles: dict[str, str]
    """What the header calls each of them."""
    filled: Array
    """How many cells each row has something in, in any column."""
    too_long: Array
    """Rows with more cells than the header, so that some may be in the wrong column."""
    notes: tuple[str, ...]


class _Header(NamedTuple):
    number: int
    cells: list[str]
    places: dict[str, int]


def read_table(path: Path, wanted: Sequence[str], renamed: Mapping[str, str]) -> Table:
    """The `wanted` columns that the file has. `renamed` gives the titles of any of them."""
    sheets = read_sheets(path)
    with at(label(path)):
        headers = {name: _header(rows(), wanted, renamed) for name, rows in sheets.items()}
        best = max(headers, key=lambda name: _likelihood(headers[name]))
        _require_usable(headers[best], wanted, renamed)
        if not is_workbook(path):
            return _table(sheets[best](), headers[best], [], can_slip=True)
        unread = [name for name in headers if name != best and headers[name].places]
        notes = [f"Only the sheet {best} was read, and not {listed(unread)}."] if unread else []
        return _table(sheets[best](), headers[best], notes, can_slip=False)


def _header(
    rows: Iterable[Sequence[str]], wanted: Sequence[str], renamed: Mapping[str, str]
) -> _Header:
    """The row that names most columns. Titles and notes may stand above it."""
    found = [_Header(0, [], {})]
    try:
        for number, row in enumerate(islice(rows, _ROWS_ABOVE_THE_HEADER), start=1):
            cells = list(map(clean, row))
            found.append(_Header(number, cells, _places(cells, wanted, renamed)))
    except InputError:
        pass  # split by the wrong mark; or by the right one, and reading the table will say so
    return max(found, key=_likelihood)


def _likelihood(header: _Header) -> tuple[int, bool]:
    return len(header.places), sum(map(bool, header.cells)) > 1


def _places(cells: list[str], wanted: Sequence[str], renamed: Mapping[str, str]) -> dict[str, int]:
    exact = list(map(fold, cells))
    places = {name: exact.index(fold(t)) for name, t in renamed.items() if fold(t) in exact}
    free = ["" if at in places.values() else _plain(cell) for at, cell in enumerate(cells)]
    for name in (name for name in wanted if name not in renamed):
        titles = (_plain(name), *OTHER_NAMES[name].split(", "))
        if title := next((title for title in titles if title in free), None):
            places[name] = free.index(title)
    return places


def _plain(title: str) -> str:
    """A title without its punctuation or any remark in brackets, as in 'Roll (d6):'."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"[(\[].*", "", fold(title))))


def _require_usable(header: _Header, wanted: Sequence[str], renamed: Mapping[str, str]) -> None:
    for name, title in renamed.items():
        with at(f"column {name}"):
            pick(title, filter(None, header.cells), "title")
    if not header.places:
        raise InputError(
            f"no header among the first {_ROWS_ABOVE_THE_HEADER} rows names any of the columns "
            f"{listed(wanted, 'or')}. Add one, or say what yours are called: --column who=Character"
        )
    for title in (header.cells[place] for place in header.places.values()):
        if list(map(fold, header.cells)).count(fold(title)) > 1:
            raise InputError(f"row {header.number}: two columns are called {quoted(title)}")


def _table(
    rows: Iterator[Sequence[str]], header: _Header, notes: list[str], *, can_slip: bool
) -> Table:
    rows, width = islice(rows, header.number, None), len(header.cells)
    known = {name: defaultdict[str, int](count().__next__) for name in header.places}
    codes: dict[str, list[int]] = {name: [] for name in header.places}
    filled: list[int] = []
    too_long: list[bool] = []
    while part := list(islice(rows, _ROWS_AT_ONCE)):
        filled += [len(row) - row.count("") for row in part]
        too_long += [can_slip and len(row) > width and any(row[width:]) for row in part]
        if len(filled) > MAX_ROWS:
            raise InputError(f"the log is over the limit of {MAX_ROWS:,} rows")
        cells = list(islice(zip_longest(*part, fillvalue=""), width))
        for name, place in header.places.items():
            column = cells[place] if place < len(cells) else [""] * len(part)
            codes[name] += map(known[name].__getitem__, column)
    titles = {name: header.cells[place] for name, place in header.places.items()}
    return Table(
        first_row=header.number + 1,
        columns={
            name: Column(list(map(clean, known[name])), np.array(codes[name], np.int32))
            for name in titles
        },
        titles=titles,
        filled=np.array(filled, np.int32),
        too_long=np.array(too_long, bool),
        notes=(*notes, *_column_notes(header, titles)),
    )


def _column_notes(header: _Header, titles: Mapping[str, str]) -> Iterator[str]:
    taken = [f"{quoted(t)} as {name}" for name, t in titles.items() if _plain(t) != _plain(name)]
    if taken:
        yield f"Read {listed(taken)}."
    if unused := [quoted(cell) for cell in header.cells if cell and cell not in titles.values()]:
        yield f"Columns not used: {listed(unused)}."
