"""What outcomes do to credits and resources: by fixed amounts, by formulas, and by dice."""

import math
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from teladi_sim.adventure.index import groups
from teladi_sim.adventure.money import MAX_CREDITS, lowest_of, packed
from teladi_sim.adventure.parts import (
    ANY_CREW,
    CERTAIN,
    Action,
    Apply,
    Fixed,
    Move,
    Odds,
    Part,
    Rolled,
)
from teladi_sim.adventure.scope import Names
from teladi_sim.adventure.states import CREDITS, Column, States
from teladi_sim.dice.faces import rolled_together, shown
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import as_chances
from teladi_sim.formulas.formula import Scope, identifier
from teladi_sim.game.resources import Amount
from teladi_sim.game.rolls import Falls, Handful, every_fall, handfuls, pools
from teladi_sim.inputs.errors import InputError, at

MAX_COMBINATIONS = 100_000

RESULT = Column("during", "result")
"""What was rolled or chosen, until it has had its effects."""

_FAR_ENOUGH = 4 * MAX_CREDITS  # past every bound, and yet a sum of such cannot overflow


class Change(NamedTuple):
    key: str
    """How messages name it."""
    target: str
    """`credits`, or a resource."""
    amount: Amount


def add(names: Names, states: States, target: str, amounts: Any, member: str | None = None) -> None:
    """A change stops at the bounds. Where each has their own, it is the member's, or everyone's."""
    if target == CREDITS.name:
        states.add(CREDITS, amounts)
        return
    for column in names.columns(target, member):
        values = states[column] + amounts
        if bounds := names.bounds.get(target):
            states[column] = values.clip(*bounds).astype(bounds[0].dtype, copy=False)
        else:
            least = names.resources[target].min
            states.hold(column, np.maximum(values, least) if lowest_of(values) < least else values)


class Effects:
    """The changes of each outcome of an event."""

    def __init__(self, names: Names, changes: Sequence[Sequence[Change]]) -> None:
        self.names, self.changes = names, changes
        self.varying: list[tuple[int, Change]] = []
        fixed: dict[str, list[int]] = {}
        for outcome, some in enumerate(changes):
            for change in some:
                if (constant := change.amount.formula.constant) is None:
                    self.varying.append((outcome, change))
                elif whole := max(min(math.floor(constant), _FAR_ENOUGH), -_FAR_ENOUGH):
                    fixed.setdefault(change.target, [0] * len(changes))[outcome] += whole
        self._fixed = {target: packed(amounts) for target, amounts in fixed.items()}
        self.has_dice = any(change.amount.rolls for _, change in self.varying)

    @cached_property
    def settling_the_dice(self) -> set[str]:
        """The names on which it depends which dice are picked up, and what is noted of them."""
        read: set[str] = set()
        for amount in (change.amount for _, change in self.varying if change.amount.rolls):
            counted = [*(roll.name for roll in amount.rolls), *amount.formula.names]
            read.update(*(test.names for _, test in amount.formula.counts(counted)))
            read.update(*(hole.names for roll in amount.rolls for hole in roll.holes))
        return read

    @cached_property
    def touches(self) -> list[Column] | None:
        """As a part's. Dice that depend on the state may be too many where play never goes."""
        if self.names.read_by(self.settling_the_dice):
            return None
        changes = [change for some in self.changes for change in some]
        targets = {identifier(change.target) for change in changes}
        return self.names.read_by(targets.union(*(one.amount.names for _, one in self.varying)))

    @property
    def differ_by_member(self) -> bool:
        targets = {change.target for some in self.changes for change in some} - {CREDITS.name}
        return any(self.names.resources[target].each for target in targets)

    def apply(
        self,
        states: States,
        outcome: Array,
        member: str | None = None,
        known: Scope | None = None,
        dice: Mapping[Change, Scope] | None = None,
    ) -> None:
        """Every amount is worked out before any is applied. They may also read what is `known`."""
        totals = {
            target: amounts.take(outcome, mode="wrap") if len(amounts) > 1 else amounts[0]
            for target, amounts in self._fixed.items()
        }
        for number, change in self.varying:
            if (applies := outcome == number).any():
                scope = self.scope(states, known, (dice or {}).get(change))
                with at(change.key):
                    amounts = change.amount.formula.evaluate(scope, applies).floor()
                amounts = amounts.clip(-_FAR_ENOUGH, _FAR_ENOUGH) * applies
                totals[change.target] = totals.get(change.target, 0) + amounts
        for target, amounts in totals.items():
            add(self.names, states, target, amounts, member)

    def scope(self, states: States, *more: Scope | None) -> Scope:
        return ChainMap(*filter(None, more), self.names.scope(states))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Landing:
    """What follows once a result stands. A result is an outcome, or one way of rolling it."""

    effects: Effects
    ways: Sequence[int]
    """By outcome."""
    member: str | None = None
    outcome_of: Array | None = None
    """By result, where results are finer than outcomes."""
    known: Callable[[Array], Scope] | None = None
    """What else amounts may read, given each row's result."""
    after: Apply | None = None
    then: int | None = None

    def outcomes(self, result: Array) -> Array:
        return result if self.outcome_of is None else self.outcome_of.take(result)

    def apply(
        self, states: States, result: Array, dice: Mapping[Change, Scope] | None = None
    ) -> None:
        outcome = self.outcomes(result)
        self.effects.apply(states, outcome, self.member, self.known and self.known(result), dice)
        if self.after:
            self.after(states, outcome)

    def action(
        self,
        names: Sequence[str],
        odds: Sequence[Odds] = (CERTAIN,),
        *,
        first: Callable[[States], None] | None = None,
        dice_part: int = 1,
        **details: Any,
    ) -> Action:
        """One that has these results. Amounts with dice are left to the `Dice` at `dice_part`."""
        if self.effects.has_dice:
            notes = not details.get("is_second")  # a second roll's note replaces the first's
            return Action(
                names, odds, partial(noted, first), then=dice_part, notes=notes, **details
            )
        ways = [self.ways[outcome] for outcome in self.outcomes(np.arange(len(names)))]
        apply = partial(_after, first, self.apply) if first else self.apply
        return Action(names, odds, apply, ways, self.then, **details)

    def parts(self, names: Sequence[str], odds: Odds = CERTAIN) -> list[Part]:
        """Of an event that has these results at the same odds, whoever plays and in any state."""
        first = Fixed(self.action(names, [odds]), layout=ANY_CREW, touches=self.effects.touches)
        return [first, *Dice.after(self)]


def noted(first: Callable[[States], None] | None, states: States, result: Array) -> None:
    """Keep the result for a later part of the event."""
    if first:
        first(states)
    states[RESULT] = result


def _after(first: Callable[[States], None], then: Apply, states: States, result: Array) -> None:
    first(states)
    then(states, result)


@dataclass(eq=False)
class Dice(Part):
    """The part that rolls the dice in an outcome's amounts, and applies them."""

    landings: Callable[[States], Iterable[tuple[Landing, Array | None]]]
    """Each landing, with the rows that have it."""
    touches: Collection[Column] | None = None
    _actions: dict[Any, Action] = field(default_factory=dict)
    """By the dice that are picked up, which many states have in common."""
    _settled: dict[Any, Action] = field(default_factory=dict)
    """The same, by the values that settle which dice those are."""
    layout = ANY_CREW  # if the crew bears on its landings, the part before it says so

    @classmethod
    def after(cls, landing: Landing) -> list[Part]:
        """The parts that must follow an action of this landing: this one, or none."""
        effects = landing.effects
        return [cls(partial(_always, landing), effects.touches)] if effects.has_dice else []

    def moves(self, states: States) -> Iterator[Move]:
        for landing, rows in self.landings(states):
            some = states.take(rows)
            read, result = landing.effects.settling_the_dice, some[RESULT]
            columns = [some[column] for column in landing.effects.names.read_by(read)]
            columns.append(result if read else landing.outcomes(result))
            for row, alike in groups(columns):
                key = landing, *(values.item(row) for values in columns)
                if key not in self._settled:
                    self._settled[key] = self._action(landing, some.take(np.array([row])))
                yield Move(self._settled[key], alike).among(rows)

    def _action(self, landing: Landing, state: States) -> Action:
        effects, result = landing.effects, state[RESULT]
        outcome = int(landing.outcomes(result)[0])
        scope = effects.scope(state, landing.known and landing.known(result))
        picked = tuple(
            (change, _handful(change, scope))
            for change in effects.changes[outcome]
            if change.amount.rolls
        )
        if (key := (landing, outcome, picked)) not in self._actions:
            thrown = _Thrown(landing, [(*pair, every_fall(pair[1])) for pair in picked])
            exact = all(falls.is_exact for *_, falls in thrown.amounts)
            chances = thrown.chances()
            self._actions[key] = Action(
                [""] * len(chances),
                [Odds(chances, roll=thrown.roll if picked else None, exact=exact)],
                thrown.apply,
                [landing.ways[outcome]],
                landing.then,
            )
        return self._actions[key]


def _always(landing: Landing, _: States) -> list[tuple[Landing, None]]:
    return [(landing, None)]


def _handful(change: Change, scope: Scope) -> Handful:
    amount = change.amount
    with at(change.key):
        ((handful, _),) = handfuls(amount.rolls, [amount.formula], scope, 1)
    return handful


@dataclass(frozen=True, eq=False)
class _Thrown:
    """The dice of all the amounts of one outcome. Each way that they can fall is an outcome."""

    landing: Landing
    amounts: Sequence[tuple[Change, Handful, Falls]]

    @property
    def shape(self) -> list[int]:
        return [falls.weights.size for *_, falls in self.amounts]

    def chances(self) -> Array:
        if math.prod(self.shape) > MAX_COMBINATIONS:
            raise InputError(
                f"{self.amounts[0][0].key}: the dice of this outcome can fall in "
                f"{math.prod(self.shape):,} ways, over the limit of {MAX_COMBINATIONS:,}"
            )
        each = [as_chances(falls.weights) for *_, falls in self.amounts]
        return np.ravel(math.prod(np.ix_(*each), start=np.ones(())))

    @cached_property
    def _results(self) -> list[list[Array]]:
        """Of each roll of each amount, by combination."""
        by_amount = np.indices(self.shape).reshape(len(self.shape), math.prod(self.shape))
        pairs = zip(self.amounts, by_amount, strict=True)
        return [[one.take(fall) for one in falls.results] for (*_, falls), fall in pairs]

    def apply(self, states: States, combination: Array) -> None:
        dice = {
            change: pools(handful, [one.take(combination) for one in results])
            for (change, handful, _), results in zip(self.amounts, self._results, strict=True)
        }
        self.landing.apply(states, states.columns.pop(RESULT), dice)

    def roll(self, rng: np.random.Generator) -> Rolled:
        by_amount, faces, story = [], [], []
        for change, handful, falls in self.amounts:
            results, theirs = rolled_together((noted.roll for noted in handful), rng)
            by_amount.append(nearest_fall(falls, results))
            faces += theirs
            story.append(f"For {change.target}, {change.amount.text} rolls {shown(theirs)}.")
        return Rolled(
            int(np.ravel_multi_index(by_amount, self.shape)), shown(faces), " ".join(story)
        )


def nearest_fall(falls: Falls, results: Sequence[Array]) -> int:
    """The fall with these results. Only a sample of falls, or an endless explosion, can lack it."""
    pairs = zip(falls.results, results, strict=True)
    return int(np.argmin(sum(abs(listed - result.astype(float)) for listed, result in pairs)))
