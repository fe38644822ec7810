"""The commands for Frontier: Teladi Gain."""

from teladi_sim.cli.command import analysis
from teladi_sim.cli.options import RULES, SAMPLING, Options, option, switch

CHARACTER: Options = (
    option("--value", "N", "The final stat. Or give --faction and --xp."),
    option("--faction", "NAME", "The character's faction."),
    option("--xp", "STAT=N,...", "The experience spent, by stat."),
    option("--role", "NAME", "The role. With --value, only its ability counts."),
)
CREW = option("--crew", "BUILDS", "Such as 'Split Marine; Argon Pilot: piloting=2,boarding=1'.")
REPEAT_REPAIR = switch("--repeat-repair", "A repair that has been made before.")

ODDS = [
    analysis(
        "check",
        "The odds of one check: success, partial or failure.",
        [
            option("--stat", "NAME", "The stat that is checked.", required=True),
            option("--difficulty", "N", "The total to beat.", required=True),
            *CHARACTER,
            REPEAT_REPAIR,
            *RULES,
            *SAMPLING,
        ],
    ),
    analysis(
        "negotiate",
        "The odds of each price change in one negotiation.",
        [*CHARACTER, option("--side", "buy|sell", "Buying by default."), *RULES, *SAMPLING],
    ),
    analysis(
        "vote",
        "The odds of one vote: for, tie or against.",
        [
            option(
                "--for", "N,...", "The stat of each voter for.", name="in_favour", required=True
            ),
            option("--against", "N,...", "The stat of each voter against.", required=True),
            *RULES,
            *SAMPLING,
        ],
    ),
    analysis(
        "board",
        "The odds of one boarding operation.",
        [
            CREW,
            option("--difficulty", "N", "Of each action."),
            option("--progress-needed", "N", "The successful attacks that win."),
            option("--enemy-hits", "N", "The enemy's hits a round."),
            option("--hits", "N", "The hits that the party can take."),
            option("--rounds", "N", "The rounds that it has."),
            *RULES,
            *SAMPLING,
        ],
    ),
    analysis("sweep", "The odds for every build, stat and difficulty.", [*RULES, *SAMPLING]),
]
