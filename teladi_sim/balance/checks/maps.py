"""What are the odds at each stat and difficulty, and where can a partial success happen?"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from teladi_sim.balance.checks.reach import finest_step, values_between
from teladi_sim.balance.checks.wording import amount, stand_in_note
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.game.check import PARTIAL, SUCCESS, Check
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Chart, Heatmap
from teladi_sim.results.result import About, Result

_MOST_BARS = 21


@dataclass(frozen=True, eq=False)
class OddsMap:
    """A check with no ability, at every stat from a novice's to the cap and every difficulty."""

    check: Check
    stats: Rational
    difficulties: Rational

    @cached_property
    def chances(self) -> Array:
        """By stat, difficulty and outcome."""
        return self.check.chances(self.stats[:, None], self.difficulties)

    @cached_property
    def graded(self) -> Array:
        return self.check.graded(self.chances)

    @cached_property
    def is_exact(self) -> bool:
        return self.check.is_exact(self.stats[:, None], self.difficulties)

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.check.keys, self.check.range_key, "creation.cap", "creation.step")

    def against(self, column: int | np.intp) -> str:
        """The words that follow a stat, for one of the difficulties."""
        difficulty = amount(self.difficulties[column].item())
        return f" against difficulty {difficulty}" if self.check.takes_difficulty else ""

    def table(self, **columns: Array) -> pd.DataFrame:
        """A row a cell, with these columns by stat and difficulty."""
        stats, difficulties = self.stats.as_float(), self.difficulties.as_float()
        keys = {"stat": stats.repeat(difficulties.size)}
        if self.check.takes_difficulty:
            keys["difficulty"] = np.tile(difficulties, stats.size)
        return pd.DataFrame(keys | {name: column.ravel() for name, column in columns.items()})

    def never_partial(self) -> list[str]:
        """Which of the stat and the difficulty rules out a partial by being a whole number."""
        table = self.table(partial=self.graded[..., PARTIAL])
        whole = {name: table[name] % 1 == 0 for name in table.columns[:-1]}
        return [
            name
            for name, rows in whole.items()
            if rows.any() and not rows.all() and not table["partial"][rows].any()
        ]

    def chart(self, grade: int, title: str) -> Chart:
        if self.check.takes_difficulty:
            data = self.table(chance=self.graded[..., grade])
            return Heatmap(data=data, title=title, x="difficulty", y="stat", value="chance")
        rows = self.table(**dict(zip(self.check.names, self.chances.T, strict=True)))
        rows = rows[rows["stat"] % 1 == 0] if len(rows) > _MOST_BARS else rows
        rows = rows.assign(stat=[f"stat {amount(value)}" for value in rows["stat"]])
        return Bars(
            data=rows.melt("stat", var_name="outcome", value_name="the chance"),
            title="Each outcome's chance, by stat",
            label="stat",
            value="the chance",
            series="outcome",
            stacked=True,
        )


@lru_cache(maxsize=64)
def map_of(rules: Game, check: str | None = None) -> OddsMap:
    stats = values_between(rules.novice(check), fraction(rules.creation.cap), finest_step(rules))
    return OddsMap(rules.check_named(check), stats, rules.difficulties(check))


def odds_map(*, check: str | None = None, rules: Rules = None) -> Result:
    """The chance of each outcome of a check with no ability, by `stat` and `difficulty`."""
    rules = game_rules(rules)
    odds = map_of(rules, rules.check_name(check))
    success, middle = odds.graded[..., SUCCESS], len(odds.difficulties) // 2
    gambles = ((success > 0) & (odds.graded[..., PARTIAL:].sum(axis=-1) > 0)).mean()
    novice, expert = map(units.chance, success[[0, -1], middle])
    headline = (
        f"chance of success is {novice} with a stat of {amount(odds.stats[0].item())} and "
        f"{expert} with a stat of {amount(rules.creation.cap)}."
    )
    about = About(
        headline=f"At difficulty {amount(odds.difficulties[middle].item())}, the {headline} The "
        f"dice decide success on {units.chance(gambles, 0)} of the map"
        + ("." if gambles == 1 else "; on the rest it is certain or impossible.")
        if odds.check.takes_difficulty
        else f"The {headline}",
        notes=stand_in_note(odds.is_exact),
        assumed=rules.assumed_among(*odds.keys),
        units=dict.fromkeys(odds.check.names, "chance"),
        charts=(odds.chart(SUCCESS, "Chance of success"),),
    )
    by_outcome = np.moveaxis(odds.chances, -1, 0)
    return Result.of(odds.table(**dict(zip(odds.check.names, by_outcome, strict=True))), about)


def partials(*, check: str | None = None, rules: Rules = None) -> Result:
    """How often a partial is `possible`, and its `average` chance, for whole and other numbers."""
    rules = game_rules(rules)
    odds = map_of(rules, rules.check_name(check))
    if not odds.check.has_partial:
        raise InputError(f"{odds.check.place}: no outcome lies between success and failure")
    partial = odds.graded[..., PARTIAL]
    cells = odds.table(possible=partial > 0, average=partial)
    sorts = list(cells.columns[:-2])
    for name in sorts:
        cells[name] = (cells[name] % 1 == 0).map({True: "whole", False: "with a fraction"})
    never = [f"a whole-number {name}" for name in odds.never_partial()]
    about = About(
        headline=f"A partial success is possible on {units.chance((partial > 0).mean(), 0)} "
        "of the map." + (f" It never happens with {' or '.join(never)}." if never else ""),
        notes=stand_in_note(odds.is_exact),
        assumed=rules.assumed_among(*odds.keys),
        units={"possible": "chance", "average": "chance"},
        charts=(odds.chart(PARTIAL, "Chance of a partial success"),),
    )
    return Result.of(cells.groupby(sorts, sort=False).mean().reset_index(), about)
