"""Who makes an event's check, with which abilities and at what odds, in each situation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from typing import Any, Literal

import numpy as np

from teladi_sim.adventure.effects import Effects
from teladi_sim.adventure.parts import Odds, Rolled
from teladi_sim.adventure.setting import Setting
from teladi_sim.adventure.situations import Situation, Situations
from teladi_sim.adventure.states import Column
from teladi_sim.dice.faces import shown
from teladi_sim.dice.rolls import Array
from teladi_sim.formulas.formula import Formula, Pool, Scope
from teladi_sim.formulas.rational import Rational
from teladi_sim.game.ability import REPEAT_REPAIR
from teladi_sim.game.attempt import (
    Aid,
    Attempt,
    aids,
    attempt,
    best_roller,
    owners_scope,
    stand_ins,
)
from teladi_sim.game.check import Check, Fall
from teladi_sim.game.rolls import Falls, Handful, every_fall, handfuls, pools
from teladi_sim.inputs.errors import InputError
from teladi_sim.results.units import number

SEAT = Column("during", "seat")
"""The member on whom a check has fallen."""

_FEWEST_TOGETHER = 3  # difficulties, or it is as quick to take each alone


@dataclass(frozen=True, eq=False)
class Try:
    """One member's roll, once everything about it is settled but the dice."""

    roller: int
    name: str
    stat: str
    made: Attempt
    difficulty: Fraction
    readers: Sequence[Formula]
    """The amounts that read its dice. With any, each way that those can fall is a result."""

    @cached_property
    def falls(self) -> list[Fall]:
        check, value, tries = self.made
        return check.falls(value, self.difficulty, tries, self.readers)

    @cached_property
    def outcome_of(self) -> Array:
        """By result."""
        if not self.readers:
            return np.arange(len(self.made.check.outcomes))
        return np.array([fall.outcome for fall in self.falls])

    @property
    def is_exact(self) -> bool:
        return is_exact(self.made, self.difficulty)

    @cached_property
    def odds(self) -> Odds:
        if self.readers:
            chances = np.array([fall.chance for fall in self.falls])
        else:
            chances = self.made.chances(self.difficulty)
        return Odds(chances, (self.name,), self._roll, self.is_exact)

    def known(self, result: Array) -> Scope:
        """The check's own names, for rows with these results."""
        scope, handful, falls = self._dice
        return scope | pools(handful, [results.take(result) for results in falls.results])

    @cached_property
    def _dice(self) -> tuple[dict[str, Any], Handful, Falls]:
        check = self.made.check
        scope = check.scope(self.made.value, self.difficulty)
        ((handful, _),) = handfuls(check.rolls, [*check.formulas, *self.readers], scope, 1)
        return scope, handful, every_fall(handful)

    def _roll(self, rng: np.random.Generator) -> Rolled:
        check, value, tries = self.made
        outcome, faces, scope = check.rolled(value, self.difficulty, tries, rng, self.readers)
        story = self._told(faces, scope, check.names[outcome])
        if self.readers:
            listed = np.array([_noted(check, fall.scope) for fall in self.falls])
            apart = abs(listed - _noted(check, scope)).sum(axis=1)
            outcome = int(np.where(self.outcome_of == outcome, apart, np.inf).argmin())
        return Rolled(outcome, shown(faces), story)

    def _told(self, faces: list[int], scope: Scope, outcome: str) -> str:
        check, value, tries = self.made
        kept = f"the {'best' if tries > 0 else 'worst'} of {abs(tries)}"
        stat = f"{self.stat} {number(float(value))}"
        roll = f"{shown(faces) or 'no dice'} with {stat}" + f", keeping {kept}" * (abs(tries) > 1)
        if check.rises:
            dice = Rational.of(scope[check.rolls[0].name].total).item()
            roll = f"{number(float(dice))}{f' ({kept})' * (abs(tries) > 1)} + {stat}"
            roll += f" = {number(float(dice + value))}"
        against = f", against {number(float(self.difficulty))}" * check.takes_difficulty
        return f"{self.name} rolls {roll}{against}: {outcome}."


def _noted(check: Check, scope: Scope) -> list[float]:
    """All that formulas can see of the dice."""
    seen: list[Pool] = [scope[roll.name] for roll in check.rolls]
    parts = [(p.total, p.highest, p.lowest, *(count for _, count in p.dice)) for p in seen]
    return [float(Rational.of(x).item()) for some in parts for x in some if x is not None]


@dataclass(eq=False)
class Attempts:
    setting: Setting
    check: Check
    difficulty: Formula | float
    stats: Sequence[str]
    tags: Sequence[str]
    seats: Sequence[int]
    """The members on whom it may fall."""
    rolled_by: Literal["best", "random", "everyone"]
    repair: Column | None
    """Whether this repair has been made before."""
    effects: Effects
    _tries: dict[Any, Try | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._made = self.setting.attempts.setdefault(self.check, {})
        crew, tags = self.setting.characters, self._tags(repeated=bool(self.repair))
        self.aids = [
            (stat, aid)
            for stat in self.stats
            for aid in aids(crew, stat, tags)
            if any(map(aid.helps, self._rollers(self.seats, stat, tags)))
        ]
        """Every ability that may come into it, with the stat that it suits."""
        amounts = [change.amount for _, change in self.effects.varying]
        self.readers = [
            reader
            for amount in amounts
            for reader in (amount.formula, *(hole for roll in amount.rolls for hole in roll.holes))
            if reader.names & {*self.check.readable}
        ]
        marks = [*filter(None, [self.repair]), *[SEAT] * (self.rolled_by == "random")]
        every = None if self.readers else self._every_attempt
        self.situations = Situations(self.setting, self.difficulty, self.aids, every, marks)

    @property
    def dice_vary(self) -> bool:
        """Whether another situation may mean other dice to count."""
        replaced = any(aid.ability.dice for _, aid in self.aids)
        return replaced or bool(self.readers) or not self.check.fixed_handful

    @property
    def outcomes_touch(self) -> list[Column] | None:
        touches = self.effects.touches
        return [*touches, self.repair] if self.repair and touches is not None else touches

    def limited(self, *, reroll: bool) -> list[Aid]:
        """The abilities that might be spent, by owner and then as listed."""
        found = {aid for _, aid in self.aids if aid.ability.is_decision}
        return [
            aid
            for owner, member in enumerate(self.setting.characters if found else ())
            for ability in dict.fromkeys(member.abilities)
            if ability.reroll == reroll and (aid := Aid(owner, ability)) in found
        ]

    def prepare(self, situations: Sequence[Situation], seat: int | None) -> None:
        """Where only the difficulty differs, work out the new situations' odds together."""
        new = [one for one in situations if (one, seat, None) not in self._tries]
        if len(new) < _FEWEST_TOGETHER or self.dice_vary or self.situations.bear_on_aids:
            return
        if len(difficulties := {one.difficulty for one in new}) >= _FEWEST_TOGETHER:
            with suppress(InputError):  # one at a time, they may be within the limits
                for made in set(self._every_attempt(new[0])):
                    made.prepare(difficulties)

    def first(self, situation: Situation, seat: int | None, spent: Aid | None) -> Try | None:
        """The roll with this ability spent, or None if it helps nobody who may roll.

        `seat` is whose turn it is, where everyone rolls.
        """
        if (key := (situation, seat, spent)) not in self._tries:
            self._tries[key] = self._best(situation, seat, spent)
        return self._tries[key]

    def again(self, situation: Situation, first: Try, spent: Aid | None, aid: Aid) -> Try | None:
        """The same member's second roll, or None if this ability gives them none."""
        if (key := (first, aid)) not in self._tries:
            self._tries[key] = None
            if self._applies(situation, aid, first.roller, first.stat):
                both = [aid, *filter(None, [spent])]
                self._tries[key] = self._try(situation, first.roller, first.stat, both)
        return self._tries[key]

    def _every_attempt(self, situation: Situation) -> Iterator[Attempt]:
        again, before = ([None, *self.limited(reroll=reroll)] for reroll in (True, False))
        for stat, spent in product(self.stats, product(again, before)):
            for roller in self._rollers(self.seats, stat, self._tags_in(situation)):
                if all(self._applies(situation, aid, roller, stat) for aid in spent if aid):
                    yield self._try(situation, roller, stat, list(filter(None, spent))).made

    def _tags(self, *, repeated: bool) -> list[str]:
        return [*self.tags, *[REPEAT_REPAIR] * repeated]

    def _tags_in(self, situation: Situation) -> list[str]:
        return self._tags(repeated=bool(self.repair and situation.marks[0]))

    def _rollers(self, seats: Sequence[int], stat: str, tags: Sequence[str]) -> Sequence[int]:
        """Of equals, the first rolls: those on whom it falls come before any who may step in."""
        if self.rolled_by == "everyone":
            return seats
        return list(
            dict.fromkeys([*sorted(seats), *stand_ins(self.setting.characters, stat, tags)])
        )

    def _applies(self, situation: Situation, aid: Aid, roller: int, stat: str) -> bool:
        owner, ability = aid
        if not (aid.helps(roller) and ability.suits(stat, self._tags_in(situation))):
            return False
        scope = owners_scope(self.setting.characters[owner], stat, situation.supplies[owner])
        return not ability.when or bool(ability.boost(scope).applies)

    def _best(self, situation: Situation, seat: int | None, spent: Aid | None) -> Try | None:
        if self.rolled_by == "random":
            seat = self.seats[situation.marks[-1]]
        seats, tags = self.seats if seat is None else [seat], self._tags_in(situation)
        may_roll = {stat: self._rollers(seats, stat, tags) for stat in self.stats}
        tries = [
            self._try(situation, roller, stat, [spent] if spent else [])
            for roller in dict.fromkeys(one for some in may_roll.values() for one in some)
            for stat in self.stats
            if roller in may_roll[stat]
            and (not spent or self._applies(situation, spent, roller, stat))
        ]
        if len(tries) > 1:
            made = tuple(one.made for one in tries)
            tries = [tries[_best_of(self.check, made, situation.difficulty)]]
        return tries[0] if tries else None

    def _try(self, situation: Situation, roller: int, stat: str, spent: Sequence[Aid]) -> Try:
        crew, tags = self.setting.characters, self._tags_in(situation)
        key = (situation if self.situations.bear_on_aids else None, roller, stat, *tags, *spent)
        if key not in self._made:
            self._made[key] = attempt(
                self.check, crew, roller, stat, tags, situation.supplies, spent
            )
        name = self.setting.crew[roller].name
        return Try(roller, name, stat, self._made[key], situation.difficulty, self.readers)


@lru_cache(maxsize=1 << 14)
def _best_of(check: Check, attempts: tuple[Attempt, ...], difficulty: Fraction) -> int:
    return int(best_roller(check, np.array([made.chances(difficulty) for made in attempts])))


@lru_cache(maxsize=1 << 14)
def is_exact(made: Attempt, difficulty: Fraction) -> bool:
    return made.check.is_exact(made.value, difficulty)
