"""What trade, votes and boarding add to the reports, in any game that has them."""

from teladi_sim.balance.adventures.bundled import bundled_adventures
from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.balance.variations import reading
from teladi_sim.documents import adventures
from teladi_sim.documents.details import searched, swept
from teladi_sim.documents.document import (
    Basis,
    Block,
    Heading,
    Lead,
    Paragraph,
    headlines,
    section,
    small_print,
    table_of,
    thinned,
)
from teladi_sim.documents.outline import Topic
from teladi_sim.documents.subject import Subject
from teladi_sim.extras.teladi.negotiation import someone_haggles_twice
from teladi_sim.extras.teladi.questions.board import board
from teladi_sim.extras.teladi.questions.readings import readings
from teladi_sim.extras.teladi.questions.trade import AS_READ, round_trips, trade
from teladi_sim.extras.teladi.questions.trial_rolls import trial_rolls
from teladi_sim.extras.teladi.questions.votes import vote_power
from teladi_sim.extras.teladi.readings import READINGS, open_readings
from teladi_sim.extras.teladi.ruleset import TeladiRules
from teladi_sim.game.loading import rules_for
from teladi_sim.inputs.names import listed
from teladi_sim.results import units
from teladi_sim.results.result import Result

REVISION = "teladi-gain-table"
UNSEALED = [(b"Difficulty ladder", b"Odds by stat", b"What negotiating is worth")]
"""The chapters by which the card that 0.1.0 wrote is known."""

_MOST_ACROSS = 11
_PARTY = "The party is one specialist in each role, who attack or defend as serves them best."
_POWER = "A voter's power is how far they move the result by changing sides."
_ROUND_TRIP = (
    "A round trip buys with the whole account and resells on the spot, negotiating both times. The "
    "stopping spread is the per cent below its price at which a ware must resell for that to gain "
    "nothing."
)


def bundled_revision(subject: Subject) -> str | None:
    return REVISION if subject.rules.origin == TeladiRules.GAME else None


def overview(subject: Subject) -> list[Topic]:
    rules = _rules(subject)
    parts = {"trade": rules.negotiation, "votes": rules.vote, "boarding": rules.boarding}
    present = [name for name, table in parts.items() if table]
    return [Topic(listed(present).capitalize(), _in_short, when=present)]


def details(subject: Subject) -> list[Topic]:
    rules = _rules(subject)
    return [
        Topic("Trade", _trade, when=rules.negotiation),
        Topic("Votes", lambda one: section(one.ask(vote_power), _POWER), when=rules.vote),
        Topic("Boarding", lambda one: section(_boarding(one), _PARTY), when=rules.boarding),
        Topic("The bundled adventures", _adventures, when=rules.game),
        Topic("Other readings of the rules", _readings, when=rules.game and open_readings(rules)),
    ]


def card(subject: Subject) -> list[Topic]:
    return [Topic("What negotiating is worth", _negotiating, when=_rules(subject).negotiation)]


def rolled(subject: Subject) -> dict[str, list[Result]]:
    return trial_rolls(_rules(subject), swept(subject), subject.sampling)


def _rules(subject: Subject) -> TeladiRules:
    return rules_for(TeladiRules, subject.rules)


def _in_short(subject: Subject) -> list[Block]:
    rules, answers = _rules(subject), {}
    if rules.negotiation:
        answers["Negotiating."] = subject.ask(trade).about
        answers["Reselling."] = subject.ask(round_trips).about
    if rules.vote:
        answers["Votes."] = subject.ask(vote_power).about
    if rules.boarding:
        answers["Boarding."] = _boarding(subject).about
    return headlines(answers)


def _boarding(subject: Subject) -> Result:
    return subject.ask(board, **subject.sampling)


def _whole_values(subject: Subject) -> Result:
    gains = subject.ask(trade)
    return gains[(gains["reading"] == AS_READ) & (gains["value"] % 1 == 0)].drop(columns="reading")


def _trade(subject: Subject) -> list[Block]:
    trips = subject.ask(round_trips)
    return [
        *section(subject.ask(trade), table=_whole_values(subject)),
        *section(trips, _ROUND_TRIP, heading="Buying and reselling"),
    ]


def _negotiating(subject: Subject) -> list[Block]:
    rules, about, shown = _rules(subject), subject.ask(trade).about, _whole_values(subject)
    shown = shown.iloc[list(thinned(range(len(shown)), _MOST_ACROSS))]
    rolls = ["one_roll", "two_rolls"][: 1 + someone_haggles_twice(rules)]
    gains = shown.set_index(shown["value"].map(units.number))[rolls].T
    gains.insert(0, stat_name(rules.part("negotiation").stat), [r.replace("_", " ") for r in rolls])
    return [
        Lead(about.headline),
        table_of(gains, len(rolls), dict.fromkeys(gains.columns[1:], "gain")),
        *small_print("The average change of price in the buyer's favour."),
        Basis([about]),
    ]


def _adventures(subject: Subject) -> list[Block]:
    bundled, notes = bundled_adventures(_rules(subject))
    return [
        Paragraph("We wrote these, so every price and difficulty in them is an assumption."),
        adventures.overview(subject, list(bundled.values())),
        *small_print(*notes),
    ]


def _readings(subject: Subject) -> list[Block]:
    rules = _rules(subject)
    used = [
        {"reading": key, "value": units.written(reading(rules, key)), "question": READINGS[key]}
        for key in open_readings(rules)
    ]
    return [
        *searched(subject, readings, {"ranked": False}),
        Heading("The readings used"),
        table_of(used),
    ]
