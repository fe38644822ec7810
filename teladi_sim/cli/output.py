"""Where a command's result goes, and in what form."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import click

from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.files import label, user_path
from teladi_sim.inputs.writing import require_writable, write_whole
from teladi_sim.results import export
from teladi_sim.results.result import Result

_MOST_ROWS = 300
_END_ROWS = 15
_STYLES = {".csv": "csv", ".json": "json", ".txt": "table", ".xlsx": "xlsx"}
"""By suffix. A file with one of these is taken for an earlier result, and is replaced unasked."""
_OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")


def to_screen(style: str | None) -> Callable[[Result], None]:
    if style == "xlsx":
        raise InputError("--format: a workbook needs a file. Give --output NAME.xlsx")

    def echo(result: Result) -> None:
        # Bytes, since a redirected stream on Windows is in a code page that lacks most characters.
        for part in _content(result if style else _ends(result), style):
            click.echo(part, nl=False)

    return echo


def to_file(output: str, style: str | None, *, overwrite: bool) -> Callable[[Result], None]:
    path = user_path(output)
    require_writable(path, overwrite=True)
    with at(label(path)):
        style = _style_for(path, style)
    # A link is judged by the file that it leads to, which is the one that would be lost.
    overwrite = overwrite or path.resolve().suffix.lower() in _STYLES
    if path.exists() and not overwrite:
        raise InputError(f"{label(path)}: the file exists. Choose another name, or add --overwrite")

    def write(result: Result) -> None:
        content = export.as_csv_file(result) if style == "csv" else _content(result, style)
        write_whole(path, content, overwrite=overwrite)

    return write


def _style_for(path: Path, asked: str | None) -> str | None:
    suffix = path.suffix.lower()
    if ".toml" in (suffix, path.resolve().suffix.lower()):
        raise InputError("results are a table, CSV, JSON or a workbook, never a TOML file")
    if suffix in _OTHER_SPREADSHEETS:
        raise InputError("for a spreadsheet, end the name in .xlsx or .csv")
    if suffix == ".xlsx" and asked not in (None, "xlsx"):
        raise InputError(f"Excel would not open this with --format {asked}. Leave that out")
    return asked or _STYLES.get(suffix)


def _content(result: Result, style: str | None) -> Iterator[bytes]:
    match style:
        case "xlsx":
            from teladi_sim.results.workbook import as_workbook  # openpyxl is slow to import

            yield as_workbook(result)
        case "csv":
            yield from map(str.encode, export.as_csv(result))
        case "json":
            yield from map(str.encode, export.as_json(result))
        case _:
            yield export.as_table(result).encode(errors="replace")  # a path may not be Unicode


def _ends(result: Result) -> Result:
    """What fits on a screen or two, for someone who asked for no particular format."""
    about = result.about
    if len(result) <= _MOST_ROWS or about.whole:
        return result
    note = (
        f"These are the first and last {_END_ROWS} of {len(result):,} rows. "
        "For all of them, give --format or --output."
    )
    ends = result.iloc[[*range(_END_ROWS), *range(-_END_ROWS, 0)]]
    return result.of(ends, replace(about, notes=(note, *about.notes)))
