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

_JUDGED = (
    option("--adventure", "NAME|FILE", "Judge it in this adventure. Repeatable.", multiple=True),
    *RULES,
    *SAMPLING,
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
]
