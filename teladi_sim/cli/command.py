"""A subcommand that calls the exported function of the same name and prints its result."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

import teladi_sim
from teladi_sim.cli.options import OUTPUT, Options
from teladi_sim.inputs.errors import InputError, at

if TYPE_CHECKING:
    from teladi_sim.results.result import Result

_MOST_ROWS = 300
_END_ROWS = 15


def analysis(
    name: str,
    summary: str,
    options: Options,
    *,
    function: str | None = None,
    default_rules: str | None = None,
) -> click.Command:
    """`function` is the exported name, if it is not the command's."""

    def run(style: str | None, output: str | None, **given: Any) -> None:
        show = printer(style, output)
        with arguments(given, default_rules) as keywords:
            show(getattr(teladi_sim, function or name.replace("-", "_"))(**keywords))

    return click.Command(name, callback=run, params=[*options, *OUTPUT], help=summary)


@contextmanager
def arguments(given: dict[str, Any], default_rules: str | None = None) -> Iterator[dict[str, Any]]:
    """The options that were given, as a function's keywords. A cluster stays connected inside."""
    keywords = {name: value for name, value in given.items() if value not in (None, ())}
    if settings := keywords.pop("settings", None):
        from teladi_sim.inputs.tables import parse_setting

        rules = teladi_sim.load_rules(keywords.get("rules", default_rules))
        with at("--set"):
            keywords["rules"] = rules.changed(dict(map(parse_setting, settings)))
    if "scheduler" in keywords:
        with teladi_sim.cluster(keywords.pop("scheduler")) as remote:
            yield {**remote, **keywords}
    else:
        yield keywords


def printer(style: str | None, output: str | None) -> Callable[["Result"], None]:
    """What prints a result. A bad destination is refused now, before the work is done."""
    from teladi_sim.inputs.files import label, require_writable, user_path, write_whole
    from teladi_sim.results import export

    def text(result: "Result", style: str | None) -> Iterable[str]:
        match style:
            case "csv":
                return export.as_csv(result)
            case "json":
                return export.as_json(result)
            case _:
                return [export.as_table(result if style is not None else _ends(result))]

    def echo(result: "Result") -> None:
        for part in text(result, style):
            click.echo(part, nl=False)

    if output is None:
        return echo
    path = user_path(output)
    suffix = path.suffix.lower().removeprefix(".")
    if suffix == "toml":
        raise InputError(f"{label(path)}: results are a table, CSV or JSON, never a TOML file")
    require_writable(path, overwrite=True)
    return lambda result: write_whole(path, map(str.encode, text(result, style or suffix)))


def _ends(result: "Result") -> "Result":
    """What fits on a screen or two, for someone who asked for no particular format."""
    if len(result) <= _MOST_ROWS:
        return result
    note = (
        f"These are the first and last {_END_ROWS} of {len(result):,} rows. "
        "For all of them, give --format or --output."
    )
    about = replace(result.about, notes=(note, *result.about.notes))
    return result.of(result.iloc[[*range(_END_ROWS), *range(-_END_ROWS, 0)]], about)
