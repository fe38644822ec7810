"""The commands that judge a ruleset and mend it."""

import sys
from typing import Any

import click

import teladi_sim
from teladi_sim.cli.command import analysis, arguments, printer
from teladi_sim.cli.options import FORMAT, OUTPUT, RULES, SAMPLING, argument, option, switch
from teladi_sim.cli.teladi import CHARACTER, CREW, REPEAT_REPAIR

MISSED_A_TARGET = 1


@click.command(params=[switch("--strict", "Exit with 1 if a target is missed."), *RULES, *OUTPUT])
def audit(strict: bool | None, style: str | None, output: str | None, **given: Any) -> None:
    """Every problem in a ruleset, with a number and a fix."""
    from teladi_sim.analysis.findings import MISSED_TARGET

    show = printer(style, output)
    with arguments(given) as keywords:
        findings = teladi_sim.audit(**keywords)
    show(findings)
    if strict and (findings["kind"] == MISSED_TARGET).any():
        sys.exit(MISSED_A_TARGET)


@click.command(
    params=[
        option("--output", "FILE", "Save the result as this variant file."),
        switch("--overwrite", "Replace the file if it exists."),
        *RULES,
        FORMAT,
    ]
)
def rebalance(style: str | None, **given: Any) -> None:
    """The smallest change that makes the factions' modifiers equal."""
    with arguments(given) as keywords:
        printer(style, None)(teladi_sim.rebalance(**keywords))


@click.command(
    params=[option("--output", "DIR", "Where to write. reports/ by default."), *RULES, *SAMPLING]
)
def report(**given: Any) -> None:
    """Write the balance reports as PDFs."""
    with arguments(given) as keywords:
        printer(None, None)(teladi_sim.report(**keywords))


COMMANDS = [
    analysis("verdict", "Whether a ruleset is fair, and its five worst problems.", RULES),
    audit,
    analysis(
        "tune",
        "The difficulty that gives a wanted chance.",
        [
            option("--chance", "P", "The chance of success, such as 0.6 or 60%.", required=True),
            option("--stat", "NAME", "The stat that is checked."),
            *CHARACTER,
            CREW,
            REPEAT_REPAIR,
            option("--adventure", "NAME|FILE", "Tune this adventure's win rate instead."),
            option("--event", "ID", "The adventure's one event to tune."),
            option("--skill", "N", "In AD 2309, the skill."),
            option("--stress", "LEVEL", "In AD 2309, the level of stress."),
            *RULES,
            *SAMPLING,
        ],
    ),
    rebalance,
    analysis(
        "compare",
        "What changes from ruleset A to ruleset B.",
        [argument("before", "A"), argument("after", "B")],
    ),
    report,
]
