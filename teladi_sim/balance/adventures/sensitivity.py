"""Which event's difficulty matters most?"""

from typing import Unpack

import numpy as np
import pandas as pd

from teladi_sim.adventure.counting import Played, enumerated
from teladi_sim.adventure.load import AnyAdventure, prepared
from teladi_sim.adventure.model import Adventure
from teladi_sim.adventure.policies import PolicyName, policy_named
from teladi_sim.balance.adventures import comparing, estimates
from teladi_sim.balance.adventures.shifts import one_at_a_time
from teladi_sim.estimate.intervals import chance_columns
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.difficulties import MAX_DIFFICULTY
from teladi_sim.game.loading import Rules
from teladi_sim.inputs.errors import InputError, at
from teladi_sim.inputs.numbers import PLACES, Number, as_decimal
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result, best_known

_MOST_CHARTED = 15
_MOST_SIMULATED = 20  # events. With more, an exact answer is enough unless trials are asked for


def sensitivity(
    adventure: AnyAdventure,
    *,
    step: Number = 1,
    policy: PolicyName = "best",
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The chance to win with each `event` made `step` easier, and `step` harder.

    The first row is the adventure as it stands. Then come the events, the most telling first.
    """
    policy = policy_named(policy)
    adventure, planner = prepared(adventure, rules)
    with at("step"):
        size = as_decimal(step, 10**-PLACES, MAX_DIFFICULTY)
    written, events = planner.plan(adventure), list(difficulties_of(adventure))
    shifts = {"easier": -size, "harder": size}
    moved = [adventure.with_shifts(dict.fromkeys(events, by)) for by in shifts.values()]
    asked, answers = Sampling.of(sampling, int(len(events) <= _MOST_SIMULATED)), []
    plans = [written, *map(planner.plan, moved)]
    if not asked.trials and (shifted := one_at_a_time(plans, events, policy, asked.progress)):
        means, may_be_unfinished = shifted
        won = means.pop("won").clip(0, 1)
        table = pd.DataFrame(chance_columns(won, None, 0) | means)
        if may_be_unfinished and (ledger := enumerated(written, policy).ledger):
            answers = [Played(ledger, None)]  # to say how often
    else:
        versions = (adventure.with_shifts({one: by}) for one in events for by in shifts.values())
        answers = comparing.compared([written, *map(planner.plan, versions)], sampling, policy)
        table = comparing.win_table(written, answers)
    difficulties = dict(zip(shifts, (one.difficulties for one in moved), strict=True))
    keys = [(event, change, difficulties[change][event]) for event in events for change in shifts]
    table = _most_telling_first(
        pd.DataFrame(
            [("every event", "as written", np.nan), *keys],
            columns=["event", "change", "difficulty"],
        ).join(comparing.against_first(table))
    )
    chart = Bars(
        data=table.loc[1 : 2 * _MOST_CHARTED, ["event", "change", "difference"]],
        title=f"The change in the chance to win, when a difficulty moves by {units.number(size)}",
        label="event",
        series="change",
        value="difference",
        unit="points",
    )
    about = About(
        headline=comparing.with_warning(_headline(adventure.name, table), written, answers),
        notes=comparing.notes(written, policy, table, *answers),
        assumed=estimates.assumed(planner.rules, written),
        units=comparing.UNITS,
        charts=(chart,),
    )
    return Result.of(comparing.fitted(table, planner.rules, written, "profit"), about)


def difficulties_of(adventure: Adventure) -> dict[str, float | str]:
    if not adventure.difficulties:
        raise InputError(f"{adventure.origin}: no event has a difficulty")
    return adventure.difficulties


def _most_telling_first(table: pd.DataFrame) -> pd.DataFrame:
    moved = table[1:]
    swing = moved["difference"].abs().groupby(moved["event"]).transform("sum")
    order = swing.round(10).sort_values(ascending=False, kind="stable").index
    return table.loc[[0, *order]].reset_index(drop=True)


def _headline(name: str, table: pd.DataFrame) -> str:
    written, easier, harder = map(units.chance, best_known(table)[:3])
    luck = comparing.luck(table)
    if table["difference"].abs().max() <= luck:
        moves = "measurably moves" if luck else "moves"
        return f"{name}: no one difficulty {moves} the chance to win, which is {written}."
    low, high = map(units.written, table["difficulty"][1:3])
    swings = table["difference"][1:].abs().to_numpy().reshape(-1, 2).sum(axis=1).round(10)
    is_alone = len(swings) == 1 or swings[0] - swings[1] > 2 * luck
    most = "matters most" if is_alone else f"matters {'about ' * bool(luck)}as much as any"
    return (
        f"{name}: {table['event'][1]} {most}. The chance to win, {written} as it stands, "
        f"is {easier} with its difficulty at {low} and {harder} at {high}."
    )
