"""Is any faction or role too strong, or too weak?"""

import re
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.adventures.given import Adventures, each_opened, game_for
from teladi_sim.balance.strength.measure import Measure, measured, ranks
from teladi_sim.balance.strength.search.roster import faction_sums
from teladi_sim.balance.strength.standings import Standing
from teladi_sim.estimate.sampling import SamplingOptions
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import quoted
from teladi_sim.inputs.names import capitalised, listed
from teladi_sim.inputs.numbers import Number
from teladi_sim.results import units
from teladi_sim.results.charts import Bars, Heatmap
from teladi_sim.results.result import About, Result

CREW_SIZES = (3, 4, 5)
EFFECT = "effect on the best crew's chance"
EFFECT_TITLE = "Right: what a crew would lose without it. Left: what it loses by taking it"

_COLUMNS = ["kind", "name", "best", "ban", "insist", "verdict"]
_UNITS: dict[str, units.Unit] = {"best": "chance", "ban": "points", "insist": "points"}
_MEANINGS = (
    "Ban is what the best crew's chance to win falls by when nobody may take the option, and "
    "insist is what it falls by when somebody must."
)
_ALIKE = (
    "Where a crew needs one of each, a ban counts only as far as it is above the least of them."
)


def fairness(
    *,
    adventure: Adventures = None,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """For each faction and role, what the `best` crew's chance to win falls by.

    `ban` is with nobody taking it, and `insist` with somebody having to. Crews are tried in each
    `adventure`, or else in one generated from the `mix`.
    """
    measure = measured(game_for(adventure, rules), mix, crew_size, adventure, sampling=sampling)
    table = _table(measure)
    leads = table.assign(**{EFFECT: [one.lead for one in measure.standings]})
    about = About(
        headline=f"{judgement(measure)} The best crew wins {units.chance(measure.best)}: "
        f"{measure.in_words(measure.crew)}.",
        notes=(_MEANINGS, _ALIKE * bool(_needed_alike(measure, measure.standings)), *measure.notes)
        if len(table)
        else measure.notes,
        assumed=measure.assumed,
        units=_UNITS,
        charts=(
            Bars(
                data=leads[["name", "verdict", EFFECT]].sort_values(EFFECT, ascending=False),
                title=EFFECT_TITLE,
                label="name",
                value=EFFECT,
                series="verdict",
                stacked=True,
                unit="points",
            ),
        )
        * bool(len(table)),
    )
    return Result.of(table, about)


def where_it_holds(
    rules: Rules = None, adventures: Adventures = None, sampling: SamplingOptions | None = None
) -> Result:
    """The rows of `fairness` in each `setting`: crews of 3, 4 and 5, each mix, each adventure."""
    rules = game_for(adventures, rules)
    measures = settings(rules, adventures, sampling)
    table = pd.concat(
        [_table(measure).assign(setting=_heading(name)) for name, measure in measures.items()],
        ignore_index=True,
    )[["setting", *_COLUMNS]]
    leads = [one.lead for measure in measures.values() for one in measure.standings]
    main = measured(rules, adventures=adventures, sampling=sampling)
    about = About(
        headline=_where(measures),
        notes=(_MEANINGS,),
        assumed=main.assumed,
        units=_UNITS,
        charts=(_grid(table[["setting", "name"]].assign(**{EFFECT: leads})),) if len(table) else (),
    )
    return Result.of(table, about)


def factions(
    *,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """Each faction's `strength`, which is the chance of the best crew that has it.

    Those in the best crew of all are ranked by their `ban`. `best_rank` and `worst_rank` are over
    the mixes.
    """
    rules = game_rules(rules)
    names = list(rules.part("factions"))
    measure = measured(rules, mix, crew_size, sampling=sampling)
    by_mix = {name: measured(rules, name, crew_size, sampling=sampling) for name in rules.mixes}
    leads = {mix: np.array([s.lead for s in one.of_kind("faction")]) for mix, one in by_mix.items()}
    rank = np.array([ranks(lead) for lead in leads.values()])
    own = _table(measure).head(len(names))
    table = pd.DataFrame(
        {
            "rank": ranks(leads[measure.mix]),
            "faction": names,
            "modifiers": faction_sums(rules),
            "strength": own["best"] - own["insist"],
            **own[["ban", "insist", "verdict"]],
            "best_rank": rank.min(axis=0),
            "worst_rank": rank.max(axis=0),
        }
    ).sort_values("rank", kind="stable", ignore_index=True)
    first, last = (
        listed(table.loc[table["rank"] == end, "faction"], most=3)
        for end in (1, table["rank"].max())
    )
    ends = f"At the top: {first}. At the bottom: {last}." if first != last else ""
    grid = pd.DataFrame(leads, pd.Index(names, name="faction")).reset_index()
    about = About(
        headline=f"{judgement(measure, 'faction')} {ends}".strip(),
        notes=(_MEANINGS, "The sum of a faction's modifiers is no measure of it.", *measure.notes),
        assumed=measure.assumed,
        units={"strength": "chance", **_UNITS},
        charts=(
            _grid(
                grid.melt("faction", var_name="mix", value_name=EFFECT)[["mix", "faction", EFFECT]]
            ),
        ),
    )
    return Result.of(table, about)


def settings(
    rules: Game, adventures: Adventures = None, sampling: SamplingOptions | None = None
) -> dict[str, Measure]:
    """Everywhere that a verdict is put to the test, by the words for it."""
    found: dict[str, Measure] = {}
    written = each_opened(adventures)
    for number, one in enumerate(written, start=1):
        name = f"in {one.name}" + f" ({number})" * (f"in {one.name}" in found)
        found[name] = measured(rules, adventures=[one], sampling=sampling)
    if len(written) > 1:
        found["in all of them"] = measured(rules, adventures=written, sampling=sampling)
    for size in sorted({*CREW_SIZES, rules.strength.crew_size}):
        found[f"with a crew of {size}"] = measured(rules, crew_size=size, sampling=sampling)
    for mix in rules.mixes:
        if mix != rules.mix_named():
            found[f"with the mix {quoted(mix)}"] = measured(rules, mix, sampling=sampling)
    return found


def judgement(measure: Measure, kind: str | None = None) -> str:
    """In a sentence or two."""
    standings = measure.of_kind(kind) if kind else measure.standings
    kinds = listed(dict.fromkeys(one.kind for one in standings), "or")
    if not standings:
        return "This game has no factions or roles, so every player has the same options."
    if accused := accusations(standings):
        return f"{accused}."
    tolerance = units.number(100 * measure.rules.strength.tolerance)
    if needed := _needed_alike(measure, standings):
        return (
            f"A crew needs every {needed}, but none by over {tolerance} points more than another."
        )
    return f"No {kinds} makes over {tolerance} points of difference to the best crew's chance."


def accusations(standings: Sequence[Standing], *, figures: bool = True) -> str:
    """Such as "A is overpowered, and B and C are underpowered". Empty if all are fair."""
    clauses = []
    for verdict in ("overpowered", "underpowered", "undecided"):
        group = sorted(
            (one for one in standings if one.verdict == verdict), key=lambda s: -s.excess
        )
        names = [
            f"{one.name} ({100 * np.fmax(one.ban, one.insist):.1f} points)" if figures else one.name
            for one in group
        ]
        if names:
            clauses.append(
                f"{listed(names, most=3)} {'is' if len(names) == 1 else 'are'} {verdict}"
            )
    return "; ".join(clauses)


def _where(measures: dict[str, Measure]) -> str:
    alike: dict[str, list[str]] = {}
    for name, measure in measures.items():
        alike.setdefault(accusations(measure.standings, figures=False), []).append(name)
    return " ".join(
        f"{capitalised(listed(names, 'or', most=6))}, {accused or 'no option stands out'}."
        for accused, names in alike.items()
    )


def _grid(data: pd.DataFrame) -> Heatmap:
    across, down, effect = data.columns
    title = "Plus: what a crew would lose without it. Minus: what it loses by taking it"
    return Heatmap(data=data, title=title, x=across, y=down, value=effect, unit="points", centre=0)


def _heading(setting: str) -> str:
    return re.sub("^(in|with a|with the mix) ", "", setting)


def _table(measure: Measure) -> pd.DataFrame:
    table = pd.DataFrame(measure.standings, columns=list(Standing._fields))
    return table.assign(best=measure.best)[_COLUMNS].astype(dict.fromkeys(_UNITS, float))


def _needed_alike(measure: Measure, standings: Sequence[Standing]) -> str:
    """The kinds of option in which a large ban is not held against one."""
    tolerance = measure.rules.strength.tolerance
    kinds = (one.kind for one in standings if one.ban > max(tolerance, one.excess))
    return listed(dict.fromkeys(kinds))
