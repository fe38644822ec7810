"""A ruleset's mix, as the demands of the generated adventure."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from teladi_sim.balance.strength.search.check_demand import CheckDemand
from teladi_sim.balance.strength.search.demands import Demand, Difficulties
from teladi_sim.balance.strength.search.roster import Roster
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import identifier
from teladi_sim.game.ability import REPEAT_REPAIR, Ability
from teladi_sim.game.check import Check
from teladi_sim.game.goals import Mix
from teladi_sim.game.resources import CREDITS
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.names import pick
from teladi_sim.inputs.tables import join_key
from teladi_sim.registry import extension

TAGGED = 0.25
"""The share of checks with a tag that an ability names, unless the mix says."""
OF_ANOTHER_KIND = 0.1
"""The same for each further kind of check."""

_MOST_DIFFICULTIES = 100
_MOST_DIFFICULTIES_TO_DECIDE_AT = 25  # with decisions, each one is solved apart
_MOST_FOR_EACH_MEMBER = 9  # and with resources of their own, for each member too


def demands_of_mix(rules: Game, name: str, seats: int) -> list[Demand]:
    """Their weights add up to 1."""
    mix = rules.mixes[name]
    with at(f"{rules.origin}: {join_key(('mixes', name))}"):
        mix = _respelled(rules, mix)
    roster = Roster(rules, {stat: mix.check_weight(stat) for stat in rules.stats})
    demands = [one for stat in roster.stats for one in _checks(roster, mix, stat)]
    if extra := extension(rules, "mix"):
        demands += extra.demands_of_mix(roster, mix, seats, difficulties(rules, mix))
    if not (total := sum(demand.weight for demand in demands)):
        raise InputError(f"{rules.origin}: mixes: in {quoted(name)}, every event has a weight of 0")
    return [replace(demand, weight=demand.weight / total) for demand in demands if demand.weight]


def has_state(rules: Game) -> bool:
    """Whether anything but harm carries from one event to the next."""
    return bool(effects(rules)) or rules.has_decisions


def effects(rules: Game) -> set[str]:
    """The resources that some outcome changes."""
    outcomes = (outcome for check in rules.every_check.values() for outcome in check.outcomes)
    return {name for outcome in outcomes for name, _ in outcome.effect}


def difficulties(rules: Game, mix: Mix, check: str | None = None) -> Difficulties:
    values, chances = rules.mix_difficulties(mix, check)
    most = _MOST_DIFFICULTIES
    if has_state(rules):
        is_personal = any(resource.each for resource in rules.resources.values())
        most = _MOST_FOR_EACH_MEMBER if is_personal else _MOST_DIFFICULTIES_TO_DECIDE_AT
    return Difficulties(tuple(values.tolist()), tuple(chances.tolist())).thinned(most)


def _respelled(rules: Game, mix: Mix) -> Mix:
    with at("tags"):
        tags = {pick(tag, rules.ability_tags, "ability's tag"): n for tag, n in mix.tags.items()}
    with at("other_checks"):
        kinds = {pick(name, rules.checks, "check"): n for name, n in mix.other_checks.items()}
    return mix.model_copy(update={"tags": tags, "other_checks": kinds})


def _checks(roster: Roster, mix: Mix, stat: str) -> Iterator[Demand]:
    rules = roster.rules
    checks = sorted(
        rules.checks, key=lambda name: [f.text for f in rules.check_named(name).formulas]
    )
    kinds = _shares(checks, mix.other_checks, OF_ANOTHER_KIND, most=0.5)
    owned = (one for abilities in roster.abilities for one in abilities)
    named = dict.fromkeys(one.tag for one in owned if one.tag and one.stat in (None, stat))
    given = {REPEAT_REPAIR: mix.repeat_repairs} | mix.tags
    tags = _shares(named, given, TAGGED, most=1)
    usual = 1 - sum(kinds.values())
    ways = [
        (None, (), usual * (1 - sum(tags.values()))),
        *((None, (tag,), usual * share) for tag, share in tags.items()),
        *((kind, (), share) for kind, share in kinds.items()),
    ]
    for kind, tagged, share in ways:
        yield CheckDemand(
            roster=roster,
            stat=stat,
            weight=mix.check_weight(stat) * round(share, 12),
            worths=worths(rules.check_named(kind), mix.partial_worth),
            among=difficulties(rules, mix, kind),
            check_name=kind,
            tags=tagged,
            personal=mix.personal,
        )


def _shares(
    names: Iterable[str], given: Mapping[str, float], usual: float, *, most: float
) -> dict[str, float]:
    """No check is two things at once, so shares that come to too much are scaled down."""
    known = {name: given.get(name) for name in names}
    taken, left_out = sum(filter(None, known.values())), [*known.values()].count(None)
    each = min(usual, max(most - taken, 0) / max(left_out, 1))
    return {name: each if n is None else n / max(taken, 1) for name, n in known.items()}


def worths(check: Check, partial: float | None = None) -> Array:
    """On a scale where a plain success is 1, and something is less, whatever the game counts in."""
    scale = check.worths
    if scale.min() >= 1 or scale.max() <= 0:
        scale = scale - scale.min()
    scale = (scale / (min(scale[scale >= 1], default=scale.max()) or 1)).round(3)
    is_partial = [outcome.counts_as == "partial" for outcome in check.outcomes]
    return scale if partial is None else np.where(is_partial, partial, scale)


def unmeasured(rules: Game) -> Iterator[tuple[tuple[str | None, ...], Ability, str]]:
    """Abilities that turn on a resource which only a written adventure can bring.

    Each comes after its owner, as in `Game.every_ability`, and before that resource.
    """
    costs = [pair for ability in rules.all_abilities for pair in ability.cost]
    gained = effects(rules) | {name for name, price in costs if price < 0}
    spare = {name: one.start - one.min for name, one in rules.resources.items()}
    spent = {name for name, price in costs if price <= spare.get(name, price)}
    for owner, abilities in rules.every_ability.items():
        for ability, name in product(abilities, (*rules.resources, CREDITS)):
            is_too_dear = dict(ability.cost).get(name, 0) > spare.get(name, math.inf)
            is_still = identifier(name) in ability.reads and name not in spent
            if (is_too_dear or is_still) and name not in gained:
                yield owner, ability, name
