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
_SIDE = option("--side", "buy|sell", "Buying by default.")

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
        [*CHARACTER, _SIDE, *RULES, *SAMPLING],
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

_BY_MIX: Options = (option("--mix", "NAME", "The mix of events, such as trading."), *RULES)

BALANCE = [
    analysis("odds-map", "The odds of a plain check at every stat and difficulty.", RULES),
    analysis("partials", "Where a partial success can happen.", RULES),
    analysis("builds", "Every build, ranked, with its best allocation.", _BY_MIX),
    analysis("factions", "Every faction, ranked.", _BY_MIX),
    analysis("mixes", "Which builds are strong or weak in every sort of campaign.", RULES),
    analysis("next-experience", "Where each build's next 0.1 and next 1.0 should go.", _BY_MIX),
    analysis(
        "growth",
        "How the ranking moves as experience grows.",
        [option("--up-to", "N", "The most experience. 15 by default."), *_BY_MIX],
    ),
    analysis("abilities", "What each ability is worth, in stat points.", _BY_MIX),
    analysis("crews", "Every crew of one member in each role, ranked.", _BY_MIX),
    analysis("spotlight", "Each crew member's share of the rolls.", [CREW, *_BY_MIX]),
    analysis("trade", "What negotiating is worth, under each reading.", [_SIDE, *RULES]),
    analysis(
        "round-trips",
        "How money grows by buying and reselling.",
        [option("--trips", "N", "How many. 10 by default."), *RULES],
    ),
    analysis(
        "vote-power",
        "How much each voter matters.",
        [option("--voters", "N,...", "The stat of each voter."), *RULES],
    ),
    analysis("readings", "How far each reading of the rules moves the results.", RULES),
    analysis("ladder", "Difficulties from trivial to heroic, for a crew.", [CREW, *RULES]),
]
