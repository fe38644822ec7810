"""Who makes a check, and with what: a crew's abilities, brought to bear on one roll."""

from collections.abc import Collection, Sequence, Set
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.formulas.formula import Scope, identifier
from teladi_sim.game.ability import Ability
from teladi_sim.game.character import Character
from teladi_sim.game.check import Check


class Aid(NamedTuple):
    """One member's copy of an ability."""

    owner: int
    ability: Ability

    def helps(self, roller: int) -> bool:
        return self.ability.helps in ("crew", "self" if roller == self.owner else "others")


class Attempt(NamedTuple):
    """A check as one member makes it, once every ability has had its say."""

    check: Check
    value: Fraction
    tries: int = 1

    def chances(self, difficulty: Any = 0) -> Array:
        """By outcome, along a new last axis."""
        if isinstance(difficulty, Fraction | int | float):
            if not (slot := _slot(self, difficulty)):
                slot.append(self._fixed_chances(difficulty))
            return slot[0]
        return self.check.chances(self.value, difficulty, self.tries)

    def prepare(self, difficulties: Set[Fraction]) -> None:
        """Work out `chances` for all of these at once, which takes little longer than for one."""
        if new := [one for one in difficulties if not _slot(self, one)]:
            for difficulty, chances in zip(new, self._fixed_chances(new), strict=True):
                _slot(self, difficulty).append(chances)

    def _fixed_chances(self, difficulty: Any) -> Array:
        chances = self.check.chances(self.value, difficulty, self.tries)
        chances.flags.writeable = False
        return chances


@lru_cache(maxsize=1 << 14)
def _slot(made: Attempt, difficulty: Fraction | float) -> list[Array]:
    """Empty until the chances are put in it. Unlike a cached result, many can be filled at once."""
    return []


def aids(crew: Sequence[Character], stat: str, tags: Collection[str] = ()) -> list[Aid]:
    """The abilities that can bear on such a check, free or not, in the order that they count."""
    return [
        Aid(owner, ability)
        for owner, member in enumerate(crew)
        for ability in member.abilities
        if ability.suits(stat, tags)
    ]


def owners_scope(owner: Character, stat: str, supplies: Scope) -> dict[str, Any]:
    """What an ability's formulas read. `supplies` has the owner's resources and `credits`."""
    stats = {identifier(name): value for name, value in owner.stats.items()}
    return {**stats, **supplies, "stat": owner.stats[stat]}


def attempt(
    check: Check,
    crew: Sequence[Character],
    roller: int,
    stat: str,
    tags: Collection[str],
    supplies: Sequence[Scope],
    spent: Sequence[Aid] = (),
) -> Attempt:
    """With every free ability that applies, and those `spent`. `supplies` is by member."""
    free = (aid for aid in aids(crew, stat, tags) if not aid.ability.is_decision)
    value, tries, dice = crew[roller].stats[stat], [1], []
    for owner, ability in (aid for aid in (*spent, *free) if aid.helps(roller)):
        boost = ability.boost(owners_scope(crew[owner], stat, supplies[owner]))
        if boost.applies:
            value += boost.bonus.item()
            tries.append(int(boost.tries.item()))
            dice += [check.with_dice(ability.dice)] if ability.dice else []
    best, worst = max(tries), min(tries)
    kept = best if worst > 0 else worst if best == 1 else 1  # the two kinds cancel
    return Attempt(next((other for other in dice if other is not check), check), value, kept)


def stand_ins(crew: Sequence[Character], stat: str, tags: Collection[str] = ()) -> list[int]:
    """The members who may make a check that falls on somebody else."""
    return list(dict.fromkeys(a.owner for a in aids(crew, stat, tags) if a.ability.takes_over))


def merits(check: Check) -> Array:
    """What makes one roller better than another, by merit and outcome, the weightiest first.

    They are the chance of an outcome worth 1 or more, of one worth anything, and the mean worth.
    """
    if check.rises:  # whatever a partial is said to be worth, it lies between the other two
        return np.tri(len(check.outcomes))
    return np.array([check.worths >= 1, check.worths > 0, check.worths])


def best_roller(check: Check, candidates: Array) -> Array:
    """The first along the first axis who has the best chances, which are along the last."""
    scores = np.einsum("mo,...o->m...", merits(check), candidates).round(CHANCE_PLACES)
    return np.lexsort(-scores[::-1], axis=0)[0]


def worth_rerolling(check: Check, second: Array) -> Array:
    """The outcomes that are worth less than a second roll with these chances is, on average."""
    return check.worths < (second @ check.worths)[..., None].round(CHANCE_PLACES)


def with_reroll(check: Check, first: Array, second: Array) -> Array:
    """The chances when a second roll is taken wherever that raises the mean worth."""
    again = worth_rerolling(check, second)
    return first * ~again + (first * again).sum(axis=-1, keepdims=True) * second
