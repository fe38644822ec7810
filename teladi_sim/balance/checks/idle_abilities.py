"""Abilities that never apply."""

import re
from collections.abc import Collection, Iterator

import numpy as np

from teladi_sim.balance.checks.reach import finest_step, values_between
from teladi_sim.balance.findings import Finding
from teladi_sim.estimate.sampling import DEFAULT_SEED, stream
from teladi_sim.formulas.formula import identifier
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.game.ability import REPEAT_REPAIR, Ability
from teladi_sim.game.character import Build, modifiers
from teladi_sim.game.resources import CREDITS, MAX_RESOURCE
from teladi_sim.game.ruleset import Game
from teladi_sim.inputs.errors import InputError, quoted

_CASES = 200_000
_NEAR = range(-20, 21)


def idle_abilities(rules: Game, tags: Collection[str] | None) -> Iterator[Finding]:
    """`tags` are those of the designer's adventures, if any were given."""
    for owner, abilities in rules.every_ability.items():
        build = Build.of_owner(owner)
        for ability in abilities:
            if why := _why_idle(rules, build, ability, tags):
                whose = f"{build}'s ability" if any(build) else "The ability"
                yield Finding(
                    "ability-never-applies",
                    ability.name,
                    "medium",
                    0.0,
                    f"{whose} “{ability.name}” never applies: {why}.",
                    "Loosen it, or drop it.",
                )


def _why_idle(rules: Game, owner: Build, ability: Ability, tags: Collection[str] | None) -> str:
    if ability.grants:
        is_used = rules.stat_behind(ability) is not None
        return "" if is_used else f"nothing in this game gives it more {ability.grants[0][0]}"
    if ability.uses == 0:
        return "it has no uses"
    if tags is not None and ability.tag not in (None, REPEAT_REPAIR, *tags):
        return f"no event in these adventures has the tag {quoted(ability.tag)}"
    for name, price in ability.cost:
        held = rules.resources.get(name)
        if held and held.max is not None and held.max - price < held.min:
            return f"it costs {price:,} {name}, and nobody can ever have that much to spare"
    try:
        boost = ability.boost(_possible_scopes(rules, owner, ability))
    except InputError:  # in a state that play may never reach
        return ""
    if not boost.applies.any():
        return f"its condition, {quoted(ability.when and ability.when.text)}, is never met"
    changes = (boost.bonus != 0).any() or (boost.tries != 1).any()
    does_more = ability.dice or ability.reroll or ability.takes_over
    return "" if changes or does_more else "it adds no bonus and no second roll"


def _possible_scopes(rules: Game, owner: Build, ability: Ability) -> dict[str, Rational]:
    """Every combination of the values that it reads or, where those are too many, a sample."""
    cap, step = fraction(rules.creation.cap), finest_step(rules)
    others = [Build(role=name) for name in rules.roles if not owner.role] or [Build()]
    if not owner.faction and rules.factions:
        others = [Build(faction, other.role) for faction in rules.factions for other in others]
    builds = [Build(owner.faction or one.faction, owner.role or one.role) for one in others]
    starts = [modifiers(rules, build) for build in builds] if ability.reads else []
    lowest = {s: min([cap, *(start[s] for start in starts)]) for s in rules.stats}
    ranges = {identifier(stat): (low, cap) for stat, low in lowest.items()}
    ranges["stat"] = lowest[ability.stat] if ability.stat else min(lowest.values()), cap
    values = {name: values_between(*ends, step) for name, ends in ranges.items()}
    text = " ".join(one.text for one in (ability.when, ability.bonus, ability.tries) if one)
    named = [0, *(int(digits) for digits in re.findall(r"\d{1,15}", text))]
    marks = np.array([sign * n + off for n in named for sign in (1, -1) for off in _NEAR])
    values[CREDITS] = Rational.of(np.union1d(marks.clip(min=0), 10 ** np.arange(10)))
    for name, held in rules.resources.items():
        highest = MAX_RESOURCE if held.max is None else held.max
        levels = np.append(marks, [held.min, held.start, highest]).clip(held.min, highest)
        values[identifier(name)] = Rational.of(np.unique(levels))
    read = sorted(ability.reads)
    sizes = [len(values[name]) for name in read]
    if np.prod(sizes, dtype=float) <= _CASES:
        picks = np.indices(sizes, sparse=True)
    else:
        # Conditions on many values are most often met at their ends, so those are drawn most.
        draws = stream(DEFAULT_SEED, "abilities").uniform(-0.5, 1.5, (len(read), _CASES))
        picks = tuple(
            (n * draw).astype(int).clip(0, n - 1) for n, draw in zip(sizes, draws, strict=True)
        )
    return {name: values[name][pick] for name, pick in zip(read, picks, strict=True)}
