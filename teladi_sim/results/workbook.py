"""A result as an Excel workbook."""

import io
import math
import re
from contextlib import closing
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from teladi_sim.inputs.errors import InputError
from teladi_sim.results.result import Result

MAX_ROWS = 1_048_575  # Excel's limit, less the header

_FORMATS = {"chance": "0.0%", "points": "+0.0%;-0.0%;0.0%", "credits": "#,##0"}
_ROWS_THAT_SET_WIDTHS = 200
_WIDEST = 80
# Excel reads _x0041_ as the letter A. That is also how it takes the codes that XML forbids.
_NEEDS_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)|[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


def as_workbook(result: Result) -> bytes:
    """The table on one sheet, with every digit. Its conclusion and notes on another."""
    if len(result) > MAX_ROWS:
        raise InputError(f"{len(result):,} rows are more than Excel can hold. Write CSV instead")
    book, about = Workbook(write_only=True), result.about
    sheet = book.create_sheet("Result")
    sheet.freeze_panes = "A2"
    for number, (name, column) in enumerate(result.head(_ROWS_THAT_SET_WIDTHS).items(), start=1):
        texts = [name, *(column if column.dtype.kind not in "if" else ["-1,000,000"])]
        width = max(len(str(text)) for text in texts) + 2
        sheet.column_dimensions[get_column_letter(number)].width = min(width, _WIDEST)
    header = [_text(sheet, name) for name in result.columns]
    for cell in header:
        cell.font = Font(bold=True)
    sheet.append(header)
    columns = [column.astype(object).where(column.notna(), None) for _, column in result.items()]
    row_units = result["unit"] if "unit" in result else [None] * len(result)
    units = [about.units.get(name) for name in result.columns]
    with closing(sheet):  # one that Ctrl-C leaves open prints a traceback when it is collected
        for own_unit, *row in zip(row_units, *columns, strict=True):
            cells = zip(row, units, strict=True)
            sheet.append([_cell(sheet, cell, unit and (own_unit or unit)) for cell, unit in cells])
    notes = book.create_sheet("About")
    for line in filter(None, (about.headline, *about.footnotes)):
        notes.append([_text(notes, line)])
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _cell(sheet: Any, value: Any, unit: str | None) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if not isinstance(value, int | float):
        return _text(sheet, value)
    if math.isinf(value):
        return None  # a workbook has no infinity
    if unit not in _FORMATS:
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.number_format = _FORMATS[unit]
    return cell


def _text(sheet: Any, value: object) -> Any:
    """A cell that stays text, even if it reads =1+1 or #N/A."""
    cell = WriteOnlyCell(sheet, _NEEDS_ESCAPE.sub(lambda c: f"_x{ord(c[0]):04X}_", str(value)))
    cell.data_type = "s"
    return cell
