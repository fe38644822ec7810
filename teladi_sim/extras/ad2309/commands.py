"""The commands for AD 2309."""

import click

from teladi_sim.cli.command import analysis
from teladi_sim.cli.options import RULES, SAMPLING, Options, option, switch

_MODIFIER = option("--modifier", "N", "The situational modifiers, added up.")
_STRESS = option("--stress", "LEVEL", "Such as high. Calm by default.")
_UNAWARE = switch("--unaware", "The defender does not see the attack coming.")
_TASK: Options = (
    option("--skill", "N", "The character's skill.", required=True),
    _MODIFIER,
    _STRESS,
)


def _fighter(whose: str, prefix: str = "") -> Options:
    return (
        option(f"--{prefix}skill", "N", f"{whose} skill. 0 by default."),
        option(f"--{prefix}dodge", "N", f"{whose} dodge. 0 by default."),
        *_armed(prefix),
        option(f"--{prefix}armour", "NAME", f"{whose} armour. The ruleset's first by default."),
    )


def _armed(prefix: str = "") -> Options:
    return (
        option(f"--{prefix}weapon", "NAME", "The ruleset's first by default."),
        option(f"--{prefix}aim", "LOCATION", "The ruleset's first by default."),
    )


def _command(
    name: str, summary: str, *options: click.Parameter, function: str = ""
) -> click.Command:
    function = function or f"ad2309_{name.replace('-', '_')}"
    return analysis(name, summary, [*options, *RULES], function=function, default_rules="ad-2309")


_GROUP = click.Group(
    "ad2309",
    help="Odds and balance in AD 2309: stress, maneuvers, attacks, duels.",
    commands=[
        _command(
            "action", "The odds of one action: success, failure or fumble.", *_TASK, *SAMPLING
        ),
        _command(
            "maneuver",
            "The odds of one maneuver: done, partly done, failed or fumble.",
            *_TASK,
            option("--frame", "NAME", "The time frame attempted. The average by default."),
            *SAMPLING,
        ),
        _command(
            "attack",
            "The odds of one attack: hit, stray or miss.",
            option("--skill", "N", "The attacker's skill.", required=True),
            option("--dodge", "N", "The defender's dodge.", required=True),
            _MODIFIER,
            _UNAWARE,
            *_armed(),
            _STRESS,
            *SAMPLING,
        ),
        _command(
            "duel",
            "The odds of a duel, played to the end.",
            *_fighter("The first character's"),
            *_fighter("The enemy's", "enemy-"),
            switch("--surprise", "The enemy is unaware of the first attack."),
            *SAMPLING,
        ),
        _command("characters", "How unequal rolled characters are.", *SAMPLING),
        _command(
            "skills",
            "What a character's skill pools hold and buy.",
            option("--attributes", "NAME=N,...", "As rolled. Average unless given."),
            option("--raises", "NAME=N,...", "What build points add to attributes."),
            option("--buy", "SKILL=N,...", "The ratings to buy."),
        ),
        _command(
            "stress",
            "Success and fumble by skill and stress.",
            _MODIFIER,
            option("--stress", "LEVEL", "Only this level, beside calm."),
            *SAMPLING,
        ),
        _command(
            "time-frames",
            "Which time frame to attempt.",
            option("--skill", "N", "Without it, the best frame for each skill."),
            _MODIFIER,
            _STRESS,
        ),
        _command(
            "aim",
            "Where to aim with each weapon.",
            option("--skill", "N", "The attacker's skill. 0 by default."),
            option("--dodge", "N", "The defender's dodge. 0 by default."),
            _MODIFIER,
            _UNAWARE,
            option("--weapon", "NAME", "Only this weapon."),
            option("--armour", "NAME", "The defender's. The ruleset's first by default."),
        ),
        _command("dodge", "What dodge and surprise are worth in skill.", *_fighter("Each side's")),
        _command("assumptions", "How far the assumed values move the conclusions."),
        _command(
            "skill-or-luck",
            "Skill against luck, here and in Teladi Gain.",
            option("--teladi-rules", "NAME|FILE", "The Teladi Gain ruleset to set beside it."),
            function="skill_or_luck",
        ),
    ],
)

SECTIONS: dict[str, list[click.Command]] = {"AD 2309": [_GROUP]}
TUNE: Options = (
    option("--skill", "N", "In AD 2309, tune the modifier of an action at this skill."),
    option("--stress", "LEVEL", "That action's level of stress."),
)
