"""Where should the next experience go, and how does the ranking move as it comes?"""

from collections import Counter
from typing import Any, Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.checks.wording import build_columns, stat_name
from teladi_sim.balance.strength.builds import STRENGTH
from teladi_sim.balance.strength.measure import (
    Measure,
    best_of_each_build,
    generated_like,
    measured,
    ranks,
)
from teladi_sim.balance.strength.search.roster import UNIT, whole, with_member
from teladi_sim.balance.strength.search.search import PLACES, Search
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.progress import progress_bar
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.character import all_builds
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.ruleset import MAX_EXPERIENCE
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.numbers import Number, as_whole
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Chart, Heatmap, Lines
from teladi_sim.results.result import About, Result


def next_experience(
    *,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """For each build in its best crew: the best stat for the next 0.1, and for the next 1.0."""
    rules = game_rules(rules)
    measure = measured(rules, mix, crew_size, sampling=sampling)
    step = whole(rules.creation.search_step)
    amounts = {"tenth": UNIT // 10} if UNIT // 10 % step == 0 else {}
    amounts["point"] = -(-UNIT // step) * step
    table: dict[str, Any] = build_columns(all_builds(rules))
    stats, averages = measure.roster.stats, []
    for name, amount in amounts.items():
        gains = _gains(measure, amount, sampling)
        table[f"next_{name}"] = [stats[g.argmax()] if g.max() > 0 else None for g in gains]
        table[f"{name}_adds"] = gains.max(axis=1)
        means = dict(zip(stats, gains.mean(axis=0), strict=True))
        averages += [(stat_name(stat), f"the next {name}", means[stat]) for stat in rules.stats]
    added = pd.DataFrame(averages, columns=["stat", "spending", "strength added"])
    title = "What more experience adds in each stat, averaged over the builds"
    chart = Bars(
        data=added,
        title=title,
        label="stat",
        value="strength added",
        series="spending",
        unit="points",
    )
    favourite, count = Counter(table["next_point"]).most_common(1)[0]
    some = f"{count} of {len(gains)} builds" if count < len(gains) else "every build"
    tenth = f", and a tenth {100 * np.mean(table['tenth_adds']):.1f}" if len(amounts) > 1 else ""
    is_tied = [*Counter(table["next_point"]).values()].count(count) > 1
    where = (
        "differs from build to build" if is_tied else f"is {stat_name(favourite or '')}, for {some}"
    )
    about = About(
        headline=f"The best stat for the next whole point {where}. Well "
        f"spent, it adds {units.gap(np.mean(table['point_adds']))} to the crew's chance{tenth}."
        if favourite
        else f"For {some}, another point of experience adds nothing.",
        notes=measure.notes,
        assumed=measure.assumed,
        units={"tenth_adds": "points", "point_adds": "points"},
        charts=(chart,),
    )
    return Result.of(table, about)


def growth(
    *,
    up_to: Number = 15,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """Each build's `strength` and `rank` when the whole crew has each amount of `experience`."""
    rules = game_rules(rules)
    with at("up_to"):
        last = as_whole(up_to, 1, MAX_EXPERIENCE)
    measure = measured(rules, mix, crew_size, sampling=sampling)
    everyone, usual = all_builds(rules), rules.creation.experience
    levels = np.union1d(np.arange(last + 1), [usual])
    strength = _strengths(measure, levels.tolist(), sampling)
    rank = np.array([ranks(level) for level in strength])
    table = pd.DataFrame(
        {
            "experience": levels.repeat(len(everyone)),
            **build_columns(everyone * len(levels)),
            "strength": strength.ravel(),
            "rank": rank.ravel(),
        }
    )
    start = int(np.searchsorted(levels, usual)) if usual < last else 0
    before, after = strength[[start, -1]]
    headline = (
        f"From {units.number(levels[start])} experience to {units.number(levels[-1])}, the best "
        f"crew's chance goes from {units.chance(before.max())} to {units.chance(after.max())}"
    )
    if len(everyone) > 1:
        headline += (
            f", and the gap to the weakest build from {units.gap(np.ptp(before))} to "
            f"{100 * np.ptp(after):.1f}"
        )
    about = About(
        headline=f"{headline}.",
        notes=(STRENGTH, "The adventure stays as hard as it was at the start.", *measure.notes),
        assumed=measure.assumed,
        units={"strength": "chance"},
        charts=_growth_charts(table),
    )
    return Result.of(table, about)


def _gains(measure: Measure, amount: int, sampling: SamplingOptions) -> Array:
    """By build and stat."""
    search, entries = measure.search.copy(), measure.entries(sampling).values()
    raised = []
    for entry in entries:
        values = entry.member.values + amount * np.eye(len(measure.roster.stats), dtype=int)
        for row in np.minimum(values, measure.roster.cap).tolist():
            member = entry.member._replace(values=tuple(row))
            raised.append(with_member(entry.crew, entry.seat, member))
    search.play(raised, Sampling.of(sampling))
    chances = np.reshape([search.played[crew] for crew in raised], (len(entries), -1))
    return (chances - measure.strengths(sampling)[:, None]).round(PLACES - 1)


def _strengths(measure: Measure, levels: list[float], sampling: SamplingOptions) -> Array:
    """By level and build."""
    rules, roster = measure.rules, measure.roster
    room = (roster.cap - roster.starts).clip(0).sum(axis=1).max() + roster.step * len(roster.stats)
    rows: list[Any] = []
    with progress_bar(len(levels), "levels", sampling.get("progress")) as advance:
        for level, previous in zip(levels, [-1, *levels], strict=False):
            if level == rules.creation.experience:
                rows.append(measure.strengths(sampling))
            elif whole(previous) >= room:  # everybody is at the cap in everything
                rows.append(rows[-1])
            else:
                search = Search(
                    generated_like(measure, rules.changed({"creation.experience": level}))
                )
                entries = best_of_each_build(search, sampling | {"progress": False}, quickly=True)
                rows.append([entry.strength for entry in entries.values()])
            advance(1)
    return np.maximum.accumulate(rows)  # experience can be left unspent


def _growth_charts(table: pd.DataFrame) -> tuple[Chart, ...]:
    ends = table.groupby("experience")["strength"].agg(["max", "min"])
    ends.columns = pd.Index(["the strongest", "the weakest"], name="build")
    lines = Lines(
        data=ends.melt(value_name="strength", ignore_index=False).reset_index(),
        title="The chance to win as experience grows, for the strongest build and the weakest",
        x="experience",
        y="strength",
        series="build",
    )
    if "faction" not in table:
        return (lines,)
    by_faction = table.groupby(["faction", "experience"], sort=False)["rank"].mean().reset_index()
    return lines, Heatmap(
        data=by_faction.round({"rank": 0}),
        title="The average rank of each faction's builds (1 is the strongest)",
        x="experience",
        y="faction",
        value="rank",
        unit="number",
        low_is_best=True,
    )
