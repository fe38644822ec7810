"""What a formula's names stand for, and one working-out of a formula among them."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from teladi_sim.formulas.rational import Rational, maximum, minimum
from teladi_sim.inputs.errors import InputError, quoted
from teladi_sim.inputs.names import pick

if TYPE_CHECKING:
    from teladi_sim.formulas.formula import Formula

T = TypeVar("T")
Scope: TypeAlias = Mapping[str, Any]
"""By identifier: a `Pool`, a `Lazy`, or anything that `Rational.of` takes. Arrays broadcast."""
Known: TypeAlias = dict[str, tuple[Rational, dict[str, Any]]]
"""The names of one scope that have been worked out, each with its faults."""


@dataclass(frozen=True, eq=False)
class Pool:
    """A roll, as formulas see it. What no formula reads may be left out."""

    total: Any = None
    highest: Any = None
    lowest: Any = None
    dice: Sequence[tuple[Any, Any]] = ()
    """Each value, and how many dice show it."""
    empty: Any = False
    """Where there are no dice, and so no highest or lowest."""

    @staticmethod
    def of(columns: Iterable[Any]) -> "Pool":
        """A pool with one die for each column."""
        dice = [Rational.of(column) for column in columns]
        return _Listed(dice) if dice else Pool(0, 0, 0, empty=True)


class _Listed(Pool):
    """It works out only what a formula reads."""

    def __init__(self, values: Sequence[Rational]) -> None:
        self._values = values

    total = property(lambda self: reduce(operator.add, self._values))
    highest = property(lambda self: reduce(maximum, self._values))
    lowest = property(lambda self: reduce(minimum, self._values))
    dice = property(lambda self: [(value, 1) for value in self._values])


@dataclass(frozen=True)
class Lazy:
    """A name for a formula. Its faults count only where the name is read."""

    formula: "Formula"


class Working:
    """One evaluation. Arrays take every branch at once, so a fault such as a division by zero is
    noted with where it happens, and each branch keeps only the faults of those who take it.
    """

    __slots__ = ("_known", "die", "faults", "scope")

    def __init__(self, scope: Scope, known: Known | None = None) -> None:
        self.scope = scope
        self.faults: dict[str, Any] = {}
        self.die: dict[str, Rational] = {}  # inside count(), the roll that stands for one die
        self._known = {} if known is None else known

    def fault(self, message: str, where: Any) -> None:
        if np.any(where):
            self.faults[message] = self.faults.get(message, False) | where

    def branch(self, step: Callable[["Working"], T], test: Any, taken_if: bool = True) -> T:
        """Take a step that counts only where the test is `taken_if`."""
        outer, self.faults = self.faults, {}
        value = step(self)
        inner, self.faults = self.faults, outer
        for message, where in inner.items():
            self.fault(message, where & (test == taken_if))
        return value

    def value(self, name: str) -> Rational:
        if name in self.die:
            return self.die[name]
        if name not in self._known:
            self._known[name] = self._work_out(name)
        value, faults = self._known[name]
        for message, where in faults.items():
            self.fault(message, where)
        return value

    def pool(self, name: str) -> Pool:
        if not isinstance(pool := self._given(name), Pool):
            raise InputError(f"{quoted(name)} is not a roll, so it has no highest or lowest die")
        return pool

    def _given(self, name: str) -> Any:
        try:
            return self.scope[name]
        except KeyError:
            return self.scope[pick(name, self.scope, "name")]

    def _work_out(self, name: str) -> tuple[Rational, dict[str, Any]]:
        given = self._given(name)
        if not isinstance(given, Lazy):
            return Rational.of(given.total if isinstance(given, Pool) else given), {}
        apart = Working(self.scope, self._known)
        return given.formula.steps.number(apart), apart.faults
