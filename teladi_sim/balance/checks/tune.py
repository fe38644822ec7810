"""Which difficulty gives a wanted chance, and which are trivial for a crew and which heroic?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from teladi_sim.balance.checks.maps import map_of
from teladi_sim.balance.checks.situation import Names, Situation, require_difficulty
from teladi_sim.balance.checks.who import (
    CHARACTER_KEYS,
    Crew,
    Experience,
    character_or_crew,
    crew_members,
    keys_of,
)
from teladi_sim.balance.checks.wording import amount, range_text, stand_in_note, stat_name
from teladi_sim.balance.nearest import misses, nearest, runs
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.game.check import GRADES, PARTIAL, SUCCESS, Check
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.names import listed
from teladi_sim.inputs.numbers import Number
from teladi_sim.results import units
from teladi_sim.results.charts import Heatmap, Lines
from teladi_sim.results.result import About, Result

NEAR_ENOUGH = 0.005
RUNGS = {"trivial": 0.95, "easy": 0.8, "fair": 0.65, "tricky": 0.5, "hard": 0.33, "heroic": 0.15}

_QUOTED = ("easy", "tricky", "heroic")
_OUT_OF_REACH = 0.1


def tune_difficulty(
    chance: float,
    *,
    rules: Rules,
    stat: str | None = None,
    value: Number | None = None,
    faction: str | None = None,
    role: str | None = None,
    xp: Experience | None = None,
    crew: Crew | None = None,
    check: str | None = None,
    tag: Names = None,
    use: Names = None,
    repeat_repair: bool = False,
) -> Result:
    """The ranges of difficulty whose chance of success comes nearest, the best first."""
    rules = game_rules(rules)
    require_difficulty(rules, made := rules.check_named(check))
    if stat is None:
        raise InputError("stat: name the stat that is checked")
    members = character_or_crew(rules, value, faction, role, xp, crew)
    situation = Situation.of(
        rules, stat, members, check=check, tag=tag, use=use, repeat_repair=repeat_repair
    )
    tried = rules.difficulties(check)
    odds, difficulties, name = situation.best(tried)[1], tried.as_float(), stat_name(situation.stat)
    first, last = _nearest_runs(made, odds, chance)
    graded = made.graded(odds)
    grades = (SUCCESS, PARTIAL) if made.has_partial else (SUCCESS,)
    gives = ", ".join(f"{GRADES[n]} {units.chance(graded[first[0], n])}" for n in grades)
    advice = f"difficulty {range_text(difficulties[first[0]], difficulties[last[0]])} ({gives})"
    curves = dict(
        zip(("success", "success or partial"), graded.cumsum(axis=1).T[: len(grades)], strict=False)
    )
    keys = [*situation.keys, *keys_of((one.build for one in members), created=value is None)]
    about = About(
        headline=f"For {units.chance(chance)} in {name}, use {advice}."
        if abs(graded[first[0], SUCCESS] - chance) <= NEAR_ENOUGH
        else f"The dice cannot reach {units.chance(chance)} in {name} at any difficulty from "
        f"{range_text(*difficulties[[0, -1]])}. The nearest is {advice}.",
        notes=stand_in_note(situation.is_exact(tried)),
        assumed=rules.assumed_among(*keys, made.range_key),
        units=dict.fromkeys(made.names, "chance"),
        charts=(
            Lines(
                data=pd.DataFrame({"difficulty": difficulties, **curves}).melt(
                    "difficulty", var_name="outcome", value_name="chance"
                ),
                title=f"{name} at each difficulty. The dotted line is the wanted chance",
                x="difficulty",
                y="chance",
                series="outcome",
                style="steps",
                level=chance,
            ),
        ),
    )
    ends = {"from": difficulties[first], "to": difficulties[last]}
    return Result.of(ends | dict(zip(made.names, odds[first].T, strict=True)), about)


def ladder(
    crew: Crew | None = None,
    *,
    check: str | None = None,
    tag: Names = None,
    repeat_repair: bool = False,
    rules: Rules = None,
) -> Result:
    """For each `stat` and `rung`, the `difficulty` that comes nearest to its `wanted` chance.

    The member with the best odds rolls. Left out, the crew is one specialist in each role. Any
    difficulty `from` one `to` another gives this crew the same odds, and the one that is chosen
    gives other characters the most partials. Where the dice cannot tell two rungs apart, only the
    nearer is listed.
    """
    rules = game_rules(rules)
    require_difficulty(rules, made := rules.check_named(check))
    members, plain = crew_members(rules, crew), map_of(rules, rules.check_name(check))
    situations = [
        Situation.of(rules, stat, members, check=check, tag=tag, repeat_repair=repeat_repair)
        for stat in rules.stats
    ]
    difficulties, partials = plain.difficulties.as_float(), plain.graded[..., PARTIAL].mean(axis=0)
    every_rung = pd.DataFrame(
        {"stat": one.stat} | rung
        for one in situations
        for rung in _rungs(
            made, one.best(plain.difficulties)[1], difficulties, partials.round(CHANCE_PLACES)
        )
    )
    miss = pd.Series(misses(every_rung["success"], every_rung["wanted"]))
    success = every_rung["success"].round(CHANCE_PLACES)
    told_apart = miss.groupby([every_rung["stat"], success]).idxmin()
    table = every_rung.loc[sorted(told_apart)].reset_index(drop=True)
    # A median over every stat keeps the rungs in order, which one over some of them need not.
    by_rung = every_rung.assign(miss=miss).groupby("rung")[["difficulty", "miss"]]
    typical = by_rung.quantile(0.5, interpolation="lower").loc[list(_QUOTED)]
    shown = set(zip(table["rung"], table["difficulty"], strict=True))
    typical = typical.loc[[pair in shown for pair in typical["difficulty"].items()]]
    typical = typical[typical["miss"] <= _OUT_OF_REACH].drop_duplicates("difficulty")
    rungs = [f"{amount(value)} ({rung})" for rung, value in typical["difficulty"].items()]
    missed = every_rung[miss > _OUT_OF_REACH]
    who = "a crew of specialists" if crew is None else "this crew"
    about = About(
        headline=(
            f"For {who}, typical difficulties are {listed(rungs)}." if rungs else f"For {who}:"
        )
        + (
            f" No difficulty from {range_text(*difficulties[[0, -1]])} comes near "
            f"{len(missed)} of the {len(every_rung)} rungs, such as "
            f"{missed['rung'].iloc[0]} {stat_name(missed['stat'].iloc[0])}."
            if len(missed)
            else ""
        ),
        notes=stand_in_note(plain.is_exact),
        assumed=rules.assumed_among(
            *(key for one in situations for key in one.keys), made.range_key, *CHARACTER_KEYS
        ),
        units=dict.fromkeys(("wanted", "success", "partial"), "chance"),
        charts=(
            Heatmap(
                data=table.sort_values("wanted", ascending=False, kind="stable").assign(
                    stat=lambda rows: rows["stat"].map(stat_name),
                    rung=lambda rows: [f"{rung} {RUNGS[rung]:.0%}" for rung in rows["rung"]],
                ),
                title="The difficulty to set for each rung, and the chance that it aims at",
                x="rung",
                y="stat",
                value="difficulty",
                unit="number",
            ),
        ),
    )
    return Result.of(table if made.has_partial else table.drop(columns="partial"), about)


def _rungs(
    check: Check, odds: Array, difficulties: Array, partials: Array
) -> Iterator[dict[str, Any]]:
    """`partials` is how often each difficulty gives one, over characters of every stat."""
    graded = check.graded(odds)
    for rung, wanted in RUNGS.items():
        first, last = (ends[0] for ends in _nearest_runs(check, odds, wanted, hopeless=False))
        # A check that cannot fail is only worth rolling at the top of its range.
        order = np.arange(first, last + 1)[:: 1 if graded[first, PARTIAL:].any() else -1]
        yield {
            "rung": rung,
            "wanted": wanted,
            "difficulty": difficulties[order[partials[order].argmax()]],
            "from": difficulties[first],
            "to": difficulties[last],
            "success": graded[first, SUCCESS],
            "partial": graded[first, PARTIAL],
        }


def _nearest_runs(
    check: Check, odds: Array, chance: float, *, hopeless: bool = True
) -> tuple[Array, Array]:
    """Where each nearest run of equal odds starts and ends. Those with a partial come first."""
    first, last = runs(odds)
    success, partial, _ = check.graded(odds[first]).T
    if not hopeless and success.any():
        first, last, success, partial = (
            one[success > 0] for one in (first, last, success, partial)
        )
    chosen = nearest(success, chance, drawbacks=partial == 0)
    return first[chosen], last[chosen]
