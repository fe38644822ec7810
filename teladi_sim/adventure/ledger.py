"""What is kept of some runs once they have ended. Ledgers add up, in bounded memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np

from teladi_sim.adventure.parts import Move
from teladi_sim.adventure.plan import Plan
from teladi_sim.adventure.routes import Ending
from teladi_sim.adventure.states import CREDITS, Column, States, joined
from teladi_sim.adventure.steps import Step
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import Tally

DIGITS = 4
"""Where states are many, accounts are tallied to this many significant digits. Means never are."""

_POWERS = 10 ** np.arange(17)
_WON = Column("flag", "won")


@dataclass(frozen=True, eq=False)
class Ledger:
    endings: Counter[tuple[str, Ending]]
    """The weight that ended in each way, at each event."""
    visits: Counter[str]
    rolls: Counter[str]
    """By member."""
    most_rolls: int
    accounts: Tally
    """The company's, at the end."""
    sums: dict[str, Array]
    """The sum and the sum of squares of `profit`, of each member's `earnings: NAME`, of the `goal`
    and of each `resource: NAME`."""
    rounded: bool = False
    """Whether accounts are tallied only to `DIGITS`."""
    playing: dict[int, Tally] = field(default_factory=dict)
    """If history was asked for: by time, the accounts of the runs that go on."""
    ended: dict[int, Tally] = field(default_factory=dict)
    """Likewise, of the runs that have just ended."""

    def __add__(self, other: "Ledger") -> "Ledger":
        return Ledger(
            self.endings + other.endings,
            self.visits + other.visits,
            self.rolls + other.rolls,
            max(self.most_rolls, other.most_rolls),
            self.accounts + other.accounts,
            {measure: sums + other.sums[measure] for measure, sums in self.sums.items()},
            self.rounded,
            _added(self.playing, other.playing),
            _added(self.ended, other.ended),
        )

    @property
    def total(self) -> float:
        return self.weight(*Ending)

    def chance(self, ending: Ending) -> float:
        return self.weight(ending) / self.total

    def weight(self, *endings: Ending) -> float:
        return sum(weight for (_, ending), weight in self.endings.items() if ending in endings)

    def mean(self, measure: str) -> float:
        return float(self.sums[measure][0]) / self.total


def _added(first: dict[int, Tally], second: dict[int, Tally]) -> dict[int, Tally]:
    return first | second | {time: first[time] + second[time] for time in first.keys() & second}


class Bookkeeper:
    """Makes a ledger of the moves that runs make, and of the states that they end in."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._endings: Any = Counter()
        self._visits: Any = Counter()
        self._rolls: Any = Counter()
        self._finished: list[States] = []

    def moved(self, step: Step, move: Move, weights: Array | None, count: int) -> None:
        """`weights` are those of the move's rows. Without any, each of `count` rows is one run."""
        action, plays = move.action, step.plays(move)
        if not (plays or action.most_rollers):
            return
        if move.situation is None or len({odds.rollers for odds in action.odds}) == 1:
            shares = [count if weights is None else weights.sum().item()]
        else:
            shares = np.bincount(move.situation, weights).tolist()
        if plays:
            self._visits[step.label] += sum(shares)
        for odds, share in zip(action.odds, shares if action.most_rollers else (), strict=False):
            for name in odds.rollers:
                self._rolls[name] += share

    def ended(self, step: Step, ending: Ending, states: States) -> None:
        self._endings[step.label, ending] += states.total
        states.drop("count", "memory", "used", "goods", "set aside")
        states[_WON] = int(ending == Ending.WON)
        self._finished.append(states)

    def ledger(self, *, rounded: bool = False) -> Ledger:
        states = joined(self._finished)
        return Ledger(
            self._endings,
            self._visits,
            self._rolls,
            states.most_rolls,
            tallied(states[CREDITS], states.weights, rounded=rounded),
            {name: _sums(values, states.weights) for name, values in self._measures(states)},
            rounded,
        )

    def _measures(self, states: States) -> Iterator[tuple[str, Array]]:
        """One at a time, so that each uses the memory of the last."""
        plan, won = self._plan, states[_WON]
        yield "profit", states[CREDITS].astype(np.int64) - plan.credits
        yield from ((f"earnings: {name}", states.earnings(name)) for name in plan.crew)
        yield "goal", won if plan.plays_to_win else plan.goal_of(states, won)
        for name, resource in plan.resources.items():
            own = {column.owner: states[column] for column in plan.names.columns(name)}
            yield f"resource: {name}", reduce(partial(np.add, dtype=np.int64), own.values())
            if resource.each:
                yield from ((f"resource: {name} ({owner})", own[owner]) for owner in own)


def _sums(values: Array, weights: Array | None) -> Array:
    values = values.astype(float)
    weighted = values if weights is None else values * weights
    return np.array([weighted.sum(), np.einsum("r,r", weighted, values)])


def tallied(accounts: Array, weights: Array | None, *, rounded: bool) -> Tally:
    tally = Tally.of(accounts.astype(np.int64), weights)
    return Tally.of(to_digits(tally.results), tally.weights) if rounded else tally


def to_digits(accounts: Array) -> Array:
    digits = _POWERS.searchsorted(np.abs(accounts), side="right")
    unit = _POWERS.take(np.maximum(digits - DIGITS, 0))
    return (accounts + unit // 2) // unit * unit
