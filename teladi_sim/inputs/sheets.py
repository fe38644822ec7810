"""The rows of a CSV file or a workbook, as text, in the order that a spreadsheet numbers them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import IO, TypeAlias
from zipfile import ZipFile

from python_calamine import CalamineSheet, CalamineWorkbook, CellError

from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.files import label, read_bytes, read_text

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 1_000_000_000

_SPARE_CELLS = 4_000_000  # empty ones that any workbook may have among the rest
_BYTES_A_CELL = 10  # one that is filled takes at least twice as many
_BLOCK, _LONGEST_TAG = 1 << 22, 200
_FILLED = rb"[^<>/]*+>(?=..)(?!</)"  # an empty cell is `<c/>` or `<c></c>`
_FILLED_COLUMN = re.compile(rb'(?s) r="([A-Z]{1,3})\d++"' + _FILLED)
_LAST_FILLED_ROW = re.compile(rb'(?s).* r="[A-Z]{1,3}(\d++)"' + _FILLED)

Rows: TypeAlias = Callable[[], Iterator[Sequence[str]]]
"""Starts again from the first row each time that it is called."""


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_sheets(path: Path) -> dict[str, Rows]:
    """Each sheet of a workbook, or a CSV file as split by each mark that spreadsheets use."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{label(path)}: save this spreadsheet as .xlsx or as CSV")
    if not is_workbook(path):
        text = read_text(path, MAX_BYTES)
        text = re.sub(r"\Asep=.\r?\n", "", text)  # Excel's hint, which it does not show as a row
        return {mark: partial(_csv_rows, text, mark) for mark in ",;\t|"}
    content = read_bytes(path, MAX_BYTES)
    with at(label(path)), _workbook_errors():
        _require_modest(ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return {
            name: partial(_sheet_rows, book.get_sheet_by_name(name, load_merged_cells=False))
            for name in book.sheet_names
        }


def _csv_rows(text: str, mark: str) -> Iterator[Sequence[str]]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    number = 0
    try:
        for row in csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True):
            number += 1
            yield row
    except csv.Error as error:
        why = "a cell's quotation marks (\") do not pair up"
        if "limit" in str(error):
            why = f"a cell is over {csv.field_size_limit():,} characters long, or {why}"
        raise InputError(f"row {number + 1}: {why}") from None


def _sheet_rows(sheet: CalamineSheet) -> Iterator[Sequence[str]]:
    with _workbook_errors():
        for row in sheet.iter_rows(preserve_errors=True):
            yield list(map(_as_text, row))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return _as_shown(cell)
    return cell.value if isinstance(cell, CellError) else str(cell)


@lru_cache(maxsize=4096)
def _as_shown(number: float) -> str:
    """A whole number may be a name, so it keeps all of the 15 digits that a spreadsheet holds."""
    return f"{number:.{15 if number.is_integer() else 12}g}"


@contextmanager
def _workbook_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    # A damaged file can fail anywhere in zipfile, zlib or calamine, whose panics are no Exception.
    except BaseException:
        raise InputError("this is not a workbook that can be read. Save it again") from None


def _require_modest(archive: ZipFile) -> None:
    """Calamine sets memory aside for every cell up to a sheet's farthest, filled or not."""
    unpacked = sum(part.file_size for part in archive.infolist())
    if unpacked > MAX_UNPACKED_BYTES:
        raise InputError(f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES:,} bytes")
    room = _SPARE_CELLS + unpacked // _BYTES_A_CELL
    for part in archive.infolist():
        if "sheets/" in part.filename:
            with archive.open(part) as xml:
                column, row = _far_corner(xml)
            if (room := room - _column_number(column) * row) < 0:
                raise InputError(
                    f"a sheet is nearly empty, but reaches to column {column} and row {row:,}. "
                    "Delete the cells that lie far from the rest, or save the sheet as CSV"
                )


def _far_corner(xml: IO[bytes]) -> tuple[str, int]:
    """The last column with something in it, and the last such row."""
    columns, row, block = {b""}, 0, b""
    while more := xml.read(_BLOCK):
        block = block[-_LONGEST_TAG:] + more
        columns.update(_FILLED_COLUMN.findall(block))
        if last := _LAST_FILLED_ROW.match(block):
            row = max(row, int(last[1]))
    return max(map(bytes.decode, columns), key=_column_number), row


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**n for n, letter in enumerate(letters[::-1]))
