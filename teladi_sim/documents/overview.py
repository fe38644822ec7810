"""The short report, for someone who knows their game and no statistics."""

from functools import partial

import pandas as pd

from teladi_sim.balance.audit import audit
from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.balance.playtest.playtest import in_brief
from teladi_sim.balance.revise import revise
from teladi_sim.balance.strength.builds import builds
from teladi_sim.balance.strength.fairness import accusations, fairness, settings
from teladi_sim.balance.strength.findings import judged_in
from teladi_sim.balance.verdict import QUESTIONS, verdict
from teladi_sim.documents import adventures, difficulties
from teladi_sim.documents.document import (
    Basis,
    Block,
    Figure,
    Heading,
    Lead,
    Paragraph,
    Paste,
    Point,
    Points,
    Table,
    listing,
    small_print,
    table_of,
)
from teladi_sim.documents.outline import Outline, Topic, or_why_not
from teladi_sim.documents.subject import Subject
from teladi_sim.game.character import Build, modifiers
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.names import capitalised
from teladi_sim.inputs.tables import toml_lines
from teladi_sim.results import units
from teladi_sim.results.result import Result

MOST_PAGES = 8

_STANDINGS = 14
_ROWS_FROM_A_LOG = 3
_BUILDS_DRAWN = 100
# How each kind of row from a playtest opens. The spotlight and the stats are in its figures.
_FROM_A_LOG = {
    "reading": "Perhaps {}.",
    "dice": "The dice.",
    "results": "The results.",
    "lucky": "Lucky.",
    "unlucky": "Unlucky.",
    "uneven": "Uneven dice.",
    "abilities": "Luck or skill?",
    "difficulty": "Difficulties.",
    "enough": "Enough to say?",
    "misruled": "Row {}.",
    "unread": "Row {}.",
}


def outline(subject: Subject) -> Outline:
    rules = subject.rules
    topics = [
        Topic("The verdict", _verdict),
        *(_of_a_game(rules) if isinstance(rules, Game) else []),
        *subject.own("overview"),
        Topic("Your adventures", adventures.in_short, when=subject.adventures),
        Topic("Your playtest", _playtest, when=subject.playtest is not None),
    ]
    return Outline(subject.name, rules.name, "Balance report", topics, MOST_PAGES)


def _of_a_game(rules: Game) -> list[Topic]:
    return [
        Topic("Who is strong, and why", _strength, when=rules.factions or rules.roles),
        Topic(QUESTIONS["fun"], _fun),
        difficulties.topic(rules),
    ]


def answers(judged: Result) -> list[Block]:
    return [Lead(judged.about.answers[key], question) for key, question in QUESTIONS.items()]


def _verdict(subject: Subject) -> list[Block]:
    worst = subject.ask_of_play(verdict)
    blocks = answers(worst)
    if len(worst):
        points = [
            Point("Serious." if severity == "high" else "", finding)
            for severity, finding in zip(worst["severity"], worst["finding"], strict=True)
        ]
        blocks += [Heading("What is wrong"), Points(points)]
    blocks += [Heading("The changes to make"), *or_why_not(_changes, subject)]
    where = f"Every finding, and the workings, are in {subject.name}-details.pdf."
    return [*blocks, *small_print(where), Basis([worst.about])]


def _changes(subject: Subject) -> list[Block]:
    changes = subject.ask(revise)
    about = changes.about
    if changes.empty:
        return _for_own_adventures(subject) or [Lead(about.headline)]
    unseen = "Your adventures had no say in the changes." if subject.adventures else ""
    return [
        listing(changes["change"], numbered=True),
        Lead(about.headline),
        *small_print(
            *about.notes, unseen, "To try the changes, save these lines as a variant file:"
        ),
        Paste([*_extends(subject), *"\n".join(changes["line"]).splitlines()]),
    ]


def _for_own_adventures(subject: Subject) -> list[Block]:
    """`revise` plays only generated adventures, and so may miss what the designer's bring out."""
    theirs, ours = (
        ask(audit).query("severity == 'high'") for ask in (subject.ask_of_play, subject.ask)
    )
    if theirs.empty or not ours.empty:
        return []
    advice = zip(theirs["subject"], theirs["fix"], strict=True)
    return [
        Lead("The serious problems show only in your adventures. Change those, or the rules:"),
        Points([Point(f"{capitalised(name)}.", fix) for name, fix in advice]),
    ]


def _extends(subject: Subject) -> list[str]:
    """Rules that were changed after loading have no file to extend, until they are saved."""
    base = subject.rules.origin if subject.rules.path else "your-saved-variant.toml"
    return toml_lines({"extends": base})


def _strength(subject: Subject) -> list[Block]:
    rules = subject.game
    # As in the verdict, adventures that cannot tell crews apart give way to a generated one.
    is_generated = judged_in(rules, subject.adventures, subject.sampling).mix
    ask = subject.ask if is_generated else subject.ask_of_play
    standings, ranking = ask(fairness), ask(builds)
    rows = standings.assign(size=standings[["ban", "insist"]].max(axis=1))
    rows = rows.sort_values("size", ascending=False, kind="stable")
    table = pd.DataFrame(
        {
            " or ".join(dict.fromkeys(standings["kind"])): rows["name"],
            "verdict": rows["verdict"],
            "cost_to_ban": rows["ban"],
            "cost_to_insist": rows["insist"],
            "what_it_brings": list(map(partial(_brings, rules), rows["kind"], rows["name"])),
        }
    )
    how = (
        "We look for the crew that wins most often. A choice is too strong if banning it costs "
        "that crew much, and too weak if insisting that someone takes it does. A cost of 5 points "
        "is 5 fewer wins in 100 adventures."
    )
    if is_generated and subject.adventures:
        how += (
            " The best crew nearly always wins your adventures, or nearly always loses them, so "
            "crews were tried in one that is generated from the rules."
        )
    is_worth_drawing = ranking["rank"].max() > 1 and len(ranking) <= _BUILDS_DRAWN
    drawn = ranking.about.charts[:1] if is_worth_drawing else ()
    return [
        Lead(standings.about.headline),
        Paragraph(how),
        table_of(table, _STANDINGS, {"cost_to_ban": "points", "cost_to_insist": "points"}),
        *small_print(*standings.about.notes),
        Lead(ranking.about.headline),
        *map(Figure, drawn),
        Table(ranking.filter(["faction", "role", "strength", "allocation"]), rows=0),
        *_where_it_holds(subject),
        Basis([standings.about, ranking.about]),
    ]


def _where_it_holds(subject: Subject) -> list[Block]:
    rows = [
        {
            "where": capitalised(where),
            "who stands out": accusations(measure.standings, figures=False) or "Nobody",
        }
        for where, measure in settings(subject.game, subject.adventures, subject.sampling).items()
    ]
    return [Heading("With other crews and campaigns"), table_of(rows, _STANDINGS)]


def _brings(rules: Game, kind: str, name: str) -> str:
    build = Build(**{kind: name})
    adds = sorted(modifiers(rules, build).items(), key=lambda pair: -pair[1])
    stats = [f"{stat_name(stat)} {units.signed(float(add))}" for stat, add in adds if add]
    own = [f"“{one.name}”" for one in rules.abilities_of(*build)[len(rules.abilities) :]]
    return ", ".join([*stats, *own]) or "nothing"


def _fun(subject: Subject) -> list[Block]:
    signs = adventures.fun_of(subject, *subject.adventures[:1])
    return [
        Lead(signs.about.headline),
        *map(Figure, signs.about.charts[:1]),
        adventures.signs_of_fun(signs),
        *small_print(*signs.about.notes),
        Basis([signs.about]),
    ]


def _playtest(subject: Subject) -> list[Block]:
    assert subject.playtest is not None
    found = in_brief(subject.playtest, _ROWS_FROM_A_LOG)
    points = [
        Point(_FROM_A_LOG[kind].format(about), finding)
        for kind, about, finding in found[["kind", "subject", "finding"]].to_numpy()
        if kind in _FROM_A_LOG and (kind != "difficulty" or about == "average")
    ]
    return [
        Lead(found.about.headline),
        *map(Figure, found.about.charts[:2]),
        Points(points),
        *small_print(*subject.playtest.about.notes, "The details list more."),
        Basis([found.about]),
    ]
