"""The commands for the odds of dice and of checks."""

import click

from teladi_sim.cli.command import analysis
from teladi_sim.cli.options import RULES, SAMPLING, Options, option, switch

CHARACTER: Options = (
    option("--value", "N", "The final stat. Or give --faction and --xp."),
    option("--faction", "NAME", "The character's faction."),
    option("--xp", "STAT=N,...", "The experience spent, by stat."),
    option("--role", "NAME", "The role. With --value, only its abilities count."),
)
CREW = option("--crew", "BUILDS", "Such as 'Faction Role; Faction Role: stat=2,stat=1'.")
_KIND = option("--check", "NAME", "Another kind of check, from the ruleset's [checks].")
_TAG = option("--tag", "TAG", "A tag of the event, for abilities. Repeatable.", multiple=True)
_EVENT: Options = (_KIND, _TAG, switch("--repeat-repair", "A repair that has been made before."))
SITUATION: Options = (
    *CHARACTER,
    CREW,
    *_EVENT,
    option("--use", "ABILITY", "Spend this ability. Repeat it to add a reroll.", multiple=True),
)

COMMANDS = [
    analysis(
        "roll",
        "The odds of each total of DICE, such as 4d6kh3. Give several to compare them.",
        [
            click.Argument(["dice"], metavar="DICE...", nargs=-1, required=True),
            option("--dialect", "roll20|foundry", "Read the dice as this tool does."),
            *SAMPLING,
        ],
    ),
    analysis(
        "check",
        "The odds of one check.",
        [
            option("--stat", "NAME", "The stat that is checked.", required=True),
            option("--difficulty", "N", "For a check that takes one."),
            *SITUATION,
            *RULES,
            *SAMPLING,
        ],
    ),
    analysis("ladder", "Difficulties from trivial to heroic, for a crew.", [CREW, *_EVENT, *RULES]),
    analysis("odds-map", "The odds at every stat and difficulty.", [_KIND, *RULES]),
    analysis("partials", "Where a partial success can happen.", [_KIND, *RULES]),
    analysis(
        "sweep", "The odds for every build, stat and difficulty.", [_KIND, _TAG, *RULES, *SAMPLING]
    ),
]
