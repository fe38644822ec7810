"""The game master's card: one page to keep at the table."""

from teladi_sim.balance.playtest.rulebook import rulebook
from teladi_sim.balance.playtest.sheet import log_columns
from teladi_sim.documents import difficulties
from teladi_sim.documents.document import Block, Form, small_print
from teladi_sim.documents.outline import Outline, Topic
from teladi_sim.documents.subject import Subject


def outline(subject: Subject) -> Outline:
    rules = subject.game
    other = difficulties.ladder_check(rules)
    odds = Topic("Odds by stat", lambda one: [difficulties.odds_at_a_glance(one)])
    ladder = Topic(
        f"Difficulty ladder for {other}" if other else "Difficulty ladder",
        difficulties.rungs,
        when=any(check.takes_difficulty for check in rules.every_check.values()),
    )
    usual_check_first = [odds, ladder] if other else [ladder, odds]
    topics = [*usual_check_first, *subject.own("card"), Topic("Log of rolls", _log)]
    return Outline(f"{subject.name}-card", "Game master's card", rules.name, topics, most_pages=1)


def _log(subject: Subject) -> list[Block]:
    how = (
        "“Value” is the stat with every bonus, and “roll” is what the dice showed. Copy the rows "
        "into a spreadsheet with the same columns, and give that to teladi-sim playtest."
    )
    return [*small_print(how), Form(log_columns(rulebook(subject.rules)))]
