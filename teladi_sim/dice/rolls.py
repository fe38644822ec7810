"""A roll, described as a tree: dice at the leaves and pure numpy rules above them.

The tree says what is rolled and never rolls it. `exact` and `rolling` each walk it in their own
way, so a rule that is written once gives both answers.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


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
class Exploding:
    """A die that is rolled again, and added, for as long as it shows its top face."""

    die: Die


@dataclass(frozen=True)
class Keep:
    """The sum of the `keep` highest (or lowest) of `count` dice."""

    die: Die | Exploding
    count: int
    keep: int
    highest: bool


@dataclass(frozen=True)
class Apply:
    """A vectorised rule, called with one array of results for each independent part."""

    rule: Callable[..., Array]
    parts: tuple["Roll", ...]


Roll: TypeAlias = Die | Exploding | Keep | Apply


def constant(value: int) -> Roll:
    return Die(value, value)


def combined(rule: Callable[[Array, Array], Array], parts: Sequence[Roll]) -> Roll:
    """Fold independent rolls with an associative rule, such as `np.add` or `np.maximum`.

    The tree is balanced: equal halves share one exact distribution, and small ones one table.
    """
    if len(parts) == 1:
        return parts[0]
    middle = len(parts) // 2
    return Apply(rule, (combined(rule, parts[:middle]), combined(rule, parts[middle:])))


def best_of(roll: Roll, times: int) -> Roll:
    return combined(np.maximum, [roll] * times)


def dice_in(roll: Roll) -> int:
    """How many dice and constants one roll takes, explosions aside."""
    match roll:
        case Apply(parts=parts):
            return sum(map(dice_in, parts))
        case Keep(count=count):
            return count
        case _:
            return 1
