"""A roll, described as a tree: dice at the leaves and pure numpy rules above them.

The tree says what is rolled and never rolls it. `exact` and `rolling` each walk it in their own
way, so a rule that is written once gives both answers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Rule: TypeAlias = Callable[[Array], Array]
Join: TypeAlias = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Die:
    """A fair die with the faces `lowest` to `highest`. With one face it is a constant."""

    lowest: int
    highest: int

    @property
    def sides(self) -> int:
        return self.highest - self.lowest + 1

    @property
    def faces(self) -> Array:
        return np.arange(self.lowest, self.highest + 1)


@dataclass(frozen=True)
class Listed:
    """A fair die with any faces, of which some may be alike."""

    faces: tuple[int, ...]


@dataclass(frozen=True)
class Apply:
    """A vectorised rule, called with one array of results for each independent part."""

    rule: Callable[..., Array]
    parts: tuple["Roll", ...]

    @cached_property
    def _hash(self) -> int:
        return hash((self.rule, self.parts))

    def __hash__(self) -> int:
        return self._hash  # or each look-up in a cache would go through a thousand dice again

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rule, self.parts)  # a hash does not hold in another process


class Joined(Apply):
    """Two parts under an associative and commutative rule, so that they may be regrouped."""


class OneDie(Apply):
    """A die with its rerolls, which a narration shows as one number."""


@dataclass(frozen=True)
class Exploding:
    """A roll that is repeated for as long as it explodes, with what each is worth joined up.

    `link` gives twice the worth, plus one if it explodes.
    """

    link: "Roll"
    join: Join = np.add


@dataclass(frozen=True)
class Keep:
    """What the kept dice of a pool are worth. `ranks` are their places, from the lowest die up."""

    dice: tuple[tuple["Roll", int], ...]  # each kind of die, and how many of it
    ranks: range
    worth: "Worth"

    @property
    def count(self) -> int:
        return sum(count for _, count in self.dice)

    @property
    def shortest_end(self) -> tuple[int, bool, bool]:
        """The fewest dice to put in order: how many, if they are the highest, and if they are kept.

        If they are, those kept are the last of them. If not, all the others are kept.
        """
        below, above = self.ranks.start, self.count - self.ranks.stop
        ends = [(self.count - below, True, True), (self.count - above, False, True)]
        if not (below and above):
            ends.append((below + above, not below, False))
        return min(ends)


@dataclass(frozen=True)
class Then:
    """A roll whose result settles which roll is made next. That one's result stands."""

    first: "Roll"
    after: Callable[[int], "Roll"]


Roll: TypeAlias = Die | Listed | Apply | Exploding | Keep | Then


@dataclass(frozen=True)
class Again:
    """On some faces a die is rolled: in the first one's place, to add to it, or to lie beside."""

    on: Rule
    die: Roll
    how: Literal["instead", "added", "beside"]


@dataclass(frozen=True)
class Worth:
    """A rule from a die's face, through `steps` in order, to its `score`.

    `join` puts scores together. It is associative and commutative, and 0 stands for no dice.
    """

    steps: tuple[Again | Rule, ...] = ()
    score: Rule = np.positive
    join: Join = np.add
    explodes: Rule | None = None  # makes it the link of an `Exploding`

    @property
    def extras(self) -> tuple[Roll, ...]:
        return tuple(step.die for step in self.steps if isinstance(step, Again))

    def of(self, die: Roll) -> Roll:
        is_face = not self.steps and self.score is np.positive and not self.explodes
        return die if is_face else Apply(self, (die, *self.extras))

    def __call__(self, face: Array, *extras: Array) -> Array:
        rolled = iter(extras)
        return self.given(face, lambda _die, _wanted: next(rolled))

    def given(self, face: Array, roll: Callable[[Roll, Array], Array]) -> Array:
        """The worth of these faces, where `roll(die, wanted)` supplies each further die."""
        value, beside = face, []
        for step in self.steps:
            if not isinstance(step, Again):
                value = step(value)
                continue
            wanted = step.on(value)
            more = wanted * roll(step.die, wanted)
            if step.how == "beside":
                beside.append(more)
            else:
                value = more + (value if step.how == "added" else ~wanted * value)
        worth = reduce(self.join, beside, self.score(value))
        return 2 * worth + self.explodes(face) if self.explodes else worth


def constant(value: int) -> Roll:
    return Die(value, value)


def combined(rule: Join, parts: Sequence[Roll]) -> Roll:
    """Fold independent rolls with a rule for which order does not matter, such as `np.add`.

    The tree is balanced: equal halves share one exact distribution, and small ones one table.
    """
    if len(parts) == 1:
        return parts[0]
    low, high = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    first = combined(rule, low)
    return Joined(rule, (first, first if low == high else combined(rule, high)))


def joined_parts(roll: Apply) -> list[Roll]:
    """The parts that were `combined` into this roll, or else its own."""
    if not isinstance(roll, Joined):
        return list(roll.parts)
    return [
        inner
        for part in roll.parts
        for inner in (
            joined_parts(part) if isinstance(part, Joined) and part.rule == roll.rule else [part]
        )
    ]


def dice_in(roll: Roll) -> int:
    """About how many plain dice take as long to roll."""
    match roll:
        case Apply(parts=parts):
            return sum(map(dice_in, parts))
        case Keep(dice):
            return sum(count * dice_in(die) for die, count in dice)
        case Exploding():
            return 4
        case Then(first):
            return 4 * dice_in(first)
        case _:
            return 1
