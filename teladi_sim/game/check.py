"""The check: named rolls, read by formulas into outcomes. It is the same for every game."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from teladi_sim.dice.faces import rolled_together
from teladi_sim.dice.rolls import Apply, Array, Roll, combined
from teladi_sim.dice.tally import Tally, as_chances
from teladi_sim.formulas.formula import Formula, Lazy, Scope, formula, identifier
from teladi_sim.formulas.rational import Rational, fraction
from teladi_sim.formulas.scope import Known
from teladi_sim.game.resources import MAX_AMOUNT_FALLS, Amount
from teladi_sim.game.rolls import (
    Falls,
    Handful,
    NamedRoll,
    every_fall,
    handfuls,
    in_cases,
    pools,
    some_falls,
    work_to_count,
)
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.names import fold, listed

MAX_WORK = 10**9
"""Falls of the dice times the cases that they are read for: a few seconds."""

ROLL = "roll"
Grade: TypeAlias = Literal["success", "partial", "failure"]
GRADES: tuple[Grade, ...] = ("success", "partial", "failure")
SUCCESS, PARTIAL, FAILURE = range(3)

_BATCH = 1 << 18
_USUAL_SIZE = 20  # names and numbers. Longer formulas count as so much more work
_ROUGH_FALLS = 50_000
_GLANCE = 1_000  # falls
_MOST_READ_IN_FULL = 64  # with more falls, searching for each threshold is quicker


@dataclass(frozen=True)
class Outcome:
    name: str
    worth: Fraction
    when: Formula | None = None
    """None for the last, which takes whatever is left."""
    effect: tuple[tuple[str, Amount], ...] = ()
    """What it adds to each resource, in every event."""

    @classmethod
    def of(cls, name: str, worth: float, when: str | None = None) -> Self:
        return cls(name, fraction(worth), None if when is None else formula(when))

    @property
    def counts_as(self) -> Grade:
        """For an event that does not know this outcome by name."""
        by_worth = GRADES[(self.worth < 1) + (self.worth <= 0)]
        return next((grade for grade in GRADES if grade == fold(self.name)), by_worth)


class Fall(NamedTuple):
    """One way that a check can go."""

    outcome: int
    chance: float
    scope: Scope
    """Its rolls, its `let` names, `stat` and `difficulty`."""


class Rolled(NamedTuple):
    """A check made with real dice."""

    outcome: int
    faces: list[int]
    """Of every die, in every try."""
    scope: Scope
    """As for a `Fall`, of the try that counts."""


@dataclass(frozen=True)
class Check:
    """Arguments called `stat` and `difficulty` are exact numbers or arrays, which broadcast.

    With `tries` of 2 the better of two outcomes is kept, and with -2 the worse.
    """

    rolls: tuple[NamedRoll, ...]
    outcomes: tuple[Outcome, ...]
    """The best first."""
    let: tuple[tuple[str, Formula], ...] = ()
    rises: bool = False
    """A promise that there is one roll, and that a higher total is never worse."""
    keys: tuple[str, ...] = field(default=(), compare=False)
    """The ruleset keys that its odds rest on."""
    range_key: str = field(default="check.difficulties", compare=False)
    place: str = field(default="check", compare=False)
    """How messages name it."""

    @classmethod
    def of(cls, dice: str | Mapping[str, str], outcomes: Iterable[Outcome], **let: str) -> Self:
        """A check in a file's own terms, for rules that are already known to be sound."""
        named = tuple((name, formula(text)) for name, text in let.items())
        return cls(named_rolls(dice), tuple(outcomes), named)

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        """The hash of a text differs from one process to the next."""
        return {name: value for name, value in vars(self).items() if name != "_hash"}

    @cached_property
    def _hash(self) -> int:
        return hash((self.rolls, self.outcomes, self.let))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(outcome.name for outcome in self.outcomes)

    @cached_property
    def worths(self) -> Array:
        return np.array([float(outcome.worth) for outcome in self.outcomes])

    @cached_property
    def formulas(self) -> tuple[Formula, ...]:
        """Those that decide the outcome."""
        whens = (outcome.when for outcome in self.outcomes if outcome.when)
        return (*(named for _, named in self.let), *whens)

    @cached_property
    def fixed_handful(self) -> Handful | None:
        """What is rolled, if no stat or difficulty changes the dice or what is noted of them."""
        names = [roll.name for roll in self.rolls]
        if any(roll.holes for roll in self.rolls) or any(f.counts(names) for f in self.formulas):
            return None
        ((handful, _),) = handfuls(self.rolls, self.formulas, {}, 1)
        return handful

    @cached_property
    def takes_difficulty(self) -> bool:
        holes = (hole for roll in self.rolls for hole in roll.holes)
        effects = (change for outcome in self.outcomes for _, change in outcome.effect)
        readers: list[Formula | Amount] = [*self.formulas, *holes, *effects]
        return any("difficulty" in reader.names for reader in readers)

    @property
    def has_partial(self) -> bool:
        return any(outcome.counts_as == "partial" for outcome in self.outcomes)

    @property
    def readable(self) -> tuple[str, ...]:
        """The names that its formulas may read."""
        own = (*(roll.name for roll in self.rolls), *(name for name, _ in self.let))
        return (*own, "stat", "difficulty")

    def graded(self, chances: Array) -> Array:
        """Chances by outcome, added up along the last axis into `GRADES`."""
        grades = np.array([outcome.counts_as for outcome in self.outcomes])
        return np.stack([chances[..., grades == grade].sum(axis=-1) for grade in GRADES], axis=-1)

    def with_dice(self, rolls: Sequence[NamedRoll]) -> Self:
        """With the rolls of the same names replaced, or this very check if it has none of them.

        A lone `roll` replaces a check's only one, whatever that is called.
        """
        new = {roll.name: roll for roll in rolls}
        if len(self.rolls) == 1 and new.keys() == {ROLL}:
            new = {self.rolls[0].name: replace(new[ROLL], name=self.rolls[0].name)}
        if not any(roll.name in new for roll in self.rolls):
            return self
        return replace(self, rolls=tuple(new.get(roll.name, roll) for roll in self.rolls))

    def chances(
        self, stat: Any, difficulty: Any = 0, tries: int = 1, *, roughly: bool = False
    ) -> Array:
        """The chance of each outcome, along a new last axis.

        `roughly` reads only a sample of the falls, where there are very many.
        """
        known, shape = self._known(stat, difficulty)
        chances = np.empty((math.prod(shape), len(self.outcomes)))
        fall = self._some_falls if roughly else every_fall
        with at(self.place):
            for handful, cases in self._affordable_handfuls(known, len(chances), fall):
                some = known if cases.size == len(chances) else in_cases(known, cases)
                weights = self._weights(handful, fall(handful), some, cases.size)
                chances[cases] = kept(weights, tries)
        return chances.reshape(*shape, len(self.outcomes))

    def handfuls(self, stat: Any, difficulty: Any = 0) -> list[tuple[Handful, Array]]:
        """What is rolled, with the flat positions in the arguments for which it is that."""
        known, shape = self._known(stat, difficulty)
        with at(self.place):
            return list(handfuls(self.rolls, self.formulas, known, math.prod(shape)))

    def is_exact(self, stat: Any, difficulty: Any = 0) -> bool:
        """False if some dice are too many to count, so that `chances` comes from a sample."""
        with at(self.place):
            if self.fixed_handful:
                return every_fall(self.fixed_handful).is_exact
            known, shape = self._known(stat, difficulty)
            rolled = self._affordable_handfuls(known, math.prod(shape), every_fall)
            return all(every_fall(handful).is_exact for handful, _ in rolled)

    def sorted_into_outcomes(
        self, handful: Handful, stat: Any, difficulty: Any, tally: Tally
    ) -> Array:
        """How much of a tally of the one roll ends in each outcome, by flat position."""
        known, shape = self._known(stat, difficulty)
        with at(self.place):
            falls = Falls((tally.results,), tally.weights)
            return self._weights(handful, falls, known, math.prod(shape))

    def roll(self, stat: Any, difficulty: Any = 0, tries: int = 1) -> Roll:
        """The roll whose result is the outcome's position, for one stat and difficulty."""
        ((handful, _),) = self.handfuls(stat, difficulty)
        rule = _Judge(self, handful, fraction(stat), fraction(difficulty))
        once = Apply(rule, tuple(noted.roll for noted in handful))
        return combined(np.minimum if tries > 0 else np.maximum, [once] * abs(tries))

    def falls(
        self, stat: Any, difficulty: Any, tries: int, readers: Sequence[Formula]
    ) -> list[Fall]:
        """Every way that it can go, told apart finely enough for these further formulas.

        Of tries with the same outcome, the first counts.
        """
        known, handful = self._one_case(stat, difficulty, readers)
        with at(self.place):
            falls = every_fall(handful)
            if falls.weights.size > MAX_AMOUNT_FALLS:
                raise InputError(
                    f"an amount reads its dice, which can fall in over {MAX_AMOUNT_FALLS:,} ways"
                )
            outcomes = self.judged(known | pools(handful, falls.results), falls.weights.shape)
        weights = np.bincount(outcomes, falls.weights, len(self.outcomes))
        chances = falls.weights / weights[outcomes] * kept(weights, tries)[outcomes]
        return [
            Fall(outcome, chance, known | pools(handful, [some[n] for some in falls.results]))
            for n, (outcome, chance) in enumerate(
                zip(outcomes.tolist(), chances.tolist(), strict=True)
            )
        ]

    def rolled(
        self,
        stat: Any,
        difficulty: Any,
        tries: int,
        rng: np.random.Generator,
        readers: Sequence[Formula] = (),
    ) -> Rolled:
        known, handful = self._one_case(stat, difficulty, readers)
        made, faces = [], []
        for _ in range(abs(tries)):
            results, shown = rolled_together((noted.roll for noted in handful), rng)
            faces += shown
            scope = known | pools(handful, [result[0] for result in results])
            with at(self.place):
                made.append((int(self.judged(scope, ())), scope))
        outcome, scope = (min if tries > 0 else max)(made, key=lambda one: one[0])
        return Rolled(outcome, faces, scope)

    def judged(self, scope: Scope, shape: tuple[int, ...]) -> Array:
        """The position of the outcome, for rolls that are already in the scope."""
        outcomes, undecided = np.zeros(shape, np.int16), np.ones(shape, bool)
        known: Known = {}
        for outcome in self.outcomes[:-1]:
            assert outcome.when
            with at(f"outcomes[{quoted(outcome.name)}]"):
                undecided = undecided & ~outcome.when.holds(scope, undecided, known)
            outcomes += undecided
        return outcomes

    def scope(self, stat: Any, difficulty: Any) -> dict[str, Any]:
        """What its formulas know before any die is rolled."""
        let = {name: Lazy(named) for name, named in self.let}
        return {"stat": Rational.of(stat), "difficulty": Rational.of(difficulty), **let}

    def _known(self, stat: Any, difficulty: Any) -> tuple[dict[str, Any], tuple[int, ...]]:
        """The scope, with a row for each case, and the shape that the cases had."""
        known = self.scope(stat, difficulty)
        shape = np.broadcast_shapes(known["stat"].shape, known["difficulty"].shape)
        for name in ("stat", "difficulty"):
            if known[name].shape:
                known[name] = known[name].broadcast_to(shape).reshape((-1, 1))
        return known, shape

    def _affordable_handfuls(
        self, known: Scope, cases: int, fall: Callable[[Handful], Falls]
    ) -> list[tuple[Handful, Array]]:
        """Too much work is refused before it is done: the middle handful stands for them all."""
        if self.fixed_handful:
            rolled = [(self.fixed_handful, np.arange(cases))]
        else:
            rolled = list(handfuls(self.rolls, self.formulas, known, cases))
        others = [handful for handful, _ in rolled]
        middle = others.pop(len(others) // 2)
        if others and work_to_count(others, middle) > MAX_WORK:
            raise InputError(
                f"it rolls {len(rolled):,} different handfuls of dice, such as "
                f"{listed(noted.text for noted in middle)}, and counting how they can fall is "
                f"over the limit of {MAX_WORK:,} steps. Roll fewer dice, or narrow its difficulties"
            )
        self._require_readable(fall(middle), cases)
        return rolled

    def _some_falls(self, handful: Handful) -> Falls:
        return some_falls(handful, math.ceil(_ROUGH_FALLS / self._length))

    def _require_readable(self, falls: Falls, cases: int) -> None:
        limit = int(MAX_WORK / self._length)
        if not self.rises and falls.weights.size * cases > limit:
            raise InputError(
                f"its dice can fall in {falls.weights.size:,} ways, and reading those for "
                f"{cases:,} stats and difficulties is over the limit of {limit:,}"
                f"{' for formulas this long' * (self._length > 1)}. Narrow its difficulties"
            )

    @cached_property
    def _length(self) -> float:
        """Of its formulas, as a multiple of the usual."""
        return max(sum(one.size for one in self.formulas) / _USUAL_SIZE, 1)

    def _one_case(
        self, stat: Any, difficulty: Any, readers: Sequence[Formula]
    ) -> tuple[dict[str, Any], Handful]:
        known = self.scope(fraction(stat), fraction(difficulty))
        with at(self.place):
            ((handful, _),) = handfuls(self.rolls, [*self.formulas, *readers], known, 1)
        return known, handful

    def _weights(self, handful: Handful, falls: Falls, known: Scope, cases: int) -> Array:
        size = falls.weights.size
        if self.rises and size > _MOST_READ_IN_FULL:
            return self._weights_by_threshold(handful, falls, known, cases)
        self._require_readable(falls, cases)
        if size * cases > _BATCH:  # a number that outgrows the limit is slow, so look for one first
            few = [results[:: -(size // _GLANCE + 1)] for results in falls.results]
            self.judged(in_cases(known, [0, -1]) | pools(handful, few), (2, few[0].size))
        seen, weights = pools(handful, falls.results), np.empty((cases, len(self.outcomes)))
        for first in range(0, cases, rows := max(_BATCH // size, 1)):
            batch = slice(first, first + rows)
            outcomes = self.judged(in_cases(known, batch) | seen, (len(weights[batch]), size))
            for position in range(len(self.outcomes)):
                weights[batch, position] = np.einsum("cf,f", outcomes == position, falls.weights)
        return weights

    def _weights_by_threshold(
        self, handful: Handful, falls: Falls, known: Scope, cases: int
    ) -> Array:
        """Bisect the totals for the lowest that gives each outcome or a better one."""
        (totals,), positions = falls.results, np.arange(len(self.outcomes))
        too_low = np.zeros((cases, positions.size), np.intp)
        for power in reversed(range(totals.size.bit_length())):
            guess = too_low + (1 << power)
            seen = pools(handful, [totals.take(guess - 1, mode="clip")])
            is_worse = self.judged({**known, **seen}, guess.shape) > positions
            too_low = np.where(is_worse & (guess <= totals.size), guess, too_low)
        from_the_top = np.append(falls.weights[::-1].cumsum()[::-1], 0.0)
        return np.diff(from_the_top[too_low], prepend=0)


@dataclass(frozen=True)
class _Judge:
    """The rule of `Check.roll`. Unlike a closure it is equal by value, so its tables are cached."""

    check: Check
    handful: Handful
    stat: Fraction
    difficulty: Fraction

    def __call__(self, *results: Array) -> Array:
        first = results[0]
        if len(results) == 1 and first.dtype.kind == "i" and np.ptp(first) < first.size // 4:
            # Rolls repeat, so judge each result once and look the rest up.
            offsets = np.subtract(first, first.min(), dtype=np.intp)
            seen = np.flatnonzero(np.bincount(offsets))
            table = np.zeros(seen[-1] + 1, np.int16)
            table[seen] = self._judged(seen + int(first.min()))
            return table.take(offsets)
        return self._judged(*results)

    def _judged(self, *results: Array) -> Array:
        scope = self.check.scope(self.stat, self.difficulty) | pools(self.handful, results)
        with at(self.check.place):
            return self.check.judged(scope, results[0].shape)


def named_rolls(dice: str | Mapping[str, str]) -> tuple[NamedRoll, ...]:
    by_name = {ROLL: dice} if isinstance(dice, str) else dice
    return tuple(NamedRoll.of(identifier(name), text) for name, text in by_name.items())


def thresholds(rows: Mapping[int, tuple[str, float]], provided: str = "") -> list[Outcome]:
    """A table, as outcomes. It has a name and a worth by the lowest `value` that gives them.

    A value between two rows takes the lower. The caller adds the outcome for one below them all.
    """
    also = f" and {provided}" if provided else ""
    return [Outcome.of(*rows[n], f"value >= {n}{also}") for n in sorted(rows, reverse=True)]


def kept(weights: Array, tries: int) -> Array:
    """The chances of the outcome that is kept, from the weights of one try."""
    if tries < 0:
        return kept(weights[..., ::-1], -tries)[..., ::-1]
    if tries == 1:
        return as_chances(weights)
    or_worse = weights[..., ::-1].cumsum(axis=-1)[..., ::-1]
    if np.log2(or_worse.max()) * tries > 53:  # below this, whole counts stay exact
        or_worse = or_worse / or_worse[..., :1]
    every_try = or_worse**tries
    return abs(np.diff(every_try, append=0)) / every_try[..., :1]
