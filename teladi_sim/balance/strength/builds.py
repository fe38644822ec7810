"""Which builds are strongest, how should each spend its experience, and where does that hold?"""

from typing import Any, Unpack

import numpy as np
import pandas as pd

from teladi_sim.adventure.load import AnyAdventure
from teladi_sim.adventure.model import Adventure
from teladi_sim.balance.adventures.bundled import FOR_COMPARISONS, bundled_adventures
from teladi_sim.balance.adventures.given import Adventures, each_opened, game_for
from teladi_sim.balance.checks.wording import all_at, build_columns, extremes
from teladi_sim.balance.strength.all_in import dominated, overflow
from teladi_sim.balance.strength.measure import (
    Entry,
    Measure,
    best_of_each_build,
    generated_like,
    measured,
    ranks,
)
from teladi_sim.balance.strength.search.search import Search
from teladi_sim.balance.strength.written import RUNS
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.intervals import chance_columns
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.game.character import Build, all_builds
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.names import capitalised, listed
from teladi_sim.inputs.numbers import Number, as_whole
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Chart, Heatmap, Lines
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result

STRENGTH = "A build's strength is the chance to win of the best crew that has it."
_MOST_ROLES_SHOWN = 8
_VERDICTS = {0.8: "holds up well", 0.5: "holds up in part", -1: "does not hold up"}


def builds(
    *,
    adventure: Adventures = None,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """Every build by `strength`: the chance to win of the best crew that has it.

    `allocation` is how it spends its experience there, and `alone` is its best chance with no crew,
    in a generated adventure. `all_in_waste` and `all_in_beaten_by` are about the build going all
    in: what the cap takes, and a faction that dominates it.
    """
    rules = game_for(adventure, rules)
    measure = measured(rules, mix, crew_size, adventure, sampling=sampling)
    entries, strength = measure.entries(sampling), measure.strengths(sampling)
    everyone = list(entries)
    columns: dict[str, Any] = {"rank": ranks(strength), **build_columns(everyone)}
    columns["strength"] = strength
    if measure.mix:
        alone = best_of_each_build(Search(generated_like(measure, rules, seats=1)), sampling)
        columns["alone"] = [entry.strength for entry in alone.values()]
    columns["allocation"] = [measure.roster.allocation(one.member) for one in entries.values()]
    if rules.roles:
        columns["all_in_waste"] = np.maximum(list(overflow(rules).values()), 0)
    if rules.roles and rules.factions:
        rivals = dominated(rules)
        columns["all_in_beaten_by"] = [
            rivals[b].by.faction if b in rivals else None for b in everyone
        ]
    table = pd.DataFrame(columns)
    named = table.assign(build=list(map(str, everyone))).sort_values("rank", kind="stable")
    charts: list[Chart] = [
        Bars(
            data=named[["build", "strength"]],
            title="The chance to win of the best crew that has each build",
            label="build",
            value="strength",
            dots=True,
        )
    ]
    if rules.roles and rules.factions:
        grid, title = table[["faction", "role", "strength"]], charts[0].title
        charts.insert(0, Heatmap(data=grid, title=title, x="role", y="faction", value="strength"))
    about = About(
        headline=_headline(everyone, strength),
        notes=(
            STRENGTH,
            _understudies(measure, entries),
            _bettered(measure, strength),
            *measure.notes,
        ),
        assumed=measure.assumed,
        units={"strength": "chance", "alone": "chance"},
        charts=tuple(charts),
    )
    return Result.of(table.sort_values("rank", kind="stable", ignore_index=True), about)


def mixes(
    *, crew_size: Number | None = None, rules: Rules = None, **sampling: Unpack[SamplingOptions]
) -> Result:
    """Each build's best and worst rank over the ruleset's mixes, and what `holds` under all."""
    rules = game_rules(rules)
    everyone, names = all_builds(rules), np.array(list(rules.mixes))
    measures = [measured(rules, mix, crew_size, sampling=sampling) for mix in rules.mixes]
    strength = np.array([measure.strengths(sampling) for measure in measures])
    rank, from_below = (np.array([ranks(sign * row) for row in strength]) for sign in (1, -1))
    # A build is in a half only if every build that it ties with fits there too.
    half = len(everyone) // 2
    strong, weak = (from_below > half).all(axis=0), (rank > len(everyone) - half).all(axis=0)
    is_steady = ((from_below <= half) & (rank <= len(everyone) - half)).all(axis=0)
    strong &= len(everyone) > 1 and ~(rank == 1).all()
    words = ["upper half", "lower half", "in the middle"]
    holds = np.select([strong, weak, is_steady], words, "depends on the mix")
    labels, order = np.array(list(map(str, everyone))), np.argsort(rank.mean(axis=0), kind="stable")
    table = pd.DataFrame(
        {
            **build_columns(everyone),
            "best_rank": rank.min(axis=0),
            "best_under": names[rank.argmin(axis=0)],
            "worst_rank": rank.max(axis=0),
            "worst_under": names[rank.argmax(axis=0)],
            "holds": holds,
        }
    )
    always, never = (listed(labels[order][holds[order] == w], most=4) or "none" for w in words[:2])
    under = "under every mix" if len(names) > 1 else "under the game's one mix"
    varying = int(np.sum(holds == "depends on the mix"))
    grid = pd.DataFrame(rank.T[order], pd.Index(labels[order], name="build"), names)
    about = About(
        headline=f"In the upper half {under}: {always}. In the lower half: {never}."
        + f" For {varying} of {len(everyone)} builds, it depends on the campaign." * bool(varying)
        if rank.max() > 1
        else f"No build is stronger than another, {under}.",
        notes=(STRENGTH,),
        assumed=measures[0].assumed,
        charts=(
            Heatmap(
                data=grid.reset_index().melt("build", var_name="mix", value_name="rank"),
                title="Each build's rank under each mix (1 is the strongest)",
                x="mix",
                y="build",
                value="rank",
                unit="number",
                low_is_best=True,
            ),
        ),
    )
    return Result.of(table.iloc[order].reset_index(drop=True), about)


def _headline(everyone: list[Build], strength: Array) -> str:
    top, bottom = strength.max(), strength.min()
    if len(everyone) == 1:
        return f"There is only one build, and its best crew wins {units.chance(top)}."
    if ranks(strength).max() == 1:
        return f"Every build has the same strength, {units.chance(top)}."
    leaders = listed(
        (b for b, rank in zip(everyone, ranks(strength), strict=True) if rank == 1), most=5
    )
    return (
        f"Strongest, at {units.chance(top)}: {leaders}. Weakest, at {units.chance(bottom)}: "
        f"{all_at(everyone, strength, bottom)}. That is a gap of {units.gap(top - bottom)}."
    )


def _bettered(measure: Measure, strength: Array) -> str:
    if units.chance(strength.max()) == units.chance(measure.best):
        return ""
    return (
        "This longer search found a slightly better crew than the one that fairness is judged by, "
        f"which wins {units.chance(measure.best)}."
    )


def _understudies(measure: Measure, entries: dict[Build, Entry]) -> str:
    """Why some builds are told to spend on a stat that is not their role's."""
    roster, found = measure.roster, []
    for build, entry in entries.items():
        own = roster.specialities[:, entry.member.build]
        rivals = [
            roster.in_own_stats([one._replace(build=entry.member.build)]) for one in entry.crew
        ]
        is_elsewhere = own.any() and not own[roster.spent(entry.member).argmax()]
        if is_elsewhere and roster.steps and max(rivals) > rivals[entry.seat]:
            found.append(build)
    return (
        "These spend mostly on another stat, because in their best crew somebody else is better "
        f"at their role's: {listed(found, most=8)}."
        if found
        else ""
    )


def builds_in_play(
    adventure: AnyAdventure | None = None,
    *,
    most: Number = 40,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """Each build's `strength` in the generated adventure, beside its chance in a written one.

    By default those are the bundled adventures that hang on no one role. Of more than `most`
    builds, that many are played, spread evenly along the ranking of `builds`.
    """
    with at("most"):
        count = as_whole(most, 2)
    rules = game_for(adventure, rules)
    adventures, notes = _adventures(adventure, rules)
    generated, everyone = measured(rules, sampling=sampling), all_builds(rules)
    strength = generated.strengths(sampling)
    chosen = np.argsort(ranks(strength), kind="stable")
    if len(chosen) > count:
        notes += (f"{count} of the {len(chosen):,} builds were played, spread along the ranking.",)
        chosen = chosen[np.linspace(0, len(chosen) - 1, count).round().astype(int)]
    played = measured(rules, adventures=adventures, sampling=sampling)
    some = [everyone[n] for n in chosen]
    entries = list(played.entries_of(some, sampling).values())
    chances = np.array([entry.strength for entry in entries])
    counted = (None, (chances * RUNS).round(), RUNS) if played.trial.error else (chances, None, 0)
    table = pd.DataFrame(
        {
            "rank": ranks(strength)[chosen],
            **build_columns(some),
            "strength": strength[chosen],
            **chance_columns(*counted),
            "rank_in_play": ranks(chances),
            "allocation": [played.roster.allocation(entry.member) for entry in entries],
        }
    )
    has_few_roles = "role" in table and table["role"].nunique() <= _MOST_ROLES_SHOWN
    names = {
        "strength": "in the generated adventure",
        "simulated" if played.trial.error else "exact": "in play",
    }
    about = About(
        headline=_agreement(played.setting, some, table["rank"], chances),
        notes=(
            STRENGTH,
            "An agreement of 1 is the same order in both, 0 is chance, and −1 the reverse.",
            *notes,
            *played.notes,
        ),
        assumed=generated.assumed,
        units={"strength": "chance", **CHANCE_ESTIMATE},
        charts=(
            Lines(
                data=table[[*build_columns(some), *names]].rename(columns=names),
                title="The chance to win of the best crew that has each build",
                x=names["strength"],
                y="in play",
                series="role" if has_few_roles else None,
                style="dots",
                x_unit="chance",
            ),
        ),
    )
    return Result.of(table, about)


def _adventures(
    adventure: AnyAdventure | None, rules: Game
) -> tuple[tuple[Adventure, ...], tuple[str, ...]]:
    if adventure is not None:
        return each_opened(adventure), ()
    bundled, notes = bundled_adventures(rules)
    if not (found := tuple(bundled[name] for name in FOR_COMPARISONS if name in bundled)):
        raise InputError("adventure: name one, since the bundled adventures are for another game")
    return found, notes


def _agreement(setting: str, some: list[Build], rank: pd.Series, chances: Array) -> str:
    where = capitalised(setting)
    if ranks(chances).max() == 1:
        return f"{where}, every build is level at {units.chance(chances[0])}."
    best, worst = extremes(some, chances, units.chance)
    agreement = "builds that tie in the generated adventure differ"
    if rank.nunique() > 1:
        figure = round(rank.rank().corr(pd.Series(ranks(chances)).rank()), 2)
        verdict = next(text for least, text in _VERDICTS.items() if figure >= least)
        agreement = f"the ranking {verdict} (agreement {units.number(figure)})"
    return f"{where}, {agreement}: play runs from {best} to {worst}."
