"""The designer's own adventures: their odds, where they are lost, their choices and their fun."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from teladi_sim.adventure.model import Adventure
from teladi_sim.balance.adventures.choices import choices
from teladi_sim.balance.adventures.fun import at_a_glance
from teladi_sim.balance.adventures.losses import losses
from teladi_sim.balance.adventures.play import play
from teladi_sim.balance.verdict import QUESTIONS
from teladi_sim.documents.document import (
    Basis,
    Block,
    Figure,
    Heading,
    Lead,
    Point,
    Points,
    section,
    small_print,
    table_of,
)
from teladi_sim.documents.subject import Subject
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import capitalised
from teladi_sim.results import units
from teladi_sim.results.result import Result, best_known

_TRIALS = 20_000
_TOLD_IN_SHORT = 3
_OPTIONS_IN_SHORT = 10


def in_short(subject: Subject) -> list[Block]:
    adventures = subject.adventures
    blocks = [overview(subject, adventures)] if len(adventures) > 1 else []
    for one in adventures[:_TOLD_IN_SHORT]:
        odds, lost = (played(subject, question, one) for question in (play, losses))
        signs = fun_of(subject, one)
        blocks += [
            Heading(one.name),
            Lead(odds.about.headline),
            Points(
                [
                    Point("Where is it lost?", _said(lost, one)),
                    Point(QUESTIONS["fun"], signs.about.answers["fun"]),
                ]
            ),
            *map(Figure, lost.about.charts[:1] if best_known(lost).any() else ()),
        ]
        if (decided := _choices(subject, one)) is not None:
            columns = decided[["event", "option", "verdict", "advice"]]
            table = table_of(columns, _OPTIONS_IN_SHORT)
            blocks += [Points([Point("Are its choices real?", _said(decided, one))]), table]
        blocks.append(Basis([odds.about, signs.about]))
    return [*blocks, *small_print("The details have more on each adventure.")]


def in_full(adventure: Adventure, subject: Subject) -> list[Block]:
    decided = _choices(subject, adventure)
    return [
        *section(played(subject, play, adventure), charts=[0]),
        *section(played(subject, losses, adventure), heading="Where it is lost"),
        *([] if decided is None else section(decided, heading="Its choices", charts=[0])),
        *section(fun_of(subject, adventure), heading="Its fun", charts=[0]),
    ]


def played(subject: Subject, question: Callable[..., Result], adventure: Adventure) -> Result:
    return subject.ask(question, adventure, **subject.at_most(_TRIALS))


def fun_of(subject: Subject, adventure: Adventure | None = None) -> Result:
    return at_a_glance(subject.game, adventure).result


def _said(answer: Result, adventure: Adventure) -> str:
    """A headline, under a heading that has named the adventure already."""
    return capitalised(answer.about.headline.removeprefix(f"{adventure.name}: "))


def _choices(subject: Subject, adventure: Adventure) -> Result | None:
    with suppress(InputError):  # nothing is ever decided, or it is past exact reach
        return subject.ask(choices, adventure)
    return None


def overview(subject: Subject, adventures: Sequence[Adventure]) -> Block:
    rows = [
        {
            "adventure": one.name,
            "won": best_known(played(subject, play, one).set_index("measure"))["won"],
            "plot": one.text,
        }
        for one in adventures
    ]
    return table_of(rows, units={"won": "chance", "plot": "prose"})


def signs_of_fun(signs: Result) -> Block:
    """Each measure in words, without the columns of an estimate."""
    values = signs["exact"].fillna(signs["simulated"])
    table = {
        "sign": signs["sign"],
        "what is measured": signs["meaning"],
        "here": [
            units.written(*cell, 1).lstrip("+") for cell in zip(values, signs["unit"], strict=True)
        ],
        "wanted": signs["wanted"],
    }
    return table_of(table)
