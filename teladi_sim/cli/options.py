"""The options that commands share.

Values stay text, and an option that is left out is not passed on. So the Python functions alone
hold the defaults and the checks on input.
"""

from collections.abc import Sequence
from typing import Any

import click


def _kind(metavar: str) -> Any:
    """A path gets its names completed by the shell."""
    return click.Path(readable=False) if metavar.endswith(("FILE", "DIR")) else click.STRING


def option(
    flag: str,
    metavar: str,
    text: str,
    *,
    name: str | None = None,
    required: bool = False,
    multiple: bool = False,
) -> click.Option:
    declarations = [flag, name] if name else [flag]
    return click.Option(
        declarations,
        type=_kind(metavar),
        metavar=metavar,
        help=text,
        required=required,
        multiple=multiple,
    )


def switch(flag: str, text: str) -> click.Option:
    return click.Option([flag], is_flag=True, default=None, help=text)


def argument(name: str, metavar: str, *, required: bool = True) -> click.Argument:
    return click.Argument([name], type=_kind(metavar), metavar=metavar, required=required)


Options = Sequence[click.Parameter]

RULES: Options = (
    option("--rules", "NAME|FILE", "A bundled ruleset, a variant, or your own game."),
    option("--set", "KEY=VALUE", "Change one ruleset key.", name="settings", multiple=True),
)
SAMPLING: Options = (
    option("--trials", "N", "How many to simulate, such as 1e7. 0 is exact only."),
    option("--seed", "N", "The random seed. Fixed by default."),
    option("--workers", "N", "Threads. All cores by default."),
    option("--scheduler", "ADDRESS", "Run on this Dask cluster."),
)
FORMAT = click.Option(
    ["--format", "style"],
    type=click.Choice(["table", "csv", "json", "xlsx"], case_sensitive=False),
    help="A table by default, or as the output file's name suggests.",
)
OUTPUT: Options = (
    FORMAT,
    option("--output", "FILE", "Write here instead of to standard output."),
    switch("--overwrite", "Replace a file that is not an earlier result."),
)
