"""What are the odds for every build, in every stat, at every difficulty?"""

from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.checks.estimates import estimate_checks
from teladi_sim.balance.checks.situation import Names, Tries, tags_named
from teladi_sim.balance.checks.who import CHARACTER_KEYS
from teladi_sim.balance.checks.wording import stat_name
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.attempt import Attempt, attempt
from teladi_sim.game.character import (
    Character,
    all_builds,
    all_in,
    speciality,
    spread_evenly,
    with_experience,
)
from teladi_sim.game.check import SUCCESS, Check
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.results import units
from teladi_sim.results.charts import Heatmap
from teladi_sim.results.result import CHANCE_ESTIMATE, About, Result, best_known

MAX_ROWS = 30_000_000
ALLOCATIONS = ("specialist", "generalist")


def sweep(
    *,
    check: str | None = None,
    tag: Names = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """Every check's odds, by `faction`, `role`, `allocation`, `stat`, `difficulty` and `outcome`.

    A specialist spends everything on the role's stat (without roles, on the one that is checked),
    and a generalist spreads it evenly. `value` is the final stat, and free abilities apply. Each
    row rests on `trials` rolls; checks that are the very same share them.
    """
    rules = game_rules(rules)
    run = Sampling.of(sampling)
    made, difficulties = rules.check_named(check), rules.difficulties(check)
    axes: dict[str, Any] = {
        "faction": list(rules.factions),
        "role": list(rules.roles),
        "allocation": list(ALLOCATIONS),
        "stat": rules.stats,
        "difficulty": difficulties.as_float() if made.takes_difficulty else [],
        "outcome": list(made.names),
    }
    shape = tuple(len(labels) or 1 for labels in axes.values())
    if (rows := int(np.prod(shape))) > MAX_ROWS:
        raise InputError(
            f"the sweep would have {rows:,} rows, and the limit is {MAX_ROWS:,}. "
            "Narrow check.difficulties, or remove some factions or roles"
        )
    tags, supplies = tags_named(rules, tag), [rules.supplies_at_start]
    cases: dict[Attempt, int] = {}
    case_of, values = [], []
    for who, stat in _rollers(rules):
        case_of.append(cases.setdefault(attempt(made, [who], 0, stat, tags, supplies), len(cases)))
        values.append(float(who.stats[stat]))
    by_case = estimate_checks([Tries(case) for case in cases], difficulties, run)
    estimates = {
        name: column.reshape(len(cases), -1)[case_of].ravel() for name, column in by_case.items()
    }
    keys = {
        name: _key_column(labels, shape, axis)
        for axis, (name, labels) in enumerate(axes.items())
        if len(labels)
    }
    table = pd.DataFrame(keys | estimates, copy=False)
    table.insert(list(keys).index("stat") + 1, "value", np.repeat(values, shape[-2] * shape[-1]))
    success = made.graded(best_known(estimates).reshape(shape)[:, :, 0])[..., SUCCESS]
    return Result.of(table, _about(rules, made, success.mean(axis=-1), len(cases), run.trials))


def _rollers(rules: Game) -> Iterator[tuple[Character, str]]:
    """For each faction, role, allocation and stat."""
    own, even = {role: speciality(rules, role) for role in rules.roles}, spread_evenly(rules)
    for build in all_builds(rules):
        chosen = [own[build.role] if build.role else stat for stat in rules.stats]
        experts = {stat: with_experience(rules, build, all_in(rules, stat)) for stat in set(chosen)}
        yield from zip(map(experts.__getitem__, chosen), rules.stats, strict=True)
        generalist = with_experience(rules, build, even)
        yield from ((generalist, stat) for stat in rules.stats)


def _key_column(labels: Any, shape: tuple[int, ...], axis: int) -> object:
    codes = np.broadcast_to(np.indices(shape, np.int16, sparse=True)[axis], shape).ravel()
    if isinstance(labels, list):
        return pd.Categorical.from_codes(codes, dtype=pd.CategoricalDtype(labels), validate=False)
    return np.asarray(labels)[codes]


def _about(rules: Game, check: Check, specialists: Array, cases: int, trials: int) -> About:
    """`specialists` is their chance of success by faction, role and stat."""
    own_stat = [rules.stats.index(speciality(rules, role)) for role in rules.roles]
    success = specialists[:, np.arange(len(own_stat)), own_stat] if own_stat else specialists[:, 0]
    side = "faction" if rules.factions else "allocation"
    top = "role" if rules.roles else "stat"
    index = pd.MultiIndex.from_product(
        [[*rules.factions] or ["specialist"], [*rules.roles] or [*map(stat_name, rules.stats)]],
        names=[side, top],
    )
    names = [" ".join(pair) if rules.factions else pair[1] for pair in index.tolist()]
    best, worst = names[success.argmax()], names[success.argmin()]
    low, high = units.chance(success.min()), units.chance(success.max())
    how_often = low if low == high else f"between {low} ({worst}) and {high} ({best})"
    averaged = "Averaged over all difficulties, a" if check.takes_difficulty else "A"
    rolled = f"The rows come from {units.counted(cases, 'different check')}, each rolled"
    return About(
        headline=f"{averaged} specialist succeeds in their own stat {how_often} of the time.",
        notes=(f"{rolled} {trials:,} times.",) if trials else (),
        assumed=rules.assumed_among(*check.keys, check.range_key, *CHARACTER_KEYS),
        units=CHANCE_ESTIMATE,
        charts=(
            Heatmap(
                data=pd.Series(success.ravel(), index, name="success").reset_index(),
                title="A specialist's chance in their own stat"
                + (", averaged over difficulties" if check.takes_difficulty else ""),
                x=top,
                y=side,
                value="success",
            ),
        ),
    )
