"""What is each ability worth, in stat points?"""

from collections.abc import Iterator
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from teladi_sim.balance.checks.wording import extremes
from teladi_sim.balance.strength.measure import Measure, generated_like, measured
from teladi_sim.balance.strength.search.score import ANY_CREW, Wish
from teladi_sim.balance.strength.search.search import PLACES, Search, Trial
from teladi_sim.dice.rolls import Array
from teladi_sim.estimate.sampling import Sampling, SamplingOptions
from teladi_sim.game.ability import Ability
from teladi_sim.game.loading import Rules, game_rules
from teladi_sim.game.ruleset import MAX_EXPERIENCE, Game
from teladi_sim.inputs.errors import InputError
from teladi_sim.inputs.numbers import Number
from teladi_sim.results import units
from teladi_sim.results.charts import Bars
from teladi_sim.results.result import About, Result


class _Owned(NamedTuple):
    kind: str | None
    """`role` or `faction`. None if everybody has it."""
    owner: str
    ability: Ability | None


def abilities(
    *,
    mix: str | None = None,
    crew_size: Number | None = None,
    rules: Rules = None,
    **sampling: Unpack[SamplingOptions],
) -> Result:
    """The `strength_lost` by the best crew that has an ability, if it must be made without it.

    `stat_points` is that loss for each owner in the crew, over what a point of experience is worth.
    `least` and `most` are the same under the other mixes.
    """
    rules = game_rules(rules)
    if not rules.every_ability:
        raise InputError(f"{rules.origin}: abilities: this game has none")
    owned = list(_every_one(rules))
    measure = measured(rules, mix, crew_size, sampling=sampling)
    by_mix = {
        name: _worth(measured(rules, name, crew_size, sampling=sampling), owned, sampling)
        for name in rules.mixes
    }
    lost, points = by_mix[measure.mix]
    every_mix = np.array([points for _, points in by_mix.values()])
    owners = {
        kind: [one.owner if one.kind == kind else None for one in owned]
        for kind in ("role", "faction")
        if any(one.kind == kind for one in owned)
    }
    names = [one.ability.name if one.ability else "(none)" for one in owned]
    labels = [f"{one.owner}: {name}" for one, name in zip(owned, names, strict=True)]
    table = pd.DataFrame(
        {
            **owners,
            "ability": names,
            "strength_lost": lost,
            "stat_points": points,
            "least": every_mix.min(axis=0),
            "most": every_mix.max(axis=0),
            "whose": labels,
        }
    ).sort_values(["stat_points", "strength_lost"], ascending=False, ignore_index=True)
    has_rate = not np.isnan(points).any()
    worth = points if has_rate else 100 * lost
    best, worst = extremes(labels, worth, lambda level: units.number(level, 1))
    unit = "stat points" if has_rate else "points of win chance"
    about = About(
        headline=f"In {unit}, abilities are worth "
        + (f"from {best} to {worst}." if best != worst else f"{best}."),
        notes=(
            "A stat point is what one more point of experience adds for one member.",
            *measure.notes,
        ),
        assumed=measure.assumed,
        units={"strength_lost": "points"},
        charts=(
            Bars(
                data=table,
                title="Each ability's worth"
                + ". The line spans its worth under the other mixes" * (len(by_mix) > 1),
                label="whose",
                value="stat_points" if has_rate else "strength_lost",
                interval=("least", "most") if has_rate and len(by_mix) > 1 else None,
                unit="number" if has_rate else "points",
            ),
        ),
    )
    return Result.of(table.drop(columns="whose"), about)


def _every_one(rules: Game) -> Iterator[_Owned]:
    """A role with no ability has a row too."""
    for role in rules.roles:
        yield from (
            _Owned("role", role, a) for a in rules.every_ability.get(("roles", role), [None])
        )
    for name in rules.factions:
        yield from (
            _Owned("faction", name, a) for a in rules.every_ability.get(("factions", name), ())
        )
    yield from (_Owned(None, "Everybody", a) for a in rules.every_ability.get(("abilities",), ()))


def _worth(measure: Measure, owned: list[_Owned], options: SamplingOptions) -> tuple[Array, Array]:
    """By ability: the strength lost, and the same in stat points."""
    trial, roster, sampling = measure.generated, measure.roster, Sampling.of(options)
    lost, copies = np.zeros(len(owned)), np.ones(len(owned))
    for place, (kind, owner, ability) in enumerate(owned):
        if ability:
            builds = roster.having(kind, owner) if kind else frozenset(range(len(roster.builds)))
            wish = Wish(wanted=builds)
            crew = measure.search.best(wish)
            without = _best(trial.for_roster(roster.without(ability, builds)), wish, sampling)
            lost[place] = round(measure.search.played[crew] - without, PLACES - 1)
            copies[place] = sum(member.build in builds for member in crew)
    point = _point(measure, sampling)
    return lost, (lost / copies / point).round(2) if point > 0 else np.full(lost.size, np.nan)


def _point(measure: Measure, sampling: Sampling) -> float:
    """From the crew's last point of experience, which the cap bends less than it does the next."""
    creation = measure.rules.creation
    amount = max(creation.step or 1, 1)
    amount *= -1 if creation.experience >= amount else 1
    changes = {"creation.experience": min(round(creation.experience + amount, 3), MAX_EXPERIENCE)}
    other = _best(generated_like(measure, measure.rules.changed(changes)), ANY_CREW, sampling)
    return round((other - measure.best) / amount / measure.trial.seats, PLACES - 2)


def _best(trial: Trial, wish: Wish, sampling: Sampling) -> float:
    search = Search(trial)
    search.fulfil([wish], sampling)
    return search.chance(wish)
