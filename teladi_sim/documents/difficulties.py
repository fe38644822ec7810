"""How to set difficulties: the ladder, as the short report and the card show it."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import pandas as pd

from teladi_sim.balance.checks.maps import map_of, odds_map, partials
from teladi_sim.balance.checks.tune import RUNGS, ladder
from teladi_sim.balance.checks.who import crew_members
from teladi_sim.balance.checks.wording import amount, stat_name
from teladi_sim.documents.document import (
    Basis,
    Block,
    Figure,
    Heading,
    Lead,
    Paragraph,
    small_print,
    table_of,
    thinned,
)
from teladi_sim.documents.outline import Topic
from teladi_sim.documents.subject import Subject
from teladi_sim.game.character import Character
from teladi_sim.game.check import PARTIAL, SUCCESS
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.names import listed
from teladi_sim.results import units
from teladi_sim.results.charts import Heatmap

_MOST_STATS = 8
_MOST_ACROSS = 12
_MOST_DOWN = 9


def topic(rules: Game) -> Topic:
    if rules.check_named().takes_difficulty:
        return Topic("How to set difficulties", _setting)
    return Topic("The odds of a roll", _without_difficulty)


def _setting(subject: Subject) -> list[Block]:
    odds = subject.ask(odds_map).about
    blocks = [*rungs(subject), odds_at_a_glance(subject)]
    if map_of(subject.game).never_partial():
        where = subject.ask(partials).about
        blocks += [Paragraph(where.headline), Figure(where.charts[0])]
    return [*blocks, Basis([odds])]


def _without_difficulty(subject: Subject) -> list[Block]:
    odds = subject.ask(odds_map).about
    blocks: list[Block] = [
        Lead(odds.headline),
        Paragraph("This roll takes no difficulty: the stat alone sets its odds."),
        Figure(odds.charts[0]),
        odds_at_a_glance(subject),
    ]
    if (other := ladder_check(subject.game)) is not None:
        blocks += [Heading(f"How to set difficulties for {other}"), *rungs(subject)]
    return [*blocks, Basis([odds])]


def ladder_check(rules: Game) -> str | None:
    """The first kind of check that takes a difficulty. None is the usual one."""
    return next((name for name, one in rules.every_check.items() if one.takes_difficulty), None)


def rungs(subject: Subject) -> list[Block]:
    """The ladder, without any rung that could not give a partial in a game that has them."""
    rules, check = subject.game, ladder_check(subject.game)
    crew = _with_partials(rules, check)
    found = subject.ask(ladder, crew, check=check)
    table = pd.DataFrame(found)
    cells = table["difficulty"].map(units.number) + table["success"].map(_percent).radd("\n")
    says = "Under each difficulty is the chance of success"
    if "partial" in table and table["partial"].any():
        cells = (cells + table["partial"].map(_percent).radd(" + "))[table["partial"] > 0]
        says += " + the chance of a partial"
    grid = table.assign(cell=cells).pivot_table("cell", "stat", "rung", "first", sort=False)
    grid = grid.reindex(columns=[rung for rung in RUNGS if rung in grid]).fillna("–")
    alike = grid.reset_index().groupby(list(grid.columns), sort=False)["stat"]
    rows = alike.agg(lambda stats: ", ".join(map(stat_name, stats))).reset_index()
    best = {amount(max(member.stats.values())) for member in crew or crew_members(rules, None)}
    who = f"for the crew's specialist, whose stat is {listed(sorted(best, key=len), 'or', 3)}"
    never = " A stat that is a whole number never gives a partial." if crew else ""
    commonest = pd.Series(grid.value_counts(sort=False).idxmax(), grid.columns)
    usual = commonest[commonest != "–"].str.partition("\n")[0]
    quoted = usual.iloc[sorted({0, len(usual) // 2, len(usual) - 1})]
    steps = listed(f"{difficulty} is {rung}" for rung, difficulty in quoted.items())
    others = ", though some stats differ" if len(rows) > 1 else ""
    whom = "specialists who keep back half a point" if crew else "a crew of specialists"
    return [
        Lead(f"For {whom}, a difficulty of {steps}{others}."),
        table_of(rows[["stat", *grid.columns]], _MOST_STATS),
        *small_print(f"{says}, {who}.{never}", *found.about.notes),
        Basis([found.about]),
    ]


def _percent(chance: float) -> str:
    return units.chance(chance, 0)


def _with_partials(rules: Game, check: str | None) -> tuple[Character, ...] | None:
    """Specialists who keep back half a point, where a whole stat would never give a partial."""
    if "stat" not in map_of(rules, check).never_partial():
        return None
    return tuple(
        replace(one, stats={s: n - Fraction(n % 1 == 0, 2) for s, n in one.stats.items()})
        for one in crew_members(rules, None)
    )


def odds_at_a_glance(subject: Subject) -> Block:
    """A few stats against a few difficulties: those that give the most partials."""
    odds = map_of(subject.game)
    if not odds.check.takes_difficulty:
        by_stat = pd.DataFrame(subject.ask(odds_map))
        by_stat = by_stat[by_stat["stat"].isin(_round_ones(by_stat["stat"], 0, _MOST_ACROSS))]
        return table_of(by_stat, _MOST_ACROSS, dict.fromkeys(odds.check.names, "chance"))
    table = odds.table(success=odds.graded[..., SUCCESS], partial=odds.graded[..., PARTIAL])
    partials_by_part = table["partial"].groupby(table["difficulty"].mod(1).round(6)).mean()
    parts = {"stat": 0.5, "difficulty": partials_by_part.index[int(partials_by_part.argmax())]}
    never = odds.never_partial()
    for axis, most in (("stat", _MOST_DOWN), ("difficulty", _MOST_ACROSS)):
        table = table[
            table[axis].isin(_round_ones(table[axis], parts[axis] * (axis in never), most))
        ]
    title = "Chance of success, with no ability"
    return Figure(Heatmap(data=table, title=title, x="difficulty", y="stat", value="success"))


def _round_ones(values: "pd.Series[float]", part: float, most: int) -> Sequence[float]:
    """Up to `most` of them, evenly spread: of those with this fractional part, if any have it."""
    chosen = values[values.mod(1).round(6) == part].unique()
    chosen = chosen if chosen.size else values.unique()
    return thinned(chosen.tolist(), most)
