"""Before and after: one ruleset against another of the same game."""

from collections.abc import Callable

from teladi_sim.balance.audit import audit
from teladi_sim.balance.checks.maps import odds_map, partials
from teladi_sim.balance.compare import compare
from teladi_sim.balance.edits import edits
from teladi_sim.balance.findings import cause
from teladi_sim.balance.strength.builds import builds
from teladi_sim.balance.verdict import verdict
from teladi_sim.documents.document import (
    Basis,
    Block,
    Heading,
    Table,
    section,
    small_print,
    table_of,
)
from teladi_sim.documents.outline import Outline, Topic
from teladi_sim.documents.overview import answers
from teladi_sim.documents.subject import Subject
from teladi_sim.game.ruleset import Game
from teladi_sim.results.result import Result

_MOST_EDITS = 60
_WHEN = ("before", "after")


def outline(subject: Subject) -> Outline:
    before, after = subject.sides
    topics = [
        Topic("The edits", lambda _: [Table(edits(before, after), _MOST_EDITS)]),
        Topic("Before and after", summary),
        Topic("What moved", lambda _: section(compare(before, after), rows=_MOST_EDITS)),
        Topic("The odds and the builds", _in_pairs, when=isinstance(after, Game)),
        Topic("What is left", lambda one: section(one.ask(audit, rules=after), charts=[])),
    ]
    return Outline(f"{subject.name}-changes", after.name, f"Compared with {before.name}", topics)


def summary(subject: Subject) -> list[Block]:
    """Each one's verdict, and its worst problem of each kind."""
    blocks: list[Block] = []
    worst: dict[str, dict[str, str]] = {}
    for when, rules in zip(_WHEN, subject.sides, strict=True):
        judged = subject.ask(verdict, rules=rules)
        blocks += [
            Heading(f"{when.capitalize()}: {rules.name}"),
            *answers(judged),
        ]
        found = subject.ask(audit, rules=rules).drop_duplicates("kind")
        for kind, severity in found.loc[found["severity"] != "ok", ["kind", "severity"]].to_numpy():
            problem = cause(kind).replace("-", " ")
            worst.setdefault(problem, dict.fromkeys(_WHEN, "none"))[when] = severity
    rows = [{"problem": kind, **severities} for kind, severities in worst.items()]
    if rows:
        blocks += [Heading("How bad each kind of problem is"), table_of(rows)]
    if subject.adventures:
        blocks += small_print("Both are judged in generated adventures, not yours.")
    return [*blocks, Basis([judged.about])]


def _in_pairs(subject: Subject) -> list[Block]:
    games = [rules for rules in subject.sides if isinstance(rules, Game)]
    checks = [game.check_named() for game in games]
    questions: dict[str, Callable[..., Result]] = {"Success": odds_map}
    if all(check.has_partial and check.takes_difficulty for check in checks):
        questions["Partial success"] = partials
    if all(game.factions or game.roles for game in games):
        questions["Builds"] = builds
    blocks: list[Block] = []
    for title, question in questions.items():
        old, new = (subject.ask(question, rules=rules) for rules in games)
        shown = {"unchanged": new} if old.equals(new) else {"before": old, "after": new}
        for when, result in shown.items():
            blocks += section(result, heading=f"{title}, {when}", charts=[0], rows=0)
    return blocks
