"""A formula from a file, such as `roll + stat >= 10`: checked once, then worked out exactly."""

from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import lru_cache
from numbers import Number
from typing import Annotated, Any, TypeVar

import numpy as np

from teladi_sim.formulas.rational import Rational, Tests, fraction
from teladi_sim.formulas.scope import Known, Lazy, Pool, Scope, Working
from teladi_sim.formulas.spelling import identifier, parse
from teladi_sim.formulas.steps import Steps
from teladi_sim.inputs.errors import InputError, at, quoted
from teladi_sim.inputs.model import converted
from teladi_sim.inputs.names import pick

__all__ = ["Formula", "FormulaField", "Lazy", "Pool", "Scope", "formula", "identifier"]

T = TypeVar("T")


class Formula:
    """Make one with `formula`. Two are equal if their text is."""

    def __init__(self, typed: str | float) -> None:
        self.typed = typed
        self.text = typed.strip() if isinstance(typed, str) else _written(typed)
        with at(quoted(self.text)):
            syntax = parse(self.text)
            self.steps = steps = Steps(syntax)
        self.size = len(syntax.leaves)
        """How many names and numbers it has, as a measure of the work that it takes."""
        self.highest = frozenset(steps.extremes["highest"])
        self.lowest = frozenset(steps.extremes["lowest"])
        plain = frozenset(steps.plain).union(*(count.names for count in steps.counts))
        self.names = plain | self.highest | self.lowest
        self.constant: Fraction | None = None if self.names else self.evaluate({}).item()

    def totals(self, pools: Collection[str]) -> frozenset[str]:
        """The names read plainly, leaving out each roll where it stands for one of its dice."""
        with at(quoted(self.text)):
            others = [set(count.names) - {count.roll(pools)} for count in self.steps.counts]
        return frozenset(self.steps.plain).union(*others)

    def counts(self, pools: Collection[str]) -> tuple[tuple[str, "Formula"], ...]:
        """For each `count()`: the first of `pools` that it names, and its test."""
        with at(quoted(self.text)):
            return tuple((count.roll(pools), formula(count.text)) for count in self.steps.counts)

    def require_known(self, names: Iterable[str], pools: Iterable[str] | None = None) -> None:
        """Refuse any other name and, if `pools` are given, asking for the dice of anything else."""
        known = [identifier(name) for name in names]
        with at(quoted(self.text)):
            for name in sorted(self.names):
                pick(name, known, "name")
            if pools is not None:
                rolls = [identifier(name) for name in pools]
                for name in sorted(self.highest | self.lowest):
                    pick(name, rolls, "roll")
                for count in self.steps.counts:
                    count.roll(rolls)

    def evaluate(self, scope: Scope, where: Any = None) -> Rational:
        """The value, in a shape that broadcasts to the scope's. Faults count only `where`."""
        return self._work_out(self.steps.number, Working(scope), where)

    def holds(self, scope: Scope, where: Any = None, known: Known | None = None) -> Tests:
        """Whether the value is other than 0. Formulas that share `known` work out a name once."""
        return self._work_out(self.steps.test, Working(scope, known), where)

    def _work_out(self, step: Callable[[Working], T], working: Working, where: Any) -> T:
        try:  # not `at`, which would double the time of a small formula
            value = step(working)
            for message, faulty in working.faults.items():
                if np.any(faulty if where is None else faulty & where):
                    raise InputError(message)
        except InputError as error:
            raise InputError(f"{quoted(self.text)}: {error}") from None
        except RecursionError:
            raise InputError(f"{quoted(self.text)}: too many names rest on one another") from None
        return value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[Any, ...]:
        return formula, (self.typed,)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"formula({self.typed!r})"


_cached = lru_cache(maxsize=4096, typed=True)(Formula)


def formula(typed: Any) -> Formula:
    """The formula that some text, a number, or true or false stands for."""
    if isinstance(typed, Formula):
        return typed
    if isinstance(typed, np.generic):
        typed = typed.item()
    if isinstance(typed, str | int | float):
        return _cached(typed)
    if isinstance(typed, Number):
        return _cached(_written(typed))
    raise InputError(f"expected a number or a formula in quotes, not {quoted(typed)}")


def _written(number: Any) -> str:
    exact = Rational.of(number).item()
    is_as_typed = isinstance(number, float) and Fraction(repr(number)) == fraction(number)
    return repr(number) if is_as_typed and exact.denominator > 1 else str(exact)


FormulaField = Annotated[
    Formula, converted(lambda typed, _: formula(typed), lambda given: formula(given).typed)
]
"""A key of a file that holds a formula. It is saved as it was typed."""
