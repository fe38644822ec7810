"""How a crew decides, in any state that a run may come to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

import numpy as np

from teladi_sim.adventure.index import Index, compact, distinct, expanded
from teladi_sim.adventure.parts import Move
from teladi_sim.adventure.rounding import Grid, is_amount
from teladi_sim.adventure.states import Column, States
from teladi_sim.adventure.steps import Step, open_options
from teladi_sim.dice.rolls import Array
from teladi_sim.dice.tally import CHANCE_PLACES
from teladi_sim.inputs.errors import at
from teladi_sim.inputs.names import pick

PolicyName: TypeAlias = Literal["best", "random", "first"]
POLICIES: tuple[PolicyName, ...] = get_args(PolicyName)

_ANY = -1
_LAST = np.finfo(float).min
_NEARNESS = [
    *((Grid(bits, None), None) for bits in (None, 7, 4, 2)),
    *((Grid(1, bits), None) for bits in (3, 2, 1, 0)),
    *((Grid(_ANY, _ANY), bits) for bits in (None, 2, _ANY)),
]
"""The digits in which states must agree, from all to none: in amounts, and in the other columns."""


def policy_named(typed: object) -> PolicyName:
    with at("policy"):
        return pick(typed, POLICIES, "policy")


def first_of(options: Array) -> Array:
    """Only the first that holds, along the first axis."""
    first, taken = options.copy(), options[0]
    for number in range(1, len(options)):  # much quicker than argmax across so short an axis
        first[number] &= ~taken
        taken = taken | options[number]
    return first


@dataclass(eq=False)
class Ranking:
    """How the options of one step rank in some states. Any other state goes by the nearest."""

    states: States
    ranks: Array
    """By option and state, or NaN. The highest that is open is taken."""
    steady: Collection[Column] = ()
    """Columns that mark how far play has come, such as a countdown. They are the last to give."""
    _levels: dict[int, tuple[Index, Array]] = field(default_factory=dict)

    def of(self, states: States) -> Array:
        asked = States({column: states[column] for column in self.states.columns})
        ranks, rows = np.empty((len(self.ranks), len(asked))), np.arange(len(asked))
        for level in range(len(_NEARNESS)):
            index, means = self._level(level)
            found = index.get(self._banded(asked, level))
            ranks[:, rows] = means.take(found - 1, axis=1)
            if not len(missing := (found == 0).nonzero()[0]):
                break
            rows, asked = rows.take(missing), asked.take(missing)
        return ranks

    def _level(self, level: int) -> tuple[Index, Array]:
        """The bands that its states are in, and each option's mean rank in each."""
        if level not in self._levels:
            states = self._banded(expanded(self.states), level)
            rows, places = distinct(list(states.columns.values()))
            sums, counts = (
                np.array([np.bincount(places, one) for one in some])
                for some in (np.nan_to_num(self.ranks), np.isfinite(self.ranks))
            )
            index = Index()
            index.add(compact(states.take(rows)), range(1, len(rows) + 1))
            index.find(states.take(rows[:1]))  # built before another thread can see it
            self._levels[level] = index, np.where(counts, sums / counts.clip(min=1), _LAST)
        return self._levels[level]

    def _banded(self, states: States, level: int) -> States:
        grid, others = _NEARNESS[level]
        return States(
            {
                column: _band(
                    values,
                    grid.bits(column)
                    if is_amount(column) and column not in self.steady
                    else others,
                )
                for column, values in states.columns.items()
            }
        )


def _band(values: Array, bits: int | None) -> Array:
    """A number that values share if they round alike to so many binary digits after their first."""
    if bits is None or bits == _ANY:
        return values if bits is None else np.zeros_like(values)
    shift = np.finfo(float).nmant - bits
    return values.clip(min=0.5).view(np.int64) + (1 << shift - 1) >> shift


@dataclass(frozen=True, eq=False)
class Policy:
    name: PolicyName = "first"
    counts: bool = True
    """False if `max_events` is known not to matter, so that runs need not count their events."""
    rankings: Mapping[int, Ranking] = field(default_factory=dict)
    """For best play, by the position of the step."""
    eager: bool = False
    """Whether an ability is spent whenever it improves the roll in hand, whatever is to come."""

    def picks(self, step: Step, states: States, moves: Sequence[Move]) -> Array:
        """By option and state: whether the crew takes it. It takes several evenly."""
        is_open = open_options(step, moves, len(states))
        if self.name == "random":
            return is_open
        if self.eager and step.decision != "choice":
            ranks = _mean_worths(moves, is_open.shape)
        elif step.position in self.rankings:
            ranks = self.rankings[step.position].of(states)
        else:
            return first_of(is_open)
        ranks = np.where(is_open, ranks, -np.inf)
        return first_of(is_open & (ranks >= ranks.max(axis=0)))


def _mean_worths(moves: Sequence[Move], shape: tuple[int, ...]) -> Array:
    """Of the roll that each option makes, in each state."""
    table = np.zeros(shape)
    for move in (move for move in moves if move.action.worths):
        means = np.einsum("or,o->r", move.chances, np.array(move.action.worths, float))
        table[move.option, move.where] = means
    return table.round(CHANCE_PLACES)
