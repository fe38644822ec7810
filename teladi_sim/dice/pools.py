"""From dice and their modifiers, taken in order, to the roll that gives what they are worth."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from teladi_sim.dice.exact import exact
from teladi_sim.dice.packing import every_fall
from teladi_sim.dice.rolls import (
    Again,
    Array,
    Die,
    Exploding,
    Keep,
    Listed,
    OneDie,
    Roll,
    Rule,
    Then,
    Worth,
    combined,
    constant,
)
from teladi_sim.dice.syntax import COMPOUNDS, EXPLOSIONS, KEEPS, LIMITS, Modifier, Test
from teladi_sim.dice.tally import Tally
from teladi_sim.inputs.errors import InputError

MOST_EXPLODING = 0.95  # the share of a die's rolls that may explode

Kinds: TypeAlias = tuple[tuple[Roll, int], ...]
"""Each kind of die, and how many there are of it."""

_PER_EXTRA = 1 << 10  # more than the dice that a pool starts with


@dataclass(frozen=True)
class Among:
    """Whether a face passes any of the tests."""

    tests: tuple[Test, ...]

    def __call__(self, faces: Array) -> Array:
        passes = np.zeros(faces.shape, bool)
        for test in self.tests:
            passes |= _COMPARE[test.sign](faces, test.number)
        return passes


_COMPARE = {"=": np.equal, "<=": np.less_equal, ">=": np.greater_equal}


@dataclass(frozen=True)
class With:
    """A ufunc with its second argument given. Unlike a `partial`, it is equal by value."""

    ufunc: np.ufunc
    number: int

    def __call__(self, values: Array) -> Array:
        return self.ufunc(values, self.number)


_LESS_ONE = With(np.subtract, 1)


@dataclass(frozen=True)
class Pool:
    """Dice, and plain modifiers other than counts. Rerolls and explosions are of the first kind."""

    dice: Kinds
    modifiers: tuple[Modifier, ...]

    @property
    def fresh(self) -> Roll:
        return self.dice[0][0]

    def roll(self, worth: Worth) -> Roll:
        """What the dice that are left at the end are worth together."""
        return self._rolled(self.dice, self.modifiers, worth)

    def singles(self) -> list[Roll]:
        """Each kind of die that may be left at the end."""
        dice = [die for die, _ in self.dice]
        for modifier in self.modifiers:
            if modifier.word in EXPLOSIONS:
                dice.append(Worth(_penalty(modifier)).of(self.fresh))
            elif modifier.word not in KEEPS:
                dice = [self._changed(die, modifier) for die in dice]
        return dice

    def _rolled(self, dice: Kinds, modifiers: tuple[Modifier, ...], worth: Worth) -> Roll:
        dice = tuple((die, count) for die, count in dice if count)
        if not dice:
            return constant(0)
        words = [modifier.word for modifier in modifiers]
        if words and words[0] not in KEEPS + EXPLOSIONS:
            changed = tuple((self._changed(die, modifiers[0]), count) for die, count in dice)
            return self._rolled(changed, modifiers[1:], worth)
        if words and words[0] in EXPLOSIONS:
            ((die, count),) = dice
            if set(words) & set(KEEPS):
                return self._grown(die, count, modifiers, worth)
            if die == self.fresh and words[0] == "x":
                return combined(worth.join, [self._extra(modifiers, worth)] * count)
        ranks = range(sum(count for _, count in dice))
        while modifiers and modifiers[0].word in KEEPS:
            ranks, modifiers = kept_ranks(ranks, modifiers[0]), modifiers[1:]
        return _kept(dice, ranks, self._after(modifiers, worth))

    def _after(self, modifiers: tuple[Modifier, ...], worth: Worth) -> Worth:
        """What a die is worth that has still to go through these modifiers."""
        steps = [
            Again(self.faces_of(modifier), self._extra(modifiers[place:], worth), "beside")
            if modifier.word in EXPLOSIONS
            else self._step(modifier)
            for place, modifier in enumerate(modifiers)
        ]
        return replace(worth, steps=tuple(steps))

    def _extra(self, modifiers: tuple[Modifier, ...], worth: Worth) -> Roll:
        """What all the dice are worth that one explosion, the first of `modifiers`, brings."""
        explosion, each = modifiers[0], self._after(modifiers[1:], worth)
        each = replace(each, steps=_penalty(explosion) + each.steps)
        if explosion.word.endswith("o"):
            return each.of(self.fresh)
        on = self.faces_of(explosion)
        _require_an_end(self.fresh, on)
        return Exploding(replace(each, explodes=on).of(self.fresh), worth.join)

    def _step(self, modifier: Modifier) -> Again | Rule:
        if modifier.word in LIMITS:
            return With(np.maximum if modifier.word == "min" else np.minimum, modifier.number)
        on = self.faces_of(modifier)
        if modifier.word in COMPOUNDS:
            return Again(on, self._extra((modifier,), Worth()), "added")
        if modifier.word == "ro":
            return Again(on, self.fresh, "instead")
        if (others := _only(self.fresh, on, passing=False)) is None:
            raise InputError("every face is rerolled, so it would never end")
        return Again(on, others, "instead")

    def _changed(self, die: Roll, modifier: Modifier) -> Roll:
        step = self._step(modifier)
        if isinstance(step, Again) and die == self.fresh and modifier.word in ("rr", "!!"):
            return OneDie(np.positive, (step.die,))  # the first roll is like all that follow
        worth = Worth((step,))
        return OneDie(worth, (die, *worth.extras))

    def faces_of(self, modifier: Modifier) -> Among:
        """The faces that a reroll or an explosion applies to: the top one, if it names none."""
        return Among(modifier.tests or (Test("=", int(odds_of(self.fresh).results[-1])),))

    def _grown(self, die: Roll, count: int, modifiers: tuple[Modifier, ...], worth: Worth) -> Roll:
        """A pool that explodes and is then ranked. How large it grows is rolled first."""
        on, once = self.faces_of(modifiers[0]), modifiers[0].word == "xo"
        if not once:
            _require_an_end(self.fresh, on)
        again = Exploding(Worth(score=_Flag(on, _PER_EXTRA), explodes=on).of(self.fresh))
        if die == self.fresh and modifiers[0].word == "x":
            growth: Roll = again
        else:
            growth = Worth(() if once else (Again(on, again, "beside"),), _Flag(on, 1)).of(die)
        after = _Grown(self, die, count, modifiers, worth)
        return Then(combined(np.add, [growth] * count), after)


@dataclass(frozen=True)
class _Flag:
    on: Among
    worth: int

    def __call__(self, faces: Array) -> Array:
        return self.on(faces) * self.worth


@dataclass(frozen=True)
class _Grown:
    """The pool, once it is known how many of its first dice exploded, and how many later ones."""

    pool: Pool
    die: Roll
    count: int
    modifiers: tuple[Modifier, ...]
    worth: Worth

    @lru_cache(maxsize=1024)  # noqa: B019 - equal by value, and bounded
    def __call__(self, growth: int) -> Roll:
        later, first = divmod(growth, _PER_EXTRA)
        explosion, fresh = self.modifiers[0], self.pool.fresh
        on, lowered = self.pool.faces_of(explosion), Worth(_penalty(explosion))
        last = fresh if explosion.word == "xo" else _only(fresh, on, passing=False)
        exploded = _only(fresh, on, passing=True)
        dice: Counter[Roll] = Counter()
        for die, count in (
            (_only(self.die, on, passing=False), self.count - first),
            (_only(self.die, on, passing=True), first),
            (exploded and lowered.of(exploded), later),
            (last and lowered.of(last), first),
        ):
            if die:
                dice[die] += count
        return self.pool._rolled(tuple(dice.items()), self.modifiers[1:], self.worth)


def kept_ranks(ranks: range, keep: Modifier) -> range:
    number = min(keep.number, len(ranks))
    cut = len(ranks) - number if keep.word in ("kh", "dh") else number
    return ranks[cut:] if keep.word in ("kh", "dl") else ranks[:cut]


def _kept(dice: Kinds, ranks: range, worth: Worth) -> Roll:
    every = [die for die, count in dice for _ in range(count)]
    if not ranks:
        return constant(0)
    if len(ranks) == len(every):
        return combined(worth.join, [worth.of(die) for die in every])
    if len(ranks) == 1 and ranks[0] in (0, len(every) - 1):
        return worth.of(combined(np.maximum if ranks[0] else np.minimum, every))
    return Keep(dice, ranks, worth)


def _penalty(explosion: Modifier) -> tuple[Rule, ...]:
    return (_LESS_ONE,) if explosion.word == "!p" else ()


def odds_of(die: Roll) -> Tally:
    if (odds := exact(die)) is None:
        raise InputError("one of its dice has too many faces to list")
    return odds


@lru_cache(maxsize=256)
def _only(die: Roll, on: Among, *, passing: bool) -> Roll | None:
    """The die, given that it shows one of these faces, or none of them. None if it cannot."""
    if (falls := every_fall(die)) is None:
        raise InputError("these dice can fall in too many ways to be rolled again like that")
    faces = np.sort(falls[on(falls) == passing]).tolist()
    if not faces:
        return None
    in_a_row = faces == list(range(faces[0], faces[0] + len(faces)))
    return Die(faces[0], faces[-1]) if in_a_row and len(faces) > 1 else Listed(tuple(faces))


def _require_an_end(die: Roll, on: Among) -> None:
    odds = odds_of(die)
    explodes = on(odds.results)
    if explodes.all():
        raise InputError("every face explodes, so it would explode for ever")
    if odds.weights[explodes].sum() > MOST_EXPLODING * odds.total:
        raise InputError(f"at most {MOST_EXPLODING:.0%} of a die's rolls may explode")
