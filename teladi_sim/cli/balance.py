"""The commands that judge a ruleset and mend it."""

import sys
from typing import Any

import click

import teladi_sim
from teladi_sim.cli.checks import SITUATION
from teladi_sim.cli.command import analysis, arguments, printer, variant_maker
from teladi_sim.cli.options import OUTPUT, RULES, SAMPLING, argument, option, switch
from teladi_sim.registry import extensions

MISSED_A_TARGET = 1

_ROWS_OF_A_KIND = 30

_JUDGED = (
    option("--adventure", "NAME|FILE", "Judge it in this adventure. Repeatable.", multiple=True),
    *RULES,
    *SAMPLING,
)
_COLUMN = option(
    "--column", "NAME=TITLE", "What the log calls a column, as in who=Character.", multiple=True
)
_SAVE_MIX = option("--save-mix", "FILE", "Write a variant in which events come up as in the log.")
_REPORTED = (
    option("--output", "DIR", "Where to write. reports/ by default."),
    option("--adventure", "NAME|FILE", "Judge the game in this adventure.", multiple=True),
    option("--playtest", "FILE", "Add a page on this log of real rolls."),
    _COLUMN,
)


@click.command(params=[switch("--strict", "Exit with 1 if a target is missed."), *_JUDGED, *OUTPUT])
def audit(
    strict: bool | None, style: str | None, output: str | None, overwrite: bool, **given: Any
) -> None:
    """Every problem in a ruleset, with a number and a fix."""
    from teladi_sim.balance.findings import MISSED_TARGET

    show = printer(style, output, overwrite)
    with arguments(given) as keywords:
        findings = teladi_sim.audit(**keywords)
    show(findings)
    if strict and (findings["kind"] == MISSED_TARGET).any():
        sys.exit(MISSED_A_TARGET)


@click.command(params=[*_REPORTED, *RULES, *SAMPLING])
def report(**given: Any) -> None:
    """Write the balance report as PDFs, and as a web page to pass on."""
    with arguments(given) as keywords:
        printer(None, None)(teladi_sim.report(**keywords))


@click.command(params=[argument("log", "FILE"), _COLUMN, _SAVE_MIX, *RULES, *OUTPUT])
def playtest(style: str | None, output: str | None, **given: Any) -> None:
    """Set a log of real rolls against the rules.

    The screen shows the first rows of each kind. For all of them, give --format or --output.
    """
    from teladi_sim.balance.playtest.playtest import in_brief

    show = printer(style, output, given["overwrite"])
    with arguments(given) as keywords:
        found = teladi_sim.playtest(**keywords)
    show(found if style or output else in_brief(found, _ROWS_OF_A_KIND))


COMMANDS = [
    analysis("verdict", "Is the game fair, is it fun, and what are its worst problems?", _JUDGED),
    audit,
    variant_maker("revise", "The few changes that, taken together, mend the most.", RULES),
    analysis(
        "tune",
        "The difficulty that gives a wanted chance.",
        [
            option("--chance", "P", "The chance of success, such as 0.6 or 60%.", required=True),
            option("--stat", "NAME", "The stat that is checked."),
            *SITUATION,
            option("--adventure", "NAME|FILE", "Tune this adventure's win rate instead."),
            option("--event", "ID", "The adventure's one event to tune."),
            option("--vary", "RESOURCE", "Tune this resource's start, not the difficulties."),
            option("--policy", "best|random|first", "How the adventure's crew decides."),
            *(one for extra in extensions("commands") for one in getattr(extra, "TUNE", ())),
            *RULES,
            *SAMPLING,
        ],
    ),
    analysis(
        "compare",
        "What changes from ruleset A to ruleset B.",
        [argument("before", "A"), argument("after", "B")],
    ),
    report,
    playtest,
]
